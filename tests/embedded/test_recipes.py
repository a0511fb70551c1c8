"""The manual's recipes, on the real libraries. Only the model is scripted."""

import asyncio
import json
import re
from pathlib import Path

import agents
import pytest
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk
from langchain_core.messages.utils import message_chunk_to_message
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import tool
from pydantic import BaseModel

from session_messaging import Embedded, TextWritten, ToolCalled
from session_messaging.testing import Call
from tests.support import refused

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")
    agents.set_tracing_disabled(True)


def recipe(page, name):
    [code] = re.findall(r"(?ms)^```python\n(.*?)^```", (DOCS / page).read_text("utf-8"))
    names = {}
    exec(code, names)
    return names[name]


async def weather() -> str:
    """Today's weather."""
    return "Sunny."


# Each of these makes a turn function from `script(model, texts, tools)`, which returns words or a `Call`.


def on_langgraph(script):
    class Scripted(BaseChatModel):
        chosen: str | None
        tools: list = []  # noqa: RUF012
        _llm_type = "scripted"

        def bind_tools(self, tools):
            return Scripted(chosen=self.chosen, tools=[each.name for each in tools])

        def _generate(self, *arguments, **options):
            raise AssertionError("The recipe blocked the event loop")

        async def _agenerate(self, messages, **options):
            first, *rest = [chunk.message async for chunk in self._astream(messages)]
            return ChatResult(generations=[ChatGeneration(message=message_chunk_to_message(sum(rest, first)))])

        async def _astream(self, messages, **options):
            answer = await script(self.chosen, [each.text for each in messages if each.text], self.tools)
            if isinstance(answer, Call):
                call = {"name": answer.name, "args": json.dumps(answer.arguments), "id": f"call-{len(messages)}"}
                yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=[call]))
            else:
                for letter in answer:
                    yield ChatGenerationChunk(message=AIMessageChunk(letter))

    return recipe("langgraph.md", "graph_turn")(lambda name: Scripted(chosen=name), [tool(weather)])


def on_openai_agents(script, **options):
    def text_of(item):
        content = item.get("content") or item.get("output")
        return content[0]["text"] if isinstance(content, list) else content

    class Provider(agents.ModelProvider):
        def get_model(self, name):
            async def respond(request):
                texts = [text for item in request.input if (text := text_of(item))]
                answer = await script(name, texts, [each.name for each in request.tools])
                key = f"item-{len(request.input)}"
                if isinstance(answer, Call):
                    return [function_call(answer.name, answer.arguments, call_id=key)]
                return [assistant_message(answer, item_id=key)]

            return ScriptedModel([ModelStep.respond(respond)] * 10)

    agent = agents.Agent("Member", tools=[agents.function_tool(weather)], **options)
    return recipe("openai-agents.md", "sdk_turn")(agent, model_provider=Provider(), tracing_disabled=True)


both = pytest.mark.parametrize("framework", [on_langgraph, on_openai_agents])


@both
async def test_an_agent_has_our_tools_reads_mail_mid_turn_and_remembers_after_a_restart(tmp_path, framework):
    requests = []
    answers = [Call("session_send_message", session_id="nobody", message="hi"), Call("session_list"), Call("weather")]

    async def script(model, texts, tools):
        if texts == ["begin"]:
            assert {"weather", "session_list", "session_send_message", "session_create"} == set(tools)
            await app.call(peer, "session_send_message", session_id=session, message="steered in", reply=False)
        requests.append(texts)
        return answers.pop(0) if answers else "Done."

    async with Embedded(framework(script), tmp_path, name="app") as app:
        session, peer = await app.open("A"), await app.open("研究员")
        assert await app.prompt(session, "begin") == "Done."
    async with Embedded(framework(script), tmp_path, name="app") as app:
        await app.prompt(session, "again")

    prompt, refusal, mail, listing, *rest = requests[-1]
    assert (prompt, rest) == ("begin", ["Sunny.", "Done.", "again"])
    assert requests[1] == [prompt, refusal, mail]
    assert "[not_found]" in refusal
    assert "\nsteered in\n" in mail
    assert "研究员" in listing


@both
async def test_each_session_streams_its_own_text_on_its_own_model(tmp_path, framework):
    async def script(model, texts, tools):
        if texts == ["begin"]:
            return Call("session_send_message", session_id="B", message="hello", reply=False)
        return f"On {model}."

    async with Embedded(framework(script), tmp_path) as app:
        first, second = await app.open("A"), await app.open("B", model="small")
        follower = app.follow()
        await app.prompt(first, "begin")
        await app.idle()
    events = [event async for event in follower]

    def written(session):
        return "".join(each.text for each in events if isinstance(each, TextWritten) and each.session.id == session)

    assert (written(first), written(second)) == ("On None.", "On small.")
    assert [each.name for each in events if isinstance(each, ToolCalled)] == ["session_send_message"]


@both
@pytest.mark.parametrize("ending", ["stopped", "failed"])
async def test_a_turn_that_does_not_complete_loses_no_mail_and_no_tool_result(tmp_path, framework, ending):
    requests, asked, left = [], asyncio.Event(), asyncio.Event()

    async def script(model, texts, tools):
        requests.append(texts)
        if texts == ["begin"]:
            await app.call(peer, "session_send_message", session_id=session, message="port 8080", reply=False)
            return Call("weather")
        if texts[-1] == "again":
            return "Done."
        asked.set()
        try:
            if ending == "stopped":
                await asyncio.Event().wait()
            raise ConnectionError("the model is down")
        finally:
            left.set()

    async with Embedded(framework(script), tmp_path) as app:
        session, peer = await app.open("A"), await app.open("B")
        prompt = asyncio.create_task(app.prompt(session, "begin"))
        await asked.wait()
        if ending == "stopped":
            await app.stop(session)
        with refused("stopped") if ending == "stopped" else pytest.raises(ConnectionError):
            await prompt
        await left.wait()
        await app.prompt(session, "again")

    [(first, result, mail, _)] = [texts for texts in requests if texts[-1] == "again"]
    assert (first, result) == ("begin", "Sunny.")
    assert "\nport 8080\n" in mail


async def test_the_sdk_keeps_typed_output(tmp_path):
    class Verdict(BaseModel):
        passed: bool

    async def script(model, texts, tools):
        return '{"passed": true}'

    async with Embedded(on_openai_agents(script, output_type=Verdict), tmp_path) as app:
        session = await app.open("A")

        assert await app.prompt(session, "Judge it.") == Verdict(passed=True)
        assert app.history(session)[-1].text == '{"passed":true}'


async def test_the_sdk_keeps_the_conversation_through_a_handoff(tmp_path):
    requests = []

    async def script(model, texts, tools):
        requests.append(texts)
        return Call("transfer_to_billing") if texts == ["begin"] else "Paid."

    async with Embedded(on_openai_agents(script, handoffs=[agents.Agent("billing")]), tmp_path) as app:
        session = await app.open("A")
        await app.prompt(session, "begin")
        await app.prompt(session, "again")

    assert requests[-1] == ["begin", '{"assistant": "billing"}', "Paid.", "again"]
