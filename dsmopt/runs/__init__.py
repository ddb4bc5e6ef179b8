"""One launch: its plan, resuming, workers, progress, the final test and the dashboard."""
