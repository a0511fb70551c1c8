"""Processes that share a store: a live one keeps its sessions, and a dead one is noticed."""

import asyncio
import socket
import sqlite3
import subprocess
import sys
from contextlib import AsyncExitStack, closing, suppress

import pytest

from session_messaging import Embedded
from session_messaging.store import FOLDER, Peers, Store, doorbell
from session_messaging.store.database import FILE
from session_messaging.testing import until

#: A process that joins the store, says its id, and stays until its input ends.
OTHER = """
import asyncio, os, pathlib, sys
from session_messaging.store import Peers, Store

async def main():
    peers = Peers(await Store.open(pathlib.Path(sys.argv[1])), lambda: None)
    await peers.start()
    print(peers.id, flush=True)
    await asyncio.to_thread(sys.stdin.read)
    os._exit(1)

asyncio.run(main())
"""


class Member:
    def __init__(self, store):
        self.store, self.changed = store, asyncio.Event()
        self.peers = Peers(store, self.changed.set)

    def registered(self):
        return {peer for (peer,) in self.store.all("SELECT id FROM processes")}

    async def told_that(self, check):
        """Look only when `changed` is called."""
        async with asyncio.timeout(30):
            while not check():
                await self.changed.wait()
                self.changed.clear()

    async def settle(self):
        with suppress(TimeoutError):
            while True:
                self.changed.clear()
                await asyncio.wait_for(self.changed.wait(), 0.2)

    async def hears(self, other):
        await self.settle()
        other.peers.ring()
        await asyncio.wait_for(self.changed.wait(), 30)


@pytest.fixture
def folder(tmp_path_factory):
    """Short enough for a socket file."""
    return tmp_path_factory.mktemp("s")


@pytest.fixture
async def join(folder):
    async with AsyncExitStack() as running:

        async def start(folder=folder):
            member = Member(running.enter_context(closing(await Store.open(folder))))
            running.push_async_callback(member.peers.close)
            await member.peers.start()
            return member

        yield start


@pytest.fixture
def other(folder):
    command = [sys.executable, "-c", OTHER, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.id = process.stdout.readline().strip()
        yield process


def crash(process):
    process.stdin.close()
    process.wait()


def clean(folder, *patterns):
    """As a cleaner of temporary files does. Windows refuses to delete a file that is open."""
    for pattern in patterns:
        for path in folder.glob(pattern):
            with suppress(PermissionError):
                path.unlink()


CLEANED = pytest.mark.parametrize("lost", [(), ("*.sock",), ("*.lock",), ("*.sock", "*.lock")], ids=str)


@CLEANED
def test_a_live_process_keeps_its_sessions_and_gets_its_mail(start_embedded, folder, lost):
    first = start_embedded(home=folder)
    kept = first.session("Kept")
    clean(folder / FOLDER, *lost)

    second = start_embedded(home=folder)
    second.send(second.session("New"), kept, "still there?")

    assert until(lambda: first.received(kept)) == ["still there?"]
    assert first.query("SELECT owner FROM sessions WHERE id = ?", kept) == [(first.app.runtime.peers.id,)]
    assert first.session("Another")


@CLEANED
async def test_a_death_is_noticed_by_those_running(other, join, folder, lost):
    clean(folder, *lost)
    member = await join()
    await member.settle()
    assert member.registered() == {member.peers.id, other.id}

    crash(other)

    await member.told_that(lambda: member.registered() == {member.peers.id})
    assert not list(folder.glob(f"{other.id}.*"))


@CLEANED
async def test_a_death_is_noticed_before_the_next_start_ends(other, join, folder, lost):
    crash(other)
    clean(folder, *lost)
    member = await join()
    assert member.registered() == {member.peers.id}


@pytest.mark.parametrize("lost", [(), ("*.sock", "*.lock")], ids=str)
async def test_another_program_on_a_dead_process_s_port_is_not_taken_for_it(other, join, folder, lost):
    crash(other)
    clean(folder, *lost)
    stranger = await join(folder / "elsewhere")
    with closing(sqlite3.connect(folder / FILE)) as store, store:
        store.execute("UPDATE processes SET port = ?", (stranger.store.one("SELECT port FROM processes"),))

    member = await join()

    await member.told_that(lambda: member.registered() == {member.peers.id})


@pytest.mark.parametrize("with_locks", [True, False])
async def test_a_copy_of_a_home_in_use_leaves_the_original_alone(join, folder, tmp_path, with_locks):
    original = await join()
    original.store.all("VACUUM INTO ?", (str(tmp_path / FILE),))
    if with_locks:
        (tmp_path / f"{original.peers.id}.lock").touch()
    files = sorted(folder.iterdir())

    copy = await join(tmp_path)

    await copy.told_that(lambda: copy.registered() == {copy.peers.id})
    assert sorted(folder.iterdir()) == files


async def test_a_process_that_finds_itself_struck_off_registers_again(join, folder):
    first, second = await join(), await join()
    await second.store.write(second.store.run, "DELETE FROM processes WHERE id = ?", (first.peers.id,))
    second.peers.ring()
    await first.told_that(lambda: first.peers.id in first.registered())


async def test_a_live_process_that_cannot_be_reached_stays_and_is_tried_again(other, join, monkeypatch):
    async def no_answer(*arguments):
        return None

    with monkeypatch.context() as patch:
        patch.setattr(doorbell, "connect", no_answer)
        member = await join()
        await member.changed.wait()
        assert other.id in member.registered()
        crash(other)
        await member.told_that(lambda: other.id not in member.registered())


async def test_rings_cross_under_a_path_too_long_for_a_socket_file(join, folder):
    deep = folder / ("long" * 25)
    first, second = await join(deep), await join(deep)
    await first.hears(second)
    await second.hears(first)


async def test_rings_cross_between_containers_that_share_only_the_folder(join, monkeypatch):
    def no_loopback(*arguments, **options):
        raise OSError("no loopback")

    monkeypatch.setattr(doorbell, "_listen_on_port", no_loopback)
    first, second = await join(), await join()
    await first.hears(second)
    await second.hears(first)


async def test_nothing_is_scheduled_at_rest(join):
    first, second = await join(), await join()
    await first.hears(second)
    await second.settle()
    assert [timer for timer in asyncio.get_running_loop()._scheduled if not timer.cancelled()] == []


async def test_a_caller_without_the_password_is_cut_off_unheard(join):
    member = await join()
    await member.settle()
    address = ("127.0.0.1", member.store.one("SELECT port FROM processes"))

    def cut_off(caller):
        with suppress(ConnectionError):
            assert caller.recv(1) == b""
        return True

    with socket.create_connection(address, 30) as caller:
        caller.sendall(b"!" * 100)
        assert await asyncio.to_thread(cut_off, caller)
    silent = [socket.create_connection(address, 30) for _ in range(doorbell.MAX_STRANGERS + 1)]
    assert await asyncio.to_thread(cut_off, silent[0])
    for caller in silent:
        caller.close()
    assert not member.changed.is_set()
    await member.hears(await join())


async def test_a_clean_exit_leaves_only_the_database(folder):
    with closing(await Store.open(folder)) as store:
        peers = Peers(store, lambda: None)
        await peers.start()
        await peers.close()
        assert not store.all("SELECT * FROM processes")
    assert list(folder.iterdir()) == [folder / FILE]


def test_embedded_runs_on_a_selector_loop(folder):
    """Jupyter and `uvicorn --reload` choose that loop on Windows."""

    async def main():
        heard = asyncio.Queue()

        async def turn(turn):
            heard.put_nowait(turn.text)

        async with Embedded(turn, folder) as here, Embedded(turn, folder) as there:
            sender, recipient = await here.open("Here", folder), await there.open("There", folder)
            await here.call(sender, "session_send_message", session_id=recipient, message="across")
            return await asyncio.wait_for(heard.get(), 30)

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        assert "across" in runner.run(main())
