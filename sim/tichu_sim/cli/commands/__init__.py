"""The commands that start no run, a module each."""
