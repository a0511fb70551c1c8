"""The application follows turns, whoever started them."""

import asyncio
import threading
import weakref
from contextlib import suppress

import pytest

from session_messaging import Embedded, EventsMissed, Refusal, TextWritten, ToolReturned, TurnFinished, TurnStarted
from session_messaging.hosts.embedded.following import BACKLOG
from tests.support import refused


async def say(turn):
    return f"{turn.session.title} is done."


async def kinds(follower):
    return [(event.session.title, type(event).__name__) async for event in follower]


async def test_a_turn_that_a_message_started_is_followed_as_it_goes(tmp_path):
    go_on = asyncio.Event()

    async def turn(turn):
        if turn.session.title == "Worker":
            turn.show_text("Looking")
            await go_on.wait()
            await turn.read()
            turn.show_result(turn.show_call("search", {"for": "bugs"}), 3)
            with suppress(Refusal):
                await turn.call("session_send_message", session_id="nobody", message="hi")
            turn.output = {"bugs": 3}
        return "Three bugs."

    async with Embedded(turn, tmp_path) as app:
        lead, worker = await app.open("Lead"), await app.open("Worker")
        follower = app.follow(worker)
        await app.call(lead, "session_send_message", session_id=worker, message="Count them.")
        started, text = await anext(follower), await anext(follower)
        await app.call(lead, "session_send_message", session_id=worker, message="All of them.")
        go_on.set()
        await app.idle()
    read, own_call, own_result, our_call, our_result, finished = [event async for event in follower]

    assert (started.session.id, started.messages[0].body, text.text) == (worker, "Count them.", "Looking")
    assert [entry.body for entry in read.messages] == ["All of them."]
    assert (own_call.name, own_call.arguments) == ("search", {"for": "bugs"})
    assert own_result == ToolReturned(started.session, own_call, "3", failed=False)
    assert (our_call.name, our_result.call is our_call, our_result.failed) == ("session_send_message", True, True)
    assert our_result.text.startswith("[not_found]")
    assert finished == TurnFinished(started.session, "completed", "Three bugs.", {"bugs": 3})


async def test_a_follower_gets_all_sessions_or_one_or_a_workspace_and_unstreamed_words_come_whole(tmp_path):
    app = Embedded(say, tmp_path)
    everything, there = app.follow(), app.follow(workspace=tmp_path / "there")
    async with app:
        first, second = await app.open("A", tmp_path / "here"), await app.open("B", tmp_path / "there")
        one = app.follow(first)
        await app.prompt(first, "go")
        await app.prompt(second, "go")
        with refused("not_found"):
            app.follow("nobody")

    of_a, of_b = ([(title, kind) for kind in ("TurnStarted", "TextWritten", "TurnFinished")] for title in "AB")
    assert (await kinds(everything), await kinds(one), await kinds(there)) == (of_a + of_b, of_a, of_b)


async def test_every_ending_is_given(tmp_path):
    error, hanging = ValueError("no model"), asyncio.Queue()

    async def turn(turn):
        if turn.text == "fail":
            raise error
        hanging.put_nowait(turn)
        await asyncio.Event().wait()

    async with Embedded(turn, tmp_path) as app:
        session, follower = await app.open("A"), app.follow()
        with pytest.raises(ValueError):
            await app.prompt(session, "fail")
        prompts = [asyncio.create_task(app.prompt(session, "hang"))]
        stopped = await hanging.get()
        await app.stop(session)
        stopped.show_text("too late")
        prompts.append(asyncio.create_task(app.prompt(session, "hang")))
        await hanging.get()
    await asyncio.gather(*prompts, return_exceptions=True)

    endings = [(event.ending, event.error) async for event in follower if not isinstance(event, TurnStarted)]
    assert endings == [("failed", error), ("stopped", None), ("interrupted", None)]


async def test_a_follower_that_never_reads_keeps_only_the_latest_events(tmp_path):
    async def turn(turn):
        for number in range(3 * BACKLOG):
            turn.show_text(str(number))
        return "Done."

    async with Embedded(turn, tmp_path) as app:
        follower = app.follow()
        assert await app.prompt(await app.open("A"), "go") == "Done."
    missed, *kept = [event async for event in follower]

    assert (missed, len(kept)) == (EventsMissed(2 * BACKLOG + 2), BACKLOG)
    assert (kept[-2].text, kept[-1].text) == (str(3 * BACKLOG - 1), "Done.")


async def test_a_follower_that_fails_leaves_or_closes_stops_following(tmp_path):
    async def turn(turn):
        return str(turn.followed)

    async def fail():
        async for _ in app.follow():
            raise ConnectionError

    async with Embedded(turn, tmp_path) as app:
        session, failing = await app.open("A"), asyncio.create_task(fail())
        await app.prompt(session, "go")
        with pytest.raises(ConnectionError):
            await failing
        assert await app.prompt(session, "go") == "False"

        dropped = weakref.ref(app.follow())
        closed, elsewhere = app.follow(), app.follow(await app.open("B"))
        assert await app.prompt(session, "go") == "True"
        closed.close()
        assert await app.prompt(session, "go") == "False"

    assert (dropped(), len(await kinds(closed)), await kinds(elsewhere)) == (None, 3, [])


async def test_a_read_that_is_cancelled_loses_no_event(tmp_path):
    async with Embedded(say, tmp_path) as app:
        session, follower = await app.open("A"), app.follow()
        reading = asyncio.ensure_future(anext(follower))
        await asyncio.sleep(0)
        reading.cancel()
        await app.prompt(session, "go")

    assert len(await kinds(follower)) == 3


async def test_a_thread_may_write_and_another_loop_may_follow(tmp_path):
    following = threading.Event()

    async def turn(turn):
        await asyncio.to_thread(turn.show_text, "from a thread")

    async def texts():
        follower = app.follow()
        following.set()
        return [event.text async for event in follower if isinstance(event, TextWritten)]

    async with Embedded(turn, tmp_path) as app:
        reader = asyncio.create_task(asyncio.to_thread(asyncio.run, texts()))
        await asyncio.to_thread(following.wait)
        await app.prompt(await app.open("A"), "go")

    assert await reader == ["from a thread"]


async def test_a_follower_from_before_the_start_sees_a_turn_that_carries_on(tmp_path):
    began = asyncio.Event()

    async def hang(turn):
        began.set()
        await asyncio.Event().wait()

    async with Embedded(hang, tmp_path, name="app") as app:
        worker = await app.open("Worker")
        await app.call(await app.open("Lead"), "session_send_message", session_id=worker, message="go")
        await began.wait()
    app = Embedded(say, tmp_path, name="app")
    follower = app.follow(worker)
    async with app:
        started, _, finished = [await anext(follower) for _ in range(3)]

    assert (type(started), finished.text) == (TurnStarted, "Worker is done.")
