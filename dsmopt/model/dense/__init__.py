"""The dense model's steps, one in each file. `pipeline.py` has their order, and `step.py` their shape."""
