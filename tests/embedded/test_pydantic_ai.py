import pytest
from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from session_messaging import Embedded
from session_messaging.hosts.embedded.pydantic_ai import agent_turn


def inputs(messages):
    return [part.content for message in messages if message.kind == "request" for part in message.parts]


async def test_an_agent_calls_our_tools_and_reads_steered_messages_between_steps(tmp_path):
    requests = []

    async def model(messages, info):
        requests.append(inputs(messages))
        if len(requests) == 1:
            await app.call(peer, "session_send_message", session_id=session, message="steered in")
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


async def test_what_a_failed_turn_read_is_given_to_the_model_again(tmp_path):
    def model(messages, info):
        if inputs(messages) == ["first"]:
            raise RuntimeError("the model is down")
        return ModelResponse([TextPart(repr(inputs(messages)))])

    async with Embedded(agent_turn(Agent(FunctionModel(model))), tmp_path) as app:
        session = await app.open("A")
        with pytest.raises(RuntimeError):
            await app.prompt(session, "first")

        assert await app.prompt(session, "second") == repr(["first\nsecond"])
