"""The core's part of the sidebar: what waits for a person, who the peers are, and what became of each message."""

from collections.abc import Callable
from pathlib import PureWindowsPath

from attrs import evolve

from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.hold_wording import REASONS_ZH, HoldWording
from session_messaging.messaging.holds import Held, Holds
from session_messaging.messaging.outbox import Outbox
from session_messaging.messaging.trust import Trust, TrustedPair
from session_messaging.sidebar import Action, Item, Section, Text, Tone
from session_messaging.store import Transaction
from session_messaging.values import Answer, Message, Session, State, Status, shorten

#: Items in a section.
MAX_ITEMS = 20
#: Characters of a message. A hold is shown whole, because a person decides on it.
MAX_BODY = 1000

_ALLOW = Action("allow", Text("Allow", "允许"), primary=True)
_REFUSE = Action("refuse", Text("Refuse", "拒绝"))
_REVOKE = Action("revoke", Text("Revoke", "撤销"))
_ANSWERS: dict[str, Answer] = {"allow": True, "refuse": False, "wider": "wider"}
_STATUSES: dict[Status, tuple[Text, Tone]] = {
    "running": (Text("Running", "运行中"), "active"),
    "idle": (Text("Idle", "空闲"), "good"),
    "waiting": (Text("Waiting for you", "等你处理"), "warning"),
    "stored": (Text("Stored", "未加载"), "neutral"),
    "offline": (Text("Offline", "离线"), "neutral"),
}
_STATES: dict[State, tuple[Text, Tone]] = {
    "held": (Text("Held", "已暂扣"), "warning"),
    "queued": (Text("Queued", "排队中"), "active"),
    "parked": (Text("Parked", "已搁置"), "neutral"),
    "delivered": (Text("Delivered", "已送达"), "active"),
    "read": (Text("Read", "已读"), "good"),
    "failed": (Text("Failed", "失败"), "bad"),
}


class Sections:
    def __init__(
        self,
        directory: Directory,
        outbox: Outbox,
        holds: Holds,
        wording: HoldWording,
        trust: Trust,
        places: Callable[[str], list[str] | None],
    ) -> None:
        self._directory, self._outbox, self._places = directory, outbox, places
        self._holds, self._wording, self._trust = holds, wording, trust

    @hookimpl
    def sidebar_sections(self, session: Session) -> list[Section]:
        holds = tuple(self._hold(session, held) for held in self._holds.waiting(session.id)[:MAX_ITEMS])
        peers = tuple(_peer(session, peer) for peer in self._peers(session))
        messages = tuple(self._message(session, message) for message in self._outbox.latest_of(session.id, MAX_ITEMS))
        trusted = tuple(_trusted(session, pair) for pair in self._trust.pairs(session.place))
        no_peers = Text("No other session is within reach yet.", "还没有可以联系的其他会话。")
        no_messages = Text(
            "No messages yet. Ask this session to message another one.", "还没有消息。可以让这个会话给别的会话发消息。"
        )
        return [
            Section("holds", Text("Needs your approval", "待你批准"), holds, order=0),
            Section("peers", Text("Sessions", "会话"), peers, order=70, empty=no_peers),
            Section("messages", Text("Messages", "消息"), messages, order=80, empty=no_messages, filters=True),
            Section("trusted", Text("Always allowed", "始终允许"), trusted, order=86),
        ]

    @hookimpl
    def sidebar_action(self, tx: Transaction, session: Session, section: str, item: str, action: str) -> None:
        if section == "holds":
            held = self._holds.find(item)
            if action not in _ANSWERS or not self._holds.concerns(held, session.id):
                raise Refusal("bad_arguments", "This session's sidebar has no such button.", "Reload the page.")
            self._holds.decide(tx, held, _ANSWERS[action])
        elif (section, action) == ("trusted", _REVOKE.id) and not self._trust.revoke(tx, item):
            raise Refusal("not_found", "That permission has already been revoked.")

    def _peers(self, session: Session) -> list[Session]:
        """Those that wait for a person come first, however long ago they were active."""
        places = self._places(session.place)
        waiting = [peer for peer in self._directory.waiting_for_person() if peer.id != session.id]
        reachable = [peer for peer in waiting if places is None or peer.place in places]
        recent, _ = self._directory.recent(session, places, MAX_ITEMS)
        return list({peer.id: peer for peer in reachable + recent}.values())[:MAX_ITEMS]

    def _hold(self, session: Session, held: Held) -> Item:
        """One item for all that one answer covers."""
        shown = self._wording.describe(held)
        if held.is_allowance:
            return Item(held.id, shown.question, shown.why, tone="warning", actions=(_ALLOW, _REFUSE))
        actions = (_ALLOW, Action("wider", shown.wider), _REFUSE) if shown.wider else (_ALLOW, _REFUSE)
        item = evolve(self._message(session, held.first), id=held.id, note=shown.why, actions=actions)
        if len(shown.bodies) == 1 and not held.more:
            return evolve(item, body=shown.bodies[0], state=None)
        body = "\n\n".join(f"{number}. {body}" for number, body in enumerate(shown.bodies, 1))
        count, total = len(shown.bodies), len(shown.bodies) + held.more
        if held.more:
            return evolve(item, body=body, state=Text(f"{count} of {total} messages", f"{total} 条消息中的 {count} 条"))
        return evolve(item, body=body, state=Text(f"{count} messages", f"{count} 条消息"))

    def _message(self, session: Session, message: Message) -> Item:
        sent = message.recipient != session.id
        key = message.recipient if sent else message.sender
        other = self._directory.get(key)
        name = (other.title if other else "" if sent else message.sender_title) or key
        if message.is_notice:
            title = Text(f"Notice about “{name}”", f"关于「{name}」的通知")
        else:
            title = Text(f"To “{name}”", f"发给「{name}」") if sent else Text(f"From “{name}”", f"来自「{name}」")
        reason = message.reason[:1].upper() + message.reason[1:]
        note = Text(reason, REASONS_ZH.get(message.code, reason)) if reason else ""
        state, tone = _STATES[message.state]
        link = key if other and _opens(session, other) else None
        return Item(message.id, title, note, shorten(message.body, MAX_BODY), state, tone, message.created, link)


def _peer(session: Session, peer: Session) -> Item:
    state, tone = _STATUSES[peer.status]
    folder = PureWindowsPath(peer.workspace).name if peer.place != session.place else ""
    note = " · ".join(filter(None, (peer.machine, folder)))
    link = peer.id if _opens(session, peer) else None
    return Item(peer.id, peer.title or peer.id, note, state=state, tone=tone, at=peer.active_at or None, link=link)


def _trusted(session: Session, pair: TrustedPair) -> Item:
    other = pair.second if pair.first == session.place else pair.first
    note = Text(f"Messages between this workspace and {other}", f"本工作区与 {other} 之间的消息")
    return Item(str(pair.id), PureWindowsPath(other).name or other, note, at=pair.at, actions=(_REVOKE,))


def _opens(session: Session, other: Session) -> bool:
    """Whether the page that shows `session` can show `other`."""
    return other.host == session.host and not other.machine and not other.archived
