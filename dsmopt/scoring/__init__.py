"""Configurations in, scores out: shared work, metrics and significance."""
