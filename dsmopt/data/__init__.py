"""Corpora, counts, vectors and benchmarks, from users' files."""
