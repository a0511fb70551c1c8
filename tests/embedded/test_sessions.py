"""A session's model, rights and folder, and its deletion."""

import asyncio
import sqlite3
from contextlib import closing

from session_messaging import FOLDER, Embedded, Rights
from session_messaging.store.database import FILE
from session_messaging.testing import until
from tests.cli.support import cli
from tests.support import refused


async def describe(turn):
    turn.output = (turn.model, turn.rights, turn.settings, turn.folder)


async def opened_by(app, creator, **arguments):
    result = await app.call(creator, "session_create", title="New", message="go", **arguments)
    await app.idle()
    return result.value["session_id"]


async def test_model_rights_and_settings_survive_a_restart_and_pass_to_opened_sessions(tmp_path):
    home, inside, settings = tmp_path / "home", tmp_path.resolve() / "inside", {"model": "the application's own"}
    inside.mkdir()
    async with Embedded(describe, home) as app:
        plain = await app.open("Plain", tmp_path, settings=settings)
        lead = await app.open("Lead", tmp_path, model="small", rights=Rights.READ_ONLY, settings=settings)
        child = await opened_by(app, lead, workspace=str(inside))
    async with Embedded(describe, home) as app:
        grandchild, plain_child = await opened_by(app, child), await opened_by(app, plain)

        assert await app.prompt(child, "hi") == ("small", Rights.READ_ONLY, settings, inside)
        assert (await app.prompt(grandchild, "hi"))[:3] == ("small", Rights.READ_ONLY, settings)
        assert await app.prompt(plain_child, "hi") == (None, Rights.WORKSPACE_WRITE, settings, inside.parent)


async def test_a_change_of_model_or_rights_reaches_the_running_turn(tmp_path):
    async def turn(turn):
        await app.update(turn.session.id, model="large", rights=Rights.READ_ONLY)
        changed = (turn.model, turn.rights)
        await app.update(turn.session.id, model="")
        turn.output = (*changed, turn.model)

    async with Embedded(turn, tmp_path, models=["small", "large"]) as app:
        assert await app.prompt(await app.open("A", model="small"), "hi") == ("large", Rights.READ_ONLY, None)
        assert await app.runtime.host.models() == ["small", "large"]


async def test_a_session_that_format_1_left_unopened_keeps_its_settings(tmp_path):
    rows = [[{"id": "session-messaging", "config": {"inbound": "hold"}}]]
    async with Embedded(describe, tmp_path, patches=rows) as app:
        session = await opened_by(app, await app.open("Lead", settings={"model": "its own"}))
    with closing(sqlite3.connect(tmp_path / FOLDER / FILE)) as store, store:
        store.execute("""UPDATE sessions SET opening = '{"model": "its own"}' WHERE id = ?""", (session,))
    async with Embedded(describe, tmp_path, patches=rows) as app:
        await app.decide(app.held()[0].id, allow=True)
        await app.idle()

        assert (await app.prompt(session, "hi"))[:3] == (None, Rights.WORKSPACE_WRITE, {"model": "its own"})


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in (home / FOLDER).glob(f"{FILE}*"))


async def test_delete_and_purge_leave_nothing_of_a_session(tmp_path):
    async def turn(turn):
        turn.next_state = f"{turn.session.title} state"
        return f"{turn.session.title} words"

    async with Embedded(turn, tmp_path) as app:
        gone, kept = await app.open("SECRET", settings={"user": "SECRET"}, model="SECRET"), await app.open("Kept")
        await app.prompt(gone, "SECRET prompt")
        await app.prompt(kept, "hello")
        await app.call(kept, "session_send_message", session_id=gone, message="SECRET mail", reply=False)
        await app.idle()
    await asyncio.to_thread(cli, "purge", "--home", tmp_path, "--yes")
    assert b"SECRET mail" in stored_bytes(tmp_path)

    async with Embedded(turn, tmp_path) as app:
        await app.delete(gone)

        assert [each.id for each in app.sessions()] == [kept]
        assert [entry.text for entry in app.history(kept)] == ["hello", "Kept words"]
        with refused("not_found"):
            app.history(gone)
    await asyncio.to_thread(cli, "purge", "--home", tmp_path, "--yes")
    assert b"SECRET" not in stored_bytes(tmp_path)


async def test_deleting_stops_the_turn_and_tells_the_sender_of_unread_mail(tmp_path):
    began = asyncio.Event()

    async def turn(turn):
        if turn.text == "hang":
            began.set()
            await asyncio.Event().wait()

    async with Embedded(turn, tmp_path) as app, Embedded(turn, tmp_path, name="other") as other:
        session, sender = await app.open("A"), await app.open("B")
        prompt = asyncio.create_task(app.prompt(session, "hang"))
        await began.wait()
        await app.call(sender, "session_send_message", session_id=session, message="later", delivery="queue")
        with refused("session_busy"):
            await other.delete(session)
        await app.delete(session)
        with refused("stopped"):
            await prompt
        await app.idle()

        assert [entry.source["messageKind"] for entry in app.history(sender)] == ["notice"]
        assert app.runtime.store.one("SELECT count(*) FROM embedded_history WHERE session = ?", (session,)) == 0


async def test_a_turn_may_delete_its_own_session(tmp_path):
    async def turn(turn):
        await app.delete(turn.session.id)

    async with Embedded(turn, tmp_path) as app:
        with refused("stopped"):
            await app.prompt(await app.open("A"), "Forget me.")
        await asyncio.to_thread(until, lambda: not app.sessions())

        assert app.runtime.store.one("SELECT count(*) FROM embedded_history") == 0


async def test_an_agent_chooses_a_model_and_narrower_rights_which_pass_on(tmp_path):
    async with Embedded(describe, tmp_path, models=["small", "large"]) as app:
        lead = await app.open("Lead", model="large", settings={"model": "its own"})
        child = await opened_by(app, lead, model="small", rights="read-only")
    async with Embedded(describe, tmp_path) as app:
        for session in (child, await opened_by(app, child)):
            assert (await app.prompt(session, "hi"))[:3] == ("small", Rights.READ_ONLY, {"model": "its own"})
