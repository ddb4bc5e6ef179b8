"""The ten parameters as plain numerics: no files, no Optuna."""
