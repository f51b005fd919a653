"""What if? Each deal is forked at a decision, and played on with each option."""
