"""The promise holds when the server, the network or either machine fails."""

from chaos.nats_server import online, status_of
from session_messaging.remote.nats import presence
from session_messaging.store import FOLDER
from session_messaging.testing import DshRig, until
from session_messaging.timing import DAY
from tests.nats.network import listed, mail, pass_time, sessions_seen


def test_mail_waits_for_a_server_that_is_down_even_if_it_loses_everything(pair, server):
    east, west = pair()
    neighbour = east.rig.session("Neighbour")
    west.rig.kill()
    east.send(west, "was on the server")
    server.kill()
    until(lambda: status_of(east.rig, west.address) == "offline")
    assert east.send(west, "never got there")["reason"] == "the NATS server is offline, and it waits until that is back"
    assert east.rig.send(east.session, neighbour, "local")["outcome"] == "started"
    server.wipe()
    west.rig.start()
    until(lambda: west.received == ["was on the server", "never got there"])
    until(lambda: not east.rig.query("SELECT 1 FROM messages WHERE settled IS NULL"))
    pass_time([east.rig, west.rig], lambda: not east.rig.query("SELECT 1 FROM nats_letters"))
    assert len(west.received) == 2


def test_a_dead_machine_is_offline_within_30_seconds_and_its_mail_waits(pair):
    east, west = pair()
    west.rig.kill()
    assert presence.SILENCE_SECONDS + presence.BEAT_SECONDS < 30
    east.rig.clock.advance(presence.SILENCE_SECONDS + presence.BEAT_SECONDS)
    until(lambda: sessions_seen(east.rig, east.session)[west.address]["status"] == "offline")
    assert east.send(west, "for later")["reason"] == "the machine west is offline, and it waits until that is back"
    west.rig.start()
    until(lambda: west.received == ["for later"])
    online(east.rig, west.address)


def test_two_machines_need_never_be_up_together(pair, stranger):
    east, west = pair({"host": DshRig})
    west.rig.kill()
    sent = east.send(west, "left on the server")
    until(lambda: any(subject.endswith("mail.west.east") for subject, _ in stranger.heard))
    east.rig.kill()
    west.rig.start()
    until(lambda: west.received == ["left on the server"])
    west.send(east, "and the answer")
    until(lambda: any("and the answer" in str(said) for _, said in stranger.heard))
    west.rig.kill()
    east.rig.start()
    until(lambda: east.received == ["and the answer"])
    assert east.rig.state(sent["message_id"]) == "read"


def test_a_silent_partition_is_noticed_and_loses_nothing(pair, server):
    with server.cable() as cable:
        east, west = pair({"servers": [cable.url]})
        cable.stall()
        east.send(west, "out")
        west.send(east, "in")
        east.rig.clock.advance(5)
        until(lambda: east.rig.query("SELECT problem_code FROM nats_home") == [("nats_unreachable",)])
        east.send(west, "out again")
        cable.cut()
        until(lambda: (west.received, east.received) == (["out", "out again"], ["in"]))


def test_the_next_server_is_tried(pair, server):
    with server.cable() as gone:
        pass
    east, west = pair({"servers": [gone.url, server.url]})
    east.send(west, "by the second")
    until(lambda: west.received)


def test_letters_are_taken_once_and_in_turn(home, stranger):
    rig, session = home()
    for number, after in ((2, 1), (1, 0), (1, 0), (3, 2), (2, 1), (1, 0), (3, 2), (3, 0), (9, 3)):
        stranger.publish("mail.home.stranger", {"number": number, "after": after, "letter": mail(session, str(number))})
    until(lambda: "9" in rig.received(session))
    assert rig.received(session) == ["1", "2", "3", "9"]


def test_a_letter_is_repeated_until_a_beat_confirms_it(home, stranger):
    rig, session = home()
    stranger.beat(listed())
    rig.send(session, online(rig, "s1@stranger"), "did you get this?")
    [number] = until(lambda: stranger.letters("mail"))
    stranger.heard.clear()
    pass_time([rig], lambda: stranger.beat(listed()) or stranger.letters("mail"))
    stranger.beat(listed(), heard={"home": {"letter": number}})
    until(lambda: not rig.query("SELECT 1 FROM nats_letters"))


def test_a_sender_is_told_when_a_machine_that_is_online_takes_nothing(home, stranger):
    rig, session = home()
    stranger.beat(listed())
    sent = rig.send(session, online(rig, "s1@stranger"), "anyone?")
    assert pass_time([rig], lambda: stranger.beat(listed()) or rig.notices(session)) == [
        'Your message to "Far" (s1@stranger) may not arrive while that machine is online but takes no mail from this'
        " one. Do not resend. Tell the user."
    ]
    assert rig.state(sent["message_id"]) == "delivered"


def test_a_letter_is_repeated_after_the_clock_goes_back(home, stranger):
    rig, session = home()
    stranger.beat(listed())
    rig.send(session, online(rig, "s1@stranger"), "did you get this?")
    until(lambda: stranger.letters("mail"))
    stranger.beat(listed(), listed("s2"))
    online(rig, "s2@stranger")
    stranger.heard.clear()
    rig.clock.advance(-3600)
    until(lambda: stranger.beat(listed()) or stranger.letters("mail"))


def test_processes_that_share_a_home_share_one_connection_and_a_survivor_takes_it_over(pair, machine):
    east, west = pair()
    second = machine("west")
    theirs = second.session("Second")
    east.rig.clock.advance(5)
    west.rig.clock.advance(5)
    address = online(east.rig, f"{theirs}@west")
    for number in range(6):
        east.rig.send(east.session, address, str(number))
        second.send(theirs, east.address, str(number))
        if number == 2:
            until(lambda: len(second.received(theirs)) == len(east.received) == 3)
            assert second.query("SELECT owner FROM leases") == [(west.rig.app.runtime.peers.id,)]
            west.rig.kill()
    until(lambda: second.received(theirs) == east.received == list("012345"))


def test_switched_off_it_hides_remote_sessions_and_catches_up_afterwards(pair, rows):
    east, west = pair()
    sent = east.send(west, "read while off", "context")
    until(lambda: west.rig.query("SELECT 1 FROM messages"))
    west.rig.configure({})
    assert sessions_seen(west.rig, west.session) == {}
    west.rig.prompt(west.session, "go on")
    until(lambda: west.received)
    west.rig.configure(rows("west"))
    assert list(sessions_seen(west.rig, west.session)) == [east.address]
    until(lambda: east.rig.state(sent["message_id"]) == "read")


def test_after_a_kill_a_start_without_the_row_lists_no_remote_session(pair, start_embedded):
    _, west = pair()
    west.rig.kill()
    assert sessions_seen(start_embedded({}, west.rig.home), west.session) == {}


def test_a_machine_that_lost_its_store_fails_what_it_held_and_can_be_reached_again(pair):
    east, west = pair()
    west.send(east, "from the first life")
    east.send(west, "lost with the store", "context")
    pass_time([east.rig, west.rig], lambda: east.received and not east.rig.query("SELECT 1 FROM nats_letters"))
    west.rig.quit()
    (west.rig.home / FOLDER).rename(west.rig.home / "old")
    west.rig.start()
    pass_time([west.rig], lambda: east.notices)
    assert east.notices[0].endswith("its machine lost its record of it.")
    west.rig.send(west.rig.session("Reborn"), online(west.rig, east.address), "from the second life")
    until(lambda: len(east.received) == 2)


def test_a_machine_that_is_silent_for_30_days_is_forgotten_and_its_mail_fails(pair):
    east, west = pair()
    west.rig.quit()
    sent = east.send(west, "anyone?")
    east.rig.clock.advance(31 * DAY)
    until(lambda: east.rig.state(sent["message_id"]) == "failed")
    for table in ("nats_machines", "nats_sessions", "nats_letters"):
        assert east.rig.query(f"SELECT * FROM {table}") == []


def test_mail_for_a_silent_machine_fails_even_while_its_own_mail_is_unread_here(pair):
    east, west = pair()
    west.send(east, "left unread", "context")
    until(lambda: east.rig.query("SELECT 1 FROM nats_arrivals"))
    west.rig.quit()
    sent = east.send(west, "anyone?")
    east.rig.clock.advance(31 * DAY)
    until(lambda: east.rig.state(sent["message_id"]) == "failed")


def test_a_machine_that_returns_after_it_was_forgotten_repeats_nothing(home, stranger):
    rig, session = home()
    stranger.write("home", mail(session, "last words"))
    until(lambda: stranger.letters("report"))

    def forgotten():
        rig.clock.advance(31 * DAY)
        return not rig.query("SELECT 1 FROM nats_machines UNION SELECT 1 FROM messages")

    until(forgotten)
    stranger.number = 0
    stranger.write("home", mail(session, "last words"))
    stranger.write("home", mail(session, "back"))
    until(lambda: "back" in rig.received(session))
    assert rig.received(session) == ["last words", "back"]


def test_a_second_home_cannot_take_a_name_that_is_in_use(pair, rows, start_embedded, tmp_path):
    east, west = pair()
    twin = start_embedded(rows("west"), tmp_path / "twin")
    twin.session("Busy meanwhile")
    pass_time([west.rig], lambda: twin.query("SELECT problem_code FROM nats_home") == [("nats_name_taken",)])
    east.send(west, "still yours")
    until(lambda: west.received)
    west.rig.quit()
    pass_time([twin], lambda: twin.query("SELECT connected FROM nats_home")[0][0])
