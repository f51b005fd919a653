"""What one seat knows, for Python and for compiled code."""
