"""The embedded host as an application uses it."""

import asyncio
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from session_messaging import Embedded, Hold, hookimpl
from tests.support import refused


async def echo(turn):
    return f"heard {turn.messages[-1].body or turn.text}"


async def test_sessions_history_settings_and_state_survive_a_restart(tmp_path):
    async def count(turn):
        turn.next_state = str(int(turn.state or 0) + 1)
        return f"{turn.settings['model']} turn {turn.next_state}"

    async with Embedded(count, tmp_path) as app:
        session = await app.open("研究员", settings={"model": "small"})
        await app.prompt(session, "one")
    async with Embedded(count, tmp_path) as app:
        assert [(each.title, each.status) for each in app.sessions()] == [("研究员", "stored")]
        assert await app.prompt(session, "two") == "small turn 2"
        opened = (await app.call(session, "session_create", title="New", message="go", reply=False)).value["session_id"]
        await app.idle()

        assert [entry.text for entry in app.history(session)] == ["one", "small turn 1", "two", "small turn 2"]
        assert app.history(opened)[-1].text == "small turn 1"


async def test_a_prompt_raises_what_its_turn_raised_or_says_that_it_was_stopped(tmp_path):
    began = asyncio.Event()

    async def turn(turn):
        if turn.text == "fail":
            raise ValueError("no model")
        began.set()
        await asyncio.Event().wait()

    async with Embedded(turn, tmp_path) as app, Embedded(turn, tmp_path) as other:
        session = await app.open("A")
        with pytest.raises(ValueError, match="no model"):
            await app.prompt(session, "fail")
        with refused("session_busy"):
            await other.prompt(session, "hi")
        with refused("not_found"):
            await app.prompt("nobody", "hi")
        prompt = asyncio.create_task(app.prompt(session, "hang"))
        await began.wait()
        await app.stop(session)
        with refused("stopped"):
            await prompt


async def test_a_sub_agent_has_no_tools(tmp_path):
    async def tools(turn):
        return ",".join(tool.name for tool in turn.tools)

    async with Embedded(tools, tmp_path) as app:
        parent = await app.open("Parent")
        helper = await app.open("Helper", parent=parent)

        assert await app.prompt(parent, "hi") == "session_list,session_send_message,session_create"
        assert await app.prompt(helper, "hi") == ""
        with refused("tool_denied"):
            await app.call(helper, "session_list")
        with refused("subagent"):
            await app.call(parent, "session_send_message", session_id=helper, message="hi")
        with refused("bad_arguments", "well-formed"):
            await app.call(parent, "session_send_message", session_id=helper, message="\ud83d")


@pytest.mark.parametrize(("answer", "state"), [(True, "read"), (False, "failed"), (None, "held")])
async def test_the_application_asks_its_person_through_a_hook(tmp_path, answer, state):
    class Careful:
        asked = asyncio.Queue()

        @hookimpl
        def admit_message(self):
            return Hold("careful", "this application checks everything")

        @hookimpl
        def ask_person(self, question):
            self.asked.put_nowait(question)
            return asyncio.sleep(0, answer)

    async with Embedded(echo, tmp_path, plugins=[Careful()]) as app:
        sender, recipient = await app.open("A"), await app.open("B")
        await app.call(sender, "session_send_message", session_id=recipient, message="may I?")

        question = await Careful.asked.get()
        for _ in range(3):
            await app.idle()

        assert (question.session.id, question.text.partition(" / ")[0]) == (sender, 'Let "A" message "B"?')
        assert question.detail.startswith("Held because this application checks everything.")
        assert question.detail.endswith("\n\nmay I?")
        assert app.runtime.store.one("SELECT state FROM messages WHERE kind = 'message'") == state


async def test_the_sender_is_told_when_a_turn_waits_for_a_person(tmp_path):
    told = asyncio.Event()

    async def turn(turn):
        if "is waiting for a person" in turn.text:
            told.set()
        else:
            async with turn.waiting():
                await told.wait()

    async with Embedded(turn, tmp_path) as app:
        sender, recipient = await app.open("A"), await app.open("B")
        await app.call(sender, "session_send_message", session_id=recipient, message="deploy", reply=False)
        await app.idle()

        assert [entry.source["messageKind"] for entry in app.history(sender)] == ["notice"]


async def test_closing_leaves_nothing_behind(tmp_path):
    tasks, threads = asyncio.all_tasks(), set(threading.enumerate())

    async with Embedded(echo, tmp_path) as app:
        plugins = app.runtime.hooks.manager.get_plugins()
        sender, recipient = await app.open("A"), await app.open("B")
        await app.call(sender, "session_send_message", session_id=recipient, message="hi")
    await asyncio.sleep(0)

    assert (asyncio.all_tasks(), set(threading.enumerate()) <= threads) == (tasks, True)
    assert (app.runtime.tools, len(app.runtime.hooks.manager.get_plugins()), len(plugins) > 3) == ({}, 3, True)
    assert [path.name for path in (tmp_path / "session-messaging").iterdir()] == ["messages.db"]


def test_it_starts_no_process_and_imports_no_optional_library(tmp_path):
    program = """
import asyncio, sys
from session_messaging import Embedded
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.fork", "socket.getaddrinfo") and print(event))
async def main():
    async with Embedded(lambda turn: asyncio.sleep(0), sys.argv[1]) as app:
        await app.call(await app.open("A"), "session_create", title="B", message="hi")
        await app.idle()
asyncio.run(main())
print(sorted({"nats", "aiohttp", "socketio", "pydantic_ai", "deepseek_harness"} & sys.modules.keys()))
"""
    run = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True)

    assert (run.stdout, run.stderr) == ("[]\n", "")


async def test_a_stop_holds_even_if_the_turn_catches_it(tmp_path):
    began = asyncio.Event()

    async def turn(turn):
        began.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        return "half an answer"

    async with Embedded(turn, tmp_path) as app:
        sender, recipient = await app.open("A"), await app.open("B")
        await app.call(sender, "session_send_message", session_id=recipient, message="first")
        await began.wait()
        queued = {"session_id": recipient, "message": "next", "delivery": "queue"}
        await app.call(sender, "session_send_message", **queued)
        await app.stop(recipient)
        await app.idle()

        assert [entry.body or entry.text for entry in app.history(recipient)] == ["first", "half an answer"]
        assert (await app.call(sender, "session_send_message", **queued)).value["repeat"], "a notice is no answer"
