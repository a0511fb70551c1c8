"""What a person's press of a task's button does."""

from session_messaging.api import Action, Refusal, Session, Text, Transaction, hookimpl
from session_messaging.features.tasks.commands import Commands
from session_messaging.features.tasks.dispatching import Dispatching
from session_messaging.features.tasks.messages import TaskMessages
from session_messaging.features.tasks.records import Task
from session_messaging.features.tasks.storage import TaskStorage
from session_messaging.features.tasks.supervisor import Supervisor

#: The ids of the sections.
TASKS, STUCK = "tasks", "stuck-tasks"
ALLOW = Action("allow", Text("Allow", "允许"))
REFUSE = Action("refuse", Text("Refuse", "拒绝"))
RETRY = Action("retry", Text("Retry", "重试"))
CANCEL = Action("cancel", Text("Cancel", "取消"))
DISMISS = Action("dismiss", Text("Dismiss", "忽略"))
_RETRIED = Text("A person retried it.", "已由用户重试。")


class Buttons:
    def __init__(
        self,
        tasks: TaskStorage,
        messages: TaskMessages,
        supervisor: Supervisor,
        commands: Commands,
        dispatching: Dispatching,
    ) -> None:
        self._tasks, self._messages = tasks, messages
        self._supervisor, self._commands, self._dispatching = supervisor, commands, dispatching

    @hookimpl
    def sidebar_action(self, tx: Transaction, session: Session, section: str, item: str, action: str) -> None:
        if section in (TASKS, STUCK):
            task = self._find(item)
            if session.id not in (task.dispatcher, task.assignee):
                raise _gone()
            self._press(tx, task, action)

    @hookimpl
    def page_action(self, tx: Transaction, section: str, item: str, action: str) -> None:
        if section in (TASKS, STUCK):
            self._press(tx, self._find(item), action)

    def _find(self, key: str) -> Task:
        if (task := self._tasks.get(key)) is None:
            raise _gone()
        return task

    def _press(self, tx: Transaction, task: Task, action: str) -> None:
        if action == CANCEL.id:
            self._commands.cancel(tx, task, "by_person")
        elif action == RETRY.id:
            self._retry(tx, task)
        elif action == DISMISS.id:
            self._tasks.change(tx, task, dismissed=True)
        elif action in (ALLOW.id, REFUSE.id):
            self._commands.decide(tx, task, allow=action == ALLOW.id)
        else:
            raise Refusal(
                "bad_arguments", "A task has no such button.", "Reload the page.", zh="没有这个按钮，请刷新页面。"
            )

    def _retry(self, tx: Transaction, task: Task) -> None:
        if self._supervisor.is_paused(task):
            self._supervisor.resume(tx, task)
            return
        if task.state not in ("failed", "cancelled"):
            raise Refusal("not_failed", "That task has already gone on.", zh="这个任务已经继续进行了。")
        dispatcher = self._messages.party(task.dispatcher)
        if dispatcher.archived or self._messages.party(task.assignee).archived:
            raise Refusal(
                "archived", "One of its two sessions is archived or gone.", zh="它的派发方或执行方已归档或不存在。"
            )
        if lost := next((each for each in self._tasks.all_needs(task) if each.can_never_be_done), None):
            cause, zh = f"It comes after {lost.id}, which is not done.", f"前置任务 {lost.id} 未能完成，请先重试它。"
            raise Refusal("dependency_failed", cause, "Retry that first.", zh=zh)
        task = self._dispatching.retry_for_person(tx, dispatcher, task)
        self._messages.tell_dispatcher(tx, task, task.updated, _RETRIED.en, _RETRIED, wake=False)


def _gone() -> Refusal:
    return Refusal("no_task", "That task is no longer on this board.", zh="这个任务已不在任务板上。")
