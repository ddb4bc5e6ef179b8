"""Similarities in, scores out: tasks, metrics and significance."""
