"""What needs a person: holds, spent allowances, sessions that have asked something, and deadlocks."""

from attrs import evolve

from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.messaging.causes import Causes
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.hold_wording import HoldWording
from session_messaging.messaging.holds import Held, Holds
from session_messaging.messaging.waits import Waits, shortest_cycle
from session_messaging.sidebar import OPEN, Action, Item, Part, Section, View
from session_messaging.store import Transaction
from session_messaging.values import Answer, Session, SessionId, Text

_ALLOW = Action("allow", Text("Allow", "允许"), primary=True)
_REFUSE = Action("refuse", Text("Refuse", "拒绝"))
_ANSWERS: dict[str, Answer] = {"allow": True, "refuse": False, "wider": "wider"}
_ASKS = Text("It has asked you something, and cannot go on until you answer.", "它有问题要问你，回答之前无法继续。")
_STUCK = Text("Each waits for the next. Tell one of them to go on.", "彼此等待，无人能继续。请让其中一个先行。")


class AttentionSections:
    def __init__(self, directory: Directory, causes: Causes, holds: Holds, wording: HoldWording, waits: Waits) -> None:
        self._directory, self._causes, self._waits = directory, causes, waits
        self._holds, self._wording = holds, wording

    @hookimpl
    def sidebar_sections(self, view: View) -> list[Section]:
        return self.page_sections("attention", view)

    @hookimpl
    def page_sections(self, part: Part, view: View) -> list[Section]:
        if part != "attention":
            return []
        session = view.session_id
        holds = tuple(self._hold(view, held) for held in self._holds.waiting(session))
        asking = [each for each in self._directory.waiting_for_person() if view.concerns(each.id, each.origin.creator)]
        questions = tuple(map(self._question, reversed(asking)))
        deadlocks = tuple(map(self._deadlock, self._cycles(session)))
        return [
            Section("holds", Text("Needs your approval", "待你批准"), holds, order=0, urgent=True),
            Section("questions", Text("Waiting for your answer", "等你回答"), questions, order=2, urgent=True),
            Section("deadlocks", Text("Deadlocks", "死锁"), deadlocks, order=6, urgent=True),
        ]

    @hookimpl
    def sidebar_action(self, tx: Transaction, session: Session, section: str, item: str, action: str) -> None:
        if section == "holds" and not self._holds.concerns(self._holds.find(item), session.id):
            raise _no_such_button()
        self.page_action(tx, section, item, action)

    @hookimpl
    def page_action(self, tx: Transaction, section: str, item: str, action: str) -> None:
        if section == "holds":
            if action not in _ANSWERS:
                raise _no_such_button()
            self._holds.decide(tx, self._holds.find(item), _ANSWERS[action])

    def _hold(self, view: View, held: Held) -> Item:
        """One item for all that one answer covers."""
        shown, first = self._wording.describe(held), held.first
        actions = (_ALLOW, Action("wider", shown.wider), _REFUSE) if shown.wider else (_ALLOW, _REFUSE)
        item = Item(held.id, shown.question, shown.why, tone="warning", at=first.created, actions=actions, key=first.id)
        if held.is_allowance:
            return evolve(item, link=self._causes.cost(first.cause).session)
        item = evolve(item, link=first.recipient if view.session_id == first.sender else first.sender)
        count, total = len(shown.bodies), len(shown.bodies) + held.more
        if total == 1:
            return evolve(item, body=shown.bodies[0])
        body = "\n\n".join(f"{number}. {body}" for number, body in enumerate(shown.bodies, 1))
        if held.more:
            return evolve(item, body=body, state=Text(f"{count} of {total} messages", f"{total} 条消息中的 {count} 条"))
        return evolve(item, body=body, state=Text(f"{count} messages", f"{count} 条消息"))

    def _question(self, session: Session) -> Item:
        name, at = self._directory.name_of(session.id), session.active_at or None
        note = Text.of(" · ").join([session.machine or "", _ASKS])
        return Item(session.id, name, note, session.question, tone="warning", at=at, link=session.id, actions=(OPEN,))

    def _cycles(self, session: SessionId | None) -> list[list[SessionId]]:
        """Each once, from its first id on. With a `session`, only those that hold it up."""
        graph = self._waits.graph(session)
        cycles: dict[frozenset[SessionId], list[SessionId]] = {}
        for waiter in sorted(graph):
            for awaited in graph[waiter]:
                if cycle := shortest_cycle(waiter, awaited, graph.__getitem__):
                    cycles.setdefault(frozenset(cycle), cycle)
        return list(cycles.values())

    def _deadlock(self, cycle: list[SessionId]) -> Item:
        ring = Text.of(" → ").join(map(self._directory.name_of, (*cycle, cycle[0])))
        return Item("+".join(cycle), ring, _STUCK, tone="bad", link=cycle[0], actions=(OPEN,))


def _no_such_button() -> Refusal:
    return Refusal(
        "bad_arguments", "There is no such button here.", "Reload the page.", zh="没有这个按钮，请刷新页面。"
    )
