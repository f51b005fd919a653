"""What release 0.1.0 stored, answered and offered: see README.md."""
