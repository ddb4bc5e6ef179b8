"""What models are built from, and telling which kind a file or an object is."""
