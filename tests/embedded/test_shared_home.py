"""Several applications on one home."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from session_messaging import Embedded
from session_messaging.store import FOLDER
from session_messaging.store.database import FILE
from tests.support import refused


async def shop(turn):
    return "the shop ran it"


async def script(turn):
    return "the script ran it"


async def stored(home):
    async with Embedded(shop, home) as app:
        return await app.open("Orders")


async def send(app, recipient):
    return (await app.call(await app.open("Cron"), "session_send_message", session_id=recipient, message="hi")).value


def words(app, session):
    return [entry.text for entry in app.history(session) if entry.role == "agent"]


async def answered(app, session):
    async with asyncio.timeout(30):
        while not words(app, session):
            await asyncio.sleep(0.01)
    return words(app, session)


async def test_a_running_application_runs_its_stored_session_for_a_script(tmp_path):
    session = await stored(tmp_path)
    async with Embedded(shop, tmp_path) as app, Embedded(script, tmp_path) as other:
        await app.idle()
        assert (await send(other, session))["reason"] == "another application runs that session, and delivers it"
        assert await answered(app, session) == ["the shop ran it"]


async def test_mail_waits_for_an_application_that_is_not_running(tmp_path):
    session = await stored(tmp_path)
    async with Embedded(script, tmp_path) as other:
        receipt = await send(other, session)
        opened = (await other.call(session, "session_create", title="New", message="go", reply=False)).value[
            "session_id"
        ]
        with refused("other_application", f"name='{__name__}:shop'"):
            await other.prompt(session, "hi")
        await other.idle()

        assert receipt["reason"] == "it is delivered when the application that runs that session next starts"
        assert other.history(session) == other.history(opened) == []
    async with Embedded(shop, tmp_path) as app:
        assert await answered(app, session) == await answered(app, opened) == ["the shop ran it"]


async def test_a_name_joins_or_parts_applications_and_adopt_moves_a_session(tmp_path):
    async with Embedded(shop, tmp_path, name="shop") as app:
        session = await app.open("Orders")
    async with Embedded(script, tmp_path, name="shop") as app:
        assert await app.prompt(session, "hi") == "the script ran it"
        async with Embedded(shop, tmp_path, name="outlet") as other:
            with refused("session_busy"):
                await other.adopt(session)
    async with Embedded(shop, tmp_path, name="outlet") as other:
        assert (await send(other, session))["outcome"] == "queued"
        await other.adopt(session)
        await other.idle()
        assert words(other, session) == ["the script ran it", "the shop ran it"]


@pytest.mark.parametrize("turn", ["run", "agent_turn(Agent('test'))"])
def test_two_scripts_with_the_same_text_and_file_name_are_two_applications(tmp_path, turn):
    imports = "from pydantic_ai import Agent\nfrom session_messaging.hosts.embedded.pydantic_ai import agent_turn"
    program = f"""
import asyncio, sys
from session_messaging import Embedded
{imports if "Agent" in turn else ""}
async def run(turn): ...
async def main():
    async with Embedded({turn}, sys.argv[1]) as app:
        if not app.sessions():
            await app.open("A")
        sender = await app.open("Sender")
        print((await app.call(sender, "session_send_message", session_id="A", message="hi")).value["outcome"])
asyncio.run(main())
"""

    def run(folder):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "main.py").write_text(program)
        return subprocess.check_output([sys.executable, tmp_path / folder / "main.py", tmp_path], text=True).strip()

    assert [run("shop"), run("cron")] == ["started", "queued"]
    assert run("shop") != "queued"


async def test_sessions_of_no_application_are_not_taken_while_an_unknown_process_runs(tmp_path):
    session = await stored(tmp_path)
    async with Embedded(shop, tmp_path):
        with closing(sqlite3.connect(tmp_path / FOLDER / FILE)) as store:
            store.executescript("DELETE FROM embedded_owners; DELETE FROM embedded_processes")
        async with Embedded(script, tmp_path) as other:
            assert (await send(other, session))["outcome"] == "queued"
    async with Embedded(shop, tmp_path) as app:
        assert await answered(app, session) == ["the shop ran it"]
