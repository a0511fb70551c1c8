"""What every transport must do. Each test runs on the NATS row, and on a third party's transport."""

from pathlib import Path

import pytest
from attrs import frozen

from chaos.nats_server import NatsServer
from session_messaging import Draft, Kind, Messaging, Result, Rights, Session, hookimpl, tool
from session_messaging.testing import Call, Rig, until
from tests.support import fail, listed, need

REVIEW_HINT = "Answer with a verdict on the change."


class Reviews:
    """A third party's plugin. It has kinds of its own, and keeps a record of sessions that leave the listing."""

    kinds = (Kind("review", hints={"verdict": REVIEW_HINT}), Kind("bookmark", local=True))

    def __init__(self, context, config):
        self.context = context

    async def start(self):
        await self.context.migrate([["CREATE TABLE reviews_unlisted (session TEXT)"]])

    @tool("Send a message of any kind.")
    async def send_kind(self, caller: Session, to: str, kind: str) -> Result:
        messaging = self.context.require(Messaging)
        await messaging.send(Draft(caller, await messaging.find(caller, to), kind, kind=kind, hint=REVIEW_HINT))
        return Result("Sent.")

    @hookimpl
    def session_changed(self, tx, before, after):
        if before and not before.blank and after.blank:
            tx.run("INSERT INTO reviews_unlisted VALUES (?)", [after.id])


@pytest.fixture
def reviews(tmp_path, monkeypatch):
    """Install `Reviews`, and give its row. By its name it is mounted after the transport, and unmounted before."""
    package = tmp_path / "site" / "reviews-1.0.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: reviews\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(f"[session_messaging]\nteam-reviews = {__name__}:Reviews\n")
    monkeypatch.syspath_prepend(package.parent)
    return {"team-reviews": {}}


@pytest.fixture
def server(tmp_path):
    need("nats-server")
    with NatsServer(tmp_path / "server") as running:
        yield running


@pytest.fixture
def nats_rows(server):
    return lambda machine, trust: {"nats": {"servers": [server.url], "machine": machine, "trust": trust}}


@pytest.fixture
def folder_rows(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "third_party" / "small_transport")
    folder = str(tmp_path / "shared")
    return lambda machine, trust: {"small-transport": {"folder": folder, "machine": machine, "trust": trust}}


@pytest.fixture(params=["folder", "nats"])
def transport_rows(request):
    """`transport_rows(machine, trust)` switches the transport on. To test another, add a fixture and its name."""
    return request.getfixturevalue(f"{request.param}_rows")


@frozen
class Side:
    """A machine with one session."""

    rig: Rig
    rows: dict
    session: str
    title: str

    def listing(self):
        return listed(self.rig, self.session, all_workspaces=True)

    def address(self, other):
        """The id that the other side's session has here, once it is listed."""
        return until(lambda: self.listing().get(other.title))["session_id"]

    def send(self, other, message, delivery="steer"):
        return self.rig.send(self.session, self.address(other), message, delivery)["message_id"]

    def received(self):
        return self.rig.received(self.session)

    def notices(self):
        return self.rig.notices(self.session)

    def held(self):
        return [key for (key,) in self.rig.query("SELECT id FROM messages WHERE state = 'held'")]

    def messages(self, columns):
        return [tuple(row) for row in self.rig.query(f"SELECT {columns} FROM messages ORDER BY rowid")]

    def await_state(self, message, state):
        until(lambda: self.rig.state(message) == state)

    def await_notices(self, count):
        """Some notices wake nobody, so a person writes before they are read."""
        sql = "SELECT id FROM messages WHERE regarding IS NOT NULL"
        until(lambda: len(self.rig.query(sql)) >= count)
        self.rig.prompt(self.session, "Any news?")
        until(lambda: len(self.notices()) >= count)
        return self.notices()


@pytest.fixture
def pair(transport_rows, start_embedded, tmp_path):
    """Two machines that have met. `rows` are further rows for both, and `west` is the second one's main config."""

    def side(machine, title, rows, trust):
        rows = rows | transport_rows(machine, trust)
        rig = start_embedded(rows, tmp_path / machine)
        return Side(rig, rows, rig.session(title), title)

    def pair(rows=None, west=None, trust=True):
        rows = rows or {}
        first = side("east", "规划师", rows, trust)
        second = side("west", "工程师", rows | {"session-messaging": west or {}}, trust)
        first.address(second)
        second.address(first)
        return first, second

    return pair


def test_far_sessions_are_listed_and_addressable(pair):
    east, west = pair()
    assert {title: row["machine"] for title, row in east.listing().items()} == {"工程师": "west"}
    assert east.address(west) != west.session

    west.rig.rename(west.session, "测试员")
    until(lambda: list(east.listing()) == ["测试员"])
    east.rig.send(east.session, "测试员", "by title")
    assert until(west.received) == ["by title"]

    west.rig.archive(west.session)
    until(lambda: not east.listing())


def test_mail_arrives_once_and_in_order_and_becomes_read(pair):
    east, west = pair()
    bodies = [f"第{number}条：登录超时修好了吗？🙂" for number in range(12)]

    for message in [east.send(west, body) for body in bodies]:
        east.await_state(message, "read")

    assert west.received() == bodies
    assert west.rig.model.seen(west.session, bodies[0])[0].relays[0] == (west.address(east), bodies[0])
    assert east.notices() == []


def test_an_answer_is_linked_to_its_question(pair):
    east, west = pair()
    question = east.send(west, "修好了吗？")
    until(west.received)

    west.send(east, "修好了。")

    assert until(east.received) == ["修好了。"]
    assert east.messages("body, answers")[-1] == ("修好了。", question)


def test_a_plain_answer_comes_back_once_even_from_a_machine_that_is_not_trusted(pair):
    east, west = pair(trust=False)
    west.rig.run(lambda: west.rig.app.update(west.session, rights=Rights.READ_ONLY))
    west.rig.model.scripts[west.session] = lambda step: "修好了。"

    east.rig.send(east.session, east.address(west), "修好了吗？", reply=True)

    assert until(east.received) == ["修好了。"]
    east.rig.idle()
    assert "This is its answer to you" in east.rig.model.seen(east.session, "修好了。")[0].text
    assert east.messages("kind, request") == [("message", "until_reply"), ("answer", "")]


def test_session_ask_gets_last_words(pair):
    east, west = pair({"handoff": {}})
    west.rig.model.scripts[west.session] = lambda step: "十二个测试通过。"

    asked = east.rig.call(east.session, "session_ask", session_id=east.address(west), message="?", timeout_seconds=30)

    assert (asked.value["outcome"], asked.value["answer"]) == ("answered", "十二个测试通过。")


def test_without_trust_mail_is_held_until_a_person_allows_it(pair):
    east, west = pair(trust=False)
    message = east.send(west, "Deploy it.")

    (notice,) = east.await_notices(1)
    assert "held" in notice
    assert west.received() == []

    west.rig.decide(west.session, *west.held(), allow=True)
    east.await_state(message, "read")
    assert west.received() == ["Deploy it."]


def test_the_sender_is_told_when_a_person_refuses(pair):
    east, west = pair(trust=False)
    message = east.send(west, "Deploy it.")

    west.rig.decide(west.session, *until(west.held), allow=False)

    east.await_state(message, "failed")
    [notice] = east.await_notices(1)  # The news that it was held is out of date, and was withdrawn.
    assert "a person refused it" in notice
    assert west.received() == []


def test_without_trust_a_read_only_session_gets_mail_unasked(pair):
    east, west = pair(trust=False)
    reader = west.rig.session("读者", rights=Rights.READ_ONLY)
    until(lambda: "读者" in east.listing())

    east.rig.send(east.session, "读者", "Look at this.")

    assert until(lambda: west.rig.received(reader)) == ["Look at this."]


def test_the_sender_is_told_when_the_far_machine_refuses(pair):
    east, west = pair(west={"inbound": "refuse"})

    east.await_state(east.send(west, "hello"), "failed")

    (notice,) = until(east.notices)
    assert "takes no incoming messages" in notice


@pytest.mark.parametrize("killed", ["neither", "sender", "receiver"])
def test_mail_for_a_machine_that_is_off_arrives_once_when_it_is_back(pair, killed):
    east, west = pair()
    before = east.send(west, "before")
    until(west.received)
    if killed == "receiver":
        west.rig.kill()
    else:
        west.rig.quit()

    messages = [before, east.send(west, "one"), east.send(west, "two")]
    if killed == "sender":
        east.rig.kill()
        east.rig.start()
    west.rig.start()

    for message in messages:
        east.await_state(message, "read")
    assert west.received() == ["before", "one", "two"]


def test_mail_past_the_rate_limit_waits_in_order(pair):
    east, west = pair(west={"maxMessagesPerMinute": 2})
    other = east.rig.session("Other")
    messages = [east.send(west, body) for body in "abcd"]

    # Another sender passes, which also shows that all four have reached the far machine.
    east.rig.send(other, east.address(west), "other")
    until(lambda: "other" in west.received())
    assert west.received() == ["a", "b", "other"]

    west.rig.clock.advance(61)
    for message in messages:
        east.await_state(message, "read")
    assert west.received() == ["a", "b", "other", "c", "d"]


def test_a_removed_message_is_withdrawn(pair):
    east, west = pair()
    west.rig.busy(west.session)
    message = east.send(west, "Never mind.", "queue")
    until(lambda: west.messages("state") == [("delivered",)])

    east.rig.remove(east.address(west), message)

    until(lambda: west.messages("state") == [("failed",)])
    west.rig.model.resume(west.session)
    east.await_state(east.send(west, "Do this.", "queue"), "read")
    assert west.received() == ["Do this."]


def test_a_message_that_is_removed_while_it_waits_for_the_rate_limit_never_arrives(pair):
    east, west = pair(west={"maxMessagesPerMinute": 1})
    other = east.rig.session("Other")
    _, removed, last = [east.send(west, body) for body in "abc"]
    east.await_state(east.rig.send(other, east.address(west), "other")["message_id"], "read")

    east.rig.remove(east.address(west), removed)
    another = east.rig.session("Another")
    east.await_state(east.rig.send(another, east.address(west), "another")["message_id"], "read")
    west.rig.clock.advance(61)

    until(lambda: len(west.received()) == 4)
    assert west.received() == ["a", "other", "another", "c"]
    east.await_state(last, "read")


def test_a_failed_turn_is_reported_to_the_sender(pair):
    east, west = pair()
    west.rig.model.scripts[west.session] = fail

    east.send(west, "Run the tests.")

    (notice,) = until(east.notices)
    assert "工程师" in notice
    assert "failed" in notice


def test_mail_that_is_read_while_the_row_is_off_is_reported_later(pair):
    east, west = pair()
    message = east.send(west, "For later.", "context")
    until(lambda: west.messages("body"))

    west.rig.configure({})
    west.rig.prompt(west.session, "Go on.")
    assert until(west.received) == ["For later."]
    west.rig.configure(west.rows)

    east.await_state(message, "read")


def test_a_loop_between_machines_stops(pair):
    east, west = pair(west={"maxHops": 4})

    def answer(step):
        for sender, body in step.relays:
            if sender:
                return Call("session_send_message", session_id=sender, message=str(int(body) + 1))
        return "ok"

    east.rig.model.script = answer
    east.send(west, "1")

    until(west.held)
    assert (west.received(), east.received()) == (["1", "3"], ["2", "4"])


def test_only_a_listed_kind_crosses_with_its_hint(pair, reviews):
    east, west = pair(reviews)

    for kind in ("review", "unlisted", "bookmark"):
        east.rig.call(east.session, "send_kind", to=east.address(west), kind=kind)

    until(lambda: len(west.received()) == 3)
    relays = [entry for entry in west.rig.history(west.session) if entry.role == "relay"]
    arrived = {entry.body: (entry.source["messageKind"], REVIEW_HINT in entry.text) for entry in relays}
    assert arrived == {"review": ("review", True), "unlisted": ("message", False), "bookmark": ("message", False)}


def test_another_process_takes_over_when_the_leader_dies(pair, start_embedded):
    east, west = pair()
    second = start_embedded(east.rows, east.rig.home)
    survivor = Side(second, east.rows, second.session("Survivor"), "Survivor")
    survivor.await_state(survivor.send(west, "through the leader"), "read")

    east.rig.kill()

    survivor.await_state(survivor.send(west, "after it died"), "read")
    west.send(survivor, "welcome")
    assert until(survivor.received) == ["welcome"]
    assert west.received() == ["through the leader", "after it died"]
    assert survivor.address(west)


def test_far_sessions_leave_the_listing_while_the_row_is_off(pair, reviews):
    east, west = pair(reviews)
    address = east.address(west)

    east.rig.configure(reviews)

    until(lambda: not east.listing())
    assert [key for (key,) in east.rig.query("SELECT session FROM reviews_unlisted")] == [address]

    east.rig.configure(east.rows)
    assert east.address(west) == address
