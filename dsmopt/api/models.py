"""From what a user names, a study or a source with a configuration, to a model."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsmopt.data.sources.loading import load
from dsmopt.engine.configs import ConfigLike, as_config, config_text
from dsmopt.engine.engine import Engine
from dsmopt.engine.model import Model
from dsmopt.errors import DsmoptError, warn
from dsmopt.model.config import baseline_name

if TYPE_CHECKING:  # the store is slow to import, and a source with a configuration has no use for it
    from dsmopt.store.database import Storage
    from dsmopt.store.runs import Run
    from dsmopt.study.study import Study


def as_study(target: Any) -> "Study | None":
    """The study that `target` stands for; None if it is a source."""
    if isinstance(target, str | os.PathLike):
        is_study = target == "demo" or Path(target).suffix.lower() == ".toml"
    elif isinstance(target, Mapping):  # vectors may be a mapping too
        is_study = isinstance(target.get("benchmarks"), Mapping)
    else:
        is_study = hasattr(target, "engine_options")
    if not is_study:
        return None
    from dsmopt.study.study import open_study

    return open_study(target)


def configured(engine: Engine, config: ConfigLike) -> Model:
    """The model of a name, a mapping, or text such as `Cos-PPmi,DimRed=SVD 200`."""
    kind, resolved = engine.source.kind, as_config(config, engine.source)
    return Model(engine, resolved, config if isinstance(config, str) else config_text(resolved, kind))


def best_run(runs: "Sequence[Run]") -> "Run":
    """The finished search with the best phase-two score, or else the best so far. No test score has a say."""
    return max(runs, key=lambda run: (run.finished, run.score is not None, round(run.score or 0, 12)))


def winner_of(study: "Study", run: "Run") -> Model:
    if (winner := run.winner) is None:
        raise DsmoptError(f"The {run.label} search of {run.name} has no winner yet. `dsmopt run` continues it.")
    if not run.finished:
        warn(f"The {run.label} search of {run.name} has not finished. Using its best configuration so far.")
    run.verify(study)
    return Model(study.engine, winner, f"{run.name} ({run.label})")


def load_model(
    target: Any, config: "ConfigLike | None" = None, *, storage: "Storage" = None, search: str | None = None
) -> Model:
    """A study's winner, or a configuration on a source or on a study's source.

    `target` is a study as for `run`, or a source as for `load`, whose default is the conventional configuration.
    Of several searches, the one with the best phase-two score counts, unless `search` names one.

    >>> load_model({"cat": [1, 0], "dog": [4, 3], "sun": [0, 1]}).neighbours("cat", 1)
    [('dog', 0.8)]
    """
    study = as_study(target)
    if study is not None and config is None:
        from dsmopt.store.runs import load_runs

        return winner_of(study, best_run(load_runs(study, storage, search)))
    if search:
        raise DsmoptError("`search` picks a study's winner, so it goes with a study and no configuration.")
    engine = study.engine if study else Engine(load(target))
    return configured(engine, config or baseline_name(engine.source.kind))
