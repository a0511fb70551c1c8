"""What the store's SQL needs of SQLite.

The script that builds the private environment loads this file too, so it needs only the standard library.
"""

import sqlite3
from contextlib import closing

#: The first with `RETURNING`.
LEAST_VERSION = (3, 35)


def unfit_sqlite() -> str | None:
    """This Python's SQLite, such as "3.31.1", if the store cannot run on it."""
    if sqlite3.sqlite_version_info < LEAST_VERSION:
        return sqlite3.sqlite_version
    with closing(sqlite3.connect(":memory:")) as trial:
        try:
            trial.execute("SELECT * FROM json_each('[]')")
        except sqlite3.OperationalError:  # Before 3.38, JSON was an option of the build.
            return f"{sqlite3.sqlite_version} without JSON"
        try:
            trial.execute("CREATE VIRTUAL TABLE trial USING fts5 (text)")
        except sqlite3.OperationalError:
            return f"{sqlite3.sqlite_version} without FTS5"
    return None
