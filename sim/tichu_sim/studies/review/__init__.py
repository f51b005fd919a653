"""The costliest decisions of a logged game."""
