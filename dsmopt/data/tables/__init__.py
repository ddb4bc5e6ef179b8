"""Users' files as rows of cells."""
