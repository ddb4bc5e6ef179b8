"""Connections, transactions and locks on SQLite or PostgreSQL, with errors that show no password."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout

from dsmopt.errors import DsmoptError, warn
from dsmopt.runtime.caches import digest

DEFAULT_STORAGE = "storage/dsmopt.db"
Storage = str | PathLike[str] | None

_SILENT_ATTEMPTS = 10  # of a second each
_SQLITE_REMEDIES = {
    "SQLITE_NOTADB": "Name another file with --storage.",
    "SQLITE_CORRUPT": "Restore it from a copy, or name another file with --storage.",
    "SQLITE_FULL": "Free some disk space, then run the same command to continue.",
    "SQLITE_IOERR": "Check the disk and its free space, then run the same command to continue.",
    "SQLITE_READONLY": "Make the file and its folder writable, or name another with --storage.",
    "SQLITE_CANTOPEN": "Make the file and its folder writable, or name another with --storage.",
}


def _parse(storage: Storage) -> sa.URL:
    text = str(storage or os.environ.get("DSMOPT_STORAGE") or DEFAULT_STORAGE)
    if "://" not in text and "password=" not in text and not (":" in text and "@" in text):
        return sa.URL.create("sqlite", database=str(Path(text).expanduser()))
    # The text is never quoted back: where it does not parse, we cannot tell which part is the password.
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(text)
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return url
        if url.get_backend_name() in ("postgresql", "postgres") and "@" not in f"{url.host}{url.database}":
            return url.set(drivername="postgresql+psycopg")
    raise DsmoptError(
        "The storage must be a file, sqlite:///FILE or postgresql://USER:PASSWORD@HOST:PORT/DATABASE "
        "(write an @ in a password as %40)."
    )


class Database:
    """One database. `str()` of it is safe to show."""

    def __init__(self, storage: Storage = None) -> None:
        url = _parse(storage)
        self.file = Path(str(url.database)).resolve() if url.get_backend_name() == "sqlite" else None
        self.url = url.set(database=str(self.file)) if self.file else url
        # SQLite's own waiting is deaf to Ctrl-C, so it waits briefly and `writing` tries again.
        # Prepared statements are lost behind a pooler such as PgBouncer.
        connect_args = {"timeout": 1} if self.file else {"connect_timeout": 10, "prepare_threshold": None}
        try:
            self._engine = sa.create_engine(self.url, connect_args=connect_args, pool_pre_ping=not self.file)
        except ImportError:
            raise DsmoptError("PostgreSQL needs a driver: pip install 'psycopg[binary]'") from None
        if self.file:
            sa.event.listen(self._engine, "connect", _tune_sqlite)

    def __str__(self) -> str:
        url = self.url
        return str(self.file or sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database))

    def close(self) -> None:
        self._engine.dispose()

    def free_bytes(self) -> int | None:
        """Room left on the disk; unknown for a server."""
        return shutil.disk_usage(self.file.parent).free if self.file else None

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A consistent view, which holds up no writer."""
        with self.explained(), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN" if self.file else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is stored whole or not at all."""
        with self.explained(), self._engine.begin() as connection:
            if self.file:
                self._when_free(connection, "BEGIN IMMEDIATE")
            else:  # an error that names the cause is better than a wait without end
                connection.exec_driver_sql("SET LOCAL lock_timeout = '120s'")
            yield connection

    def use_write_ahead_log(self) -> None:
        """Let SQLite's readers and its writer work at the same time. The file remembers this."""
        if self.file:
            with self.explained(), self._engine.connect() as connection:
                self._when_free(connection, "PRAGMA journal_mode=WAL")

    def _when_free(self, connection: sa.Connection, statement: str) -> None:
        for attempt in count(1):
            try:
                connection.exec_driver_sql(statement)
                return
            except sa.exc.OperationalError as error:
                if not getattr(error.orig, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                    raise
            if attempt == _SILENT_ATTEMPTS:
                warn(f"Another program is writing to the store {self}. Waiting for it to finish.")

    def compact(self) -> None:
        """Give the space of deleted trials back to the disk, if SQLite is idle and has room to do so."""
        if self.file:
            with suppress(sa.exc.OperationalError), self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA temp_store=DEFAULT")
                connection.exec_driver_sql("VACUUM")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def insert(self, connection: sa.Connection, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        """Add whole rows, without SQLAlchemy's work per value."""
        if rows:
            marks = ", ".join(["?" if self.file else "%s"] * len(rows[0]))
            connection.exec_driver_sql(f"INSERT INTO {table} VALUES ({marks})", list(rows))

    @contextmanager
    def lock(self, key: object, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Be the only holder of `key`. The lock ends with its process, so a killed run leaves none behind."""
        name = digest(key)[:15]
        with self._file_lock(name, on_wait) if self.file else self._server_lock(int(name, 16), on_wait):
            yield

    def is_locked(self, key: object) -> bool:
        def held() -> None:
            raise BlockingIOError

        try:
            with self.lock(key, held):
                return False
        except BlockingIOError:
            return True
        except DsmoptError:  # nothing runs on a store that cannot be written
            return False

    @contextmanager
    def _file_lock(self, name: str, on_wait: Callable[[], None]) -> Iterator[None]:
        lock = FileLock(Path(f"{self.file}-locks", name))
        try:
            Path(lock.lock_file).parent.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except Timeout:
            on_wait()
            lock.acquire()
        except OSError as error:
            remedy = "Name a file in a writable folder with --storage."
            raise DsmoptError(f"Cannot write to the store {self}: {error.strerror}. {remedy}") from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _server_lock(self, number: int, on_wait: Callable[[], None]) -> Iterator[None]:
        """Held by an open transaction, since a pooler such as PgBouncer would keep a session's lock after we end."""
        with self.explained():
            connection = self._engine.connect().execution_options(isolation_level="READ COMMITTED")
        try:
            with self.explained():
                if not connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(number))):
                    on_wait()
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(number)))
                # Last, since it also lets go of the query's snapshot, which would hold up VACUUM.
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield
        finally:
            with suppress(sa.exc.DBAPIError):  # the server may have gone
                connection.rollback()
            connection.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a driver's error into one message."""
        try:
            yield
        except DsmoptError:
            raise
        except Exception as wrapped:
            chain = list(_chain(wrapped))  # SQLAlchemy and Optuna may each have wrapped it
            if any(isinstance(link, KeyboardInterrupt) for link in chain):  # the driver stumbled while cleaning up
                raise KeyboardInterrupt from None
            error = next((link for link in chain if isinstance(link, self._engine.dialect.loaded_dbapi.Error)), None)
            if error is None:
                raise
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            remedy = _SQLITE_REMEDIES.get(code, "Once that is mended, the same command continues where it stopped.")
            raise DsmoptError(f"Cannot use the store {self}: {cause}. {remedy}") from None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__context__


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # we begin transactions ourselves
    connection.execute("PRAGMA busy_timeout=30000")  # the first statement may wait for a log's recovery
    for pragma in ("synchronous=NORMAL", "temp_store=MEMORY", "cache_size=-24000", "journal_size_limit=67108864"):
        connection.execute(f"PRAGMA {pragma}")
    connection.execute("PRAGMA busy_timeout=1000")
