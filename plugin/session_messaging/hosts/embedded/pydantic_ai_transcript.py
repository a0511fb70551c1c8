"""A pydantic-ai conversation in a session's state. It is saved as the turn goes, always in a form that can go on."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    RunContext,
    ToolCallPart,
    ToolDefinition,
    ToolReturn,
    ToolReturnPart,
)
from pydantic_ai.capabilities import WrapToolExecuteHandler

from session_messaging.hosts.embedded.turn import Turn
from session_messaging.values import Entry

_NO_RESULT = "This call was interrupted, and may have taken effect. Check that before you make it again."
#: A text is cut no shorter than this, which keeps a message's framing whole. The next step leaves it out.
_LEAST_ROOM = 1000


class Transcript:
    """One turn's view. An *input* is a prompt or a message, and is *seen* once the model has responded to it."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        saved = json.loads(turn.state or '{"seen": 0, "messages": []}')
        self._seen: int = saved["seen"]
        self._messages = ModelMessagesTypeAdapter.validate_json(json.dumps(saved["messages"]))
        self._first_of_turn = len(self._inputs()) - len(turn.messages)
        #: The results of the latest response's tool calls, by call id, while those are running.
        self._results: dict[str, ToolReturnPart] = {}
        #: The most characters that an unseen message or tool result may have, once a request was rejected.
        self._room: int | None = None

    def prompt(self) -> str | None:
        """The unseen inputs."""
        texts = [self._cut(entry.text) if entry.role == "relay" else entry.text for entry in self._unseen()]
        return "\n".join(texts) if texts else None

    def history(self) -> list[ModelMessage]:
        if self._room is None or not self._unseen_results():
            return list(self._messages)
        *earlier, last = self._messages
        assert isinstance(last, ModelRequest)
        parts = [self._cut_result(part) if isinstance(part, ToolReturnPart) else part for part in last.parts]
        return [*earlier, replace(last, parts=parts)]

    def shorten(self) -> bool:
        """Halve the room for unseen messages and tool results. False if there is nothing left to cut."""
        sizes = [len(entry.text) for entry in self._unseen() if entry.role == "relay"]
        sizes += [len(part.model_response_str()) for part in self._unseen_results()]
        longest = max(sizes, default=0)
        if self._room is not None:
            longest = min(longest, self._room)
        self._room = longest // 2 if longest // 2 >= _LEAST_ROOM else 0
        return longest > 0

    async def save_response(self, messages: Sequence[ModelMessage], calls: Sequence[ToolCallPart]) -> None:
        """`messages` end with a response, whose `calls` are about to run."""
        self._seen, self._messages = len(self._inputs()), list(messages)
        self._results = {
            call.tool_call_id: ToolReturnPart(call.tool_name, _NO_RESULT, call.tool_call_id, outcome="interrupted")
            for call in calls
        }
        if calls:
            await self._turn.save(self._state())

    async def run_tool(
        self,
        context: RunContext[Any],
        /,
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        """Save a result at once, because other calls of the same response may take much longer."""
        result = await handler(args)
        if call.tool_call_id in self._results:
            content = result.return_value if isinstance(result, ToolReturn) else result
            self._results[call.tool_call_id] = ToolReturnPart(call.tool_name, content, call.tool_call_id)
            await self._turn.save(self._state())
        return result

    async def save_results(self, messages: Sequence[ModelMessage]) -> None:
        """`messages` end with the request that holds the results of every call."""
        *earlier, request = messages
        self._messages, self._results = [*earlier, replace(request)], {}  # Steered messages join the original.
        await self._turn.save(self._state())

    def finish(self, messages: Sequence[ModelMessage]) -> None:
        self._messages, self._results = list(messages), {}
        self._turn.next_state = self._state()

    def _state(self) -> str:
        results = [ModelRequest(list(self._results.values()))] if self._results else []
        messages = json.loads(ModelMessagesTypeAdapter.dump_json([*self._messages, *results]))
        return json.dumps({"seen": self._seen, "messages": messages})

    def _inputs(self) -> list[Entry]:
        return [entry for entry in self._turn.history if entry.role != "agent"]

    def _unseen(self) -> list[Entry]:
        """Without the prompts of earlier turns: whoever wrote one has learnt that it failed, or stopped it."""
        unseen = list(enumerate(self._inputs()))[self._seen :]
        return [entry for index, entry in unseen if entry.role == "relay" or index >= self._first_of_turn]

    def _unseen_results(self) -> list[ToolReturnPart]:
        parts = self._messages[-1].parts if self._messages else ()
        return [part for part in parts if isinstance(part, ToolReturnPart)]

    def _cut_result(self, part: ToolReturnPart) -> ToolReturnPart:
        text = part.model_response_str()
        return part if self._cut(text) == text else replace(part, content=self._cut(text))

    def _cut(self, text: str) -> str:
        """Keep the start and the end."""
        if self._room is None or len(text) <= self._room:
            return text
        half = self._room // 2
        gap = f"[… {len(text) - 2 * half} characters left out, because the model's provider rejected the request …]"
        return text[:half] + gap + text[len(text) - half :]
