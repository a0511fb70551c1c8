"""Claims, waits and decisions in the sidebar. A person is not bound by what the session may reach."""

from collections.abc import Iterable, Iterator

from session_messaging.api import (
    Action,
    Context,
    Item,
    Messaging,
    Refusal,
    Section,
    Session,
    SessionId,
    Text,
    Transaction,
    hookimpl,
)
from session_messaging.features.coordination.claims import Claim, Claims
from session_messaging.features.coordination.decisions import Decision, Decisions
from session_messaging.features.coordination.resources import OVERLAPS, Resource
from session_messaging.features.coordination.statuses import Statuses

_SHOWN = 20
_RELEASE = Action("release", Text("Release", "释放"))
_DEADLOCK = Text("Deadlock", "死锁")
_STUCK = Text("Each waits for the next. Tell one of them to go on.", "彼此等待，无人能继续。请让其中一个先行。")


class Sections:
    def __init__(
        self, context: Context, messaging: Messaging, claims: Claims, statuses: Statuses, decisions: Decisions
    ) -> None:
        self._hooks, self._clock, self._messaging = context.hooks, context.clock, messaging
        self._claims, self._statuses, self._decisions = claims, statuses, decisions

    @hookimpl
    def sidebar_sections(self, session: Session) -> Iterable[Section]:
        claims = tuple(self._claim(session, claim) for claim in self._claims_near(session))
        decisions = tuple(map(_decision, self._decisions.on(session.place, [], _SHOWN)))
        return (
            Section("waits", Text("Waits", "等待"), tuple(self._waits(session)), 60),
            Section("claims", Text("Claims", "认领"), claims, 61, Text("Nothing is claimed.", "暂无认领。")),
            Section("decisions", Text("Decisions", "决策"), decisions, 85, Text("No decisions yet.", "暂无决策。")),
        )

    @hookimpl
    def sidebar_action(self, tx: Transaction, section: str, item: str, action: str) -> None:
        if (section, action) != ("claims", _RELEASE.id):
            return
        claims = self._claims.select("id = :id", id=item)
        if not claims:
            raise Refusal("not_claimed", "That claim has already ended.")
        holder = self._session(claims[0].holder)
        [freed] = self._claims.end(tx, holder, claims, self._clock.now())
        text = f"A person released your claim on {freed.label}. Other sessions may now work on it."
        self._messaging.notify(tx, holder.id, text, about=holder, wake=False)

    def _claims_near(self, session: Session) -> Iterable[Claim]:
        """All of its own, then some by its neighbours, and by anyone on its files."""
        files = Resource.of_path(session, session.place)
        own = self._claims.held_by(session.id)
        neighbours = self._claims.select("place = :place", _SHOWN, place=session.place)
        return dict.fromkeys((*own, *neighbours, *self._claims.select(OVERLAPS, _SHOWN, **files.bounds)))

    def _claim(self, session: Session, claim: Claim) -> Item:
        resource, holder = claim.resource, self._title(claim.holder)
        left = claim.minutes_left(self._clock.now())
        left, en, zh = (left, "min", "分钟") if left < 120 else (left // 60, "h", "小时")
        return Item(
            str(claim.id),
            resource.name if resource.topic else Resource.of_path(session, resource.path).name,
            Text(f"{holder} · {left} {en} left", f"{holder} · 剩余 {left} {zh}"),
            claim.intent,
            state=Text("Topic", "议题") if resource.topic else Text("Path", "路径"),
            tone="active" if claim.holder == session.id else "neutral",
            link=claim.holder,
            actions=(_RELEASE,),
        )

    def _waits(self, session: Session) -> Iterator[Item]:
        """Deadlocks first. The session's own waits come from the whole graph, so asks and tasks are among them."""
        select, latest = self._statuses.select, f"ORDER BY at DESC LIMIT {_SHOWN}"
        statuses = (
            *select("WHERE session = ? AND state = 'blocked'", session.id),
            *select(f"WHERE blocked_on = ? AND +state = 'blocked' {latest}", session.id),
            *select(f"WHERE place = ? AND state = 'blocked' {latest}", session.place),
        )
        edges = {(status.session, status.blocked_on): status for status in statuses}
        own = [(session.id, awaited) for awaited in self._hooks.declare_waits(session.id)[:_SHOWN]]
        pairs = list(dict.fromkeys((*own, *edges)))
        cycles = [self._messaging.find_cycle(waiter, awaited) for waiter, awaited in pairs if awaited]
        for cycle in {frozenset(cycle): cycle for cycle in reversed(cycles) if cycle}.values():
            ring = " → ".join(map(self._title, (*cycle, cycle[0])))
            yield Item("+".join(cycle), _DEADLOCK, _STUCK, ring, tone="bad")
        for waiter, awaited in pairs:
            status, names = edges.get((waiter, awaited)), [self._title(key) for key in (waiter, awaited) if key]
            yield Item(
                f"{waiter}>{awaited}",
                Text(" waits for ".join(names), " 等待 ".join(names)),
                status.summary if status else "",
                state=Text("Blocked", "受阻") if status else Text("Waiting", "等待中"),
                tone="warning" if status else "neutral",
                at=status.at if status else None,
                link=awaited if waiter == session.id else waiter,
            )

    def _session(self, key: SessionId) -> Session:
        return self._messaging.session(key) or Session(key, "")

    def _title(self, key: SessionId) -> str:
        return self._session(key).title or key


def _decision(decision: Decision) -> Item:
    """The statement is the body, because a title is cut to one line."""
    title = " · ".join(filter(None, (decision.id, decision.about)))
    body = "\n— ".join(filter(None, (decision.statement, decision.rationale)))
    return Item(decision.id, title, decision.author_title, body, at=decision.at)
