"""Scoring one batch of configurations, wherever that happens."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from dsmopt.engine.engine import Engine
from dsmopt.errors import DsmoptError
from dsmopt.model.config import Config
from dsmopt.scoring.objective import Objective

RESUME = "All finished trials are saved, and the same command continues."

Scored = tuple[np.ndarray, np.ndarray]


def score_batch(engine: Engine, objective: Objective, configs: Sequence[Config]) -> Scored:
    """For each configuration: the objective's columns; and why it does not apply, or ""."""
    reasons = np.array([engine.why_not(config) or "" for config in configs], dtype=object)
    scores = np.full((len(configs), len(objective.columns)), np.nan)
    scores[reasons == ""] = _scores(engine, objective, list(compress(configs, reasons == "")))
    return scores, reasons


def _scores(engine: Engine, objective: Objective, configs: Sequence[Config]) -> np.ndarray:
    try:
        return objective.scores(engine, configs)
    except Exception as error:
        if len(configs) > 1:  # halve the batch, to name the one that raises
            halves = configs[: len(configs) // 2], configs[len(configs) // 2 :]
            return np.concatenate([_scores(engine, objective, half) for half in halves])
        settings = ", ".join(f"{name}={setting}" for name, setting in configs[0].settings(engine.source.kind).items())
        raise DsmoptError(f"Scoring {settings} raised {type(error).__name__}: {error}. {RESUME}") from error
