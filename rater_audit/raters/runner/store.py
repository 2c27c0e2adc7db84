"""The SQLite file of saved replies. Only a digest of each request is kept: no image, note or key."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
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
    [  # A request may have several replies. Those of earlier formats count as a finished run's, of unknown date.
        "ALTER TABLE replies RENAME TO earlier",
        "CREATE TABLE replies (id INTEGER PRIMARY KEY, key TEXT NOT NULL, reply TEXT NOT NULL, model TEXT NOT NULL,"
        " attempt INTEGER NOT NULL, saved_at REAL, fresh INTEGER NOT NULL, finished_by TEXT)",
        "INSERT INTO replies SELECT NULL, key, reply, model, attempt, NULL, 0, '' FROM earlier",
        "DROP TABLE earlier",
        "CREATE INDEX replies_by_key ON replies (key)",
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
        fields = {name: getattr(request, name) for name in ("parts", "repeat", "max_tokens", "levels")}
        added = {"schema": request.schema, "temperature": request.temperature}
        fields |= {name: value for name, value in added.items() if value is not None}
        return hashlib.sha256(json.dumps([identity, fields], default=digest).encode()).hexdigest()

    return [key(request) for request in requests]


class Store:
    """One SQLite file, which threads and processes may share. Only `clear` deletes or replaces a reply."""

    def __init__(self, settings: Settings) -> None:
        self.path = settings.store or home() / "replies.sqlite"
        self._fresh, self._lock = settings.replies == "fresh", threading.Lock()
        with self._guard():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)  # replies may quote patients' notes
            self._db = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
            try:
                if self._format() != FORMAT:
                    self._migrate()
            except BaseException:
                self._db.close()
                raise
            self._db.execute("PRAGMA synchronous = NORMAL")

    def _format(self) -> int:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if not 0 <= version <= FORMAT:
            raise InputError(
                f"A newer version of Rater Audit saved the replies in {self.path}, in format {version}. "
                "Upgrade, or set RATER_AUDIT_HOME to another folder."
            )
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
        except InputError:
            raise
        except (sqlite3.Error, OSError, ValueError) as error:
            cause = getattr(error, "sqlite_errorname", "")
            if isinstance(error, ValueError) or cause.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
                fault, remedy = "is damaged", "Move that file away, and run again."
            elif cause.startswith("SQLITE_BUSY"):
                fault, remedy = "is in use by another program", "Close that program, and run again."
            else:
                fault = "cannot be written"
                remedy = "Keep it. Free some space or make its folder writable, and run again."
            raise InputError(
                f"The file of saved replies, {self.path}, {fault} ({error}). {remedy}"
            ) from error

    def load(self, keys: Iterable[str]) -> dict[str, Reply]:
        """The newest reply to each of `keys` that this run may use.

        A run that asks afresh may use only those of a fresh run that has not finished, and so resumes it. Any
        other run takes those only where there is no earlier reply, so as not to mix an old model with a new one.
        """
        with self._guard():
            saved: dict[str, Reply] = {}
            for row, key, reply, model, attempt, seconds, fresh, finished_by in self._db.execute(
                "SELECT * FROM replies WHERE key IN (SELECT value FROM json_each(?)) ORDER BY id",
                [json.dumps(list(keys))],
            ).fetchall():
                resumable = fresh and finished_by is None
                if self._fresh and not resumable:
                    saved.pop(key, None)
                elif self._fresh or not (resumable and key in saved and saved[key].finished_by is not None):
                    text, outcome, probabilities, *rejected = json.loads(reply)
                    given = Reply(
                        text, outcome, tuple(probabilities), model, attempt, rejected=tuple(rejected)
                    )
                    saved_at = seconds and datetime.fromtimestamp(seconds)
                    saved[key] = replace(given, row=row, saved_at=saved_at, finished_by=finished_by)
            return saved

    def save(self, key: str, reply: Reply) -> Reply:
        """Add a reply, and return it with its row and date."""
        content = json.dumps([reply.text, reply.outcome, reply.probabilities, *reply.rejected])
        now = datetime.now()
        with self._guard():
            added = self._db.execute(
                "INSERT INTO replies VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)",
                [key, content, reply.model, reply.attempt, now.timestamp(), self._fresh],
            )
        return replace(reply, row=added.lastrowid, saved_at=now)

    def finish(self, rows: Iterable[int], session: str) -> None:
        """Mark these replies as those of a finished run."""
        with self._guard():
            self._db.execute(
                "UPDATE replies SET finished_by = ? WHERE id IN (SELECT value FROM json_each(?))",
                [session, json.dumps(list(rows))],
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
