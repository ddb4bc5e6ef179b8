"""Ready-made word vectors, and their files."""
