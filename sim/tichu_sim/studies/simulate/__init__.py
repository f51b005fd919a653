"""How often? A condition, measures and breakdowns, over simulated deals or over logs."""
