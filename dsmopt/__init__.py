"""Find the best distributional semantic model for a corpus, counts or word vectors."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Names load on first use, so that `dsmopt --help` does not wait for NumPy, pandas or Optuna.
_HOME_OF = {
    "count": "data.corpora",
    "save_counts": "data.counts.file",
    "Benchmark": "data.benchmarks.benchmark",
    "Counts": "data.counts.source",
    "DsmoptError": "errors",
    "DsmoptWarning": "errors",
    "Vectors": "data.vectors.source",
    "evaluate": "api.evaluation",
    "explain": "model.explanation",
    "register_measure": "model.formulas.similarity",
    "register_scheme": "model.formulas.weighting",
    "similarity": "api.direct",
    "weigh": "api.direct",
    "results": "store.runs",
    "run": "api.running",
    "cross_validate": "api.cross_validation",
    "suggest": "search.dimensions",
    "write_report": "report.page",
    "compare": "api.comparing",
    "transfer": "api.transferring",
    "load_model": "api.models",
    "export": "api.exporting",
    "WordSimilarity": "api.estimator",
    "load": "data.sources.loading",
    "load_benchmark": "data.benchmarks.loading",
    "split": "data.benchmarks.splits",
}
__all__ = list(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'dsmopt' has no attribute {name!r}")
    return getattr(import_module(f"dsmopt.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
