"""Co-occurrence counts, and their files."""
