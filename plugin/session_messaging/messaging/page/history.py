"""What is on record: every message, and the standing permissions."""

from pathlib import PureWindowsPath

from attrs import evolve

from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.outbox import Outbox
from session_messaging.messaging.page.browsing import Browsing
from session_messaging.messaging.reasons import reason_of
from session_messaging.messaging.trust import Trust, TrustedPair
from session_messaging.sidebar import Action, Filter, Item, Paging, Part, Section, Tone, View
from session_messaging.store import Transaction
from session_messaging.values import Message, MessageId, SessionId, Text

_REMOVE = Action("remove", Text("Remove", "移除"))
_REVOKE = Action("revoke", Text("Revoke", "撤销"))
_STATES: dict[str, tuple[Text, Tone]] = {
    "held": (Text("Held", "已暂扣"), "warning"),
    "queued": (Text("Queued", "排队中"), "active"),
    "parked": (Text("Parked", "已搁置"), "neutral"),
    "delivered": (Text("Delivered", "已送达"), "active"),
    "read": (Text("Read", "已读"), "good"),
    "failed": (Text("Failed", "失败"), "bad"),
    "withdrawn": (Text("Withdrawn", "已撤回"), "neutral"),
}
_EDITED = Text("Edited by you", "已由你编辑")
_AS_SENT = Text("As it was sent", "发送时的原文")
_AS_READ = Text("What the model reads", "模型读到的原文")
_EMPTY = Text("No messages yet. Ask a session to message another one.", "还没有消息。可以让一个会话给别的会话发消息。")


class HistorySections:
    def __init__(self, directory: Directory, outbox: Outbox, browsing: Browsing, trust: Trust) -> None:
        self._directory, self._outbox, self._browsing, self._trust = directory, outbox, browsing, trust

    @hookimpl
    def sidebar_sections(self, view: View) -> list[Section]:
        return [self._messages(view), self._trusted(view)]

    @hookimpl
    def page_sections(self, part: Part, view: View) -> list[Section]:
        return [evolve(self._messages(view), search=True), self._trusted(view)] if part == "history" else []

    @hookimpl
    def sidebar_action(self, tx: Transaction, section: str, item: str, action: str) -> None:
        self.page_action(tx, section, item, action)

    @hookimpl
    def page_action(self, tx: Transaction, section: str, item: str, action: str) -> None:
        if (section, action) == ("messages", _REMOVE.id) and not self._outbox.remove(MessageId(item)):
            cause = "That message has already been read, or has failed."
            raise Refusal("too_late", cause, zh="这条消息已被读取或已失败。")
        if (section, action) == ("trusted", _REVOKE.id) and not self._trust.revoke(tx, item):
            raise Refusal("not_found", "That permission has already been revoked.", zh="这项许可已被撤销。")

    def _messages(self, view: View) -> Section:
        session, selection = view.session_id, view.of("messages")
        counts = self._browsing.counts(session)
        filters = tuple(Filter(state, label, counts.get(state, 0)) for state, (label, _) in _STATES.items())
        messages, following = self._browsing.page(session, selection)
        items = tuple(self._message(session, message) for message in messages)
        paging = Paging(sum(counts.values()), following, filters)
        return Section("messages", Text("Messages", "消息"), items, 80, _EMPTY, paging=paging)

    def _message(self, session: SessionId | None, message: Message) -> Item:
        state, tone = _STATES["withdrawn" if message.code == "withdrawn" else message.state]
        note = Text.of(" · ").join([_EDITED if message.edited else "", reason_of(message).capitalized()])
        link = message.sender if message.recipient == session else message.recipient
        item = Item(message.id, self._title(session, message), note, message.body, state, tone, message.created, link)
        if message.edited:
            item = evolve(item, body=message.edited, details=((_AS_SENT, message.body),))
        elif message.is_notice and "shown" in message.data:
            item = evolve(item, body=Text(**message.data["shown"]), details=((_AS_READ, message.body),))
        # A held one is answered among the holds, where it is shown whole.
        return item if message.is_settled or message.state == "held" else evolve(item, actions=(_REMOVE,))

    def _title(self, session: SessionId | None, message: Message) -> Text:
        if message.is_notice and (session or message.sender == message.recipient):
            title = Text("Notice about “{sender}”", "关于「{sender}」的通知")
        elif message.is_notice:
            title = Text("Notice to “{recipient}” about “{sender}”", "给「{recipient}」的通知，关于「{sender}」")
        elif session is None:
            title = Text.of("{sender} → {recipient}")
        elif session == message.recipient:
            title = Text("From “{sender}”", "来自「{sender}」")
        else:
            title = Text("To “{recipient}”", "发给「{recipient}」")
        sender = self._directory.name_of(message.sender, message.sender_title)
        return title.format(sender=sender, recipient=self._directory.name_of(message.recipient))

    def _trusted(self, view: View) -> Section:
        pairs = self._trust.pairs(view.session.place if view.session else None)
        return Section("trusted", Text("Always allowed", "始终允许"), tuple(map(_permission, pairs)), order=86)


def _permission(pair: TrustedPair) -> Item:
    title = " ↔ ".join(PureWindowsPath(place).name or place for place in (pair.first, pair.second))
    note = Text(f"Messages between {pair.first} and {pair.second}", f"{pair.first} 与 {pair.second} 之间的消息")
    return Item(str(pair.id), title, note, at=pair.at, actions=(_REVOKE,))
