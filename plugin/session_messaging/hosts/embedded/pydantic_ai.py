"""A pydantic-ai agent as the turn function. Needs the `pydantic-ai` extra."""

import json
from typing import Any

from pydantic_ai import Agent, FunctionToolset, ModelMessagesTypeAdapter, UserPromptPart
from pydantic_ai import Tool as AgentTool
from pydantic_ai.exceptions import ToolFailed

from session_messaging.errors import Refusal
from session_messaging.hosts.embedded.turn import Turn, TurnFunction
from session_messaging.runtime import Tool
from session_messaging.values import Entry


def agent_turn(agent: Agent[Any, Any], **options: Any) -> TurnFunction:
    """Run `agent` with our tools beside its own, reading steered messages before each model request.

    `options`, such as `deps` or `usage_limits`, go to `Agent.iter`.
    """
    own_toolsets = options.pop("toolsets", ())

    async def run(turn: Turn) -> str:
        saved = json.loads(turn.state or '{"seen": 0, "messages": []}')
        # A turn that failed or crashed saved nothing, so what it had read is given again.
        prompt = "\n".join(entry.text for entry in _inputs(turn)[saved["seen"] :])
        toolsets = [*own_toolsets, FunctionToolset([_offer(turn, tool) for tool in turn.tools])]
        history = ModelMessagesTypeAdapter.validate_json(json.dumps(saved["messages"]))
        async with agent.iter(prompt, message_history=history, toolsets=toolsets, **options) as steps:
            node = steps.next_node
            while not Agent.is_end_node(node):
                if Agent.is_model_request_node(node):
                    steered = [UserPromptPart(entry.text) for entry in await turn.read()]
                    node.request.parts = [*node.request.parts, *steered]
                node = await steps.next(node)
        messages = json.loads(steps.all_messages_json())
        turn.next_state = json.dumps({"seen": len(_inputs(turn)), "messages": messages})
        return str(node.data.output)

    return run


def _inputs(turn: Turn) -> list[Entry]:
    return [entry for entry in turn.history if entry.role != "agent"]


def _offer(turn: Turn, tool: Tool) -> AgentTool[Any]:
    async def call(**arguments: object) -> str:
        try:
            return (await turn.call(tool.name, **arguments)).text
        except Refusal as refusal:
            raise ToolFailed(str(refusal)) from refusal

    return AgentTool.from_schema(call, tool.name, tool.description, tool.parameters, sequential=True)
