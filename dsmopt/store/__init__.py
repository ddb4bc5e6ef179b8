"""Optuna's tables and our records of runs."""
