"""The SQLite file of saved replies. Only a digest of each request is kept: no image, note or key."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache

from audit_core.errors import InputError
from rater_audit.raters.protocols import Reply, Request
from rater_audit.raters.settings import Settings
from rater_audit.storage import home

# The statements that bring the file from each format to the next. Format 0 is an empty file.
MIGRATIONS = (
    ["CREATE TABLE replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)"],
    [
        "ALTER TABLE replies ADD COLUMN model TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE replies ADD COLUMN attempt INTEGER NOT NULL DEFAULT 1",
    ],
)
FORMAT = len(MIGRATIONS)


def request_keys(identity: str, requests: Iterable[Request]) -> list[str]:
    """The key under which each request's reply is saved. `identity` names the model and where it runs.

    The fields' names and order are part of the file format: a change would lose every saved reply. Leave a new
    field out wherever it has its default value.
    """
    digest = cache(lambda png: {"png": hashlib.sha256(png).hexdigest()})  # examples recur in every request

    def key(request: Request) -> str:
        fields = {
            "parts": request.parts,
            "repeat": request.repeat,
            "max_tokens": request.max_tokens,
            "levels": request.levels,
        }
        return hashlib.sha256(json.dumps([identity, fields], default=digest).encode()).hexdigest()

    return [key(request) for request in requests]


class Store:
    """One SQLite file, which threads and processes may share."""

    def __init__(self, settings: Settings) -> None:
        self.path = settings.store or home() / "replies.sqlite"
        self._lock = threading.Lock()
        with self._guard():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)  # replies may quote patients' notes
            self._db = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
            try:
                if self._format() != FORMAT:
                    self._migrate()
            except sqlite3.Error:
                self._db.close()
                raise
            self._db.execute("PRAGMA synchronous = NORMAL")

    def _format(self) -> int:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if not 0 <= version <= FORMAT:
            raise sqlite3.DatabaseError(f"another version of Rater Audit wrote it, in format {version}")
        return version

    def _migrate(self) -> None:
        """Bring the file to the current format, wholly or not at all."""
        self._db.execute("BEGIN IMMEDIATE")
        for statements in MIGRATIONS[self._format() :]:  # read again: another run may have been first
            for statement in statements:
                self._db.execute(statement)
        self._db.execute(f"PRAGMA user_version = {FORMAT}")
        self._db.execute("COMMIT")
        with suppress(sqlite3.OperationalError):  # only for speed, and another run may be setting it
            self._db.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError, ValueError) as error:
            raise InputError(
                f"The saved replies in {self.path} cannot be used ({error}). "
                "Move that file away, or set RATER_AUDIT_HOME to a folder you can write to."
            ) from error

    def load(self, keys: Iterable[str]) -> dict[str, Reply]:
        """The replies saved under any of `keys`."""
        with self._guard():
            rows = self._db.execute(
                "SELECT key, reply, model, attempt FROM replies WHERE key IN (SELECT value FROM json_each(?))",
                [json.dumps(list(keys))],
            ).fetchall()
            saved = {}
            for key, reply, model, attempt in rows:
                text, outcome, probabilities = json.loads(reply)
                saved[key] = Reply(text, outcome, tuple(probabilities), model, attempt)
            return saved

    def save(self, key: str, reply: Reply) -> None:
        row = json.dumps([reply.text, reply.outcome, reply.probabilities])
        with self._guard():
            self._db.execute(
                "INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)", [key, row, reply.model, reply.attempt]
            )

    def clear(self) -> int:
        """Delete every reply, from the file's free pages and journal too, and return how many there were."""
        with self._guard():
            count = self._db.execute("DELETE FROM replies").rowcount
            self._db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
        return count

    def close(self) -> None:
        with self._guard():
            self._db.close()


def clear_saved(settings: Settings) -> int:
    """Delete every saved reply, and return how many there were."""
    with closing(Store(settings)) as store:
        return store.clear()
