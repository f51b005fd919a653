"""`serve`: the bot's side of the protocol, for any strategy."""
