"""Shows a pydantic-ai run to the followers of its turn."""

import logging
from collections.abc import AsyncIterable, Collection
from typing import Any

from pydantic_ai import (
    AgentStreamEvent,
    ModelResponse,
    PartDeltaEvent,
    PartStartEvent,
    RunContext,
    TextPart,
    TextPartDelta,
    ToolCallPart,
    ToolDefinition,
    ToolReturn,
    ToolReturnPart,
)
from pydantic_ai.capabilities import AbstractCapability, WrapToolExecuteHandler
from pydantic_ai.exceptions import UsageLimitExceeded

from session_messaging.hosts.embedded.turn import Turn

log = logging.getLogger(__name__)


class Progress(AbstractCapability[Any]):
    """A model request is streamed only if someone follows the session as it is made."""

    def __init__(self, turn: Turn, our_tools: Collection[str]) -> None:
        super().__init__()
        self._turn, self._our_tools = turn, our_tools
        self._can_stream = True
        #: The request that is under way is streamed for a follower.
        self._streaming = False

    def before_request(self) -> None:
        self._streaming = self._can_stream and self._turn.followed

    def after_response(self, response: ModelResponse) -> None:
        if not self._streaming:
            for part in response.parts:
                if isinstance(part, TextPart):
                    self._turn.show_text(part.content)
        self._streaming = False

    def give_up_streaming(self, error: Exception) -> bool:
        """Whether to make the request again, unstreamed. Some models cannot stream, and following must fail no turn."""
        if not self._streaming or isinstance(error, UsageLimitExceeded):
            return False
        log.info("A streamed request of %s failed, and is made again unstreamed: %r", self._turn.session.id, error)
        self._can_stream = self._streaming = False
        return True

    @property
    def has_wrap_run_event_stream(self) -> bool:
        """pydantic-ai asks this before each step, and streams the step if it is true."""
        return self._streaming

    async def wrap_run_event_stream(
        self, ctx: RunContext[Any], *, stream: AsyncIterable[AgentStreamEvent]
    ) -> AsyncIterable[AgentStreamEvent]:
        async for event in stream:
            if self._streaming:
                self._turn.show_text(_new_text(event))
            yield event

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        if call.tool_name in self._our_tools or not self._turn.followed:  # `Turn.call` shows ours.
            return await handler(args)
        shown = self._turn.show_call(call.tool_name, call.args_as_dict())
        try:
            result = await handler(args)
        except Exception as error:
            self._turn.show_result(shown, error, failed=True)
            raise
        content = result.return_value if isinstance(result, ToolReturn) else result
        self._turn.show_result(shown, ToolReturnPart(call.tool_name, content).model_response_str())
        return result


def _new_text(event: AgentStreamEvent) -> str:
    match event:
        case PartStartEvent(part=TextPart(content=text)) | PartDeltaEvent(delta=TextPartDelta(content_delta=text)):
            return text
    return ""
