"""One module per command, found by `cli.main`."""
