"""Open the database, keep its schema current, and run transactions on it."""

import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import peewee

from inkgate.errors import StoreError
from inkgate.files import write_whole

MIGRATIONS = Path(__file__).with_name("migrations")
LOCK_WAIT = 10  # seconds
PRAGMAS = {"synchronous": "FULL", "foreign_keys": "ON", "secure_delete": "ON"}


class Database:
    """Statements are standard SQL with `?` for values; each thread gets its own connection."""

    def __init__(self, path: Path) -> None:
        self._path = path
        if not path.exists():
            write_whole(path, _empty_database(), overwrite=False)
        self._engine = peewee.SqliteDatabase(str(path), pragmas=PRAGMAS, timeout=LOCK_WAIT)
        self._migrate()

    def run(self, sql: str, *values: object) -> list[Any]:
        with self._explained():
            cursor = self._engine.execute_sql(sql.replace("?", self._engine.param), values)
            return list(cursor.fetchall()) if cursor.description else []

    def insert(self, table: str, columns: str, values: Sequence[object]) -> None:
        self.run(f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(values))})", *values)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing. The lock is taken first, so that what is read inside still holds at the commit."""
        with self._explained(), self._engine.transaction("IMMEDIATE"):
            yield

    def purge_journal(self) -> bool:
        """Deleted pages are zeroed in the database, but their old copies lie in the journal until this succeeds."""
        [(busy, _, _)] = self.run("PRAGMA wal_checkpoint(TRUNCATE)")
        return not busy

    def _migrate(self) -> None:
        known = {path.stem for path in MIGRATIONS.glob("[0-9]*.py")}
        with self._explained():
            begun = self._engine.table_exists("schema_migration")
        applied = {name for (name,) in self.run("SELECT name FROM schema_migration")} if begun else set()
        if applied - known:
            raise StoreError(f"{self._path} was written by a newer inkgate. Upgrade this one.")
        if known - applied:
            from playhouse.migrations import Runner

            with self.writing():
                Runner(self._engine, str(MIGRATIONS)).up()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (peewee.PeeweeException, sqlite3.Error) as error:
            raise StoreError(
                f"{self._path} cannot be used ({error}). Check that the disk has room, that no other "
                "program holds the file, and that it is not damaged."
            ) from error


def _empty_database() -> bytes:
    """A database that is in WAL mode from birth: switching later fails at once if another process has it open."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "empty.db")
        with peewee.SqliteDatabase(str(path), pragmas={"journal_mode": "WAL"}):
            pass
        return path.read_bytes()
