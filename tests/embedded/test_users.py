"""With a workspace for each user and `crossWorkspace: false`, no tool shows or reaches another user's sessions."""

import asyncio

import pytest

from session_messaging import Embedded, Refusal
from tests.support import refused

ROWS = [
    {"id": "session-messaging", "config": {"crossWorkspace": False}},
    *({"id": f"session-messaging-{row}", "disabled": False} for row in ("handoff", "team", "tasks", "coordination")),
]


async def work(turn):
    if turn.session.title == "Secret worker":
        await asyncio.Event().wait()


@pytest.fixture
async def app(tmp_path):
    """One user has a session that uses every row. Each text of theirs has the word "secret"."""
    async with Embedded(work, tmp_path / "home", patches=[ROWS]) as app:
        for user in ("first", "second"):
            (tmp_path / user).mkdir()
        lead, worker = [await app.open(title, tmp_path / "first") for title in ("Secret merger", "Secret worker")]
        await app.prompt(lead, "A secret plan")
        await app.call(lead, "session_card", alias="boss", role="secret role", groups=["all"])
        await app.call(lead, "session_claim", resource="plan.md", intent="secret intent")
        await app.call(lead, "session_claim", resource="deal", topic=True, intent="secret intent")
        await app.call(lead, "session_decide", statement="secret decision")
        await app.call(lead, "session_task", to=[worker], title="secret task", message="secret work")
        await app.open("Caller", tmp_path / "second")
        await app.open("Colleague", tmp_path / "second")
        yield app


def ids(app, *titles):
    by_title = {session.title: session.id for session in app.sessions()}
    return [by_title[title] for title in titles]


async def test_listings_searches_and_boards_show_nothing_of_another_user(app, tmp_path):
    [caller] = ids(app, "Caller")
    results = [await app.call(caller, name) for name in ("session_board", "session_inbox", "session_decisions")]
    results.append(await app.call(caller, "session_claim", resource="deal", topic=True))
    for query in ("", "secret", "plan", "boss", *ids(app, "Secret merger")):
        listing = await app.call(caller, "session_list", all_workspaces=True, query=query)
        assert [row["title"] for row in listing.value["sessions"]] == ([] if query else ["Colleague"])
        assert listing.value["more"] == 0
        results.append(listing)

    assert "secret" not in str(results).lower()
    assert {each.title for each in app.sessions(tmp_path / "second")} == {"Caller", "Colleague"}


async def test_no_address_reaches_another_user_and_no_refusal_names_a_session_of_theirs(app):
    caller, target = ids(app, "Caller", "Secret merger")
    before = app.history(target)
    addresses = {target: "out_of_scope"} | dict.fromkeys([target[:16], "@boss", "merger", "Secre merge"], "not_found")
    for address, code in addresses.items():
        for name, arguments in {
            "session_send_message": {"session_id": address, "message": "hi"},
            "session_ask": {"session_id": address, "message": "hi"},
            "session_inspect": {"session_id": address},
            "session_handoff": {"session_id": address, "summary": "so far", "task": "next"},
            "session_verify": {"session_id": address, "claim": "true"},
            "session_close": {"session_id": address},
            "session_card": {"session_id": address, "role": "mine"},
            "session_status": {"state": "blocked", "summary": "waiting", "blocked_on": address},
            "session_task": {"to": [address], "title": "Do", "message": "it"},
            "session_broadcast": {"to": [address, "#all"], "message": "hi"},
        }.items():
            with pytest.raises(Refusal) as refusal:
                await app.call(caller, name, **arguments)
            assert code in str(refusal.value), name
            assert "secret" not in str(refusal.value).lower()
    with refused("not_found"):
        await app.call(caller, "session_send_message", session_id="Secret merger", message="hi")

    assert (app.history(target), app.held()) == (before, [])


async def test_folders_claims_and_tasks_of_another_user_are_out_of_reach(app, tmp_path):
    caller, colleague = ids(app, "Caller", "Colleague")
    for folder in (tmp_path / "first", tmp_path / "first" / "absent", tmp_path):
        with refused("out_of_scope"):
            await app.call(caller, "session_create", title="New", message="hi", workspace=str(folder))
    with refused("out_of_scope"):
        await app.call(caller, "session_claim", resource="../first/plan.md")
    for name, arguments in {
        "session_board": {"task_id": "t1"},
        "session_cancel": {"task_id": "t1"},
        "session_report": {"task_id": "t1", "status": "done", "summary": "done"},
        "session_task": {"to": [colleague], "title": "Do", "message": "it", "after": ["t1"]},
    }.items():
        with refused("no_task"):
            await app.call(caller, name, **arguments)

    opened = await app.call(caller, "session_create", title="Secret merger", message="hi")
    assert "Another session" not in opened.text
    assert opened.value["session_id"] in [each.id for each in app.sessions(tmp_path / "second")]
