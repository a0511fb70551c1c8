"""A pydantic-ai agent as the turn function. Needs the `pydantic-ai` extra."""

from typing import Any

from pydantic_ai import Agent, FunctionToolset, RunUsage, UserPromptPart
from pydantic_ai import Tool as AgentTool
from pydantic_ai.capabilities import Hooks
from pydantic_ai.exceptions import ContentFilterError, ModelContextWindowExceededError, ModelHTTPError, ToolFailed

from session_messaging.errors import Refusal
from session_messaging.hosts.embedded.pydantic_ai_transcript import Transcript
from session_messaging.hosts.embedded.turn import Turn, TurnFunction
from session_messaging.runtime import Tool

#: Bad request, and content too large.
_REJECTIONS = (400, 413)


def agent_turn(agent: Agent[Any, Any], **options: Any) -> TurnFunction:
    """Run `agent` with our tools beside its own, reading steered messages before each model request.

    `options`, such as `deps` or `usage_limits`, go to `Agent.iter`.
    """

    async def run(turn: Turn) -> str:
        transcript = Transcript(turn)
        ours = FunctionToolset([_offer(turn, tool) for tool in turn.tools])
        arguments = {"usage": RunUsage(), **options}  # One count for all attempts.
        arguments["toolsets"] = [*(options.get("toolsets") or ()), ours]
        arguments["capabilities"] = [Hooks(tool_execute=transcript.run_tool), *(options.get("capabilities") or ())]
        while True:
            try:
                return await _attempt(agent, turn, transcript, arguments)
            except Exception as error:
                if not (_is_rejection(error) and transcript.shorten()):
                    raise

    return run


async def _attempt(agent: Agent[Any, Any], turn: Turn, transcript: Transcript, arguments: dict[str, Any]) -> str:
    """Go on from what was last saved. Each response is saved before its tools run, and their results after."""
    async with agent.iter(transcript.prompt(), message_history=transcript.history(), **arguments) as steps:
        node, answered = steps.next_node, False
        while not Agent.is_end_node(node):
            if Agent.is_model_request_node(node):
                if answered:
                    await transcript.save_results([*steps.all_messages(), node.request])
                steered = [UserPromptPart(entry.text) for entry in await turn.read()]
                node.request.parts = [*node.request.parts, *steered]
            elif Agent.is_call_tools_node(node):
                answered = True
                turn.tokens += node.model_response.usage.total_tokens
                await transcript.save_response(steps.all_messages(), node.model_response.tool_calls)
            node = await steps.next(node)
    transcript.finish(steps.all_messages())
    return str(node.data.output)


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
