"""The board as a person sees it in the sidebar, and its buttons."""

from session_messaging.api import Action, Item, Refusal, Section, Session, Text, Tone, Transaction, hookimpl, shorten
from session_messaging.features.tasks.board import Board
from session_messaging.features.tasks.commands import Commands
from session_messaging.features.tasks.records import Task, TaskState
from session_messaging.features.tasks.storage import TaskStorage
from session_messaging.features.tasks.supervisor import Supervisor
from session_messaging.features.tasks.wording import STATES

SECTION = "tasks"
MAX_RECENT = 20
#: The page asks every second, so it gets only the start of a message. A summary, or what needs approval, is whole.
MAX_MESSAGE = 1000

#: In the order that they are shown: what needs a person comes first.
_TONES: dict[TaskState, Tone] = {
    "awaiting-approval": "warning",
    "blocked": "warning",
    "running": "active",
    "queued": "neutral",
    "done": "good",
    "failed": "bad",
    "cancelled": "neutral",
}
#: Not primary, because the section of holds already calls for the person's attention.
_ALLOW = Action("allow", Text("Allow", "允许"))
_REFUSE = Action("refuse", Text("Refuse", "拒绝"))
_RESUME = Action("resume", Text("Resume", "继续"), primary=True)
_CANCEL = Action("cancel", Text("Cancel", "取消"))
_EMPTY = Text("No tasks yet. Ask this session to hand work to another.", "暂无任务。可以让本会话把工作派给其他会话。")


class Sections:
    def __init__(self, tasks: TaskStorage, supervisor: Supervisor, commands: Commands, board: Board) -> None:
        self._tasks, self._supervisor, self._commands, self._board = tasks, supervisor, commands, board

    @hookimpl
    def sidebar_sections(self, session: Session) -> list[Section]:
        unsettled = sorted(self._tasks.involving(session.id), key=lambda task: list(_TONES).index(task.state))
        tasks = [*unsettled, *self._tasks.lately_settled(session.id, MAX_RECENT)]
        events = [
            Item(f"{task.id} {state} {at}", f"{task.id} {task.title}", state=STATES[state], tone=_TONES[state], at=at)
            for at, task, state in self._tasks.timeline(session.id, MAX_RECENT)
        ]
        items = tuple(self._item(session, task) for task in tasks)
        return [
            Section(SECTION, Text("Tasks", "任务"), items, order=15, empty=_EMPTY, filters=True),
            Section("task-timeline", Text("Task timeline", "任务动态"), tuple(events), order=90),
        ]

    @hookimpl
    def sidebar_action(self, tx: Transaction, session: Session, section: str, item: str, action: str) -> None:
        if section != SECTION:
            return
        task = self._tasks.get(item)
        if not task or session.id not in (task.dispatcher, task.assignee):
            raise Refusal("no_task", "That task is no longer on this board.")
        if action == _CANCEL.id:
            self._commands.cancel(tx, task, "by_person")
        elif action == _RESUME.id:
            self._supervisor.resume(tx, task)
        elif action in (_ALLOW.id, _REFUSE.id):
            self._commands.decide(tx, task, allow=action == _ALLOW.id)
        else:
            raise Refusal("bad_arguments", "A task has no such button.", "Reload the page.")

    def _item(self, session: Session, task: Task) -> Item:
        mine, why = session.id == task.dispatcher, self._board.why(task)
        name = task.assignee_title if mine else task.dispatcher_title
        party = Text(f"To “{name}”", f"派给「{name}」") if mine else Text(f"From “{name}”", f"来自「{name}」")
        if task.tokens:
            party = Text(f"{party.en} · {task.tokens:,} tokens", f"{party.zh} · {task.tokens:,} token")
        return Item(
            task.id,
            f"{task.id} {task.title}",
            note=Text(f"{party.en} · {why.en}", f"{party.zh} · {why.zh}") if why.en else party,
            body=task.message
            if task.state == "awaiting-approval"
            else task.summary or shorten(task.message, MAX_MESSAGE),
            state=STATES[task.state],
            tone=_TONES[task.state],
            at=task.settled or task.updated,
            link=task.assignee if mine else task.dispatcher,
            actions=self._actions(task),
        )

    def _actions(self, task: Task) -> tuple[Action, ...]:
        if task.settled:
            return ()
        if task.state == "awaiting-approval":
            return (_ALLOW, _REFUSE, _CANCEL)
        return (_RESUME, _CANCEL) if self._supervisor.is_paused(task) else (_CANCEL,)
