"""A home that is restored, copied or replaced: each message is read, or its sender is told."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from chaos.nats_server import connected, online
from session_messaging.remote.nats import channels
from session_messaging.store import FOLDER
from session_messaging.store.database import FILE
from session_messaging.testing import until
from tests.nats.network import listed, mail, pass_time
from tests.support import refused


def back_up(rig, home):
    """Copy the store of `rig` into the folder `home`."""
    rig.quit()
    shutil.copytree(rig.home / FOLDER, home / FOLDER)
    rig.start()
    connected(rig)
    return home


def restore(rig, backup):
    """It is left stopped."""
    rig.quit()
    shutil.rmtree(rig.home / FOLDER)
    shutil.copytree(backup / FOLDER, rig.home / FOLDER)


def confirm_all(*rigs):
    pass_time(rigs, lambda: not any(rig.query("SELECT 1 FROM nats_letters") for rig in rigs))


def problem(rig):
    return rig.query("SELECT problem_code FROM nats_home")[0][0]


def test_a_sender_is_told_of_mail_that_a_restored_home_lost_and_only_of_that(pair, tmp_path):
    east, west = pair()
    east.send(west, "in the backup", "context")
    confirm_all(east.rig, west.rig)
    backup = back_up(west.rig, tmp_path / "backup")
    east.send(west, "after the backup", "context")
    confirm_all(east.rig, west.rig)

    restore(west.rig, backup)
    west.rig.start()
    east.send(west, "after the restore")

    until(lambda: west.received == ["in the backup", "after the restore"])
    [notice] = until(lambda: east.notices)
    assert notice.startswith('Your message "after the backup"')
    assert notice.endswith("will never be read: its machine lost its record of it.")
    until(lambda: not east.rig.query("SELECT 1 FROM messages WHERE settled IS NULL"))


def test_the_sender_is_told_although_the_two_are_never_up_together_again(pair, tmp_path, stranger):
    east, west = pair()
    backup = back_up(west.rig, tmp_path / "backup")
    east.send(west, "after the backup", "context")
    confirm_all(east.rig, west.rig)
    restore(west.rig, backup)

    def published(word):
        return any(word in str(said) for _, said in stranger.heard)

    east.rig.restart()
    until(lambda: published("inquiry"))
    east.rig.quit()
    west.rig.start()
    until(lambda: published("forgotten"))
    west.rig.quit()
    east.rig.start()
    assert until(lambda: east.notices)[0].endswith("its machine lost its record of it.")


def test_a_restored_sender_repeats_nothing_and_learns_again_what_became_of_its_mail(pair, tmp_path):
    east, west = pair(west={"main": {"maxMessageBytes": 512}})
    west.rig.quit()
    read, failed = (east.send(west, body)["message_id"] for body in ("once", "x" * 600))
    backup = back_up(east.rig, tmp_path / "backup")
    west.rig.start()
    until(lambda: (east.rig.state(read), east.rig.state(failed)) == ("read", "failed"))
    confirm_all(east.rig, west.rig)

    restore(east.rig, backup)
    east.rig.start()

    until(lambda: (east.rig.state(read), east.rig.state(failed)) == ("read", "failed"))
    assert west.received == ["once"]


@pytest.mark.parametrize("store", ["new", "restored"])
def test_mail_arrives_after_its_machine_sent_with_a_fast_clock(pair, tmp_path, store):
    east, west = pair()
    east.rig.clock.advance(3600)
    east.send(west, "an hour fast")
    confirm_all(east.rig, west.rig)
    east.rig.clock.advance(-3600)
    backup = back_up(east.rig, tmp_path / "backup")
    online(east.rig, west.address)
    east.send(west, "on time")
    until(lambda: len(west.received) == 2)

    restore(east.rig, backup)
    if store == "new":
        shutil.rmtree(east.rig.home / FOLDER)
    east.rig.start()
    pass_time([east.rig], lambda: east.rig.query("SELECT 1 FROM nats_machines WHERE online"))
    sent = east.rig.send(east.rig.session("Afresh"), west.address, "from the next store")

    until(lambda: west.received == ["an hour fast", "on time", "from the next store"])
    until(lambda: east.rig.state(sent["message_id"]) == "read")


def test_only_a_letters_own_number_confirms_it(home, stranger):
    rig, session = home()
    stranger.beat(listed())
    rig.send(session, online(rig, "s1@stranger"), "hello")
    [number] = until(lambda: stranger.letters("mail"))
    stranger.beat(listed("s1"), listed("s2"), heard={"home": {"letter": number + 1}})
    online(rig, "s2@stranger")
    assert rig.query("SELECT number FROM nats_letters") == [(number,)]


def test_a_copy_of_a_home_takes_no_mail_and_tells_its_senders(pair, rows, start_embedded, tmp_path):
    east, west = pair()
    copy = start_embedded(rows("west"), back_up(west.rig, tmp_path / "copy"))
    copy.send(west.session, east.address, "from the copy")
    pass_time([west.rig], lambda: "nats_name_taken" in problem(copy))

    assert "another home is connected under this machine's name" in until(lambda: copy.notices(west.session))[0]
    with refused("nats_name_taken", 'Give each its own "machine"'):
        copy.send(west.session, east.address, "refused")
    east.send(west, "for the original")
    west.send(east, "from the original")
    until(lambda: (west.received, east.received) == (["for the original"], ["from the original"]))

    copy.configure(rows("copy"))
    until(lambda: east.received == ["from the original", "from the copy"])
    assert copy.received(west.session) == []


def test_two_copies_that_take_turns_lose_nothing_silently(pair, rows, start_embedded, server, tmp_path):
    east, west = pair()
    home = back_up(west.rig, tmp_path / "copy")
    east.send(west, "left with the original", "context")
    confirm_all(east.rig, west.rig)
    with server.cable() as gone:
        gone.unplug()
        west.rig.configure(rows("west", servers=[gone.url]))
        west.send(east, "written first")
        west.rig.quit()

    copy = start_embedded(rows("west"), home)
    copy.send(west.session, east.address, "written second")
    until(lambda: east.received and east.notices)
    copy.quit()
    west.rig.start()
    west.rig.configure(rows("west"))

    until(lambda: east.received == ["written second", "written first"])
    assert east.notices[0].startswith('Your message "left with the original"')


def test_inquiries_do_not_pile_up_for_a_machine_that_is_away(pair):
    east, west = pair()
    west.rig.quit()
    east.send(west, "waiting")
    for _ in range(3):
        east.rig.restart()
        connected(east.rig)
    assert len(east.rig.query("SELECT 1 FROM nats_letters")) == 2


def test_the_letters_that_are_remembered_are_bounded(home, stranger, monkeypatch):
    monkeypatch.setattr(channels, "MAX_REMEMBERED", 2)
    rig, session = home()
    for body in "abc":
        stranger.write("home", mail(session, body))
    stranger.number = 0
    for body in "abcd":
        stranger.write("home", mail(session, body))
    until(lambda: "d" in rig.received(session))
    assert rig.received(session) == list("abcd")
    assert rig.query("SELECT number FROM nats_taken ORDER BY number") == [(3,), (4,)]


def test_letters_taken_under_the_first_format_are_not_taken_again(home, stranger):
    rig, session = home()
    for body in "ab":
        stranger.write("home", mail(session, body, delivery="context"))
    until(lambda: len(rig.query("SELECT 1 FROM nats_arrivals")) == 2)
    rig.quit()
    with closing(sqlite3.connect(rig.home / FOLDER / FILE)) as store:
        store.executescript(
            """DROP TABLE nats_taken; ALTER TABLE nats_machines DROP COLUMN inquiry;
            CREATE TRIGGER nats_abandoned AFTER DELETE ON nats_home BEGIN SELECT 1; END;
            CREATE TRIGGER nats_adopted AFTER DELETE ON nats_home BEGIN SELECT 1; END;
            UPDATE versions SET version = 1 WHERE owner = 'session-messaging-nats'"""
        )
    rig.start()
    stranger.write("home", mail(session, "c"))
    until(lambda: rig.received(session) == list("abc"))
    stranger.number = 0
    for body in "abcd":
        stranger.write("home", mail(session, body))
    until(lambda: len(stranger.letters("report")) == 4)
    assert rig.received(session) == list("abcd")
    assert {report["event"] for report in stranger.letters("report").values()} == {"read"}
