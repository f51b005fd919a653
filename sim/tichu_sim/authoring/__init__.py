"""Tools for those who write strategies: `new`, `check`, `strategies` and `serve`."""
