"""The exact SVD of some basis words' rows, and folding any word into it."""
