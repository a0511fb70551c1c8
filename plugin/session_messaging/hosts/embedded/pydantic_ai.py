"""A pydantic-ai agent as the turn function. Needs the `pydantic-ai` extra."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from pydantic_ai import Agent, FunctionToolset, RunUsage, UserPromptPart
from pydantic_ai import Tool as AgentTool
from pydantic_ai.capabilities import Hooks
from pydantic_ai.exceptions import ContentFilterError, ModelContextWindowExceededError, ModelHTTPError, ToolFailed
from pydantic_ai.models import Model
from pydantic_core import to_json

from session_messaging.errors import Refusal
from session_messaging.hosts.embedded.pydantic_ai_progress import Progress
from session_messaging.hosts.embedded.pydantic_ai_transcript import Transcript
from session_messaging.hosts.embedded.turn import Turn, TurnFunction
from session_messaging.runtime import Tool

#: Bad request, and content too large.
_REJECTIONS = (400, 413)


def agent_turn(
    agent: Agent[Any, Any],
    *,
    deps_for: Callable[[Turn], Any] | None = None,
    models: Mapping[str, Model | str] | None = None,
    **options: Any,
) -> TurnFunction:
    """Run `agent` with our tools beside its own, reading steered messages before each model request.

    `deps_for` is called as each turn begins, and gives its `deps`. It may be async.
    `models` says what each `Turn.model` stands for. A name that is not there goes to pydantic-ai as it is.
    `options`, such as `deps` or `usage_limits`, go to `Agent.iter`.
    """
    if deps_for and "deps" in options:
        raise TypeError("Give deps, which all sessions share, or deps_for, but not both")

    async def run(turn: Turn) -> str:
        tools = turn.tools
        transcript, progress = Transcript(turn), Progress(turn, {tool.name for tool in tools})
        ours = FunctionToolset([_offer(turn, tool) for tool in tools])
        arguments = {"usage": RunUsage(), **options}  # One count for all attempts.
        arguments["toolsets"] = [*(options.get("toolsets") or ()), ours]
        saving = Hooks(tool_execute=transcript.run_tool)
        arguments["capabilities"] = [saving, progress, *(options.get("capabilities") or ())]
        if model := turn.model:
            arguments["model"] = (models or {}).get(model, model)
        if deps_for:
            deps = deps_for(turn)
            arguments["deps"] = await deps if inspect.isawaitable(deps) else deps
        while True:
            try:
                return _last_words(turn, await _attempt(agent, turn, transcript, progress, arguments))
            except Exception as error:
                if progress.give_up_streaming(error):
                    continue
                if not (_is_rejection(error) and transcript.shorten()):
                    raise

    return run


async def _attempt(
    agent: Agent[Any, Any], turn: Turn, transcript: Transcript, progress: Progress, arguments: dict[str, Any]
) -> Any:
    """Go on from what was last saved. Each response is saved before its tools run, and their results after."""
    async with agent.iter(transcript.prompt(), message_history=transcript.history(), **arguments) as steps:
        node, answered = steps.next_node, False
        while not Agent.is_end_node(node):
            if Agent.is_model_request_node(node):
                if answered:
                    await transcript.save_results([*steps.all_messages(), node.request])
                steered = [UserPromptPart(entry.text) for entry in await turn.read()]
                node.request.parts = [*node.request.parts, *steered]
                progress.before_request()
            elif Agent.is_call_tools_node(node):
                answered = True
                progress.after_response(node.model_response)
                turn.tokens += node.model_response.usage.total_tokens
                await transcript.save_response(steps.all_messages(), node.model_response.tool_calls)
            node = await steps.next(node)
    transcript.finish(steps.all_messages())
    return node.data.output


def _last_words(turn: Turn, output: Any) -> str:
    """An object goes to the application as it is, and to other sessions as JSON."""
    if type(output) is str:  # A member of a `StrEnum` is an object too.
        return output
    turn.output = output
    return to_json(output, bytes_mode="base64", fallback=str).decode()


def _is_rejection(error: Exception) -> bool:
    """The provider may have refused the request for what it holds, and would then refuse it every time."""
    if isinstance(error, ExceptionGroup):  # From a model with fallbacks.
        return any(_is_rejection(each) for each in error.exceptions)
    if isinstance(error, ModelContextWindowExceededError | ContentFilterError):
        return True
    return isinstance(error, ModelHTTPError) and error.status_code in _REJECTIONS


def _offer(turn: Turn, tool: Tool) -> AgentTool[Any]:
    async def call(**arguments: object) -> str:
        try:
            return (await turn.call(tool.name, **arguments)).text
        except Refusal as refusal:
            raise ToolFailed(str(refusal)) from refusal

    return AgentTool.from_schema(call, tool.name, tool.description, tool.parameters, sequential=True)
