"""The one way to run a pure function over chunks of work, here or on Ray."""
