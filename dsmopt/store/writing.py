"""Trials into Optuna's tables."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from dsmopt.model.parameters import Choices
from dsmopt.scoring.names import LETTERS
from dsmopt.store import grids
from dsmopt.store.database import Database
from dsmopt.store.grids import Block
from dsmopt.store.sql import MARK, MARKED, NAMED, execute, fetch, number_list

_TRIAL_PARTS = ("params", "values", "user_attributes", "system_attributes", "intermediate_values", "heartbeats")
_STUDY_PARTS = ("trials", "study_directions", "study_user_attributes", "study_system_attributes", "studies")


@dataclass(frozen=True)
class BlockResults:
    """Results for one block. `rows` has the columns score, started, finished, reason and some metrics."""

    block: Block
    cells: np.ndarray  # places in the product of the block's choices
    rows: pd.DataFrame


Placed = tuple[int, np.ndarray, BlockResults]  # the study's id, and the trial for each row


def locked_study(connection: sa.Connection, name: str) -> int:
    """The study's id, made if need be. The idle update locks its row, as Optuna does before it adds a trial."""
    find = "SELECT study_id FROM studies WHERE study_name = :name"
    lock = "UPDATE studies SET study_name = study_name WHERE study_name = :name"
    if not execute(connection, lock, name=name).rowcount:
        execute(connection, "INSERT INTO studies (study_name) VALUES (:name)", name=name)
        direction = "INSERT INTO study_directions (study_id, objective, direction)"
        execute(connection, f"{direction} VALUES (({find}), 0, 'MAXIMIZE')", name=name)
        attribute = "INSERT INTO study_system_attributes (study_id, key, value_json)"
        execute(connection, f"{attribute} VALUES (({find}), '{NAMED}', :text)", name=name, text=json.dumps(name))
    return execute(connection, find, name=name).scalar_one()


def _add_waiting(connection: sa.Connection, study: int, first: int, end: int) -> None:
    numbers = f"SELECT {first} UNION ALL SELECT number + 1 FROM n WHERE number + 1 < {end}"
    rows = f"WITH RECURSIVE n(number) AS ({numbers}) SELECT number, {study}, 'WAITING' FROM n"
    execute(connection, f"INSERT INTO trials (number, study_id, state) {rows}")


def _reset(connection: sa.Connection, condition: str, choices: Choices) -> None:
    """Make these trials the empty cells of a grid."""
    empty_trials(connection, condition)
    execute(connection, f"UPDATE trials SET state = 'WAITING' WHERE {condition} AND state <> 'WAITING'")
    add = "INSERT INTO trial_system_attributes (trial_id, key, value_json) SELECT trial_id"
    space = _compact(dict(sorted(choices.items())))
    execute(connection, f"{add}, 'search_space', :space FROM trials WHERE {condition}", space=space)
    execute(connection, f"{add}, 'grid_id', CAST(number AS TEXT) FROM trials WHERE {condition}")


def empty_trials(connection: sa.Connection, condition: str) -> None:
    for part in _TRIAL_PARTS:
        execute(
            connection, f"DELETE FROM trial_{part} WHERE trial_id IN (SELECT trial_id FROM trials WHERE {condition})"
        )


def delete_study(connection: sa.Connection, name: str) -> None:
    if study := execute(connection, "SELECT study_id FROM studies WHERE study_name = :name", name=name).scalar():
        empty_trials(connection, f"study_id = {study}")
        for table in _STUDY_PARTS:
            execute(connection, f"DELETE FROM {table} WHERE study_id = {study}")


def claim(connection: sa.Connection, entry: BlockResults) -> Placed:
    """The trials to put the results in, and those of them that are not done yet."""
    choices = entry.block.choices
    size = grids.size(choices)
    study = locked_study(connection, entry.block.name)
    present = execute(connection, f"SELECT COUNT(*) FROM trials WHERE study_id = {study}").scalar_one()
    if present < size:
        _add_waiting(connection, study, present, size)
        _reset(connection, f"study_id = {study}", choices)
    numbers = np.argsort(grids.cell_order(size))[entry.cells]
    open_trials = fetch(
        connection,
        f"SELECT t.number, t.trial_id, t.state FROM trials t LEFT {MARKED} "
        f"WHERE t.study_id = {study} AND t.number IN ({number_list(numbers)}) AND mark.key IS NULL",
    )
    if touched := [trial for _, trial, state in open_trials if state != "WAITING"]:
        _reset(connection, f"trial_id IN ({number_list(touched)})", choices)
    trial_of = {number: trial for number, trial, _ in open_trials}
    trials = np.array([trial_of.pop(number, 0) for number in numbers.tolist()], dtype=np.int64)
    return study, trials[trials > 0], BlockResults(entry.block, entry.cells[trials > 0], entry.rows[trials > 0])


def extend(connection: sa.Connection, entry: BlockResults) -> Placed:
    """New trials at the end of a block, to put the results in."""
    study = locked_study(connection, entry.block.name)
    first = execute(connection, f"SELECT COUNT(*) FROM trials WHERE study_id = {study}").scalar_one()
    _add_waiting(connection, study, first, first + len(entry.cells))
    added = f"SELECT trial_id FROM trials WHERE study_id = {study} AND number >= {first} ORDER BY number"
    return study, np.ravel(fetch(connection, added)), entry


def write(database: Database, connection: sa.Connection, placed: Sequence[Placed]) -> None:
    """Send one row per trial, and let the database spread it over the 17 rows that Optuna wants."""
    metrics = [metric for metric in LETTERS if any(metric in results.rows for _, _, results in placed)]
    columns = {**{metric: f"metric{at}" for at, metric in enumerate(metrics)}, "reason": "reason"}
    texts = ", ".join(f"{column} TEXT" for column in columns.values())
    for table in (
        "dsmopt_batch (trial_id INTEGER PRIMARY KEY, study_id INTEGER, cell BIGINT, score DOUBLE PRECISION, "
        f"started TIMESTAMP, finished TIMESTAMP, {texts})",
        "dsmopt_choices (study_id INTEGER, name TEXT, stride BIGINT, size INTEGER, distribution TEXT, "
        "PRIMARY KEY (study_id, name))",
    ):
        execute(connection, f"CREATE TEMPORARY TABLE {table}")
    database.insert(connection, "dsmopt_batch", _batch_rows(placed, metrics))
    choices = [
        (study, name, stride, len(entry.block.choices[name]), distribution_json(entry.block.choices[name]))
        for study, _, entry in placed
        for name, stride in grids.strides(entry.block.choices).items()
    ]
    database.insert(connection, "dsmopt_choices", choices)
    in_batch = "trials.trial_id IN (SELECT trial_id FROM dsmopt_batch"
    of_trial = "FROM dsmopt_batch b WHERE b.trial_id = trials.trial_id"
    add_attribute = "INSERT INTO trial_user_attributes (trial_id, key, value_json) SELECT trial_id"
    for statement in (
        "INSERT INTO trial_params (trial_id, param_name, param_value, distribution_json) "
        "SELECT b.trial_id, c.name, b.cell / c.stride % c.size, c.distribution "
        "FROM dsmopt_batch b CROSS JOIN dsmopt_choices c WHERE c.study_id = b.study_id",
        "INSERT INTO trial_values (trial_id, objective, value, value_type) "
        "SELECT trial_id, 0, score, 'FINITE' FROM dsmopt_batch WHERE reason IS NULL",
        *(
            f"{add_attribute}, '{key}', {column} FROM dsmopt_batch WHERE {column} IS NOT NULL"
            for key, column in columns.items()
        ),
        f"{add_attribute}, '{MARK}', CAST(number AS TEXT) FROM trials WHERE {in_batch})",
        "UPDATE trials SET state = 'COMPLETE', (datetime_start, datetime_complete) = "
        f"(SELECT started, finished {of_trial}) WHERE {in_batch})",
        f"UPDATE trials SET state = 'FAIL' WHERE {in_batch} WHERE reason IS NOT NULL)",
        "DROP TABLE dsmopt_batch",
        "DROP TABLE dsmopt_choices",
    ):
        execute(connection, statement)


def distribution_json(settings: list[str]) -> str:
    return _compact({"name": "CategoricalDistribution", "attributes": {"choices": settings}})


def _batch_rows(placed: Sequence[Placed], metrics: list[str]) -> list[tuple[Any, ...]]:
    rows = pd.concat([entry.rows for _, _, entry in placed])
    applies = (rows["reason"] == "").tolist()
    if not np.isfinite(rows.loc[applies, ["score", *metrics]].to_numpy(float)).all():
        raise ArithmeticError("A score is not finite.")

    def scores(name: str, form: Any) -> list[Any]:
        return [form(value) if kept else None for value, kept in zip(rows[name].tolist(), applies, strict=True)]

    columns = [
        np.concatenate([trials for _, trials, _ in placed]).tolist(),
        [study for study, trials, _ in placed for _ in range(len(trials))],
        np.concatenate([entry.cells for _, _, entry in placed]).tolist(),
        scores("score", float),
        time_texts(rows["started"]),
        time_texts(rows["finished"]),
        *(scores(metric, repr) for metric in metrics),
        [_compact(reason) if reason else None for reason in rows["reason"].tolist()],
    ]
    return sorted(zip(*columns, strict=True))


def time_texts(times: pd.Series) -> list[str]:
    return [text.replace("T", " ") for text in np.datetime_as_string(times.to_numpy(), "us").tolist()]


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))
