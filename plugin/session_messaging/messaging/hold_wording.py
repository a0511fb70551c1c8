"""What a person reads about a hold, the same in the prompt, on the page and in `/messages`."""

from attrs import frozen

from session_messaging.messaging.causes import Causes
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.holds import Held
from session_messaging.messaging.reasons import reason_of
from session_messaging.values import Session, SessionId, Text, quote

#: By the code of a hold: the choice that also allows more of the same.
_WIDER = {
    "workspace": Text("Always between these two workspaces", "这两个工作区之间始终允许"),
    "hops": Text("Let these two go on until the allowance ends", "让这两个会话继续，直到额度用完"),
}


@frozen
class Description:
    question: Text
    why: Text
    #: Every message that a yes covers, whole.
    bodies: tuple[str, ...] = ()
    wider: Text | None = None


class HoldWording:
    def __init__(self, directory: Directory, causes: Causes) -> None:
        self._directory, self._causes = directory, causes

    def describe(self, held: Held) -> Description:
        return self._allowance(held) if held.is_allowance else self._pair(held)

    def _allowance(self, held: Held) -> Description:
        cost = self._causes.cost(held.first.cause)
        question = Text(
            "Allow {more} more turns for the prompt in {where}?", "允许 {where} 中的那条消息再用 {more} 轮吗？"
        )
        why = Text(
            "It has set off {turns} turns, which used {tokens} tokens. Messages waiting: {waiting}.",
            "它已引发 {turns} 轮，用了 {tokens} 个 token。等待中的消息：{waiting} 条。",
        )
        return Description(
            question.format(more=self._causes.max_turns, where=self._quoted(cost.session)),
            why.format(turns=cost.turns, tokens=f"{cost.tokens:,}", waiting=len(held.messages)),
        )

    def _pair(self, held: Held) -> Description:
        first, recipient = held.first, self._session(held.first.recipient)
        question = Text("Let {sender} message {recipient}?", "允许 {sender} 给 {recipient} 发消息吗？")
        if recipient.origin.opening is not None and recipient.origin.creator == first.sender:
            question = Text(
                "Let {sender} open the session {recipient} in {folder}?",
                "允许 {sender} 在 {folder} 中新建会话 {recipient} 吗？",
            )
        why = Text("Held because {reason}. Workspace: {workspace}", "暂扣原因：{reason}。工作区：{workspace}")
        if first.code == "workspace":
            why = Text(why.en + " (the sender's is {own})", why.zh + "（发送方在 {own}）")
        names = {"sender": self._quoted(first.sender, first.sender_title), "recipient": self._quoted(recipient.id)}
        return Description(
            question.format(**names, folder=recipient.cwd or recipient.workspace),
            why.format(
                reason=reason_of(first), workspace=recipient.workspace, own=self._session(first.sender).workspace
            ),
            tuple(message.edited or message.body for message in held.messages),
            _WIDER.get(first.code),
        )

    def _quoted(self, key: SessionId, last_known: str = "") -> Text:
        name = self._directory.name_of(key, last_known)
        return Text(quote(name.en), quote(name.zh))

    def _session(self, key: SessionId) -> Session:
        return self._directory.get(key) or Session(key, "")
