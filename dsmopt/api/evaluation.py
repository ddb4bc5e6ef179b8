"""`dsmopt.evaluate`: names and files in, a data frame of scores out."""

import threading
import weakref
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from dsmopt.api.models import is_model, load_model
from dsmopt.data.benchmarks.benchmark import Benchmark
from dsmopt.data.benchmarks.loading import BenchmarkLike, load_benchmark
from dsmopt.data.sources.loading import SourceLike, load
from dsmopt.data.sources.source import Source
from dsmopt.engine.configs import ConfigsLike, as_config, each_config
from dsmopt.engine.engine import Engine
from dsmopt.errors import DsmoptError, check_choice
from dsmopt.model.config import Config
from dsmopt.model.parameters import OFF, THESIS_PARAMETERS
from dsmopt.model.reduction import BasisWords
from dsmopt.scoring.known import counted_items
from dsmopt.scoring.names import UNKNOWN_RULES
from dsmopt.scoring.signature import signature
from dsmopt.scoring.tasks import Task, task_of, warn_of_idle_settings

if TYPE_CHECKING:
    import pandas as pd


# Each source's last engine in this thread, for as long as the source lives: a second call reuses the statistics.
_thread = threading.local()


def engine_for(
    source: Source,
    *,
    stop_words: Iterable[str] | None = None,
    svd_words: Iterable[str] | int | None = None,
) -> Engine:
    """An engine that may be warm from an earlier call. It does not keep `source` alive; the caller must."""
    stop = _word_set("stop_words", stop_words)
    basis = svd_words if isinstance(svd_words, int) else _word_set("svd_words", svd_words)
    engines = vars(_thread).setdefault("engines", weakref.WeakKeyDictionary())
    engine = engines.get(source)
    if engine is None or (engine.stop_words, engine.svd_words) != (stop, basis):
        engine = engines[source] = Engine(weakref.proxy(source), stop_words=stop, svd_words=basis)
    return engine


def _word_set(name: str, words: Iterable[str] | None) -> frozenset[str] | None:
    if isinstance(words, str) or not isinstance(words, Iterable | None):
        raise DsmoptError(f"{name} is a collection of words, not {words!r}.")
    return None if words is None else frozenset(words)


def check_svd_words(svd_words: object, configs: list[Config]) -> None:
    """Raise if the words are given, but every configuration chooses its own."""
    if svd_words is not None and configs and all(config.Basis != OFF["Basis"] for config in configs):
        raise DsmoptError(
            f"svd_words does not go with Basis {configs[0].Basis}, which says how many words the SVD is fitted on. "
            "Leave it out, or set Basis=Exact."
        )


def score_table(engine: Engine, benchmark: Benchmark, configs: list[Config], unknown: str) -> dict[str, list[Any]]:
    """Return the columns of `evaluate`'s result."""
    check_choice("unknown", unknown, UNKNOWN_RULES)
    check_svd_words(engine.svd_words, configs)
    benchmark = counted_items(benchmark, [engine], "zero")
    warn_of_idle_settings(configs, [benchmark])
    task, used = task_of(benchmark), [config.effective() for config in configs]
    covered = task.covered(engine)
    on_all, on_known = _scores(engine, task, covered, configs)
    settings = {name: [config[at] for config in used] for at, name in enumerate(Config._fields)}
    return {
        **{name: own for name, own in settings.items() if name in THESIS_PARAMETERS or set(own) - {OFF[name]}},
        **dict(zip(task.metrics, (on_all if unknown == "zero" else on_known).T.tolist(), strict=True)),
        "items": [len(benchmark)] * len(used),
        "covered": [int(covered.sum())] * len(used),
        "signature": [signature(engine, benchmark, config, unknown) for config in used],
        **{f"known_{metric}": own for metric, own in zip(task.metrics, on_known.T.tolist(), strict=True)},
    }


def _scores(engine: Engine, whole: Task, covered: np.ndarray, configs: list[Config]) -> tuple[np.ndarray, np.ndarray]:
    """Return arrays [configuration, metric] of the scores on all items, and of those on the covered ones."""
    known = task_of(whole.benchmark.subset(np.flatnonzero(covered)))
    on_all, on_known = np.full((2, len(configs), len(whole.metrics)), np.nan)
    for positions, answers in whole.answers_in_pieces(engine, configs):
        on_all[positions] = whole.values(answers)
        if covered.all():
            on_known[positions] = on_all[positions]
        elif covered.any() and not whole.items_stand_alone:
            on_known[positions] = known.values(known.answers(engine, [configs[at] for at in positions]))
        elif covered.any():
            on_known[positions] = known.values(whole.of_items(answers, covered))
    return on_all, on_known


def evaluate(
    source: SourceLike,
    benchmark: BenchmarkLike,
    configs: "ConfigsLike | None" = None,
    stop_words: Collection[str] | None = None,
    svd_words: BasisWords = None,
    *,
    unknown: Literal["zero", "drop"] = "zero",
) -> "pd.DataFrame":
    """Score configurations of counts or vectors on a benchmark. A batch shares its work.

    Parameters
    ----------
    source : path, Model, Counts or Vectors
        As for `load`. Without `configs`, a model is scored as it is, but guesses no word.
    benchmark : name, path, table or Benchmark
        As for `load_benchmark`.
    configs : name, text, mapping, data frame, or a list of them, optional
        Such as "Cos-PPmi", "Cos,VecNorm=L1" or the frame from `results`. By default the conventional configuration.
    stop_words : collection of str, optional
        In place of the language's stop list.
    svd_words : int or collection of str, optional
        The words that SVD is fitted on, or how many of the most frequent.
    unknown : {"zero", "drop"}
        Whether the plain scores give an unknown word the similarity 0, as published figures do, or leave its item out.

    Returns
    -------
    pandas.DataFrame
        A row for each configuration, in order: its settings, the scores, the number of `items` and of those `covered`,
        and a signature. Columns such as `known_h` are on the covered items alone: choose between models by those.

    >>> from dsmopt import Benchmark, Vectors
    >>> vectors = Vectors([[1, 0], [4, 3], [3, 4], [0, 1]], ["cat", "dog", "cow", "sun"])
    >>> pairs = Benchmark("tiny", (("cat", "dog"), ("cat", "cow"), ("cat", "sun")), (9, 6, 1))
    >>> evaluate(vectors, pairs, ["Cos", {"VecSim": "L1"}]).spearman.round(6).tolist()
    [1.0, 1.0]
    """
    import pandas as pd  # slow to import, and the command has no use for it

    if is_model(source) and configs is None and stop_words is None and svd_words is None:
        model = load_model(source)
        return pd.DataFrame(score_table(model.engine, load_benchmark(benchmark), [model.config], unknown))
    loaded = load(source)
    engine = engine_for(loaded, stop_words=stop_words, svd_words=svd_words)
    chosen = [as_config(each, loaded) for each in ([None] if configs is None else each_config(configs))]
    return pd.DataFrame(score_table(engine, load_benchmark(benchmark), chosen, unknown))
