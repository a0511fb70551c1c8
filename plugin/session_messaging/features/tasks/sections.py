"""The tasks as a person sees them, in the sidebar and on the Teamwork page."""

from attrs import evolve

from session_messaging.api import (
    OPEN,
    Action,
    Filter,
    Item,
    Messaging,
    Paging,
    Part,
    Section,
    Selection,
    Session,
    SessionId,
    Text,
    Tone,
    View,
    hookimpl,
    reason_of,
)
from session_messaging.features.tasks.board import Board
from session_messaging.features.tasks.buttons import ALLOW, CANCEL, DISMISS, REFUSE, RETRY, STUCK, TASKS
from session_messaging.features.tasks.records import Task, TaskState
from session_messaging.features.tasks.storage import TaskStorage
from session_messaging.features.tasks.supervisor import Supervisor
from session_messaging.features.tasks.wording import STATES

#: In the order that open tasks are shown: what needs a person comes first.
_TONES: dict[TaskState, Tone] = {
    "awaiting-approval": "warning",
    "blocked": "warning",
    "running": "active",
    "queued": "neutral",
    "done": "good",
    "failed": "bad",
    "cancelled": "neutral",
}
_EMPTY = Text("No tasks yet. Ask a session to hand work to another.", "暂无任务。可以让一个会话把工作派给其他会话。")
_AS_GIVEN = Text("The task as it was given", "任务原文")


class Sections:
    def __init__(self, messaging: Messaging, tasks: TaskStorage, supervisor: Supervisor, board: Board) -> None:
        self._messaging, self._tasks, self._supervisor, self._board = messaging, tasks, supervisor, board

    @hookimpl
    def sidebar_sections(self, session: Session, view: View) -> list[Section]:
        return [self._stuck(view), self._all(view), self._timeline(session, view)]

    @hookimpl
    def page_sections(self, part: Part, view: View) -> list[Section]:
        if part == "attention":
            return [self._stuck(view)]
        return [evolve(self._all(view), search=True)] if part == "work" else []

    def _stuck(self, view: View) -> Section:
        """One that awaits approval is among the holds."""
        session = view.session_id
        still = [task for task in self._open(session) if task.state == "blocked" or self._supervisor.is_paused(task)]
        stuck = [*self._tasks.failed_unseen(session), *(task for task in still if not task.dismissed)]
        tasks, following = view.of(STUCK).page(stuck)
        items = tuple(self._stuck_item(session, task) for task in tasks)
        title = Text("Tasks that cannot go on", "无法继续的任务")
        return Section(STUCK, title, items, order=4, urgent=True, paging=Paging(len(stuck), following))

    def _all(self, view: View) -> Section:
        session, selection = view.session_id, view.of(TASKS)
        unsettled = [task for task in self._open(session) if _is_selected(task, selection)]
        unsettled.sort(key=lambda task: list(_TONES).index(task.state))
        tasks, following = selection.page([*unsettled, *self._tasks.settled(session, selection)])
        counts = self._tasks.counts(session)
        filters = tuple(Filter(state, STATES[state], counts.get(state, 0)) for state in _TONES)
        items = tuple(self._item(session, task) for task in tasks)
        paging = Paging(sum(counts.values()), following, filters)
        return Section(TASKS, Text("Tasks", "任务"), items, order=15, empty=_EMPTY, paging=paging)

    def _timeline(self, session: Session, view: View) -> Section:
        selection = view.of("task-timeline")
        events, following = selection.page(self._tasks.timeline(session.id, selection.needed))
        items = tuple(
            evolve(_brief(task), id=f"{task.id} {state} {at}", state=STATES[state], tone=_TONES[state], at=at)
            for at, task, state in events
        )
        return Section("task-timeline", Text("Task timeline", "任务动态"), items, 90, paging=Paging(None, following))

    def _open(self, session: SessionId | None) -> list[Task]:
        return self._tasks.involving(session) if session else self._tasks.unsettled()

    def _stuck_item(self, session: SessionId | None, task: Task) -> Item:
        item = self._item(session, task)
        actions = [evolve(action, primary=action == RETRY) for action in item.actions]
        tone: Tone = "bad" if task.state == "failed" else "warning"
        return evolve(item, tone=tone, actions=(*actions, OPEN, DISMISS))

    def _item(self, session: SessionId | None, task: Task) -> Item:
        tokens = Text(f"{task.tokens:,} tokens", f"{task.tokens:,} token") if task.tokens else ""
        return evolve(
            _brief(task),
            note=Text.of(" · ").join([self._parties(session, task), tokens, self._why(task)]),
            body=task.summary if task.has_current_summary else task.message,
            details=((_AS_GIVEN, task.message),) if task.has_current_summary else (),
            at=task.settled or task.updated,
            link=task.dispatcher if session == task.assignee else task.assignee,
            actions=self._actions(task),
            after=tuple(map(_brief, self._tasks.all_needs(task))),
        )

    def _parties(self, session: SessionId | None, task: Task) -> Text:
        if session is None:
            parties = Text.of("{dispatcher} → {assignee}")
        elif session == task.dispatcher:
            parties = Text("To “{assignee}”", "派给「{assignee}」")
        else:
            parties = Text("From “{dispatcher}”", "来自「{dispatcher}」")
        return parties.format(
            dispatcher=self._messaging.name_of(task.dispatcher, task.dispatcher_title),
            assignee=self._messaging.name_of(task.assignee, task.assignee_title),
        )

    def _why(self, task: Task) -> Text | str:
        if task.state == "queued" and self._tasks.needs(task):  # The item lists those itself.
            return ""
        relay = self._messaging.message(task.relay) if task.cause in ("held", "undelivered") else None
        return reason_of(relay) if relay and relay.reason else self._board.why(task)

    def _actions(self, task: Task) -> tuple[Action, ...]:
        if task.state == "awaiting-approval":
            return (ALLOW, REFUSE, CANCEL)
        if not task.settled:
            return (RETRY, CANCEL) if self._supervisor.is_paused(task) else (CANCEL,)
        if task.state == "done":
            return ()
        parties = self._messaging.sessions([task.dispatcher, task.assignee])
        return (RETRY,) if sum(not party.archived for party in parties) == 2 else ()


def _is_selected(task: Task, selection: Selection) -> bool:
    return selection.filter in ("", task.state) and selection.matches(task.id, task.title, task.message, task.summary)


def _brief(task: Task) -> Item:
    return Item(task.id, f"{task.id} {task.title}", state=STATES[task.state], tone=_TONES[task.state])
