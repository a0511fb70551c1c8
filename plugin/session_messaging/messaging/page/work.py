"""What is going on: the sessions within reach, who writes to and waits for whom, and what each prompt has cost."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import PureWindowsPath

from attrs import evolve

from session_messaging.markers import hookimpl
from session_messaging.messaging.causes import Causes, Cost
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.page.browsing import Browsing
from session_messaging.messaging.waits import Waits
from session_messaging.sidebar import Arrow, Item, Paging, Part, Section, Selection, Tone, View
from session_messaging.values import CauseId, MessageId, Session, SessionId, Status, Text

#: The picture is drawn from this many of the latest messages.
PICTURED_MESSAGES = 200

_STATUSES: dict[Status, tuple[Text, Tone]] = {
    "running": (Text("Running", "运行中"), "active"),
    "idle": (Text("Idle", "空闲"), "good"),
    "waiting": (Text("Waiting for you", "等你处理"), "warning"),
    "stored": (Text("Stored", "未加载"), "neutral"),
    "offline": (Text("Offline", "离线"), "neutral"),
}
_ARCHIVED: tuple[Text, Tone] = Text("Archived", "已归档"), "neutral"
_UNOPENED: tuple[Text, Tone] = Text("Not opened yet", "尚未创建"), "neutral"
_DOT, _COMMA = Text.of(" · "), Text(", ", "、")


class WorkSections:
    def __init__(
        self,
        directory: Directory,
        browsing: Browsing,
        causes: Causes,
        waits: Waits,
        places: Callable[[str], list[str] | None],
    ) -> None:
        self._directory, self._browsing, self._causes = directory, browsing, causes
        self._waits, self._places = waits, places

    @hookimpl
    def sidebar_sections(self, session: Session, view: View) -> list[Section]:
        return [self._peers(session, view.of("peers"))]

    @hookimpl
    def page_sections(self, part: Part, view: View) -> list[Section]:
        if part != "work":
            return []
        session = view.session_id
        return [self._picture(session, view.of("picture")), self._costs(session, view.of("costs"))]

    def _peers(self, session: Session, selection: Selection) -> Section:
        """Those that wait for a person come first, however long ago they were active."""
        places = self._places(session.place)
        waiting = [peer for peer in self._directory.waiting_for_person() if peer.id != session.id]
        reachable = [peer for peer in waiting if places is None or peer.place in places]
        recent, total = self._directory.recent(session, places, selection.needed)
        peers, following = selection.page(list({peer.id: peer for peer in reachable + recent}.values()))
        items = tuple(evolve(self._session(peer), note=_whereabouts(peer, session)) for peer in peers)
        empty = Text("No other session is within reach yet.", "还没有可以联系的其他会话。")
        return Section("peers", Text("Sessions", "会话"), items, 70, empty, paging=Paging(total, following))

    def _picture(self, session: SessionId | None, selection: Selection) -> Section:
        written = Counter(self._browsing.latest_pairs(session, PICTURED_MESSAGES))
        graph = self._waits.graph(session)
        arrows = [Arrow(waiter, awaited, "waits") for waiter in graph for awaited in graph[waiter]]
        arrows += [Arrow(sender, recipient, "writes") for sender, recipient in sorted(written)]
        connections = Counter(key for arrow in arrows for key in (arrow.source, arrow.target))
        everyone = self._directory.get_all(connections)
        everyone.sort(key=lambda each: (-connections[each.id], each.title, each.id))
        members, following = selection.page(everyone)
        items = tuple(self._member(each, graph.get(each.id, []), written) for each in members)
        shown = {each.id for each in members}
        return Section(
            "picture",
            Text("Who talks to whom", "谁在联系谁"),
            items,
            order=70,
            empty=Text("No session has written to another yet.", "会话之间还没有往来。"),
            paging=Paging(len(everyone), following),
            arrows=tuple(arrow for arrow in arrows if {arrow.source, arrow.target} <= shown),
        )

    def _member(
        self, session: Session, awaited: Sequence[SessionId], written: Mapping[tuple[SessionId, SessionId], int]
    ) -> Item:
        """Its note says in words what the arrows show."""
        name_of, facts = self._directory.name_of, []
        if awaited:
            facts.append(Text("waits for {names}", "在等 {names}").format(names=_COMMA.join(map(name_of, awaited))))
        recipients = [
            Text.of("{name} ×{count}").format(name=name_of(recipient), count=count)
            for (sender, recipient), count in written.items()
            if sender == session.id
        ]
        if recipients:
            facts.append(Text("wrote to {names}", "发给 {names}").format(names=_COMMA.join(recipients)))
        return evolve(self._session(session), note=_DOT.join(facts).capitalized(), at=None)

    def _session(self, session: Session) -> Item:
        state, tone = _STATUSES[session.status]
        if session.archived:
            state, tone = _ARCHIVED
        elif session.origin.opening is not None:
            state, tone = _UNOPENED
        name = self._directory.name_of(session.id)
        return Item(session.id, name, state=state, tone=tone, at=session.active_at or None, link=session.id)

    def _costs(self, session: SessionId | None, selection: Selection) -> Section:
        prompts, following = selection.page(self._causes.latest(session, selection.needed))
        return Section(
            "costs",
            Text("What each prompt has cost", "每条指令的开销"),
            tuple(self._prompt(*prompt) for prompt in prompts),
            order=75,
            empty=Text("No prompt has set off work in another session.", "还没有指令引发其他会话的工作。"),
            paging=Paging(self._causes.count(session), following),
        )

    def _prompt(self, cause: CauseId, cost: Cost, at: float, first: MessageId | None) -> Item:
        turns = "turn" if cost.turns == 1 else "turns"
        spent = Text(f"{cost.turns:,} {turns} · {cost.tokens:,} tokens", f"{cost.turns:,} 轮 · {cost.tokens:,} token")
        title = Text("A prompt in “{name}”", "「{name}」中的指令").format(name=self._directory.name_of(cost.session))
        start = self._browsing.start_of(first) if first else ""
        note = Text("Its first message: {start}", "它引发的第一条消息：{start}").format(start=start) if start else ""
        return Item(cause, title, note, state=spent, at=at, link=cost.session)


def _whereabouts(peer: Session, viewer: Session) -> Text:
    folder = PureWindowsPath(peer.workspace).name if peer.place != viewer.place else ""
    return _DOT.join([peer.machine or "", folder])
