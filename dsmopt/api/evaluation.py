"""`dsmopt.evaluate`: names and files in, a data frame of scores out."""

import threading
import weakref
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any

from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.loading import load_benchmark
from dsmopt.data.sources.loading import load
from dsmopt.data.sources.source import Source
from dsmopt.engine.configs import as_configs
from dsmopt.engine.engine import Engine
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.model.reduction import BasisWords
from dsmopt.scoring.batch_scores import batch_scores
from dsmopt.scoring.names import CORRELATIONS

if TYPE_CHECKING:
    import pandas as pd


class _Engines(threading.local):
    """Each source's last engine, for as long as the source lives: a second call reuses the statistics."""

    def __init__(self) -> None:
        self.of: weakref.WeakKeyDictionary[Source, Engine] = weakref.WeakKeyDictionary()


_engines = _Engines()


def engine_for(
    source: Source,
    *,
    stop_words: Iterable[str] | None = None,
    svd_words: Iterable[str] | int | None = None,
    unknown: str = "zero",
) -> Engine:
    """An engine that may be warm from an earlier call. It does not keep `source` alive; the caller must."""
    stop = _word_set("stop_words", stop_words)
    basis = svd_words if isinstance(svd_words, int) else _word_set("svd_words", svd_words)
    engine = _engines.of.get(source)
    if engine is None or (engine.stop_words, engine.svd_words, engine.unknown) != (stop, basis, unknown):
        engine = _engines.of[source] = Engine(weakref.proxy(source), stop_words=stop, svd_words=basis, unknown=unknown)
    return engine


def _word_set(name: str, words: Iterable[str] | None) -> frozenset[str] | None:
    if isinstance(words, str) or not isinstance(words, Iterable | None):
        raise DsmoptError(f"{name} is a collection of words, not {words!r}.")
    return None if words is None else frozenset(words)


def score_table(engine: Engine, benchmark: Benchmark, configs: list[Config]) -> dict[str, list[Any]]:
    """The columns of `evaluate`'s result."""
    scores = batch_scores(engine, benchmark, configs).T.tolist()
    used = [config.effective() for config in configs]
    columns: dict[str, list[Any]] = {name: [config[i] for config in used] for i, name in enumerate(Config._fields)}
    if set(columns["Window"]) <= {"AsCounted"}:
        del columns["Window"]
    columns.update(zip(["accuracy"] if benchmark.is_questions else CORRELATIONS, scores, strict=False))
    columns["items"] = [len(benchmark)] * len(used)
    columns["covered"] = [int(engine.covered(benchmark).sum())] * len(used)
    columns["signature"] = [engine.signature(benchmark, config) for config in used]
    return columns


def evaluate(
    source: Any,
    benchmark: Any,
    configs: Any = None,
    stop_words: Collection[str] | None = None,
    svd_words: BasisWords = None,
    *,
    unknown: str = "zero",
) -> "pd.DataFrame":
    """Score configurations of counts or vectors on rated pairs or questions. A batch shares its work.

    `source` and `benchmark` are loaded objects, paths or names. `configs` holds names and mappings of parameter to
    setting, or is a data frame. The result has a row for each, in order: the settings that were used, the scores,
    how many items there are and how many have only known words, and a signature. `svd_words` are the words
    that SVD is fitted on, or how many of the most frequent.

    >>> from dsmopt import Benchmark, Vectors
    >>> vectors = Vectors([[1, 0], [4, 3], [3, 4], [0, 1]], ["cat", "dog", "cow", "sun"])
    >>> pairs = Benchmark("tiny", (("cat", "dog"), ("cat", "cow"), ("cat", "sun")), (9, 6, 1))
    >>> evaluate(vectors, pairs, ["Cos", {"VecSim": "L1"}]).spearman.round(6).tolist()
    [1.0, 1.0]
    """
    import pandas as pd

    source = load(source)
    engine = engine_for(source, stop_words=stop_words, svd_words=svd_words, unknown=unknown)
    return pd.DataFrame(score_table(engine, load_benchmark(benchmark), as_configs(configs, source)))
