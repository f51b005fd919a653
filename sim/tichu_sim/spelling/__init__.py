"""Cards as players type them. It knows words and no bits, and imports nothing slow."""
