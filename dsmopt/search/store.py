"""Optuna's RDB tables, read and written in batches. They are not public API, so only this module knows them.

A grid's block is reserved as WAITING trials, exactly as GridSampler would number them, and filled in any order.
Other code may touch these studies. So a trial counts only if it carries our mark, and filling a cell replaces
whatever else sits in it.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from dsmopt import __version__
from dsmopt.errors import DsmoptError
from dsmopt.search import grids
from dsmopt.search.database import Database, Storage
from dsmopt.search.grids import Block, Choices

SCHEMA_REVISION = "v3.2.0.a"
METRICS = ("pearson", "spearman", "h", "accuracy")
BYTES_PER_TRIAL = 3300

_MARK = "dsmopt"
_MARKED = f"JOIN trial_user_attributes mark ON mark.trial_id = t.trial_id AND mark.key = '{_MARK}'"
_TRIAL_PARTS = ("params", "values", "user_attributes", "system_attributes", "intermediate_values", "heartbeats")
_STUDY_PARTS = ("trials", "study_directions", "study_user_attributes", "study_system_attributes", "studies")
_ATTRIBUTES = (*METRICS, "reason")


@dataclass(frozen=True)
class Entry:
    """Results for one block. `rows` has the columns score, started, finished, reason and some of METRICS."""

    block: Block
    cells: np.ndarray  # places in the product of the block's choices
    rows: pd.DataFrame


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _run(connection: sa.Connection, statement: str, **values: Any) -> sa.CursorResult[Any]:
    return connection.execute(sa.text(statement), values)


def _fetch(connection: sa.Connection, statement: str) -> list[tuple[Any, ...]]:
    """The driver's own rows, which come several times faster than SQLAlchemy's."""
    with connection.exec_driver_sql(statement) as result:
        return result.cursor.fetchall()  # type: ignore[return-value]


def _listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, map(int, numbers))) or "NULL"


class Store:
    """Trials in Optuna's tables, and a JSON record of each run in one table of our own."""

    def __init__(self, storage: Storage = None) -> None:
        self.database = Database(storage)

    def __str__(self) -> str:
        return str(self.database)

    def exists(self) -> bool:
        """Whether dsmopt has used this database. Creates nothing."""
        if self.database.file and not self.database.file.exists():
            return False
        with self.database.reading() as connection:
            tables = sa.inspect(connection).get_table_names()
            known = "alembic_version" in tables
            revision = _run(connection, "SELECT version_num FROM alembic_version").scalar() if known else None
        if revision not in (None, SCHEMA_REVISION):
            raise DsmoptError(
                f"The store {self} has the schema revision {revision}, and this dsmopt knows {SCHEMA_REVISION}. "
                "Name another with --storage, upgrade dsmopt, or bring an old store up with `optuna storage upgrade`."
            )
        return "dsmopt_runs" in tables

    def create(self) -> None:
        with self.database.lock("schema"):
            if not self.exists():
                self.database.use_write_ahead_log()
                self.for_optuna().engine.dispose()
                with self.database.writing() as connection:  # last, so that a half-made schema is made again
                    columns = "name TEXT, label TEXT, record TEXT NOT NULL, PRIMARY KEY (name, label)"
                    _run(connection, f"CREATE TABLE dsmopt_runs ({columns})")

    def for_optuna(self) -> Any:
        """The same database as an `optuna.storages.RDBStorage`."""
        from optuna.storages import RDBStorage

        options = {"connect_args": {"timeout": 60}} if self.database.file else {"pool_pre_ping": True}
        url = self.database.url.render_as_string(hide_password=False)
        with self.database.explained():
            # RDBStorage fills in a template, so braces in a path must be doubled.
            storage = RDBStorage(url.replace("{", "{{").replace("}", "}}"), options)
        if storage.get_head_version() != SCHEMA_REVISION:
            raise DsmoptError(f"This Optuna has left the schema {SCHEMA_REVISION}. Upgrade dsmopt.")
        return storage

    def records(self, name: str | None = None) -> list[str]:
        with self.database.reading() as connection:
            rows = _run(connection, "SELECT name, record FROM dsmopt_runs ORDER BY name, label").all()
        return [record for owner, record in rows if name in (None, owner)]

    def save_record(self, name: str, label: str, record: str, *, replacing: str | None = None) -> None:
        """With `replacing`, only if the stored record is still that one."""
        statement = (
            "UPDATE dsmopt_runs SET record = :record WHERE name = :name AND label = :label AND record = :old"
            if replacing
            else "INSERT INTO dsmopt_runs VALUES (:name, :label, :record) "
            "ON CONFLICT (name, label) DO UPDATE SET record = excluded.record"
        )
        with self.database.writing() as connection:
            _run(connection, statement, name=name, label=label, record=record, old=replacing)

    def delete_record(self, name: str, label: str) -> None:
        with self.database.writing() as connection:
            _run(connection, "DELETE FROM dsmopt_runs WHERE name = :name AND label = :label", name=name, label=label)

    def counts(self, prefix: str) -> dict[str, int]:
        """For each study whose name starts so, how many trials we have recorded in it."""
        with self.database.reading() as connection:
            ids = _study_ids(connection, prefix)
            where = f"WHERE t.study_id IN ({_listed(ids.values())}) GROUP BY t.study_id"
            counts = dict(_fetch(connection, f"SELECT t.study_id, COUNT(*) FROM trials t {_MARKED} {where}"))
        return {name: counts.get(study, 0) for name, study in ids.items()}

    def seconds(self, prefix: str) -> float:
        """The time that our trials in these studies took."""
        duration = (
            "(julianday(t.datetime_complete) - julianday(t.datetime_start)) * 86400"
            if self.database.file
            else "EXTRACT(EPOCH FROM t.datetime_complete - t.datetime_start)"
        )
        with self.database.reading() as connection:
            where = f"WHERE t.study_id IN ({_listed(_study_ids(connection, prefix).values())})"
            return float(_run(connection, f"SELECT SUM({duration}) FROM trials t {_MARKED} {where}").scalar() or 0)

    def pending(self, blocks: Sequence[Block]) -> list[np.ndarray]:
        """For each block of a grid, the cells that are not done."""
        with self.database.reading() as connection:
            ids = _study_ids(connection)
            query = f"SELECT t.number FROM trials t {_MARKED} WHERE t.study_id = "
            done = [_fetch(connection, f"{query}{ids[block.name]}") if block.name in ids else [] for block in blocks]
        orders = [grids.cell_order(grids.size(block.choices)) for block in blocks]
        return [
            np.sort(order[~np.isin(np.arange(len(order)), numbers)])
            for order, numbers in zip(orders, done, strict=True)
        ]

    def fill(self, entries: Sequence[Entry]) -> None:
        """Record cells of grids, all in one transaction. A cell that is done already stays as it is."""
        with self.database.writing() as connection:
            self._write(connection, [_claim(connection, entry) for entry in entries])

    def append(self, entries: Sequence[Entry], *, replace: bool = False) -> None:
        """Add trials that belong to no grid, all in one transaction. With `replace`, the blocks start afresh."""
        with self.database.writing() as connection:
            placed = []
            for entry in entries:
                if replace:
                    _delete(connection, entry.block.name)
                study = _locked_study(connection, entry.block.name)
                first = _run(connection, f"SELECT COUNT(*) FROM trials WHERE study_id = {study}").scalar_one()
                _add_waiting(connection, study, first, first + len(entry.cells))
                added = f"SELECT trial_id FROM trials WHERE study_id = {study} AND number >= {first} ORDER BY number"
                placed.append((study, np.ravel(_fetch(connection, added)), entry))
            self._write(connection, placed)

    def _write(self, connection: sa.Connection, placed: Sequence[tuple[int, np.ndarray, Entry]]) -> None:
        """Send one row per trial, and let the database spread it over the 17 rows that Optuna wants."""
        texts = ", ".join(f"{name} TEXT" for name in _ATTRIBUTES)
        for table in (
            "dsmopt_batch (trial_id INTEGER PRIMARY KEY, study_id INTEGER, cell BIGINT, score DOUBLE PRECISION, "
            f"started TIMESTAMP, finished TIMESTAMP, {texts})",
            "dsmopt_choices (study_id INTEGER, name TEXT, stride BIGINT, size INTEGER, distribution TEXT, "
            "PRIMARY KEY (study_id, name))",
        ):
            _run(connection, f"CREATE TEMPORARY TABLE {table}")
        self.database.insert(connection, "dsmopt_batch", _batch_rows(placed))
        self.database.insert(
            connection,
            "dsmopt_choices",
            [
                (study, name, stride, len(entry.block.choices[name]), _distribution(entry.block.choices[name]))
                for study, _, entry in placed
                for name, stride in grids.strides(entry.block.choices).items()
            ],
        )
        in_batch = "trials.trial_id IN (SELECT trial_id FROM dsmopt_batch"
        of_trial = "FROM dsmopt_batch b WHERE b.trial_id = trials.trial_id"
        add_attribute = "INSERT INTO trial_user_attributes (trial_id, key, value_json) SELECT trial_id"
        for statement in (
            "INSERT INTO trial_params (trial_id, param_name, param_value, distribution_json) "
            "SELECT b.trial_id, c.name, b.cell / c.stride % c.size, c.distribution "
            "FROM dsmopt_batch b CROSS JOIN dsmopt_choices c WHERE c.study_id = b.study_id",
            "INSERT INTO trial_values (trial_id, objective, value, value_type) "
            "SELECT trial_id, 0, score, 'FINITE' FROM dsmopt_batch WHERE reason IS NULL",
            *(f"{add_attribute}, '{key}', {key} FROM dsmopt_batch WHERE {key} IS NOT NULL" for key in _ATTRIBUTES),
            f"{add_attribute}, '{_MARK}', '{_compact(__version__)}' FROM dsmopt_batch",
            "UPDATE trials SET state = 'COMPLETE', (datetime_start, datetime_complete) = "
            f"(SELECT started, finished {of_trial}) WHERE {in_batch})",
            f"UPDATE trials SET state = 'FAIL' WHERE {in_batch} WHERE reason IS NOT NULL)",
            "DROP TABLE dsmopt_batch",
            "DROP TABLE dsmopt_choices",
        ):
            _run(connection, statement)

    def read(self, prefix: str) -> list[tuple[Block, np.ndarray, pd.DataFrame]]:
        """Our trials in the studies whose names start so: each block, its trials' cells, and their results."""
        with self.database.reading() as connection:
            blocks = (_read_block(connection, name, study) for name, study in _study_ids(connection, prefix).items())
            return [block for block in blocks if block]

    def describe(self, name: str, attributes: Mapping[str, Any]) -> None:
        """Set a study's user attributes, which the dashboard shows."""
        statement = (
            "INSERT INTO study_user_attributes (study_id, key, value_json) VALUES (:study, :key, :value) "
            "ON CONFLICT (study_id, key) DO UPDATE SET value_json = excluded.value_json"
        )
        with self.database.writing() as connection:
            study = _locked_study(connection, name)
            for key, value in attributes.items():
                _run(connection, statement, study=study, key=key, value=json.dumps(value))

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            with self.database.writing() as connection:
                _delete(connection, name)


def _study_ids(connection: sa.Connection, prefix: str = "") -> dict[str, int]:
    studies = _fetch(connection, "SELECT study_name, study_id FROM studies ORDER BY study_id")
    return {name: study for name, study in studies if name.startswith(prefix)}


def _locked_study(connection: sa.Connection, name: str) -> int:
    """The study's id, made if need be. The idle update locks its row, as Optuna does before it adds a trial."""
    lock = "UPDATE studies SET study_name = study_name WHERE study_name = :name RETURNING study_id"
    study = _run(connection, lock, name=name).scalar()
    if study is None:
        study = _run(
            connection, "INSERT INTO studies (study_name) VALUES (:name) RETURNING study_id", name=name
        ).scalar()
        _run(
            connection, f"INSERT INTO study_directions (study_id, objective, direction) VALUES ({study}, 0, 'MAXIMIZE')"
        )
    return int(study)  # type: ignore[arg-type]


def _add_waiting(connection: sa.Connection, study: int, first: int, end: int) -> None:
    numbers = (
        f"WITH RECURSIVE n(number) AS (SELECT {first} UNION ALL SELECT number + 1 FROM n WHERE number + 1 < {end})"
    )
    _run(connection, f"INSERT INTO trials (number, study_id, state) {numbers} SELECT number, {study}, 'WAITING' FROM n")


def _reset(connection: sa.Connection, condition: str, choices: Choices) -> None:
    """Make these trials the empty cells of a grid."""
    _empty(connection, condition)
    _run(connection, f"UPDATE trials SET state = 'WAITING' WHERE {condition} AND state <> 'WAITING'")
    add = "INSERT INTO trial_system_attributes (trial_id, key, value_json) SELECT trial_id"
    space = _compact(dict(sorted(choices.items())))
    _run(connection, f"{add}, 'search_space', :space FROM trials WHERE {condition}", space=space)
    _run(connection, f"{add}, 'grid_id', CAST(number AS TEXT) FROM trials WHERE {condition}")


def _empty(connection: sa.Connection, condition: str) -> None:
    for part in _TRIAL_PARTS:
        _run(connection, f"DELETE FROM trial_{part} WHERE trial_id IN (SELECT trial_id FROM trials WHERE {condition})")


def _delete(connection: sa.Connection, name: str) -> None:
    if study := _run(connection, "SELECT study_id FROM studies WHERE study_name = :name", name=name).scalar():
        _empty(connection, f"study_id = {study}")
        for table in _STUDY_PARTS:
            _run(connection, f"DELETE FROM {table} WHERE study_id = {study}")


def _claim(connection: sa.Connection, entry: Entry) -> tuple[int, np.ndarray, Entry]:
    """The trials to put an entry in, and the part of it that is not done yet."""
    choices = entry.block.choices
    size = grids.size(choices)
    study = _locked_study(connection, entry.block.name)
    present = _run(connection, f"SELECT COUNT(*) FROM trials WHERE study_id = {study}").scalar_one()
    if present < size:
        _add_waiting(connection, study, present, size)
        _reset(connection, f"study_id = {study}", choices)
    numbers = np.argsort(grids.cell_order(size))[entry.cells]
    open_trials = _fetch(
        connection,
        f"SELECT t.number, t.trial_id, t.state FROM trials t LEFT {_MARKED} "
        f"WHERE t.study_id = {study} AND t.number IN ({_listed(numbers)}) AND mark.key IS NULL",
    )
    if touched := [trial for _, trial, state in open_trials if state != "WAITING"]:
        _reset(connection, f"trial_id IN ({_listed(touched)})", choices)
    trial_of = {number: trial for number, trial, _ in open_trials}
    trials = np.array([trial_of.pop(number, 0) for number in numbers.tolist()], dtype=np.int64)
    return study, trials[trials > 0], Entry(entry.block, entry.cells[trials > 0], entry.rows[trials > 0])


def _distribution(settings: list[str]) -> str:
    return _compact({"name": "CategoricalDistribution", "attributes": {"choices": settings}})


def _batch_rows(placed: Sequence[tuple[int, np.ndarray, Entry]]) -> list[tuple[Any, ...]]:
    rows = pd.concat([entry.rows for _, _, entry in placed])
    applies = (rows["reason"] == "").tolist()
    if not np.isfinite(rows.loc[applies, rows.columns.intersection(["score", *METRICS])].to_numpy(float)).all():
        raise ArithmeticError("A score is not finite.")

    def scores(name: str, form: Any) -> list[Any]:
        values = rows[name].tolist() if name in rows else [None] * len(rows)
        return [
            form(value) if kept and value is not None else None for value, kept in zip(values, applies, strict=True)
        ]

    def times(name: str) -> list[str]:
        return [text.replace("T", " ") for text in np.datetime_as_string(rows[name].to_numpy(), "us").tolist()]

    columns = [
        np.concatenate([trials for _, trials, _ in placed]).tolist(),
        [study for study, trials, _ in placed for _ in range(len(trials))],
        np.concatenate([entry.cells for _, _, entry in placed]).tolist(),
        scores("score", float),
        times("started"),
        times("finished"),
        *(scores(metric, repr) for metric in METRICS),
        [_compact(reason) if reason else None for reason in rows["reason"].tolist()],
    ]
    return sorted(zip(*columns, strict=True))


def _read_block(connection: sa.Connection, name: str, study: int) -> tuple[Block, np.ndarray, pd.DataFrame] | None:
    ours = f"FROM trials t {_MARKED}"
    where = f"WHERE t.study_id = {study} ORDER BY t.trial_id"
    first = _run(connection, f"SELECT t.trial_id {ours} {where} LIMIT 1").scalar()
    if first is None:
        return None
    described = _fetch(connection, f"SELECT param_name, distribution_json FROM trial_params WHERE trial_id = {first}")
    choices = {parameter: json.loads(text)["attributes"]["choices"] for parameter, text in described}

    joins = "".join(
        f" LEFT JOIN trial_user_attributes {key} ON {key}.trial_id = t.trial_id AND {key}.key = '{key}'"
        for key in _ATTRIBUTES
    )
    found = _fetch(
        connection,
        f"SELECT t.number, v.value, t.datetime_start, t.datetime_complete, "
        f"{', '.join(f'{key}.value_json' for key in _ATTRIBUTES)} {ours} "
        f"LEFT JOIN trial_values v ON v.trial_id = t.trial_id{joins} {where}",
    )
    numbers, score, started, finished, *metrics, reasons = zip(*found, strict=True)
    rows = pd.DataFrame(
        {
            "score": np.array(score, dtype=float),
            **{key: np.array(texts, dtype=float) for key, texts in zip(METRICS, metrics, strict=True) if any(texts)},
            "reason": np.array([json.loads(text) if text else "" for text in reasons], dtype=object),
            "started": np.array(started, dtype="datetime64[us]"),
            "finished": np.array(finished, dtype="datetime64[us]"),
        }
    )
    if _fetch(connection, f"SELECT 1 FROM trial_system_attributes WHERE trial_id = {first} AND key = 'grid_id'"):
        order = grids.cell_order(grids.size(choices))
        inside = np.array(numbers) < len(order)  # a copy of a trial, added by other code, is no cell
        return Block(name, choices), order[np.array(numbers)[inside]], rows[inside]
    cells = np.zeros(len(rows), dtype=np.int64)
    for parameter, stride in grids.strides(choices).items():
        join = "JOIN trial_params p ON p.trial_id = t.trial_id AND p.param_name = :name"
        values = _run(connection, f"SELECT p.param_value {ours} {join} {where}", name=parameter).scalars().all()
        cells += stride * np.array(values, dtype=np.int64)
    return Block(name, choices), cells, rows
