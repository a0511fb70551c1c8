"""What each session says of its work, and whom it waits for. Methods that change something need `Store.write`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from attrs import astuple, frozen

from session_messaging.features.coordination.claims import Claims
from session_messaging.features.coordination.wording import some
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.addressing import check_recipient
from session_messaging.messaging.framing import age
from session_messaging.messaging.outbox import new_id
from session_messaging.messaging.waits import find_cycle
from session_messaging.runtime import Context
from session_messaging.values import Result, Session, SessionId

State = Literal["working", "blocked", "done", "abandoned"]

_ENDINGS = {"done": "is done", "abandoned": "has abandoned its work"}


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
        self._store, self._clock, self._hooks = context.store, context.clock, context.hooks
        self._messaging, self._claims = messaging, claims

    def select(self, clause: str, *parameters: object) -> list[Status]:
        return [Status(*row) for row in self._store.all(f"SELECT * FROM statuses {clause}", parameters)]

    def get(self, session: SessionId) -> Status | None:
        return next(iter(self.select("WHERE session = ?", session)), None)

    def declare(self, session: Session, state: State, summary: str, awaited: Session | None) -> Result:
        now = self._clock.now()
        status = Status(session.id, session.place, state, summary, awaited.id if awaited else None, now)
        self._store.run("REPLACE INTO statuses VALUES (?, ?, ?, ?, ?, ?)", astuple(status))
        if awaited:
            return self._block(session, awaited)
        text, freed, woken = f"Status: {state}.", [], 0
        if state in _ENDINGS:
            freed, woken = self._claims.retire(session, now), self._wake(session, _ENDINGS[state], now)
            text += f" Released {some([resource.label for resource in freed])}." * bool(freed)
            text += f" Sessions that waited for you are told ({woken})." * bool(woken)
        return Result(text, {"state": state, "released": [resource.name for resource in freed], "told": woken})

    def catch_up(self) -> None:
        """Deal with sessions archived while this row was off, dated by the last sign that they were not."""
        for key, since in self._store.all(
            """SELECT key, max(since) FROM (
                SELECT holder AS key, 0 AS since FROM claims UNION ALL SELECT session, 0 FROM claim_waiters
                UNION ALL SELECT session, at FROM statuses UNION ALL SELECT blocked_on, at FROM statuses
            ) LEFT JOIN sessions ON id = key WHERE key IS NOT NULL AND coalesce(archived, 1) GROUP BY key"""
        ):
            session = self._messaging.directory.get(key) or Session(key, "")
            self._archived(session, max(session.active_at, since))

    @hookimpl
    def session_changed(self, before: Session | None, after: Session) -> None:
        if after.archived and before and not before.archived:
            self._archived(after, self._clock.now())

    @hookimpl
    def declare_waits(self, session: SessionId) -> Iterable[SessionId]:
        status = self.get(session)
        return [status.blocked_on] if status and status.blocked_on else []

    @hookimpl
    def describe_sessions(self, sessions: Sequence[Session]) -> Mapping[SessionId, Mapping[str, str]]:
        return {session.id: self._facts(session.id) for session in sessions}

    def _facts(self, session: SessionId) -> dict[str, str]:
        """The awaited session is given by id, because its title may be out of the reader's reach."""
        facts = {"claims": some([claim.resource.name for claim in self._claims.held_by(session)], 3)}
        if status := self.get(session):
            work = f"{status.state} ({age(self._clock.now() - status.at)} ago): {status.summary}"
            facts = {"work": work, "blocked_on": status.blocked_on or ""} | facts
        return {name: fact for name, fact in facts.items() if fact}

    def _block(self, session: Session, awaited: Session) -> Result:
        check_recipient(self._messaging.directory.get(awaited.id) or awaited)  # It may have been archived just now.
        cycle = find_cycle(self._hooks, session.id, awaited.id)
        text, theirs = f"Status: blocked on {awaited.label}.", self.get(awaited.id)
        if cycle:
            ring = self._messaging.report_cycle(session, cycle)
            text += (
                f" DEADLOCK: {ring}. Each waits for the next, so none will go on."
                " Do your part first and set another status, message one of them, or ask the user."
            )
        elif theirs and theirs.state in _ENDINGS:
            text += (
                f" It said {age(self._clock.now() - theirs.at)} ago that it {_ENDINGS[theirs.state]}, so you are woken"
                " only if it says so again. Carry on, or message it with what you need."
            )
        else:
            text += " You are woken when it is done, abandoned or archived, so you can end your turn."
        return Result(text, {"state": "blocked", "blocked_on": awaited.id, "cycle": cycle})

    def _archived(self, session: Session, at: float) -> None:
        self._store.run("DELETE FROM statuses WHERE session = ?", (session.id,))
        self._claims.retire(session, at)
        self._wake(session, "was archived", at)

    def _wake(self, awaited: Session, news: str, at: float) -> int:
        """A waiter's status goes with its wait, since what it said is no longer true."""
        waiters = self._store.run("DELETE FROM statuses WHERE blocked_on = ? RETURNING session", (awaited.id,))
        text = f"{awaited.label} {news}, so you are no longer blocked on it."
        for (waiter,) in waiters:
            self._messaging.notices.notify(new_id(), waiter, text, about=awaited, hop=awaited.hop + 1, at=at)
        return len(waiters)
