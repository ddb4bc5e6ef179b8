"""Optuna's RDB tables, read and written in batches. They are not public API, so only this package knows them.

A grid's block is reserved as WAITING trials, exactly as GridSampler would number them, and filled in any order.
Other code may touch these studies. So a trial counts only if it carries our mark, and filling a cell replaces
whatever else sits in it.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from dsmopt.errors import DsmoptError, warn
from dsmopt.store import grids
from dsmopt.store.database import Database, Storage
from dsmopt.store.grids import Block
from dsmopt.store.reading import read_block
from dsmopt.store.sql import MARKED, block_ids, execute, fetch, number_list, study_ids
from dsmopt.store.writing import BlockResults, claim, delete_study, extend, write

SCHEMA_REVISION = "v3.2.0.a"
BYTES_PER_TRIAL = 3300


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
            revision = execute(connection, "SELECT version_num FROM alembic_version").scalar() if known else None
        if revision not in (None, SCHEMA_REVISION):
            raise DsmoptError(
                f"The store {self} has the schema revision {revision}, and this dsmopt knows {SCHEMA_REVISION}. "
                "Name another with --storage, upgrade dsmopt, or bring an old store up with `optuna storage upgrade`."
            )
        return "dsmopt_runs" in tables

    def create(self) -> None:
        if self.exists():
            return
        with self.database.lock("schema", lambda: warn(f"Waiting for another launch to set up the store {self}.")):
            if not self.exists():
                self.database.use_write_ahead_log()
                self.for_optuna().engine.dispose()
                with self.database.writing() as connection:  # last, so that a half-made schema is made again
                    columns = "name TEXT, label TEXT, record TEXT NOT NULL, PRIMARY KEY (name, label)"
                    execute(connection, f"CREATE TABLE dsmopt_runs ({columns})")

    def for_optuna(self, subclass: type | None = None) -> Any:
        """The same database as an `optuna.storages.RDBStorage`."""
        from optuna.storages import RDBStorage

        connect_args = {"timeout": 60} if self.database.file else {"prepare_threshold": None}
        options = {"connect_args": connect_args, "pool_pre_ping": not self.database.file}
        url = self.database.url.render_as_string(hide_password=False)
        with self.database.explained():
            # RDBStorage fills in a template, so braces in a path must be doubled.
            storage = (subclass or RDBStorage)(url.replace("{", "{{").replace("}", "}}"), options)
        if storage.get_head_version() != SCHEMA_REVISION:
            raise DsmoptError(f"This Optuna has left the schema {SCHEMA_REVISION}. Upgrade dsmopt.")
        return storage

    def records(self, name: str | None = None) -> list[str]:
        with self.database.reading() as connection:
            rows = fetch(connection, "SELECT name, record FROM dsmopt_runs ORDER BY name, label")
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
            execute(connection, statement, name=name, label=label, record=record, old=replacing)

    def delete_record(self, name: str, label: str) -> None:
        with self.database.writing() as connection:
            execute(connection, "DELETE FROM dsmopt_runs WHERE name = :name AND label = :label", name=name, label=label)

    def names(self, prefix: str) -> dict[str, int]:
        """The id of each Optuna study whose name starts so, whoever made it."""
        with self.database.reading() as connection:
            return study_ids(connection, prefix)

    def counts(self, prefix: str) -> dict[str, int]:
        """For each block whose name starts so, how many trials we have recorded in it."""
        with self.database.reading() as connection:
            ids = block_ids(connection, prefix)
            where = f"WHERE t.study_id IN ({number_list(ids.values())}) GROUP BY t.study_id"
            counts = dict(fetch(connection, f"SELECT t.study_id, COUNT(*) FROM trials t {MARKED} {where}"))
        return {name: counts.get(study, 0) for name, study in ids.items()}

    def seconds(self, prefix: str) -> float:
        """The time that our trials in these studies took."""
        duration = (
            "(julianday(t.datetime_complete) - julianday(t.datetime_start)) * 86400"
            if self.database.file
            else "EXTRACT(EPOCH FROM t.datetime_complete - t.datetime_start)"
        )
        return float(self._over_trials(prefix, f"SUM({duration})") or 0)

    def last_finished(self, prefix: str) -> str:
        """When the last of our trials in these studies ended."""
        return str(self._over_trials(prefix, "MAX(t.datetime_complete)"))

    def _over_trials(self, prefix: str, aggregate: str) -> Any:
        with self.database.reading() as connection:
            where = f"WHERE t.study_id IN ({number_list(block_ids(connection, prefix).values())})"
            return execute(connection, f"SELECT {aggregate} FROM trials t {MARKED} {where}").scalar()

    def pending(self, blocks: Sequence[Block]) -> list[np.ndarray]:
        """For each block of a grid, the cells that are not done."""
        with self.database.reading() as connection:
            ids = study_ids(connection)
            query = f"SELECT t.number FROM trials t {MARKED} WHERE t.study_id = "
            done = [fetch(connection, f"{query}{ids[block.name]}") if block.name in ids else [] for block in blocks]
        orders = [grids.cell_order(grids.size(block.choices)) for block in blocks]
        return [
            np.sort(order[~np.isin(np.arange(len(order)), numbers)])
            for order, numbers in zip(orders, done, strict=True)
        ]

    def fill(self, entries: Sequence[BlockResults]) -> None:
        """Record cells of grids, all in one transaction. A cell that is done already stays as it is."""
        with self.database.writing() as connection:
            write(self.database, connection, [claim(connection, entry) for entry in entries])

    def append(self, results: Sequence[BlockResults]) -> None:
        """Add trials that belong to no grid, all in one transaction."""
        with self.database.writing() as connection:
            write(self.database, connection, [extend(connection, each) for each in results])

    def read(self, prefix: str) -> list[tuple[Block, np.ndarray, pd.DataFrame]]:
        """Our trials in the studies whose names start so: each block, its trials' cells, and their results."""
        with self.database.reading() as connection:
            blocks = (read_block(connection, name, study) for name, study in block_ids(connection, prefix).items())
            return [block for block in blocks if block]

    def delete(self, names: Iterable[str]) -> None:
        for name in names:
            with self.database.writing() as connection:
                delete_study(connection, name)
