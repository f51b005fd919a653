"""`tichu-sim train`: teach `neural` by imitation, then improve it in rounds."""
