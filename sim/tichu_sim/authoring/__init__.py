"""Tools for those who write strategies: `new`, `check` and `strategies`."""
