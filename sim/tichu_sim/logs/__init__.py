"""Files that come from elsewhere: text as people save it, and BrettspielWelt logs."""
