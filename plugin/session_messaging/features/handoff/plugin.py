"""The plugin of the handoff row: its setting and its three tools."""

from typing import Annotated, ClassVar

from attrs import frozen

from session_messaging.api import (
    ANSWERS_NOTHING,
    About,
    Address,
    Capability,
    Context,
    Draft,
    Messaging,
    Refusal,
    Result,
    Session,
    Text,
    check_readable,
    frame_transcript,
    tool,
)
from session_messaging.features.handoff import kinds, tables
from session_messaging.features.handoff.asking import Asking


class Handoff:
    steps = tables.STEPS
    kinds = (kinds.ASK, kinds.HANDOFF)

    @frozen
    class Config:
        labels: ClassVar = {
            "inspectAcrossWorkspaces": Text("Read across workspaces", "跨工作区读取对话"),
        }

        inspect_across_workspaces: Annotated[
            bool,
            About(
                "Let session_inspect read, and session_list search, conversations of other workspaces.",
                zh="允许 session_inspect 读取、session_list 搜索其他工作区的对话。",
            ),
        ] = False

    def __init__(self, context: Context, config: Config) -> None:
        self._context, self._across = context, config.inspect_across_workspaces
        self._messaging = context.require(Messaging)
        self._asking = Asking(context, self._messaging)

    async def start(self) -> None:
        await self._context.migrate(tables.STEPS)
        self._context.register(self._asking)
        if self._across:
            self._context.defer(self._messaging.search_across_workspaces())

    @tool("Read another session's latest messages without waking it.")
    async def session_inspect(
        self, caller: Session, session_id: Address, limit: Annotated[int, About("Default 8, at most 30", 1, 30)] = 8
    ) -> Result:
        session = await self._messaging.find(caller, session_id)
        check_readable(caller, session, across_workspaces=self._across)
        self._context.host.require(Capability.TRANSCRIPT)
        exists = session.origin.opening is None
        entries = await self._context.host.transcript(session.id, limit) if exists else []
        shown = frame_transcript(session.label, entries, self._context.clock.now())
        facts = {"session_id": session.id, "title": session.title, "status": session.status}
        return Result(f"Status: {session.status}.\n{shown.text}", facts | shown.value)

    @tool("Hand work over to another session. It sees none of this conversation. Its report arrives as a message.")
    async def session_handoff(
        self,
        caller: Session,
        session_id: Address,
        summary: Annotated[str, About("Where things stand: what is done, decisions, files, blockers")],
        task: Annotated[str, About("The next step, and when it is done")],
        reply: Annotated[bool, About("Ask for a report. Default true")] = True,
    ) -> Result:
        if not (summary.strip() and task.strip()):
            raise Refusal(
                "empty_message", "The summary or the task is empty.", "Say where things stand and what is next."
            )
        recipient = await self._messaging.find(caller, session_id)
        body = f"## Summary\n{summary}\n\n## Next step\n{task}"
        hint = kinds.REPORT_HINT if reply else kinds.NO_REPORT_HINT
        report = self._messaging.choose_reply(caller, recipient, reply)
        draft = Draft(
            caller, recipient, body, kind=kinds.HANDOFF.name, hint=hint, answers=ANSWERS_NOTHING, reply=report
        )
        return (await self._messaging.send(draft)).result

    @tool(
        "Ask another session a question and wait for its answer, which is the result."
        " It sees none of this conversation. After the timeout, the answer arrives as a message."
    )
    async def session_ask(
        self,
        caller: Session,
        session_id: Address,
        message: str,
        timeout_seconds: Annotated[int, About("Default 120, at most 1800", 1, 1800)] = 120,
    ) -> Result:
        return await self._asking.ask(caller, await self._messaging.find(caller, session_id), message, timeout_seconds)
