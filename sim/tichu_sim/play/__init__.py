"""A table in the browser, at which a person plays with three bots."""
