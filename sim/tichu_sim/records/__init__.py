"""One deal, played again from its number or read from a log."""
