import sqlite3
from contextlib import closing

import pytest

from session_messaging import Store, StoreError


async def test_commits_and_checkpoints_ask_for_a_full_sync(tmp_path):
    with closing(await Store.open(tmp_path)) as host, closing(Store(tmp_path)) as command:
        for store in (host, command):
            assert (store.one("PRAGMA fullfsync"), store.one("PRAGMA checkpoint_fullfsync")) == (1, 1)


def test_an_old_sqlite_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(StoreError, match=r"old_sqlite.*needs SQLite 3\.35.*has SQLite 3\.34\.1.*Install"):
        Store(tmp_path / "store")
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize(("module", "name"), [("json_each", "JSON"), ("fts5", "FTS5")])
def test_an_sqlite_without_json_or_fts5_is_refused(tmp_path, monkeypatch, module, name):
    class Without(sqlite3.Connection):
        def execute(self, sql):
            return super().execute(sql.replace(module, f"no_{module}"))

    monkeypatch.setattr(sqlite3, "connect", Without)
    with pytest.raises(StoreError, match=f"old_sqlite.*without {name}"):
        Store(tmp_path)
