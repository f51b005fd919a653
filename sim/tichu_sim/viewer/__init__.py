"""One deal, step by step: as frames, as text and as a page."""
