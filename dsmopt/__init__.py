"""Find the best distributional semantic model for a corpus, counts or word vectors."""

import lazy_loader

__version__ = "0.4.0"

# The names of `__init__.pyi` load on first use, so that `dsmopt --help` does not wait for NumPy, pandas or Optuna.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
