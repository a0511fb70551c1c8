"""What tasks send: the task itself, reports and notices."""

from typing import Any

from attrs import evolve

from session_messaging.api import (
    ALLOWANCE_HOLD,
    ANSWERS_NOTHING,
    Context,
    Draft,
    Hold,
    Kind,
    Message,
    MessageId,
    Messaging,
    Refusal,
    Session,
    SessionId,
    Text,
    Transaction,
    new_message_id,
    quote,
)
from session_messaging.features.tasks.config import Config
from session_messaging.features.tasks.records import Task
from session_messaging.features.tasks.storage import TaskStorage
from session_messaging.features.tasks.waits import Waits
from session_messaging.features.tasks.wording import headline, shown_headline

TASK = Kind("task", request="until_closed", local=True)
_TASK_HINT = "It is a task for you: end it with session_report."
_REPORT_HINT = "It reports on a task, and needs no reply."
_BLOCKED_HINT = "It reports on a task: answer with session_send_message to that id, or use session_cancel."
_STALLED_HINT = "Only a person can answer its question. Tell the user, or use session_cancel."
_EARLIER_HINT = "It is the report on a task that your next one comes after. It needs no reply."
#: These are what a person is shown.
_IDLE = Text(
    "It has been idle for two minutes, waiting for a background job, a claim or a message.",
    "它已空闲两分钟，在等后台任务、认领或消息。",
)
_STALLED = Text("It waits for your answer, in that session.", "它正在该会话中等你回答。")
_NO_MORE = Text("No more tasks can finish for now.", "暂时不会再有任务完成。")
_REPORT_LOST = Text("Its report was not delivered.", "它的汇报未能送达。")
_REPORTS_MISSING = Text("Some reports on the tasks before it could not be passed on.", "有些前置任务的汇报未能转交。")


class TaskMessages:
    def __init__(
        self, context: Context, config: Config, messaging: Messaging, tasks: TaskStorage, waits: Waits
    ) -> None:
        self._store, self._config, self._tasks = context.store, config, tasks
        self._messaging, self._waits = messaging, waits

    def party(self, session: SessionId) -> Session:
        """A session that no longer exists counts as archived."""
        return self._messaging.session(session) or Session(session, "", archived=True)

    def judge_task(self, task: Task) -> Hold | None:
        """What the guards would say if `task` were sent now. Raises `Refusal`."""
        return self._messaging.judge(self._task_draft(task, task.created))

    def send_task(self, tx: Transaction, task: Task, at: float, hold: Hold | None = None) -> Message:
        return self._messaging.post(tx, self._task_draft(task, at), hold)[0]

    def parking(self, key: MessageId | None) -> str:
        """The code of the reason why an unread message wakes no one, if there is one."""
        message = self.unread(key)
        return self._messaging.parking(message) if message else ""

    def unread(self, key: MessageId | None) -> Message | None:
        message = self._messaging.message(key)
        return message if message and not message.is_settled else None

    def awaits_allowance(self, key: MessageId | None) -> bool:
        message = self.unread(key)
        return message is not None and message.code == ALLOWANCE_HOLD

    def withdraw(self, tx: Transaction, message: MessageId | None, reason: str) -> None:
        if message:
            self._messaging.fail(tx, message, "withdrawn", reason)

    def check_size(self, task: Task) -> None:
        """Refuse a summary that is too long while its author can still shorten it."""
        try:
            self._messaging.judge(self._report_draft(task, task.updated, task.summary))
        except Refusal as refusal:
            if refusal.code == "too_large":
                raise

    def report(self, tx: Transaction, task: Task, at: float) -> Task:
        """Pass `task.summary` to the dispatcher. The guards judge all of it, because the board will show all of it."""
        config, whole = self._config, self._report_draft(task, at, task.summary)
        summary = " ".join(task.summary.split()) if config.quiet_mode else task.summary
        short = _abridged(summary, config.notice_text_limit)
        more = f' (Do not rely on this part. All of it: session_board task_id="{task.id}")' if short != summary else ""
        sent = None
        try:
            if hold := self._messaging.judge(whole):
                sent = self._messaging.post(tx, whole, hold)[0]
            elif task.state == "done" and not config.completion_notify:
                pass
            elif config.deliver_reports == "board":
                self._file(
                    tx,
                    task,
                    f"{headline(task)}, from {whole.sender.label}{self._on_branch(task)}: {quote(short)}{more}",
                )
            else:
                draft = self._report_draft(task, at, short + more)
                draft = min(draft, whole, key=lambda each: len(each.body.encode()))
                can_wait = task.state == "done" and task.wake == "all" and self._waits.awaits_more(task.dispatcher)
                sent = self._messaging.post(tx, evolve(draft, delivery="context") if can_wait else draft)[0]
        except Refusal as refusal:
            self.report_lost(tx, task, at, refusal.text.rstrip("."))
            return self._tasks.change(tx, task, report=None, withheld=True)
        return self._tasks.change(tx, task, report=sent and sent.id, withheld=bool(sent and sent.state == "held"))

    def report_so_far(self, tx: Transaction, task: Task, at: float, words: str) -> None:
        self._quote(tx, task, at, _IDLE.en, _IDLE, words, kind="interim", answers=task.relay)

    def report_stall(self, tx: Transaction, task: Task, at: float, question: str) -> None:
        news = "It is waiting for a person to answer an approval or a question there. Tell the user."
        question = _abridged(question, self._config.notice_text_limit)
        self._quote(tx, task, at, news, _STALLED, question, kind="stall", hint=_STALLED_HINT, answers=ANSWERS_NOTHING)

    def wake_for_reports(self, tx: Transaction, dispatcher: SessionId, at: float) -> None:
        """If the tasks that some reports were waiting for have come to nothing, those reports are read now."""
        session = self.party(dispatcher)
        kept = [
            each for each in self._messaging.unread(dispatcher) if (each.kind, each.delivery) == ("report", "context")
        ]
        if kept and not (self._waits.awaits_more(dispatcher) or self._messaging.will_wake(session)):
            last, text = kept[-1], "No more of your tasks can finish for now. You have the reports of those that did."
            key = MessageId(f"{last.id}.wake")
            self._messaging.notify(
                tx, dispatcher, text, about=session, hop=last.hop, cause=last.cause, at=at, key=key, shown=_NO_MORE
            )

    def pass_on_reports(self, tx: Transaction, task: Task, at: float) -> None:
        """Give the assignee the reports of the tasks that `task` comes after, each in its own author's name.

        The dispatcher asked for them, so they pass the rule on rights, unless the task itself needed a person's yes.
        """
        room, missing = self._messaging.config.max_unread_bytes // 2, []
        for earlier in self._tasks.all_needs(task):
            if earlier.assignee == task.assignee:
                continue
            body = f"{headline(earlier)}{self._on_branch(earlier)}: {earlier.summary}"
            draft = evolve(
                self._draft(task, at, earlier.assignee, task.assignee, body),
                id=MessageId(f"{earlier.id}.for.{task.id}.{task.assignee}"),
                kind="earlier_report",
                delivery="context",
                hint=_EARLIER_HINT,
                answers=ANSWERS_NOTHING,
                reply="none",
                invited=task.approval == "",
            )
            size = len(body.encode())
            if not earlier.withheld and size <= room and self._post_unless_held(tx, draft):
                room -= size
            else:
                missing.append(earlier.id)
        if missing:
            text = f"The reports on {', '.join(missing)} cannot be passed on. If {task.id} needs them, ask for them."
            self.tell_assignee(tx, task, at, text, _REPORTS_MISSING, wake=False)

    def report_lost(self, tx: Transaction, task: Task, at: float, reason: str, *, wake: bool = True) -> None:
        self.tell_dispatcher(tx, task, at, f"Its report did not reach you: {reason}.", _REPORT_LOST, wake=wake)

    def tell_dispatcher(
        self, tx: Transaction, task: Task, at: float, advice: str = "", shown: Text | str = "", *, wake: bool = True
    ) -> None:
        """Say what state `task` is in, in the library's own voice. A person is `shown` that in place of `advice`."""
        assignee = self.party(task.assignee)
        text = f"{headline(task)}. Assignee: {assignee.label}. {advice}".rstrip()
        if self._config.deliver_reports == "board":
            self._file(tx, task, text)
        else:
            self._notify(tx, task, task.dispatcher, assignee, text, shown, at, wake=wake)

    def tell_assignee(
        self, tx: Transaction, task: Task, at: float, text: str, shown: Text | str, *, wake: bool
    ) -> MessageId:
        return self._notify(tx, task, task.assignee, self.party(task.dispatcher), text, shown, at, wake=wake)

    def take_inbox(self, tx: Transaction, session: SessionId, limit: int) -> tuple[list[tuple[str, str]], int]:
        """The oldest unread reports, each as its task's id and its text, and how many are left."""
        oldest = "SELECT seq FROM task_inbox WHERE session = ? ORDER BY seq LIMIT ?"
        taken = tx.run(f"DELETE FROM task_inbox WHERE seq IN ({oldest}) RETURNING seq, task, text", (session, limit))
        return [(task, text) for _, task, text in sorted(taken)], self.inbox_size(session)

    def inbox_size(self, session: SessionId) -> int:
        return int(self._store.one("SELECT count(*) FROM task_inbox WHERE session = ?", (session,)))

    def clear_inbox(self, tx: Transaction, session: SessionId) -> None:
        tx.run("DELETE FROM task_inbox WHERE session = ?", (session,))

    def _on_branch(self, task: Task) -> str:
        """For text that is not a report to the assignee's creator, to which the core adds the branch."""
        worktree = self._messaging.worktree(task.assignee)
        return f", on the git branch {worktree.branch}" if worktree else ""

    def _quote(self, tx: Transaction, task: Task, at: float, news: str, shown: Text, words: str, **fields: Any) -> None:
        """Give the dispatcher `news`, with its assignee's own `words` if the guards let them pass at once."""
        draft = self._draft(task, at, task.assignee, task.dispatcher, f"{headline(task)}. {news}\n\n{words}")
        draft = evolve(draft, reply="none", invited=True, **fields)
        if not (words.strip() and self._config.deliver_reports == "chat" and self._post_unless_held(tx, draft)):
            self.tell_dispatcher(tx, task, at, news, shown)

    def _post_unless_held(self, tx: Transaction, draft: Draft) -> bool:
        try:
            return self._messaging.judge(draft) is None and bool(self._messaging.post(tx, draft))
        except Refusal:
            return False

    def _notify(
        self,
        tx: Transaction,
        task: Task,
        to: SessionId,
        about: Session,
        text: str,
        shown: Text | str,
        at: float,
        *,
        wake: bool,
    ) -> MessageId:
        regarding = task.relay if to == task.assignee else None
        return self._messaging.notify(
            tx,
            to,
            text,
            about=about,
            wake=wake,
            hop=task.hop,
            cause=task.origin,
            at=at,
            regarding=regarding,
            shown=Text(" ", "").join([shown_headline(task), shown]),
        )

    def _file(self, tx: Transaction, task: Task, text: str) -> None:
        if not self.party(task.dispatcher).archived:
            sql = "INSERT INTO task_inbox (session, task, text) VALUES (?, ?, ?)"
            tx.run(sql, (task.dispatcher, task.id, text))

    def _task_draft(self, task: Task, at: float) -> Draft:
        """It answers nothing, or it could pass the guards as the one answer to an earlier report."""
        body = f"Task {task.id}: {task.title}\n\n{task.message}"
        draft = self._draft(task, at, task.dispatcher, task.assignee, body)
        return evolve(draft, kind=TASK.name, delivery="queue", hint=_TASK_HINT, answers=ANSWERS_NOTHING)

    def _report_draft(self, task: Task, at: float, summary: str) -> Draft:
        if self._config.quiet_mode:
            body = f"{headline(task)}: {summary}"
        else:
            still_open = len(self._tasks.dispatched(task.dispatcher))
            body = f"{headline(task)}.\n\n{summary}\n\nTasks of yours still open: {still_open}."
        draft = self._draft(task, at, task.assignee, task.dispatcher, body)
        hint = _BLOCKED_HINT if task.state == "blocked" else _REPORT_HINT
        return evolve(draft, kind="report", hint=hint, answers=task.relay or ANSWERS_NOTHING, invited=True)

    def _draft(self, task: Task, at: float, sender: SessionId, recipient: SessionId, body: str) -> Draft:
        """Unmetered, because `maxTasksPerDay` bounds tasks, and each has only a few reports."""
        return Draft(
            self.party(sender),
            self.party(recipient),
            body,
            data={"task": task.id},
            id=new_message_id(),
            hop=task.hop,
            cause=task.origin,
            created=at,
            metered=False,
            watched=False,
        )


def _abridged(text: str, most: int) -> str:
    """Too long a text keeps its start and its end, where a warning often is."""
    if len(text) <= most:
        return text
    end = most // 2
    return f"{text[: most - end]} [… {len(text) - most} characters left out …] {text[len(text) - end :]}"


def needs_approval(message: Message) -> bool:
    """It is held for what it is. One that only waits for more turns keeps its place in the queue."""
    return message.state == "held" and message.code != ALLOWANCE_HOLD and not message.released
