"""Watching a run in optuna-dashboard: the few studies that show it, and the server."""
