"""What reading and writing share: our attributes, and plain SQL."""

import json
import re
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

MARK = "dsmopt"  # a user attribute that holds the trial's number, so that a copy of the trial does not pass
MARKED = (
    "JOIN trial_user_attributes mark ON mark.trial_id = t.trial_id "
    f"AND mark.key = '{MARK}' AND mark.value_json = CAST(t.number AS TEXT)"
)
NAMED = "dsmopt:name"  # a block's system attribute that holds its name, so that a copy of the study does not pass
BLOCK_NAME = re.compile(r"[^/]+(/[^/]+)?/phase[12](/.+)?/[0-9]{3,}")


def execute(connection: sa.Connection, statement: str, **values: Any) -> sa.CursorResult[Any]:
    return connection.execute(sa.text(statement), values)


def fetch(connection: sa.Connection, statement: str) -> list[tuple[Any, ...]]:
    """The driver's own rows, which come several times faster than SQLAlchemy's."""
    with connection.exec_driver_sql(statement) as result:
        return result.cursor.fetchall()  # type: ignore[return-value]


def number_list(numbers: Iterable[int]) -> str:
    return ",".join(map(str, map(int, numbers))) or "NULL"


def study_ids(connection: sa.Connection, prefix: str = "") -> dict[str, int]:
    studies = fetch(connection, "SELECT study_name, study_id FROM studies ORDER BY study_id")
    return {name: study for name, study in studies if name.startswith(prefix)}


def block_ids(connection: sa.Connection, prefix: str) -> dict[str, int]:
    """The studies that we made as blocks of trials. Those of format 1 are known by the form of their names alone."""
    named = dict(fetch(connection, f"SELECT study_id, value_json FROM study_system_attributes WHERE key = '{NAMED}'"))
    return {
        name: study
        for name, study in study_ids(connection, prefix).items()
        if BLOCK_NAME.fullmatch(name) and (study not in named or json.loads(named[study]) == name)
    }
