"""Why one strategy loses to another: what each kind of decision costs it."""
