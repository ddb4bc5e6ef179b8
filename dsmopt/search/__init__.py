"""The only place that knows Optuna: spaces, phases, selection, samplers, the store and workers."""
