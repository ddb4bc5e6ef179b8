"""Configurations in, similarities out, with shared work."""
