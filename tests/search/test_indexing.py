"""How the index is filled, kept current and emptied."""

import asyncio

import pytest

from session_messaging import Refusal
from session_messaging.hosts.embedded.host import EmbeddedHost
from session_messaging.messaging.search import digests, indexer
from session_messaging.testing import until
from tests.cli.support import cli
from tests.cli.test_purge import on_disk
from tests.search.support import found, indexed, search, talk, worked
from tests.support import main

OFF = main(searchConversations=False)


def after_settling(rig, check):
    """Put the clock forward until the background has done it."""
    until(lambda: rig.clock.advance(indexer.SETTLE_SECONDS) or check())


@pytest.fixture
def reads(monkeypatch):
    """Each transcript that an embedded host is asked for. It fails for those in `broken`, and waits for `stuck`."""
    transcript = EmbeddedHost.transcript

    class Reads(list):
        def __init__(self):
            self.broken, self.stuck = set(), set()

        def of(self, session):
            return [(host, limit) for host, key, limit in self if key == session]

    async def read(host, session, limit):
        made.append((host, session, limit))
        entries = await transcript(host, session, limit)
        while session in made.stuck:
            await asyncio.sleep(0.01)
        if session in made.broken:
            raise Refusal("unreadable", "That log is damaged.")
        return entries

    made = Reads()
    monkeypatch.setattr(EmbeddedHost, "transcript", read)
    return made


def test_it_fills_by_itself_for_turns_while_the_plugin_was_off_and_wakes_nobody(start):
    rig = start()
    me, changed = rig.session("Me"), worked(rig, "Changed", "Go", "Found the zeppelin.")
    assert found(rig, me, "zeppelin") == [changed]
    rig.configure({"session-messaging": None})
    new = rig.session("New")
    for session in (changed, new):
        rig.model.scripts[session] = lambda step: "Fed the quokka."
        rig.prompt(session, "Go on")
        until(lambda session=session: rig.history(session)[-1].text == "Fed the quokka.")
    rig.restart()
    requests = len(rig.model.steps)
    rig.configure({})

    until(lambda: len(rig.query("SELECT 1 FROM conversations WHERE conversations MATCH 'quokka'")) == 2)
    assert set(found(rig, me, "quokka")) == {changed, new} and found(rig, me, "zeppelin quokka") == [changed]
    assert {row["status"] for row in search(rig, me, "quokka").value["sessions"]} == {"stored"}
    assert len(rig.model.steps) == requests


def test_a_running_session_is_found_by_its_request_and_later_by_its_conclusion(start):
    rig = start()
    me, worker = rig.session("Me"), rig.session("Worker")
    rig.model.scripts[worker] = lambda step: "Fed the quokka."
    rig.model.pause(worker)
    rig.prompt(worker, "Visit the zoo")

    until(lambda: found(rig, me, "zoo") == [worker])
    rig.model.resume()
    until(lambda: found(rig, me, "zoo quokka") == [worker])


def test_a_turn_is_taken_in_although_the_clock_was_put_back(start_embedded):
    rig = start_embedded()
    me, worker = rig.session("Me"), worked(rig, "Worker", "Go", "Found the zeppelin.")
    assert found(rig, me, "zeppelin") == [worker]
    rig.clock.advance(-3600)
    talk(rig, worker, "Go on", "Fed the quokka.")

    assert found(rig, me, "zeppelin quokka") == [worker]


def test_a_long_session_keeps_its_start_and_only_its_latest_entries_are_read_again(start_embedded, reads):
    rig = start_embedded()
    me, worker = rig.session("Me"), worked(rig, "Long", "Port the zeppelin", "The quokka is ported.")
    assert found(rig, me, "zeppelin") == [worker]
    for number in range(70):
        rig.model.scripts[worker] = lambda step, number=number: f"Did part{number}x. {'More of it. ' * 500}"
        rig.run(lambda number=number: rig.app.prompt(worker, f"Step {number}"))
    assert found(rig, me, "zeppelin quokka part3x part40x part69x") == [worker]
    reads.clear()
    talk(rig, worker, "Finish", "The wombat is last.")

    assert found(rig, me, "zeppelin quokka part3x wombat") == [worker]
    assert max(limit for _, limit in reads.of(worker)) < 100
    [(size,)] = rig.query("SELECT max(length(passages)) FROM conversations")
    assert size < 1.25 * digests.MAX_BYTES


def test_a_backlog_delays_no_search_is_read_by_one_process_and_resumes(start_embedded, reads):
    first = start_embedded(OFF)
    oldest, *others = [worked(first, f"S{number}", "Go", "Fed the quokka.") for number in range(35)]
    far = worked(first, "Far", "Go", "Fed the quokka.", "other")
    me = first.session("Me")
    reads.stuck.add(oldest)
    first.configure({})
    after_settling(first, lambda: reads.of(oldest))
    done = indexed(first)
    assert len(done) == 30 and far in done

    second = start_embedded()
    result = second.call(second.session("Asker", "third"), "session_list", query="quokka", all_workspaces=True)
    assert result.text == "No other session matches."
    second.clock.advance(2 * indexer.SETTLE_SECONDS)
    second.idle()
    assert len({host for host, _, _ in reads}) == 1

    first.kill()
    reads.stuck.clear()
    after_settling(second, lambda: indexed(second) >= {oldest, *others})
    assert all(len(reads.of(session)) == 1 for session in done)
    assert search(second, me, "quokka").value["more"] == 15


def test_the_listing_says_how_much_is_missing(start_embedded, reads):
    rig = start_embedded(OFF)
    sessions = [rig.session(f"Quokka {number}") for number in range(indexer.CATCH_UP_SESSIONS + 1)]
    rig.session("Far", "other")
    me = rig.session("Me")
    reads.stuck.update(sessions)
    rig.configure({})

    result = rig.call(me, "session_list", query="quokka", all_workspaces=True)
    assert result.text.endswith("\nConversations still being indexed: 21. A later search may find more.")
    assert len(result.value["sessions"]) == 20 and "indexed" not in rig.call(me, "session_list").text


def test_a_log_that_cannot_be_read_is_passed_over_and_tried_again_later(start_embedded, reads):
    rig = start_embedded(OFF)
    good, bad = (worked(rig, title, "Go", "Fed the quokka.") for title in ("Good", "Bad"))
    me = rig.session("Me")
    reads.broken.add(bad)
    rig.configure({})

    assert found(rig, me, "quokka") == [good]
    assert search(rig, me, "quokka").text.endswith("\nConversations that could not be read: 1.")
    reads.broken.clear()
    rig.clock.advance(indexer.RETRY_SECONDS)
    after_settling(rig, lambda: bad in indexed(rig))
    assert found(rig, me, "quokka") == [bad, good]


def test_a_damaged_log_of_dsh_does_not_stop_the_others(start_dsh):
    rig = start_dsh(OFF)
    good, bad = (worked(rig, title, "Go", "Fed the quokka.") for title in ("Good", "Bad"))
    rig.restart()
    me = rig.session("Me")
    rig.idle()
    logs = [path for path in rig.home.rglob("*.jsonl*") if bad in str(path)]
    assert logs
    for path in logs:
        written = path.read_bytes()
        middle = len(written) // 2
        path.write_bytes(written[:middle] + bytes(64) + written[middle + 64 :])
    rig.configure({})

    assert found(rig, me, "quokka") == [good]
    assert search(rig, me, "quokka").value["unreadable"] == 1


def test_an_archived_session_is_forgotten(start):
    rig = start()
    me, worker = rig.session("Me"), worked(rig, "Worker", "Go", "Fed the quokka.")
    assert found(rig, me, "quokka") == [worker]
    rig.archive(worker)

    until(lambda: worker not in indexed(rig))
    assert rig.query("SELECT 1 FROM conversations WHERE instr(passages, 'quokka')") == []
    assert found(rig, me, "quokka") == []


def test_a_session_that_goes_while_it_is_read_stays_forgotten_and_a_restored_one_returns(start_embedded, reads):
    rig = start_embedded(OFF)
    gone, archived = (worked(rig, title, "Go", "Fed the quokka.") for title in ("Gone", "Archived"))
    me, sessions = rig.session("Me"), rig.app.runtime.host.sessions
    reads.stuck.add(gone)
    rig.configure({})
    after_settling(rig, lambda: reads.of(gone))
    rig.archive(archived)
    rig.run(lambda: rig.app.runtime.store.transact(lambda tx: sessions.forget(tx, sessions.require(gone))))
    reads.stuck.clear()

    until(lambda: me in indexed(rig))
    assert rig.query("SELECT count(*) FROM conversations") == [(1,)]
    rig.run(lambda: rig.app.runtime.host.update(archived, archived=False))
    assert found(rig, me, "quokka") == [archived]


def test_switching_it_off_erases_the_text_and_switching_it_on_reads_it_again(start_dsh):
    rig = start_dsh()
    me, worker = rig.session("Me"), worked(rig, "Zoo", "Find the zeppelin", "Fed the quokka. " * 200)
    assert found(rig, me, "quokka") == [worker] and on_disk(rig, "quokka")

    rig.configure(OFF)
    until(lambda: not on_disk(rig, "quokka") and not on_disk(rig, "eppelin"))
    talk(rig, worker, "Go on", "Fed the quokka again.")
    assert found(rig, me, "quokka") == [] and found(rig, me, "zoo") == [worker] and not indexed(rig)
    rig.configure({})
    assert found(rig, me, "zeppelin quokka") == [worker]


def test_purge_erases_the_text_and_it_does_not_come_back(start_dsh):
    rig = start_dsh()
    me, worker = rig.session("Me"), worked(rig, "Zoo", "Find the zeppelin", "Fed the quokka.")
    archived = worked(rig, "Archived", "Go", "Saw a wombat.")
    assert found(rig, me, "quokka") == [worker] and on_disk(rig, "ombat")
    rig.archive(archived)
    until(lambda: archived not in indexed(rig))

    cli("purge", "--home", rig.home, "--yes", "--older-than", "1d")
    assert found(rig, me, "quokka") == [worker] and not on_disk(rig, "ombat")
    cli("purge", "--home", rig.home, "--yes")
    talk(rig, worker, "Go on", "Met a platypus.")
    assert found(rig, me, "platypus") == [worker] and found(rig, me, "quokka") == []
    assert not on_disk(rig, "uokka") and not on_disk(rig, "eppelin")


def test_what_was_being_read_during_a_purge_is_not_written_afterwards(start_embedded, reads):
    rig = start_embedded(OFF)
    worker, me = worked(rig, "Zoo", "Go", "Fed the quokka."), rig.session("Me")
    reads.stuck.add(worker)
    rig.configure({})
    rig.call(me, "session_list", query="quokka")
    until(lambda: reads.of(worker))
    cli("purge", "--home", rig.home, "--yes")
    reads.stuck.clear()

    assert found(rig, me, "quokka") == []
