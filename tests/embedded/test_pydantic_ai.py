import asyncio
import subprocess
import sys

import pytest
from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models.function import FunctionModel

from session_messaging import Embedded
from session_messaging.hosts.embedded.pydantic_ai import agent_turn
from tests.support import refused


def inputs(messages):
    return [part.content for message in messages if message.kind == "request" for part in message.parts]


async def test_an_agent_calls_our_tools_and_reads_steered_messages_between_steps(tmp_path):
    requests = []

    async def model(messages, info):
        requests.append(inputs(messages))
        if len(requests) == 1:
            await app.call(peer, "session_send_message", session_id=session, message="steered in", reply=False)
            return ModelResponse([ToolCallPart("session_send_message", {"session_id": "nobody", "message": "hi"})])
        if len(requests) == 2:
            return ModelResponse([ToolCallPart("session_list", {})])
        return ModelResponse([TextPart("done")])

    turn = agent_turn(Agent(FunctionModel(model)))
    async with Embedded(turn, tmp_path) as app:
        session, peer = await app.open("A"), await app.open("研究员")
        assert await app.prompt(session, "begin") == "done"
    async with Embedded(turn, tmp_path) as app:
        await app.prompt(session, "again")

    prompt, refusal, relay, listing, again = requests[-1]
    assert (prompt, again, requests[1]) == ("begin", "again", [prompt, refusal, relay])
    assert refusal.startswith("[not_found]")
    assert "\nsteered in\n" in relay
    assert "研究员" in listing


def shop(requests, refunds, after_refund, calls=("refund",)):
    """Like a real model, it refunds when it is asked to and sees no sign of having done so."""

    async def model(messages, info):
        requests.append(inputs(messages))
        if "Refund order 7" in str(requests[-1]) and not any(message.kind == "response" for message in messages):
            return ModelResponse([ToolCallPart(name, {}) for name in calls])
        if requests[-1][-1] == "Refunded.":
            await after_refund()
        return ModelResponse([TextPart("Noon.")])

    async def refund():
        refunds.append(7)
        return "Refunded."

    async def slow():
        await asyncio.sleep(0.05)
        await after_refund()

    return agent_turn(Agent(FunctionModel(model), tools=[refund, slow]))


async def test_a_tool_does_not_run_again_after_a_provider_error(tmp_path):
    requests, refunds = [], []

    async def outage():
        raise ModelHTTPError(503, "scripted")

    async with Embedded(shop(requests, refunds, outage), tmp_path) as app:
        session = await app.open("A")
        with pytest.raises(ModelHTTPError):
            await app.prompt(session, "Refund order 7")
        assert await app.prompt(session, "What time is it?") == "Noon."

    assert (refunds, requests[-1]) == ([7], ["Refund order 7", "Refunded.", "What time is it?"])


async def test_a_tool_does_not_run_again_after_a_stop(tmp_path):
    requests, refunds, hanging = [], [], asyncio.Event()

    async def hang():
        hanging.set()
        await asyncio.Event().wait()

    async with Embedded(shop(requests, refunds, hang), tmp_path) as app:
        session = await app.open("A")
        prompt = asyncio.create_task(app.prompt(session, "Refund order 7"))
        await hanging.wait()
        await app.stop(session)
        with refused("stopped"):
            await prompt
        await app.prompt(session, "What time is it?")

    assert (refunds, requests[-1]) == ([7], ["Refund order 7", "Refunded.", "What time is it?"])


UNKNOWN = "This call was interrupted, and may have taken effect. Check that before you make it again."


@pytest.mark.parametrize(
    ("calls", "results"),
    [(["refund"], ["Refunded."]), (["refund", "slow"], ["Refunded.", UNKNOWN]), (["slow"], [UNKNOWN])],
    ids=["after-the-tool", "beside-another-tool", "in-the-tool"],
)
async def test_a_tool_does_not_run_again_after_a_kill(tmp_path, calls, results):
    program = f"""
import asyncio, os, sys
from session_messaging import Embedded
from tests.embedded.test_pydantic_ai import shop
async def die():
    os._exit(9)
async def main():
    async with Embedded(shop([], [], die, {calls}), sys.argv[1], name="shop") as app:
        await app.prompt(await app.open("A"), "Refund order 7")
asyncio.run(main())
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == 9

    requests, refunds = [], []
    async with Embedded(shop(requests, refunds, None), tmp_path, name="shop") as app:
        await app.prompt(app.sessions()[0].id, "What time is it?")

    assert (refunds, requests) == ([], [["Refund order 7", *results, "What time is it?"]])


def limited(requests, most, status=400):
    """A model that rejects a request of more than `most` characters, and reads a file when it is told to."""

    def model(messages, info):
        if len(str(inputs(messages))) > most:
            raise ModelHTTPError(status, "scripted", "too long")
        requests.append(inputs(messages))
        return ModelResponse([ToolCallPart("read", {}) if requests[-1][-1] == "Read it." else TextPart("ok")])

    def read():
        return "start " + "x" * 50_000 + " end"

    return agent_turn(Agent(FunctionModel(model), tools=[read]))


async def test_a_rejected_prompt_is_not_sent_again_and_the_mail_that_came_with_it_is_whole(tmp_path):
    requests, mail = [], "y" * 3000
    async with Embedded(limited(requests, 5000), tmp_path) as app:
        session, peer = await app.open("A"), await app.open("B")
        await app.call(peer, "session_send_message", session_id=session, message=mail, delivery="context")
        with pytest.raises(ModelHTTPError):
            await app.prompt(session, "x" * 9000)
        assert await app.prompt(session, "hello") == "ok"

    [[text]] = requests
    assert f"\n{mail}\n" in text and text.endswith("\nhello") and "xxx" not in text


async def test_mail_that_a_failed_turn_read_is_given_to_the_model_once(tmp_path):
    requests = []
    async with Embedded(limited(requests, 0, status=503), tmp_path, name="app") as app:
        session, peer = await app.open("A"), await app.open("B")
        await app.call(peer, "session_send_message", session_id=session, message="the port is 8080")
        await app.idle()
    async with Embedded(limited(requests, 5000), tmp_path, name="app") as app:
        await app.prompt(session, "one")
        await app.prompt(session, "two")

    assert str(requests[-1]).count("the port is 8080") == 1


async def test_mail_or_a_tool_result_that_is_too_long_is_cut_and_blocks_no_turn(tmp_path):
    requests = []
    async with Embedded(limited(requests, 9000), tmp_path) as app:
        reader, mailed = await app.open("A"), await app.open("B")
        assert await app.prompt(reader, "Read it.") == "ok"
        long = "start " + "x" * 50_000 + " end"
        await app.call(reader, "session_send_message", session_id=mailed, message=long, reply=False)
        await app.idle()
        for session in (reader, mailed):
            assert await app.prompt(session, "hello") == "ok"
            cut = requests[-1][-2]
            assert "start x" in cut and "x end" in cut and "characters left out" in cut
