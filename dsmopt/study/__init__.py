"""The study file, its space, and what to know before searching."""
