"""A lone counter's database: one file in its home."""

import sqlite3
import time
import weakref
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from inkgate.errors import StoreError
from inkgate.files import write_whole
from inkgate.store.database import Purpose
from inkgate.store.vault import PAGE

LOCK_WAIT = 4  # seconds; a counter must show a fault within five
PURGE_WAIT = 0.05
PRAGMAS = "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
RESTORE = "It is damaged: stop the counter, move it and its -wal file away, then run `inkgate restore`."
CURES = {
    sqlite3.SQLITE_BUSY: "Close the program that holds it, or try again when that is done.",
    sqlite3.SQLITE_FULL: "Make room on the disk; `inkgate expire` frees what it can.",
    sqlite3.SQLITE_IOERR: "Check that the disk has room, and is sound.",
    sqlite3.SQLITE_CORRUPT: RESTORE,
    sqlite3.SQLITE_NOTADB: RESTORE,
}


class _Connection(sqlite3.Connection):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.streams: weakref.WeakSet[sqlite3.Cursor] = weakref.WeakSet()

    def close(self) -> None:
        """SQLite would keep the transaction, and its lock, for as long as a traceback keeps a cursor."""
        for cursor in self.streams:
            cursor.close()
        with suppress(sqlite3.Error):
            self.rollback()
        super().close()


class Sqlite:
    shared = False
    errors: type[Exception] = sqlite3.Error
    row_lock = ""  # a writer has the whole file

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._uri = f"file://{quote(bytes(path.absolute()))}?mode=rw"  # `as_uri` loads all of `urllib.request`
        journal = Path(f"{path}-wal")
        if journal.exists() and not path.exists():  # SQLite would play it into a new database
            raise StoreError(f"{path} is gone, but its journal is not. Put it back, or move {journal.name} away too.")
        if not path.exists():
            write_whole(path, _empty_database(), overwrite=False)

    def connect(self) -> _Connection:
        connection = sqlite3.connect(
            self._uri, timeout=LOCK_WAIT, isolation_level=None, check_same_thread=False, factory=_Connection, uri=True
        )
        connection.executescript(PRAGMAS)
        return connection

    def is_fit(self, idle: _Connection) -> bool:
        return True

    def begin(self, connection: _Connection, purpose: Purpose) -> None:
        connection.execute("BEGIN" if purpose == "read" else "BEGIN IMMEDIATE")

    def execute(self, connection: _Connection, sql: str, values: Sequence[object], *, stream: bool = False) -> Any:
        cursor = connection.execute(sql, values)
        if stream:
            connection.streams.add(cursor)
        return cursor

    def has_table(self, connection: _Connection, table: str) -> bool:
        return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchall())

    def migrating(self, connection: _Connection) -> Any:
        import peewee

        return peewee.SqliteDatabase(self.name)

    def purge_journal(self, connection: _Connection) -> bool:
        """In short tries: one keeps writers out while it waits for readers, and fails at once beside another."""
        deadline = time.monotonic() + LOCK_WAIT
        connection.execute(f"PRAGMA busy_timeout = {PURGE_WAIT * 1000:.0f}")
        while (busy := connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]) and (
            time.monotonic() < deadline
        ):
            time.sleep(PURGE_WAIT)
        connection.execute(f"PRAGMA busy_timeout = {LOCK_WAIT * 1000:.0f}")
        return not busy

    def explain(self, error: Exception) -> str:
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_CONSTRAINT_TRIGGER:  # the store's own words
            return f"{self.name} {error}"
        cure = CURES.get(code & 0xFF, "Check its rights, and that the disk has room.")
        return f"{self.name} cannot be used ({error}). {cure}"


def _empty_database() -> bytes:
    """A database that is in WAL mode from birth: switching later fails at once if another process has it open."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"PRAGMA page_size = {PAGE}")
        connection.execute("PRAGMA auto_vacuum = FULL")  # what is deleted goes back to the disk
        pages = bytearray(connection.serialize())
    pages[18:20] = 2, 2  # the file format's write and read versions: 2 is WAL
    return bytes(pages)
