"""Claims, waits and decisions, in the sidebar and on the Teamwork page.

A person is not bound by what a session may reach.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from attrs import evolve

from session_messaging.api import (
    Action,
    Context,
    Item,
    Messaging,
    Paging,
    Part,
    Refusal,
    Section,
    Session,
    SessionId,
    Text,
    Transaction,
    View,
    hookimpl,
)
from session_messaging.features.coordination.claims import Claim, Claims
from session_messaging.features.coordination.decisions import Decision, Decisions
from session_messaging.features.coordination.resources import OVERLAPS, Resource
from session_messaging.features.coordination.statuses import Status, Statuses

_RELEASE = Action("release", Text("Release", "释放"))
_DOT, _COMMA = Text.of(" · "), Text(", ", "、")
#: SQLite's way to say "no limit".
_ALL = -1


class Sections:
    def __init__(
        self, context: Context, messaging: Messaging, claims: Claims, statuses: Statuses, decisions: Decisions
    ) -> None:
        self._hooks, self._clock, self._messaging = context.hooks, context.clock, messaging
        self._claims, self._statuses, self._decisions = claims, statuses, decisions

    @hookimpl
    def sidebar_sections(self, view: View) -> list[Section]:
        return [self._waits(view), self._claims_section(view), self._decisions_section(view)]

    @hookimpl
    def page_sections(self, part: Part, view: View) -> list[Section]:
        if part == "history":
            sections = (self._claims_section(view), self._decisions_section(view))
            return [evolve(section, search=True) for section in sections]
        return [self._waits(view)] if part == "work" else []

    @hookimpl
    def sidebar_action(self, tx: Transaction, section: str, item: str, action: str) -> None:
        self.page_action(tx, section, item, action)

    @hookimpl
    def page_action(self, tx: Transaction, section: str, item: str, action: str) -> None:
        if (section, action) != ("claims", _RELEASE.id):
            return
        claims = self._claims.select("id = :id", id=item)
        if not claims:
            raise Refusal("not_claimed", "That claim has already ended.", zh="这项认领已经结束。")
        holder = self._messaging.session(claims[0].holder) or Session(claims[0].holder, "")
        [freed] = self._claims.end(tx, holder, claims, self._clock.now())
        text = f"A person released your claim on {freed.label}. Other sessions may now work on it."
        shown = Text("A person released the claim on {name}.", "对 {name} 的认领已被用户释放。").format(name=freed.name)
        self._messaging.notify(tx, holder.id, text, about=holder, wake=False, shown=shown)

    def _claims_section(self, view: View) -> Section:
        """First those that keep the viewer waiting, then others that someone waits for, then the viewer's own."""
        waiters: dict[Claim, list[SessionId]] = defaultdict(list)
        for waiter, resource in self._claims.wanted():
            for claim in self._claims.rivals(waiter, resource):
                waiters[claim].append(waiter)
        in_the_way = [claim for claim in waiters if view.concerns(*waiters[claim])]
        claims = list(dict.fromkeys([*in_the_way, *self._claims_near(view.session)]))
        claims.sort(key=lambda claim: claim not in waiters)
        selection = view.of("claims")
        shown, following = selection.page(
            [each for each in claims if selection.matches(each.resource.name, each.intent)]
        )
        items = tuple(self._claim(view.session, claim, waiters.get(claim, [])) for claim in shown)
        empty = Text("Nothing is claimed.", "暂无认领。")
        return Section("claims", Text("Claims", "认领"), items, 82, empty, paging=Paging(len(claims), following))

    def _claims_near(self, session: Session | None) -> list[Claim]:
        """Its own, those of its neighbours, and anyone's on its files. Without a session, all."""
        if session is None:
            return self._claims.select("1", _ALL)
        files = Resource.of_path(session, session.place)
        near = self._claims.select(f"(place = :place OR {OVERLAPS})", _ALL, place=session.place, **files.bounds)
        return [*self._claims.held_by(session.id), *sorted(near, key=lambda claim: claim.id)]

    def _claim(self, viewer: Session | None, claim: Claim, waiters: Sequence[SessionId]) -> Item:
        resource, name_of = claim.resource, self._messaging.name_of
        left = claim.minutes_left(self._clock.now())
        left, en, zh = (left, "min", "分钟") if left < 120 else (left // 60, "h", "小时")
        facts = [name_of(claim.holder), Text(f"{left} {en} left", f"剩余 {left} {zh}")]
        if waiters:
            names = _COMMA.join(map(name_of, dict.fromkeys(waiters)))
            facts.append(Text("waiting for it: {names}", "在等它：{names}").format(names=names))
        is_own = viewer is not None and claim.holder == viewer.id
        return Item(
            str(claim.id),
            Resource.of_path(viewer, resource.path).name if viewer and not resource.topic else resource.name,
            _DOT.join(facts),
            claim.intent,
            state=Text("Topic", "议题") if resource.topic else Text("Path", "路径"),
            tone="warning" if waiters else "active" if is_own else "neutral",
            link=claim.holder,
            actions=(_RELEASE,),
        )

    def _waits(self, view: View) -> Section:
        """The sessions that say that they are blocked. A viewer's own waits come first, with its asks and tasks."""
        session, own = view.session, []
        if session is None:
            statuses = self._statuses.select("WHERE state = 'blocked' ORDER BY at DESC")
        else:
            near = "WHERE state = 'blocked' AND (place = ?1 OR blocked_on = ?2) ORDER BY session = ?2 DESC, at DESC"
            statuses = self._statuses.select(near, session.place, session.id)
            own = [(session.id, awaited) for awaited in self._hooks.declare_waits(session.id)]
        said = {(status.session, status.blocked_on): status for status in statuses}
        pairs = list(dict.fromkeys((*own, *said)))
        shown, following = view.of("waits").page(pairs)
        items = tuple(self._wait(view, waiter, awaited, said) for waiter, awaited in shown)
        return Section("waits", Text("Waits", "等待"), items, 60, paging=Paging(len(pairs), following))

    def _wait(
        self,
        view: View,
        waiter: SessionId,
        awaited: SessionId | None,
        said: Mapping[tuple[SessionId, SessionId | None], Status],
    ) -> Item:
        status = said.get((waiter, awaited))
        return Item(
            f"{waiter}>{awaited}",
            Text(" waits for ", " 等待 ").join(self._messaging.name_of(key) for key in (waiter, awaited) if key),
            status.summary if status else "",
            state=Text("Blocked", "受阻") if status else Text("Waiting", "等待中"),
            tone="warning" if status else "neutral",
            at=status.at if status else None,
            link=awaited if waiter == view.session_id else waiter,
        )

    def _decisions_section(self, view: View) -> Section:
        place, selection = view.session.place if view.session else None, view.of("decisions")
        decisions, following = selection.page(self._decisions.browse(place, selection))
        items = tuple(self._decision(decision, place) for decision in decisions)
        paging, empty = Paging(self._decisions.count(place), following), Text("No decisions yet.", "暂无决策。")
        return Section("decisions", Text("Decisions", "决策"), items, 85, empty, paging=paging)

    def _decision(self, decision: Decision, place: str | None) -> Item:
        """Each workspace numbers its own, so one of another workspace says which."""
        author = self._messaging.name_of(decision.author, decision.author_title)
        note = _DOT.join([author, "" if place else PurePath(decision.place).name])
        body = "\n— ".join(filter(None, (decision.statement, decision.rationale)))
        title = _DOT.join([decision.id, decision.about])
        return Item(f"{decision.id} {decision.place}", title, note, body, at=decision.at, link=decision.author)
