"""The plugin of the `session-messaging-tasks` row, and its six tools."""

from collections.abc import Sequence
from typing import Annotated

from session_messaging.api import (
    MAX_ADDRESS,
    About,
    Choices,
    Context,
    MessageId,
    Messaging,
    Refusal,
    Result,
    RightsName,
    Session,
    Text,
    Transaction,
    new_message_id,
    tool,
)
from session_messaging.features.tasks.board import UNTRUSTED, Board
from session_messaging.features.tasks.buttons import Buttons
from session_messaging.features.tasks.commands import Commands, Status
from session_messaging.features.tasks.config import Config as Settings
from session_messaging.features.tasks.dispatching import Assignee, Dispatching, NewWorker, Terms, choices_of
from session_messaging.features.tasks.export import EXPORT, summary
from session_messaging.features.tasks.messages import TASK, TaskMessages
from session_messaging.features.tasks.queues import Queues
from session_messaging.features.tasks.records import STEPS, Task, Wake, needed_messages, purge_tasks
from session_messaging.features.tasks.sections import Sections
from session_messaging.features.tasks.standby import Standby
from session_messaging.features.tasks.storage import TaskStorage
from session_messaging.features.tasks.supervisor import Supervisor
from session_messaging.features.tasks.waits import Waits
from session_messaging.features.tasks.watchdog import Watchdog

MAX_ASSIGNEES = 8
MAX_AFTER = 50
MAX_MINUTES = 7 * 24 * 60
_TAKEN = "These reports were taken out of your inbox by session_inbox."

TaskId = Annotated[str, About(most=40)]


class Tasks:
    Config = Settings
    steps = STEPS
    kinds = (TASK,)
    export = EXPORT
    summary = staticmethod(summary)
    standby = Standby
    needed_messages = staticmethod(needed_messages)

    def __init__(self, context: Context, config: Settings) -> None:
        self._context, self._store, self._config = context, context.store, config
        self._messaging = messaging = context.require(Messaging)
        self._tasks = tasks = TaskStorage(context)
        self._waits = Waits(messaging, tasks)
        self._messages = messages = TaskMessages(context, config, messaging, tasks, self._waits)
        queues = Queues(messaging, tasks, messages)
        self._supervisor = supervisor = Supervisor(context, messaging, tasks, messages, queues)
        self._watchdog = Watchdog(context, messaging, tasks, messages)
        self._commands = commands = Commands(context, messaging, tasks, messages, queues)
        self._dispatching = Dispatching(context, config, messaging, tasks, messages, queues, supervisor, commands)
        self._board = Board(context, messaging, tasks, messages, supervisor, self._commands)
        self._sections = Sections(messaging, tasks, supervisor, self._board)
        self._buttons = Buttons(tasks, messages, supervisor, commands, self._dispatching)

    async def start(self) -> None:
        await self._context.migrate(STEPS)
        for part in (self._supervisor, self._waits, self._sections, self._buttons):
            self._context.register(part)
        self._context.spawn(self._supervisor.sweep_forever())
        self._context.spawn(self._watchdog.run())

    @staticmethod
    def delete_settled(tx: Transaction, before: float) -> dict[str, int]:
        return {"tasks": purge_tasks(tx, before)}

    @tool(
        "Give other sessions a task, one each, or leave out to and it opens a new session. A session runs its tasks"
        " one at a time and sees none of this conversation, so be complete. The report wakes you: do not wait or poll."
    )
    async def session_task(
        self,
        caller: Session,
        title: str,
        message: str,
        to: Annotated[
            tuple[Annotated[str, About("", 1, MAX_ADDRESS)], ...], About("Ids, aliases or titles", most=MAX_ASSIGNEES)
        ] = (),
        after: Annotated[
            tuple[TaskId, ...], About("Ids of tasks to be done first. It gets their reports", most=MAX_AFTER)
        ] = (),
        minutes: Annotated[int | None, About("A deadline: you are told if it passes", 1, MAX_MINUTES)] = None,
        wake: Annotated[Wake, About("all: read the successes of all such tasks in one turn. Default each")] = "each",
        model: Annotated[str, About("For a new session", most=MAX_ADDRESS)] = "",
        rights: RightsName | None = None,
        worktree: Annotated[bool, About("Give the new session its own git worktree and branch")] = False,
    ) -> Result:
        wanted = await self._assignees(caller, to, title, Choices(model, rights, worktree))
        terms = Terms(title, message, after, minutes, wake)
        entered = await self._store.transact(self._dispatching.dispatch, caller, wanted, terms)
        assignees = [task.assignee for task, _ in entered]
        await self._messaging.deliver(*assignees)  # So that the result says what is true by now.
        lines, rows = [], []
        for task, repeat in entered:
            receipt = self._receipt(caller, self._tasks.fresh(task))
            lines.append(f"Repeat: already dispatched. {receipt.text}" if repeat else receipt.text)
            rows.append(receipt.value | {"repeat": repeat})
        cycle = next(filter(None, map(self._waits.cycle, (caller.id, *assignees))), [])
        if cycle:
            names = self._messaging.report_cycle(caller, cycle)
            lines.append(f"Deadlock: these now wait for each other: {names}. Cancel a task, or end one of the waits.")
        if self._config.deliver_reports == "board":
            lines.append("Reports will not wake you: read them with session_inbox.")
        elif not self._config.completion_notify:
            lines.append("You are told only if something goes wrong: session_board shows what is done.")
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

    @tool("Cancel a task that you dispatched or were given. Its work is stopped.")
    async def session_cancel(self, caller: Session, task_id: TaskId) -> Result:
        def cancel(tx: Transaction) -> Result:
            task = self._commands.find(caller, task_id)
            task = self._commands.cancel(tx, task, "by_dispatcher" if caller.id == task.dispatcher else "by_assignee")
            return Result(f"Cancelled {task.label}.", self._board.row(task))

        await self._messaging.deliver(self._commands.find(caller, task_id).assignee)  # To learn whether it has begun.
        result = await self._store.transact(cancel)
        await self._messaging.deliver(result.value["assignee"])
        return result

    @tool("Run a failed, cancelled or paused task of yours again, and free the tasks that waited for it.")
    async def session_retry(
        self,
        caller: Session,
        task_id: TaskId,
        to: Annotated[str, About("Default: the same session", most=MAX_ADDRESS)] = "",
    ) -> Result:
        task = self._dispatching.retriable(caller, task_id)
        assignee: Assignee | None = None
        if to.strip():
            assignee = await self._messaging.find(caller, to)
        elif self._messages.party(task.assignee).archived:
            if task.worker is None:
                raise Refusal("archived", f"The assignee of {task.label} is archived or gone.", "Give another with to.")
            assignee = await self._new_worker(caller, task.title, choices_of(task))
        task, freed = await self._store.transact(self._dispatching.retry, caller, task_id, assignee)
        await self._messaging.deliver(task.assignee)
        task = self._tasks.fresh(task)
        result = self._receipt(caller, task)
        text = f"{result.text} No longer blocked: {', '.join(each.id for each in freed)}." if freed else result.text
        return Result(text, result.value | {"freed": [each.id for each in freed]})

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

    async def _assignees(self, caller: Session, to: Sequence[str], title: str, choices: Choices) -> list[Assignee]:
        if not to:
            return [await self._new_worker(caller, title, choices)]
        if choices != Choices():
            raise Refusal(
                "bad_arguments",
                "model, rights and worktree are for a new session.",
                "Leave those out, or leave out to.",
            )
        found = [await self._messaging.find(caller, address) for address in to]
        return list({assignee.id: assignee for assignee in found}.values())

    async def _new_worker(self, caller: Session, title: str, choices: Choices) -> NewWorker:
        return NewWorker(await self._messaging.plan_session(caller, title, choices), choices)

    def _receipt(self, caller: Session, task: Task) -> Result:
        """A task that opened its own session also says how to reach that."""
        line = self._board.line(caller, task)
        if task.worker is None or task.settled:
            return Result(line, self._board.row(task))
        result = Result(f"{line}. Its new session is {task.assignee}.", self._board.row(task))
        return self._messaging.with_worktree(result, task.assignee)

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
        text = "\n".join([_TAKEN, *lines])
        shown = Text("Task reports from the inbox: {count}.", "收件箱中的任务汇报：{count} 条。").format(
            count=len(reports)
        )
        self._messaging.notify(tx, caller.id, text, about=caller, wake=False, key=key, shown=shown)
        if more:
            lines.append(f"{more} more: call session_inbox again.")
        return Result("\n".join(lines), value, (key,))
