import sqlite3
import stat
from contextlib import closing

import pytest

from session_messaging.store import FOLDER, database
from session_messaging.store.database import FILE
from session_messaging.testing import until
from tests.support import refused


@pytest.fixture
def rig(start_embedded, monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.2)
    return start_embedded()


def outside(rig):
    return closing(sqlite3.connect(rig.home / FOLDER / FILE, isolation_level=None))


def test_a_locked_store_refuses_a_send_and_delays_a_read(rig, caplog):
    sender, recipient = rig.session("A"), rig.session("B")
    rig.busy(recipient)
    rig.send(sender, recipient, "before")

    with outside(rig) as other:
        other.execute("BEGIN IMMEDIATE")
        with refused("store_locked", "try again"):
            rig.send(sender, recipient, "during")
        rig.model.resume(recipient)
        until(lambda: "store_locked" in caplog.text)

    rig.send(sender, recipient, "after")
    rig.idle()
    assert rig.received(recipient) == ["before", "after"]


def test_a_full_disk_refuses_a_send_and_nothing_is_doubled(rig):
    sender, recipient = rig.session("A"), rig.session("B")
    store, body = rig.app.runtime.store, "x" * 60_000
    rig.look(lambda: store.all(f"PRAGMA max_page_count = {store.one('PRAGMA page_count')}"))

    with refused("store_full", "Free some space"):
        rig.send(sender, recipient, body)

    rig.look(lambda: store.all("PRAGMA max_page_count = 100000"))
    assert not rig.send(sender, recipient, body)["repeat"]
    rig.idle()
    assert rig.received(recipient) == [body]


@pytest.mark.parametrize("offset", [0, 4096])
def test_a_damaged_store_is_left_as_it_is(rig, offset):
    rig.session("A")
    rig.quit()
    path = rig.home / FOLDER / FILE
    damaged = path.read_bytes()[:offset] + b"\xff" * 8192 + path.read_bytes()[offset + 8192 :]
    path.write_bytes(damaged)

    with refused("store_corrupt", "left as it is"):
        rig.start()

    assert path.read_bytes() == damaged


def test_a_store_from_a_newer_release_is_left_as_it_is(rig):
    rig.session("A")
    rig.quit()
    with outside(rig) as other:
        other.execute("UPDATE versions SET version = 99 WHERE owner = 'session-messaging'")
        before = list(other.iterdump())

        with refused("store_newer", "Upgrade"):
            rig.start()

        assert list(other.iterdump()) == before


def test_state_is_owner_only(rig):
    rig.session("A")
    folder = rig.home / FOLDER

    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.iterdir())}

    assert {FILE, f"{FILE}-wal"} <= modes.keys()
    assert not [name for name, mode in modes.items() if mode & 0o077]
