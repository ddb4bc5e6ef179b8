"""Readers of the files that users bring. `loading` and `ratings` choose among them."""
