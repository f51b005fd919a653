"""The `tichu-sim` command: thin wrappers over the Python functions."""
