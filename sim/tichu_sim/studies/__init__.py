"""A folder for each kind of run, and for `odds` and `replay`. The rest is what they share."""
