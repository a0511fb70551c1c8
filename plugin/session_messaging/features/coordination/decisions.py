"""The decisions of each workspace. A decision is never changed or deleted, only marked as superseded."""

import os
import re
from collections.abc import Sequence

from attrs import astuple, evolve, frozen

from session_messaging.api import (
    Context,
    Json,
    Refusal,
    Selection,
    Session,
    SessionId,
    Transaction,
    age,
    may_look_at,
    quote,
)
from session_messaging.features.coordination.resources import Resource

_ID = re.compile(r"d([1-9]\d{0,15})", re.ASCII | re.IGNORECASE)
#: The key that every decision is filed under.
_ALL = ""


@frozen
class Decision:
    place: str
    number: int
    author: SessionId
    author_title: str
    statement: str
    rationale: str
    about: str
    at: float
    supersedes: int | None = None
    superseded_by: int | None = None

    @property
    def id(self) -> str:
        return f"d{self.number}"

    @property
    def value(self) -> Json:
        return {
            "decision_id": self.id,
            "statement": self.statement,
            "rationale": self.rationale,
            "about": self.about,
            "session_id": self.author,
            "at": self.at,
            "supersedes": self.supersedes and f"d{self.supersedes}",
            "superseded_by": self.superseded_by and f"d{self.superseded_by}",
        }

    def line(self, now: float) -> str:
        parts = (
            self.id,
            self.superseded_by and f"SUPERSEDED by d{self.superseded_by}",
            self.about and f"about {quote(self.about)}",
            quote(self.statement),
            self.rationale and f"because {quote(self.rationale)}",
            self.supersedes and f"supersedes d{self.supersedes}",
            f"by {quote(self.author_title)} {age(now - self.at)} ago",
        )
        return " | ".join(part for part in parts if isinstance(part, str) and part)


class Decisions:
    """`about` may be a path or a topic, and nothing says which, so it is filed and looked up as both."""

    def __init__(self, context: Context) -> None:
        self._store, self._clock = context.store, context.clock

    def record(
        self, tx: Transaction, author: Session, statement: str, rationale: str, about: str, supersedes: str
    ) -> tuple[Decision, bool]:
        """Also says whether this only repeats the workspace's latest decision."""
        place = author.place
        old = self._named(place, supersedes) if supersedes else None
        if supersedes and not old:
            raise Refusal(
                "unknown_decision",
                f"This workspace has no decision {quote(supersedes)}.",
                "Find its id with session_decisions.",
            )
        subjects = _subjects(author, about)
        name = subjects[-1].name if subjects else old.about if old else ""
        number = self._store.one("SELECT max(number) FROM decisions WHERE place = ?", (place,)) or 0
        now, replaced = self._clock.now(), old.number if old else None
        new = Decision(place, number + 1, author.id, author.title, statement, rationale, name, now, replaced)
        if (last := self._get(place, number)) and last == evolve(new, number=number, at=last.at):
            return last, True
        keys = {_ALL, *(key for subject in subjects for key in _filed_under(subject))}
        if old:
            inherited = self._supersede(tx, old, new)
            keys = keys if subjects else inherited
        tx.run("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", astuple(new))
        for key in keys:
            tx.run("INSERT INTO decision_keys VALUES (?, ?, ?, 1)", (place, new.number, key))
        return new, False

    def search(self, session: Session, about: str, most: int, *, history: bool) -> list[Decision]:
        """By an id, which finds its decision even when that is superseded, or by a subject."""
        named = self._named(session.place, about)
        return [named] if named else self.on(session.place, _subjects(session, about), most, history=history)

    def on(self, place: str, subjects: Sequence[Resource], most: int, *, history: bool = False) -> list[Decision]:
        """The latest decisions that overlap any of `subjects`, or without any, the latest of the workspace."""
        sql = "SELECT number FROM decision_keys WHERE place = ? AND key = ? AND in_force = ? ORDER BY 1 DESC LIMIT ?"
        numbers = {
            number
            for key in [key for subject in subjects for key in _sought_under(subject)] or [_ALL]
            for in_force in {True, not history}
            for (number,) in self._store.all(sql, (place, key, in_force, most))
        }
        return [found for number in sorted(numbers, reverse=True)[:most] if (found := self._get(place, number))]

    def browse(self, place: str | None, selection: Selection) -> list[Decision]:
        """Those in force in one workspace or in all, newest first: as many as the chosen page needs."""
        matches, values = selection.condition("'d' || number", "statement", "rationale", "about")
        where, newest = ("place = :place", "number") if place else ("1", "rowid")
        sql = f"""SELECT * FROM decisions WHERE {where} AND superseded_by IS NULL AND {matches}
            ORDER BY {newest} DESC LIMIT :most"""
        return [Decision(*row) for row in self._store.all(sql, values | {"place": place, "most": selection.needed})]

    def count(self, place: str | None) -> int:
        """Of those in force."""
        sql = "SELECT sum(decisions) FROM decision_totals WHERE ?1 IS NULL OR place = ?1"
        return self._store.one(sql, (place,)) or 0

    def _supersede(self, tx: Transaction, old: Decision, new: Decision) -> set[str]:
        """Gives the keys that `old` was filed under."""
        if old.superseded_by:
            raise Refusal(
                "already_superseded",
                f"{old.id} was already superseded by d{old.superseded_by}.",
                "Read that with session_decisions, and supersede it if you still disagree.",
            )
        row = (old.place, old.number)
        tx.run("UPDATE decisions SET superseded_by = ? WHERE place = ? AND number = ?", (new.number, *row))
        sql = "UPDATE decision_keys SET in_force = 0 WHERE place = ? AND number = ? RETURNING key"
        return {key for (key,) in tx.run(sql, row)}

    def _named(self, place: str, text: str) -> Decision | None:
        match = _ID.fullmatch(text)
        return self._get(place, int(match[1])) if match else None

    def _get(self, place: str, number: int) -> Decision | None:
        rows = self._store.all("SELECT * FROM decisions WHERE place = ? AND number = ?", (place, number))
        return Decision(*rows[0]) if rows else None


def _subjects(session: Session, about: str) -> list[Resource]:
    """`about` as a path, then as a topic. What exists on disk is named as it is in the workspace."""
    if not about:
        return []
    path = Resource.of_path(session, about)
    exists = may_look_at(path.path, session.place) and os.path.lexists(path.path)
    return [path, Resource.of_topic(session, path.name if exists else about)]


def _filed_under(subject: Resource) -> list[str]:
    subject = subject.in_any_checkout
    return [f"on {subject.key}", *(f"within {folder}" for folder in subject.above)]


def _sought_under(subject: Resource) -> list[str]:
    subject = subject.in_any_checkout
    return [f"within {subject.key}", *(f"on {key}" for key in (*subject.above, subject.key))]
