"""The core's part of the sidebar: what waits for a person, who the peers are, and what became of each message."""

from collections.abc import Callable, Sequence
from pathlib import PureWindowsPath

from attrs import evolve

from session_messaging.errors import Refusal
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.holds import Holds
from session_messaging.messaging.outbox import Outbox
from session_messaging.sidebar import Action, Item, Section, Text, Tone
from session_messaging.values import Message, Session, State, Status, shorten

#: Items in a section.
MAX_ITEMS = 20
#: Characters of a message. A hold shows more, because a person decides on it.
MAX_BODY, MAX_HELD_BODY = 1000, 65536

_DECISIONS = (Action("allow", Text("Allow", "允许"), primary=True), Action("refuse", Text("Refuse", "拒绝")))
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
#: A message's `reason` by its `code`. Any other is shown in English.
_REASONS_ZH = {
    "protected": "对方的工作区在 approvalWorkspaces 中",
    "rights": "接收方的权限比发送方更大",
    "hops": "无人发言时，会话之间连续往来的消息已达上限",
    "inbound": "所有消息都须经批准（inbound: hold）",
    "behind": "发给该会话的上一条消息仍被暂扣",
    "context": "作为上下文发送，不唤醒对方",
    "old": "消息已超过 24 小时",
    "stopped": "该会话已被人停止",
    "refused": "已被人拒绝",
    "expired": "超时未获批准",
    "removed": "已被人移除",
    "not_found": "该会话已不存在",
    "archived": "该会话已归档",
}


class Sections:
    def __init__(
        self, directory: Directory, outbox: Outbox, holds: Holds, places: Callable[[Session], list[str] | None]
    ) -> None:
        self._directory, self._outbox, self._holds, self._places = directory, outbox, holds, places

    @hookimpl
    def sidebar_sections(self, session: Session) -> list[Section]:
        holds = tuple(self._hold(session, held) for held in self._holds.waiting(session.id)[:MAX_ITEMS])
        peers = tuple(_peer(session, peer) for peer in self._peers(session))
        messages = tuple(self._message(session, message) for message in self._latest(session))
        no_peers = Text("No other session is within reach yet.", "还没有可以联系的其他会话。")
        no_messages = Text(
            "No messages yet. Ask this session to message another one.", "还没有消息。可以让这个会话给别的会话发消息。"
        )
        return [
            Section("holds", Text("Needs your approval", "待你批准"), holds, order=0),
            Section("peers", Text("Sessions", "会话"), peers, order=70, empty=no_peers),
            Section("messages", Text("Messages", "消息"), messages, order=80, empty=no_messages, filters=True),
        ]

    @hookimpl
    def sidebar_action(self, session: Session, section: str, item: str, action: str) -> None:
        if section != "holds":
            return
        message = self._outbox.get(item)
        if action not in ("allow", "refuse") or (message and session.id not in (message.sender, message.recipient)):
            raise Refusal("bad_arguments", "This session's sidebar has no such button. Reload the page.")
        self._holds.decide(item, allow=action == "allow")

    def _peers(self, session: Session) -> list[Session]:
        """Those that wait for a person come first, however long ago they were active."""
        places = self._places(session)
        clause = "INDEXED BY sessions_waiting WHERE status = 'waiting' AND listed AND id != ? ORDER BY active_at DESC"
        waiting = self._directory.select(clause, (session.id,))
        reachable = [peer for peer in waiting if places is None or peer.place in places]
        recent, _ = self._directory.recent(session, places, "", MAX_ITEMS)
        return list({peer.id: peer for peer in reachable + recent}.values())[:MAX_ITEMS]

    def _latest(self, session: Session) -> list[Message]:
        """A notice's sender is only the session that it is about."""
        return self._outbox.select(
            """WHERE seq IN (
                SELECT * FROM (SELECT seq FROM messages WHERE recipient = ?1 ORDER BY seq DESC LIMIT ?2) UNION ALL
                SELECT * FROM (SELECT seq FROM messages WHERE sender = ?1 AND kind != 'notice'
                               ORDER BY seq DESC LIMIT ?2)
            ) ORDER BY seq DESC LIMIT ?2""",
            (session.id, MAX_ITEMS),
        )

    def _hold(self, session: Session, held: Sequence[Message]) -> Item:
        """One item for a pair of sessions, since one answer settles all of its messages."""
        bodies = [f"{number}. " * (len(held) > 1) + message.body for number, message in enumerate(held, 1)]
        count = Text(f"{len(held)} messages", f"{len(held)} 条消息") if len(held) > 1 else None
        body = shorten("\n\n".join(bodies), MAX_HELD_BODY)
        return evolve(self._message(session, held[0]), body=body, state=count, actions=_DECISIONS)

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
        note = Text(reason, _REASONS_ZH.get(message.code, reason)) if reason else ""
        state, tone = _STATES[message.state]
        link = key if other and _opens(session, other) else None
        return Item(message.id, title, note, shorten(message.body, MAX_BODY), state, tone, message.created, link)


def _peer(session: Session, peer: Session) -> Item:
    state, tone = _STATUSES[peer.status]
    folder = PureWindowsPath(peer.workspace).name if peer.place != session.place else ""
    note = " · ".join(filter(None, (peer.machine, folder)))
    link = peer.id if _opens(session, peer) else None
    return Item(peer.id, peer.title or peer.id, note, state=state, tone=tone, at=peer.active_at or None, link=link)


def _opens(session: Session, other: Session) -> bool:
    """Whether the page that shows `session` can show `other`."""
    return other.host == session.host and not other.machine and not other.archived
