"""The strategy contract: loading strategies, seating them and checking their answers."""
