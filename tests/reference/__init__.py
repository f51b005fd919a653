"""A slow, obvious second implementation of the rules. It shares no code with the engine."""
