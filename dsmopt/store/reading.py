"""Trials out of Optuna's tables."""

import json

import numpy as np
import pandas as pd
import sqlalchemy as sa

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
    aliases = {f"a{at}": key for at, key in enumerate([*names, "reason"])}
    joins = "".join(
        f" LEFT JOIN trial_user_attributes {alias} ON {alias}.trial_id = t.trial_id AND {alias}.key = '{key}'"
        for alias, key in aliases.items()
    )
    found = fetch(
        connection,
        f"SELECT t.number, v.value, t.datetime_start, t.datetime_complete, "
        f"{', '.join(f'{alias}.value_json' for alias in aliases)} {ours} "
        f"LEFT JOIN trial_values v ON v.trial_id = t.trial_id{joins} {where}",
    )
    numbers, score, started, finished, *metrics, reasons = zip(*found, strict=True)
    rows = pd.DataFrame(
        {
            "score": np.array(score, dtype=float),
            **{key: np.array(texts, dtype=float) for key, texts in zip(names, metrics, strict=True)},
            "reason": np.array([json.loads(text) if text else "" for text in reasons], dtype=object),
            "started": np.array(started, dtype="datetime64[us]"),
            "finished": np.array(finished, dtype="datetime64[us]"),
        }
    )
    if fetch(connection, f"SELECT 1 FROM trial_system_attributes WHERE trial_id = {first} AND key = 'grid_id'"):
        return Block(name, choices), grids.cell_order(grids.size(choices))[list(numbers)], rows
    cells = np.zeros(len(rows), dtype=np.int64)
    for parameter, stride in grids.strides(choices).items():
        join = "JOIN trial_params p ON p.trial_id = t.trial_id AND p.param_name = :name"
        values = execute(connection, f"SELECT p.param_value {ours} {join} {where}", name=parameter).scalars().all()
        cells += stride * np.array(values, dtype=np.int64)
    return Block(name, choices), cells, rows
