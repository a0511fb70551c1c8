"""Who holds what, who waits for it, and the end of a claim."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from attrs import frozen

from session_messaging.api import Context, Messaging, Refusal, Session, SessionId, Text, Transaction, quote
from session_messaging.features.coordination.counts import EventCounts
from session_messaging.features.coordination.resources import OVERLAPS, WITHIN, Resource
from session_messaging.features.coordination.wording import some

MAX_CLAIMS = 100
_NAMED = 3


@frozen
class Claim:
    id: int
    holder: SessionId
    intent: str
    expires: float
    resource: Resource

    def minutes_left(self, now: float) -> int:
        return max(round((self.expires - now) / 60), 1)


class Claims:
    """A claim past its expiry counts for nothing, even before `expire` has removed it."""

    def __init__(
        self, context: Context, messaging: Messaging, counts: EventCounts, changed: Callable[[], None]
    ) -> None:
        """`changed` is called after each commit that changed a claim."""
        self._store, self._clock = context.store, context.clock
        self._messaging, self._counts, self._changed = messaging, counts, changed

    def select(self, condition: str, most: int = MAX_CLAIMS, /, **values: object) -> list[Claim]:
        """The live claims that meet an SQL `condition`."""
        rows = self._store.all(
            f"""SELECT id, holder, intent, expires, key, name, topic FROM claims
            WHERE {condition} AND expires > :now LIMIT :most""",
            values | {"now": self._clock.now(), "most": most},
        )
        return [Claim(key, holder, intent, expires, Resource(*rest)) for key, holder, intent, expires, *rest in rows]

    def held_by(self, session: SessionId) -> list[Claim]:
        return self.select("holder = :holder", holder=session)

    def rivals(self, session: SessionId, resource: Resource) -> list[Claim]:
        """A few of the claims that keep `session` from `resource`."""
        return self.select(f"{OVERLAPS} AND holder != :holder", _NAMED, holder=session, **resource.bounds)

    def awaited_by(self, session: SessionId, since: float) -> list[SessionId]:
        """The holders of what `session` was refused since then, and still waits for."""
        rows = self._store.all(
            "SELECT key, name, topic FROM claim_waiters WHERE session = ? AND at >= ?", (session, since)
        )
        return list({claim.holder: None for row in rows for claim in self.rivals(session, Resource(*row))})

    def wanted(self) -> list[tuple[SessionId, Resource]]:
        """What each session was refused, and still waits for."""
        rows = self._store.all("SELECT session, key, name, topic FROM claim_waiters")
        return [(session, Resource(*fields)) for session, *fields in rows]

    def take(self, tx: Transaction, session: Session, resource: Resource, intent: str, minutes: int) -> bool | Refusal:
        """Says whether this renewed a claim. A rival's refusal is returned, so that the wait is committed."""
        if rivals := self.rivals(session.id, resource):
            self.wait(tx, session, resource)
            return self.refusal(session, resource, rivals)
        held = {claim.resource.key: claim for claim in self.held_by(session.id)}
        before = held.get(resource.key)
        if not before and len(held) >= MAX_CLAIMS:
            raise Refusal("too_many_claims", f"You hold {MAX_CLAIMS} claims.", "Release some, or claim their folder.")
        intent, expires = intent or (before.intent if before else ""), self._clock.now() + 60 * minutes
        tx.run(
            """INSERT INTO claims VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET intent = excluded.intent, expires = excluded.expires""",
            (session.id, session.place, resource.key, resource.name, resource.topic, intent, expires),
        )
        sql = f"DELETE FROM claim_waiters WHERE session = :session AND {WITHIN}"
        tx.run(sql, resource.bounds | {"session": session.id})
        tx.after_commit(self._changed)
        return bool(before)

    def refusal(self, session: Session, resource: Resource, rivals: Sequence[Claim]) -> Refusal:
        holders = " ".join(self._describe(session, claim) for claim in rivals)
        advice = "Leave it alone and do other work, or message the holder. You are told when it is free."
        cycles = (self._messaging.find_cycle(session.id, claim.holder) for claim in rivals)
        if cycle := next(filter(None, cycles), None):
            ring = self._messaging.report_cycle(session, cycle)
            advice = f"DEADLOCK: {ring}. Each waits for the next. Release your own claims, or message the holder."
        return Refusal("claimed", f"You cannot have {resource.label}. {holders}", advice)

    def wait(self, tx: Transaction, session: Session, resource: Resource) -> None:
        """Have a refused session told when `resource` is free. Trying again is not another collision."""
        row = (session.id, resource.key, resource.name, resource.topic, session.turn.hop, self._clock.now())
        if not self._store.one("SELECT 1 FROM claim_waiters WHERE session = ? AND key = ?", row[:2]):
            self._counts.count(tx, "collisions")
        tx.run("INSERT INTO claim_waiters VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET at = excluded.at", row)
        if not self.rivals(session.id, resource):  # A refused write is recorded a moment after it was refused.
            self._announce(tx, [resource], session, session.turn.hop, self._clock.now())

    def release(self, tx: Transaction, session: Session, resource: Resource) -> list[Resource]:
        """End the session's claims on `resource` and beneath it."""
        claims = self.select(f"holder = :holder AND {WITHIN}", holder=session.id, **resource.bounds)
        if not claims:
            held = some([claim.resource.label for claim in self.held_by(session.id)]) or "nothing"
            raise Refusal("not_claimed", f"You have no claim on {resource.label}. You hold {held}.")
        return self.end(tx, session, claims, self._clock.now())

    def retire(self, tx: Transaction, session: Session, at: float) -> list[Resource]:
        """The session's work is over: it holds nothing, and waits for nothing."""
        tx.run("DELETE FROM claim_waiters WHERE session = ?", (session.id,))
        return self.end(tx, session, self.held_by(session.id), at)

    def end(self, tx: Transaction, holder: Session, claims: Sequence[Claim], at: float) -> list[Resource]:
        for claim in claims:
            tx.run("DELETE FROM claims WHERE id = ?", (claim.id,))
            tx.after_commit(self._changed)
        freed = [claim.resource for claim in claims]
        self._announce(tx, freed, holder, holder.turn.hop, at)
        return freed

    def next_expiry(self) -> float | None:
        expiry: float | None = self._store.one(
            """SELECT min(first) FROM (SELECT min(expires) AS first FROM claims WHERE topic = 0
            UNION ALL SELECT min(expires) FROM claims WHERE topic = 1)"""
        )
        return expiry

    def any_path(self) -> bool:
        return bool(self.select("topic = 0", 1))

    def expire(self, tx: Transaction) -> None:
        """Latest first, because a resource has been free only since the last claim on it ran out."""
        sql = "DELETE FROM claims WHERE topic IN (0, 1) AND expires <= ? RETURNING expires, holder, key, name, topic"
        for expires, holder, *resource in sorted(tx.run(sql, (self._clock.now(),)), reverse=True):
            self._announce(tx, [Resource(*resource)], self._messaging.session(holder), None, expires)

    def _announce(
        self, tx: Transaction, freed: Sequence[Resource], holder: Session | None, hop: int | None, at: float
    ) -> None:
        """One notice for each session that can now have something. Without a `hop`, the waiter's own counts on."""
        news: dict[SessionId, list[tuple[str, int]]] = defaultdict(list)
        for resource in freed:
            sql = f"SELECT session, hop, key, name, topic FROM claim_waiters WHERE {OVERLAPS}"
            for session, own_hop, *fields in self._store.all(sql, resource.bounds):
                if not self.rivals(session, wanted := Resource(*fields)):
                    tx.run("DELETE FROM claim_waiters WHERE session = ? AND key = ?", (session, wanted.key))
                    news[session].append((wanted.label, own_hop if hop is None else hop))
        for session, items in news.items():
            if waiter := self._messaging.session(session):
                labels, hops = zip(*items, strict=True)
                about = (holder and self._visible(waiter, holder.id)) or waiter
                text = f"No longer claimed: {some(labels)}. If you still need it, claim it with session_claim."
                shown = Text("No longer claimed: {names}.", "已不再被认领：{names}。").format(names=some(labels))
                self._messaging.notify(tx, session, text, about=about, hop=max(hops) + 1, at=at, shown=shown)

    def _visible(self, viewer: Session, holder: SessionId) -> Session | None:
        """The holder, if `viewer` may learn its title and its words."""
        found = self._messaging.session(holder)
        return found if found and self._messaging.may_reach(viewer, found.place) else None

    def _describe(self, viewer: Session, claim: Claim) -> str:
        left = f"for another {claim.minutes_left(self._clock.now())} min"
        if (holder := self._visible(viewer, claim.holder)) is None:
            return f"It is held by a session out of your reach {left}."
        resource = claim.resource if claim.resource.topic else Resource.of_path(viewer, claim.resource.path)
        intent = f", and gave its intent as {quote(claim.intent)}" if claim.intent else ""
        return f"{holder.label} holds {resource.label} {left}{intent}."
