"""BrettspielWelt logs: found in files and archives, read, judged by the engine, and written."""
