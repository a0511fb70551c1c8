"""The plugin of the `session-messaging-tasks` row, and its five tools."""

import asyncio
from collections.abc import Iterable
from typing import Annotated

from session_messaging.features.tasks.board import UNTRUSTED, Board
from session_messaging.features.tasks.config import Config as Settings
from session_messaging.features.tasks.desk import Desk, Status
from session_messaging.features.tasks.ledger import Ledger
from session_messaging.features.tasks.mail import Mail
from session_messaging.features.tasks.queues import Queues
from session_messaging.features.tasks.records import STEPS, purge_tasks
from session_messaging.features.tasks.sections import Sections
from session_messaging.features.tasks.supervisor import Supervisor
from session_messaging.features.tasks.waits import Waits
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.addressing import MAX_ADDRESS
from session_messaging.messaging.plugin import RECEIPT_SECONDS
from session_messaging.runtime import About, Context, tool
from session_messaging.values import Result, Session, SessionId

MAX_ASSIGNEES = 8
MAX_TITLE = 120
MAX_AFTER = 50

TaskId = Annotated[str, About(most=40)]


class Tasks:
    Config = Settings

    def __init__(self, context: Context, config: Settings) -> None:
        self._context, self._store, self._config = context, context.store, config
        self._messaging = messaging = context.require(Messaging)
        self._ledger = ledger = Ledger(context)
        self._mail = mail = Mail(context, config, messaging, ledger)
        self._waits = Waits(context, messaging, ledger)
        queues = Queues(messaging, ledger, mail)
        self._supervisor = supervisor = Supervisor(context, messaging, ledger, mail, queues, self._waits)
        self._desk = Desk(context, config, messaging, ledger, mail, queues, supervisor)
        self._board = Board(context, messaging, ledger, mail, supervisor, self._desk)
        self._sections = Sections(ledger, supervisor, self._desk, self._board)

    async def start(self) -> None:
        await self._context.migrate(STEPS)
        for part in (self._supervisor, self._waits, self._sections):
            self._context.register(part)
        self._context.spawn(self._supervisor.sweep_forever())

    @hookimpl
    def prune(self, before: float) -> None:
        purge_tasks(self._store, before)

    @tool(
        "Give other sessions a task, one each. A session runs its tasks one at a time, in order, and sees none of"
        " this conversation, so be complete. Do not wait or poll for the report."
    )
    async def session_task(
        self,
        caller: Session,
        to: Annotated[
            list[Annotated[str, About("", 1, MAX_ADDRESS)]], About("Ids, aliases or titles", 1, MAX_ASSIGNEES)
        ],
        title: Annotated[str, About(most=MAX_TITLE)],
        message: str,
        after: Annotated[tuple[TaskId, ...], About("Ids of tasks that must be done first", most=MAX_AFTER)] = (),
    ) -> Result:
        found = [await self._messaging.find(caller, address) for address in to]
        assignees = {assignee.id: assignee for assignee in found}
        entered = await self._store.write(self._desk.dispatch, caller, list(assignees.values()), title, message, after)
        await self._deliver(assignees)
        tasks = [(self._ledger.fresh(task), repeat) for task, repeat in entered]
        lines = [f"{'Repeat: already dispatched. ' * repeat}{self._board.line(caller, task)}" for task, repeat in tasks]
        cycle = next(filter(None, map(self._waits.cycle, (caller.id, *assignees))), [])
        if cycle:
            names = self._messaging.report_cycle(caller, cycle)
            lines.append(f"Deadlock: these now wait for each other: {names}. Cancel a task, or end one of the waits.")
        if self._config.deliver_reports == "board":
            lines.append("Reports will not wake you: read them with session_inbox.")
        elif not self._config.completion_notify:
            lines.append("You are told only if something goes wrong: session_board shows what is done.")
        rows = [self._board.row(task) | {"repeat": repeat} for task, repeat in tasks]
        return Result("\n".join(lines), {"tasks": rows, "deadlock": bool(cycle)})

    @tool("Report on the task that you were given. done and failed end it; blocked keeps it open until you get help.")
    async def session_report(
        self,
        caller: Session,
        status: Status,
        summary: Annotated[str, About("The result, main point first")],
        task_id: Annotated[TaskId, About("Default: your current task")] = "",
    ) -> Result:
        task = await self._store.write(self._desk.report, caller, status, summary, task_id)
        text = f"Reported {task.label} {task.state}."
        if task.withheld:
            text += " Its dispatcher cannot read the summary" + (" until a person allows it." if task.report else ".")
        if self._ledger.active(caller.id):
            text += f" End your turn: {'your next task' if task.settled else 'any answer'} arrives as a message."
        return Result(text, self._board.row(task) | {"withheld": task.withheld})

    @tool("Cancel a task that you dispatched or were given.")
    async def session_cancel(self, caller: Session, task_id: TaskId) -> Result:
        def cancel() -> Result:
            task = self._desk.find(caller, task_id)
            task = self._desk.cancel(task, "by_dispatcher" if caller.id == task.dispatcher else "by_assignee")
            return Result(f"Cancelled {task.label}.", self._board.row(task))

        result = await self._store.write(cancel)
        await self._deliver([result.value["assignee"]])
        return result

    @tool("Show your tasks, their members and the latest changes, or one task in full.")
    async def session_board(self, caller: Session, task_id: TaskId = "") -> Result:
        return self._board.detail(caller, self._desk.find(caller, task_id)) if task_id else self._board.overview(caller)

    @tool("Read task reports that were kept out of this conversation, oldest first, each once.")
    async def session_inbox(self, caller: Session, limit: Annotated[int, About(least=1, most=100)] = 20) -> Result:
        reports, more = await self._store.write(self._mail.take_inbox, caller.id, limit)
        lines = [UNTRUSTED, *(text for _, text in reports)] if reports else ["No unread reports."]
        if more:
            lines.append(f"{more} more: call session_inbox again.")
        if not reports and self._config.deliver_reports == "chat":
            lines.append("They arrive as messages, so there is no need to check.")
        return Result(
            "\n".join(lines), {"reports": [{"task_id": key, "text": text} for key, text in reports], "more": more}
        )

    async def _deliver(self, assignees: Iterable[SessionId]) -> None:
        """Let the courier put messages in and take them out, so that the result says what is true by now."""
        await asyncio.wait([self._messaging.courier.round(each) for each in assignees], timeout=RECEIPT_SECONDS)
