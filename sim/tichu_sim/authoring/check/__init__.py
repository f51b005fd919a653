"""Try a strategy on rare positions, in a process of its own. `run` ties the parts together."""
