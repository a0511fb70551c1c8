"""What each session says of its work, and whom it waits for."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from attrs import astuple, frozen

from session_messaging.api import (
    Context,
    Message,
    Messaging,
    Result,
    Session,
    SessionId,
    Text,
    Transaction,
    TurnEnd,
    age,
    check_recipient,
    hookimpl,
)
from session_messaging.features.coordination.claims import Claims
from session_messaging.features.coordination.wording import some

State = Literal["working", "blocked", "done", "abandoned"]

_ENDINGS = {"done": Text("is done", "已完成工作"), "abandoned": Text("has abandoned its work", "已放弃工作")}
_ARCHIVED = Text("was archived", "已归档")
_WAIT_IS_OVER = Text("That session {news}, so this one no longer waits for it.", "该会话{news}，本会话不再等待它。")


@frozen
class Status:
    session: SessionId
    place: str
    state: State
    summary: str
    blocked_on: SessionId | None
    at: float


class Statuses:
    def __init__(self, context: Context, messaging: Messaging, claims: Claims) -> None:
        self._store, self._clock = context.store, context.clock
        self._messaging, self._claims = messaging, claims

    def select(self, clause: str, *parameters: object) -> list[Status]:
        return [Status(*row) for row in self._store.all(f"SELECT * FROM statuses {clause}", parameters)]

    def get(self, session: SessionId) -> Status | None:
        return next(iter(self.select("WHERE session = ?", session)), None)

    def declare(self, tx: Transaction, session: Session, state: State, summary: str, awaited: Session | None) -> Result:
        now = self._clock.now()
        status = Status(session.id, session.place, state, summary, awaited.id if awaited else None, now)
        tx.run("REPLACE INTO statuses VALUES (?, ?, ?, ?, ?, ?)", astuple(status))
        if awaited:
            return self._block(session, awaited)
        text, freed, woken = f"Status: {state}.", [], 0
        if state in _ENDINGS:
            freed, woken = self._claims.retire(tx, session, now), self._wake(tx, session, _ENDINGS[state], now)
        if freed:
            text += f" Released {some([resource.label for resource in freed])}."
        if woken:
            text += f" Sessions that waited for you are told ({woken})."
        return Result(text, {"state": state, "released": [resource.name for resource in freed], "told": woken})

    def catch_up(self, tx: Transaction) -> None:
        """Deal with sessions archived while this row was off, dated by the last sign that they were not."""
        rows = self._store.all(
            """SELECT key, max(since) FROM (
                SELECT holder AS key, 0 AS since FROM claims UNION ALL SELECT session, 0 FROM claim_waiters
                UNION ALL SELECT session, at FROM statuses UNION ALL SELECT blocked_on, at FROM statuses
            ) WHERE key IS NOT NULL GROUP BY key"""
        )
        known = {session.id: session for session in self._messaging.sessions([key for key, _ in rows])}
        for key, since in rows:
            session = known.get(key) or Session(key, "", archived=True)
            if session.archived:
                self._archived(tx, session, max(session.active_at, since))

    @hookimpl
    def session_changed(self, tx: Transaction, before: Session | None, after: Session) -> None:
        if after.archived and before and not before.archived:
            self._archived(tx, after, self._clock.now())

    @hookimpl
    def message_changed(self, tx: Transaction, message: Message) -> None:
        """A blocked session goes on when it hears from the one that it waits for, or takes up a task."""
        if message.state != "read" or message.delivery == "context" or not (status := self._blocked(message.recipient)):
            return
        is_awaited = status.blocked_on in (None, message.sender) and not message.is_notice
        if message.created > status.at and (is_awaited or message.request == "until_closed"):
            self._go_on(tx, status)

    @hookimpl
    def turn_ended(self, tx: Transaction, turn: TurnEnd) -> None:
        """It also goes on when a person has written there, or, if it named no session, when a job of its own ends."""
        session = turn.session
        if status := self._blocked(session.id):
            heard_from_job = session.turn.continued and status.blocked_on is None and status.at < session.active_at
            if session.attention.person_at > status.at or heard_from_job:
                self._go_on(tx, status)

    @hookimpl
    def declare_waits(self, session: SessionId) -> Iterable[SessionId]:
        status = self._blocked(session)
        return [status.blocked_on] if status and status.blocked_on else []

    @hookimpl
    def list_waiters(self) -> Iterable[SessionId]:
        return [status.session for status in self.select("WHERE state = 'blocked' AND blocked_on IS NOT NULL")]

    @hookimpl
    def describe_sessions(self, sessions: Sequence[Session]) -> Mapping[SessionId, Mapping[str, str]]:
        return {session.id: self._facts(session.id) for session in sessions}

    def _blocked(self, session: SessionId) -> Status | None:
        status = self.get(session)
        return status if status and status.state == "blocked" else None

    def _go_on(self, tx: Transaction, status: Status) -> None:
        """It was promised word when the awaited session is done, so that much is kept."""
        tx.run("UPDATE statuses SET state = 'working', summary = '' WHERE session = ?", (status.session,))

    def _facts(self, session: SessionId) -> dict[str, str]:
        """The awaited session is given by id, because its title may be out of the reader's reach."""
        facts = {"claims": some([claim.resource.name for claim in self._claims.held_by(session)], 3)}
        if (status := self.get(session)) and status.summary:
            work = f"{status.state} ({age(self._clock.now() - status.at)} ago): {status.summary}"
            facts = {"work": work, "blocked_on": status.blocked_on or ""} | facts
        return {name: fact for name, fact in facts.items() if fact}

    def _block(self, session: Session, awaited: Session) -> Result:
        check_recipient(self._messaging.session(awaited.id) or awaited)  # It may have been archived just now.
        cycle = self._messaging.find_cycle(session.id, awaited.id)
        text, theirs = f"Status: blocked on {awaited.label}.", self.get(awaited.id)
        if cycle:
            ring = self._messaging.report_cycle(session, cycle)
            text += (
                f" DEADLOCK: {ring}. Each waits for the next, so none will go on."
                " Do your part first and set another status, message one of them, or ask the user."
            )
        elif theirs and theirs.state in _ENDINGS:
            text += (
                f" It said {age(self._clock.now() - theirs.at)} ago that it {_ENDINGS[theirs.state].en}, so you are"
                " woken only if it says so again. Carry on, or message it with what you need."
            )
        else:
            text += " You are woken when it is done, abandoned or archived, so you can end your turn."
        return Result(text, {"state": "blocked", "blocked_on": awaited.id, "cycle": cycle})

    def _archived(self, tx: Transaction, session: Session, at: float) -> None:
        tx.run("DELETE FROM statuses WHERE session = ?", (session.id,))
        self._claims.retire(tx, session, at)
        self._wake(tx, session, _ARCHIVED, at)

    def _wake(self, tx: Transaction, awaited: Session, news: Text, at: float) -> int:
        """A waiter's status goes with its wait, since what it said is no longer true."""
        waiters = tx.run("DELETE FROM statuses WHERE blocked_on = ? RETURNING session", (awaited.id,))
        text = f"{awaited.label} {news.en}, so you are no longer blocked on it."
        shown = _WAIT_IS_OVER.format(news=news)
        for (waiter,) in waiters:
            self._messaging.notify(tx, waiter, text, about=awaited, hop=awaited.turn.hop + 1, at=at, shown=shown)
        return len(waiters)
