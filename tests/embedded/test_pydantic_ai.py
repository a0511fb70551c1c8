import asyncio
import subprocess
import sys
from datetime import date

import pytest
from pydantic import BaseModel, Field
from pydantic_ai import Agent, ModelResponse, ModelRetry, RunContext, TextPart, ToolCallPart
from pydantic_ai.exceptions import ModelHTTPError, UserError
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from session_messaging import Embedded, TextWritten, ToolReturned, TurnFinished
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


def saying(words):
    return FunctionModel(lambda messages, info: ModelResponse([TextPart(words)]))


async def written(follower):
    return [event.text async for event in follower if isinstance(event, TextWritten)]


async def test_a_follower_gets_text_as_it_is_written_and_each_tool_call_once(tmp_path):
    go_on, calls = asyncio.Event(), ["session_list", "flaky", "weather"]

    async def stream(messages, info):
        if calls:
            yield {0: DeltaToolCall(calls.pop(0), "{}")}
        else:
            yield "It is "
            await go_on.wait()
            yield "sunny."

    def weather():
        return {"sky": "clear"}

    def flaky():
        raise ModelRetry("Try weather.")

    events = []
    async with Embedded(
        agent_turn(Agent(FunctionModel(stream_function=stream), tools=[weather, flaky])), tmp_path
    ) as app:
        sender, session = await app.open("A"), await app.open("B")
        follower = app.follow(session)
        await app.call(sender, "session_send_message", session_id=session, message="Weather?", reply=False)
        async for event in follower:
            events.append(event)
            if isinstance(event, TextWritten):
                go_on.set()
            if isinstance(event, TurnFinished):
                break

    ours, *own = [(each.call.name, each.text, each.failed) for each in events if isinstance(each, ToolReturned)]
    assert (ours[0], own) == ("session_list", [("flaky", "Try weather.", True), ("weather", '{"sky":"clear"}', False)])
    assert [each.text for each in events[-3:]] == ["It is ", "sunny.", "It is sunny."]


async def test_a_request_is_streamed_only_while_someone_follows(tmp_path):
    followers = []

    def whole(messages, info):
        followers.append(app.follow())
        return ModelResponse([TextPart("Whole."), ToolCallPart("session_list", {})])

    async def stream(messages, info):
        yield "Stream"
        yield "ed."

    async with Embedded(agent_turn(Agent(FunctionModel(whole, stream_function=stream))), tmp_path) as app:
        assert await app.prompt(await app.open("A"), "go") == "Streamed."

    assert [await written(each) for each in followers] == [["Whole.", "Stream", "ed."]]


async def rejected_stream(messages, info):
    raise ModelHTTPError(400, "scripted", "streaming is not allowed")
    yield


@pytest.mark.parametrize("stream", [None, rejected_stream])
async def test_following_does_not_fail_a_model_that_cannot_stream(tmp_path, stream):
    requests, mail = [], "y" * 3000

    def whole(messages, info):
        requests.append(inputs(messages))
        return ModelResponse([TextPart("Whole.")])

    async with Embedded(agent_turn(Agent(FunctionModel(whole, stream_function=stream))), tmp_path) as app:
        session, peer, follower = await app.open("A"), await app.open("B"), app.follow()
        await app.call(peer, "session_send_message", session_id=session, message=mail, delivery="context")
        assert await app.prompt(session, "go") == "Whole."

    [[text]] = requests
    assert (text.count(mail), text.endswith("\ngo"), await written(follower)) == (1, True, ["Whole."])


class Finding(BaseModel):
    title: str
    due: date
    evidence: str = Field(repr=False)


async def test_typed_output_reaches_the_application_as_an_object_and_other_sessions_as_json(tmp_path):
    finding = Finding(title="登录", due=date(2030, 1, 2), evidence="line 7")

    def model(messages, info):
        return ModelResponse([ToolCallPart(info.output_tools[0].name, finding.model_dump_json())])

    async with Embedded(agent_turn(Agent(FunctionModel(model), output_type=Finding)), tmp_path) as app:
        lead, worker = await app.open("Lead"), await app.open("Worker")
        assert await app.prompt(worker, "Look.") == finding
        follower = app.follow(worker)
        await app.call(lead, "session_send_message", session_id=worker, message="Look again.")
        await app.idle()

        assert app.history(worker)[-1].text == '{"title":"登录","due":"2030-01-02","evidence":"line 7"}'
        assert Finding.model_validate_json(app.history(lead)[0].body) == finding
    assert [event.output async for event in follower if isinstance(event, TurnFinished)] == [finding]


@pytest.mark.parametrize(("kind", "output", "words"), [(bool, False, "false"), (list[int], [], "[]")])
async def test_an_empty_output_is_kept(tmp_path, kind, output, words):
    def model(messages, info):
        return ModelResponse([ToolCallPart(info.output_tools[0].name, {"response": output})])

    async with Embedded(agent_turn(Agent(FunctionModel(model), output_type=kind)), tmp_path) as app:
        session = await app.open("A")

        assert (await app.prompt(session, "go"), app.history(session)[-1].text) == (output, words)


@pytest.mark.parametrize("give", [lambda deps: deps, lambda deps: asyncio.sleep(0, deps)], ids=["plain", "async"])
async def test_each_session_has_its_own_deps_also_one_that_an_agent_opened_and_after_a_restart(tmp_path, give):
    agent = Agent(FunctionModel(lambda messages, info: ModelResponse([TextPart(info.instructions)])), deps_type=str)

    @agent.instructions
    def for_user(context: RunContext[str]):
        return context.deps

    turn = agent_turn(agent, deps_for=lambda turn: give(f"account {turn.settings['user']}"))
    async with Embedded(turn, tmp_path) as app:
        first, second = await app.open("A", settings={"user": 1}), await app.open("B", settings={"user": 2})
        opened = (await app.call(second, "session_create", title="New", message="go")).value["session_id"]
        await app.idle()
    async with Embedded(turn, tmp_path) as app:
        assert [await app.prompt(each, "hi") for each in (first, opened)] == ["account 1", "account 2"]
    with pytest.raises(TypeError, match="not both"):
        agent_turn(agent, deps="shared", deps_for=str)


async def test_a_session_runs_on_its_model(tmp_path):
    turn = agent_turn(Agent(saying("default")), models={"small": saying("small")})
    async with Embedded(turn, tmp_path) as app:
        plain, small = await app.open("A"), await app.open("B", model="small")
        unknown = await app.open("C", model="absent")

        assert [await app.prompt(each, "hi") for each in (plain, small)] == ["default", "small"]
        with pytest.raises(UserError, match="absent"):
            await app.prompt(unknown, "hi")
