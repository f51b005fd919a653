"""Try a strategy on rare positions, in a process of its own. `conduct` ties the parts together."""
