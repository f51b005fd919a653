"""Check logs against the rules, and compare strategies with the players in them."""
