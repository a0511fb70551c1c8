"""The plugin of the `session-messaging-tasks` row, and its five tools."""

from typing import Annotated

from session_messaging.api import (
    MAX_ADDRESS,
    About,
    Context,
    MessageId,
    Messaging,
    Result,
    Session,
    Transaction,
    new_message_id,
    tool,
)
from session_messaging.features.tasks.board import UNTRUSTED, Board
from session_messaging.features.tasks.commands import Commands, Status
from session_messaging.features.tasks.config import Config as Settings
from session_messaging.features.tasks.export import EXPORT
from session_messaging.features.tasks.messages import TASK, TaskMessages
from session_messaging.features.tasks.queues import Queues
from session_messaging.features.tasks.records import STEPS, needed_messages, purge_tasks
from session_messaging.features.tasks.sections import Sections
from session_messaging.features.tasks.standby import Standby
from session_messaging.features.tasks.storage import TaskStorage
from session_messaging.features.tasks.supervisor import Supervisor
from session_messaging.features.tasks.waits import Waits

MAX_ASSIGNEES = 8
MAX_AFTER = 50
_TAKEN = "These reports were taken out of your inbox by session_inbox."

TaskId = Annotated[str, About(most=40)]


class Tasks:
    Config = Settings
    steps = STEPS
    kinds = (TASK,)
    export = EXPORT
    standby = Standby
    needed_messages = staticmethod(needed_messages)

    def __init__(self, context: Context, config: Settings) -> None:
        self._context, self._store, self._config = context, context.store, config
        self._messaging = messaging = context.require(Messaging)
        self._tasks = tasks = TaskStorage(context)
        self._messages = messages = TaskMessages(context, config, messaging, tasks)
        self._waits = Waits(messaging, tasks)
        queues = Queues(messaging, tasks, messages)
        self._supervisor = supervisor = Supervisor(context, messaging, tasks, messages, queues)
        self._commands = Commands(context, config, messaging, tasks, messages, queues, supervisor)
        self._board = Board(context, messaging, tasks, messages, supervisor, self._commands)
        self._sections = Sections(tasks, supervisor, self._commands, self._board)

    async def start(self) -> None:
        await self._context.migrate(STEPS)
        for part in (self._supervisor, self._waits, self._sections):
            self._context.register(part)
        self._context.spawn(self._supervisor.sweep_forever())

    @staticmethod
    def delete_settled(tx: Transaction, before: float) -> dict[str, int]:
        return {"tasks": purge_tasks(tx, before)}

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
        title: str,
        message: str,
        after: Annotated[tuple[TaskId, ...], About("Ids of tasks that must be done first", most=MAX_AFTER)] = (),
    ) -> Result:
        found = [await self._messaging.find(caller, address) for address in to]
        assignees = {assignee.id: assignee for assignee in found}
        entered = await self._store.transact(
            self._commands.dispatch, caller, list(assignees.values()), title, message, after
        )
        await self._messaging.deliver(*assignees)  # So that the result says what is true by now.
        tasks = [(self._tasks.fresh(task), repeat) for task, repeat in entered]
        lines = []
        for task, repeat in tasks:
            line = self._board.line(caller, task)
            lines.append(f"Repeat: already dispatched. {line}" if repeat else line)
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
        task = await self._store.transact(self._commands.report, caller, status, summary, task_id)
        text = f"Reported {task.label} {task.state}."
        if task.withheld:
            text += " Its dispatcher cannot read the summary" + (" until a person allows it." if task.report else ".")
        if self._tasks.active(caller.id):
            text += f" End your turn: {'your next task' if task.settled else 'any answer'} arrives as a message."
        return Result(text, self._board.row(task) | {"withheld": task.withheld})

    @tool("Cancel a task that you dispatched or were given.")
    async def session_cancel(self, caller: Session, task_id: TaskId) -> Result:
        def cancel(tx: Transaction) -> Result:
            task = self._commands.find(caller, task_id)
            task = self._commands.cancel(tx, task, "by_dispatcher" if caller.id == task.dispatcher else "by_assignee")
            return Result(f"Cancelled {task.label}.", self._board.row(task))

        result = await self._store.transact(cancel)
        await self._messaging.deliver(result.value["assignee"])
        return result

    @tool("Show your tasks, their members and the latest changes, or one task in full.")
    async def session_board(self, caller: Session, task_id: TaskId = "") -> Result:
        if task_id:
            return self._board.detail(caller, self._commands.find(caller, task_id))
        return self._board.overview(caller)

    @tool("Read task reports that were kept out of this conversation, oldest first, each once.")
    async def session_inbox(self, caller: Session, limit: Annotated[int, About(least=1, most=100)] = 20) -> Result:
        key = new_message_id()
        with self._messaging.expect(caller.id, lambda message: message.id == key):
            result = await self._store.transact(self._take_reports, caller, limit, key)
            if result.carries:
                await self._messaging.deliver(caller.id)
        return result

    def _take_reports(self, tx: Transaction, caller: Session, limit: int, key: MessageId) -> Result:
        """They move from the inbox to the message `key`, which is delivered if this result never reaches the history.

        The guards judged each report before it was filed.
        """
        reports, more = self._messages.take_inbox(tx, caller.id, limit)
        value = {"reports": [{"task_id": task, "text": text} for task, text in reports], "more": more}
        if not reports:
            lines = ["No unread reports."]
            if self._config.deliver_reports == "chat":
                lines.append("They arrive as messages, so there is no need to check.")
            return Result("\n".join(lines), value)
        lines = [UNTRUSTED, *(text for _, text in reports)]
        self._messaging.notify(tx, caller.id, "\n".join([_TAKEN, *lines]), about=caller, wake=False, key=key)
        if more:
            lines.append(f"{more} more: call session_inbox again.")
        return Result("\n".join(lines), value, (key,))
