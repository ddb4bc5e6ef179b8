"""Measures and schemes as formulas, and the means to compute them."""
