"""Trials out of Optuna's tables."""

import json

import numpy as np
import pandas as pd
import sqlalchemy as sa
from pydantic_core import from_json

from dsmopt.scoring.names import LETTERS
from dsmopt.store import grids
from dsmopt.store.grids import Block
from dsmopt.store.sql import MARKED, execute, fetch


def read_block(connection: sa.Connection, name: str, study: int) -> tuple[Block, np.ndarray, pd.DataFrame] | None:
    ours = f"FROM trials t {MARKED}"
    where = f"WHERE t.study_id = {study} ORDER BY t.trial_id"
    first = execute(connection, f"SELECT t.trial_id {ours} {where} LIMIT 1").scalar()
    if first is None:
        return None
    described = fetch(connection, f"SELECT param_name, distribution_json FROM trial_params WHERE trial_id = {first}")
    choices = {parameter: json.loads(text)["attributes"]["choices"] for parameter, text in described}

    scored = (
        f"SELECT t.trial_id {ours} JOIN trial_values v ON v.trial_id = t.trial_id WHERE t.study_id = {study} LIMIT 1"
    )
    keys = fetch(connection, f"SELECT key FROM trial_user_attributes WHERE trial_id = ({scored})")
    names = [metric for metric in LETTERS if (metric,) in keys]
    numbers, rows = _results(connection, study, names)
    if fetch(connection, f"SELECT 1 FROM trial_system_attributes WHERE trial_id = {first} AND key = 'grid_id'"):
        return Block(name, choices), grids.cell_order(grids.size(choices))[numbers], rows
    cells = np.zeros(len(rows), dtype=np.int64)
    for parameter, stride in grids.strides(choices).items():
        join = "JOIN trial_params p ON p.trial_id = t.trial_id AND p.param_name = :name"
        values = execute(connection, f"SELECT p.param_value {ours} {join} {where}", name=parameter).scalars().all()
        cells += stride * np.array(values, dtype=np.int64)
    return Block(name, choices), cells, rows


def _results(connection: sa.Connection, study: int, metrics: list[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """Return the numbers and results of our trials, in order. Each column comes as one text, which is twice as fast."""
    keys = {f"a{at}": key for at, key in enumerate([*metrics, "reason"])}
    joins = "".join(
        f" LEFT JOIN trial_user_attributes {alias} ON {alias}.trial_id = t.trial_id AND {alias}.key = '{key}'"
        for alias, key in keys.items()
    )
    columns = ["t.trial_id", "t.number", "t.datetime_start", "t.datetime_complete"]
    columns += [f"COALESCE({alias}.value_json, 'null')" for alias in keys]
    joined = "group_concat({})" if connection.dialect.name == "sqlite" else "string_agg(CAST({} AS TEXT), ',')"
    query = f"SELECT {', '.join(map(joined.format, columns))} FROM trials t {MARKED}{joins} WHERE t.study_id = {study}"
    [(trials, numbers, started, finished, *values, reasons)] = fetch(connection, query)
    trials = from_json(f"[{trials}]")
    scored = f"SELECT trial_id, value FROM trial_values JOIN trials USING (trial_id) WHERE study_id = {study}"
    scores = dict(fetch(connection, scored))  # as text, SQLite would round them
    results = {
        "score": np.array(list(map(scores.get, trials)), dtype=float),
        **{key: np.array(from_json(f"[{texts}]"), dtype=float) for key, texts in zip(metrics, values, strict=True)},
        "reason": np.array([reason or "" for reason in json.loads(f"[{reasons}]")], dtype=object),
        "started": np.array(started.split(","), dtype="datetime64[us]"),
        "finished": np.array(finished.split(","), dtype="datetime64[us]"),
    }
    order = np.argsort(trials)
    return np.array(from_json(f"[{numbers}]"))[order], pd.DataFrame({key: results[key][order] for key in results})
