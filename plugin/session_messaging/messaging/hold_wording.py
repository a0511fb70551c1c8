"""What a person reads about a hold, the same in the prompt, in the sidebar and in `/messages`."""

from attrs import frozen

from session_messaging.messaging.causes import Causes
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.holds import Held
from session_messaging.sidebar import Text
from session_messaging.values import Session, SessionId, quote

#: A message's `reason` by its `code`. Any other is shown in English.
REASONS_ZH = {
    "protected": "对方的工作区在 approvalWorkspaces 中",
    "rights": "接收方的权限比发送方更大",
    "workspace": "接收方能写入发送方无权写入的工作区",
    "new_workspace": "它要在一个尚不是工作区的文件夹中新建会话",
    "allowance": "引发它的那条用户消息已用完轮次额度（maxTurns）",
    "hops": "无人发言时，会话之间连续往来的消息已达上限",
    "inbound": "所有消息都须经批准（inbound: hold）",
    "behind": "发给该会话的上一条消息仍被暂扣",
    "context": "作为上下文发送，不唤醒对方",
    "old": "消息已超过 24 小时",
    "stopped": "该会话已被人停止",
    "cannot_wake": "运行该会话的程序无法唤醒它",
    "refused": "已被人拒绝",
    "expired": "超时未获批准",
    "withdrawn": "已撤回",
    "removed": "已被人移除",
    "not_found": "该会话已不存在",
    "archived": "该会话已归档",
}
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
        cost, more = self._causes.cost(held.first.cause), self._causes.max_turns
        title, waiting = quote(self._session(cost.session).title), len(held.messages)
        return Description(
            Text(f"Allow {more} more turns for the prompt in {title}?", f"允许 {title} 中的那条消息再用 {more} 轮吗？"),
            Text(
                f"It has set off {cost.turns} turns, which used {cost.tokens:,} tokens. Messages waiting: {waiting}.",
                f"它已引发 {cost.turns} 轮，用了 {cost.tokens:,} 个 token。等待中的消息：{waiting} 条。",
            ),
        )

    def _pair(self, held: Held) -> Description:
        first, recipient = held.first, self._session(held.first.recipient)
        origin, target = quote(first.sender_title), quote(recipient.title)
        why = Text(
            f"Held because {first.reason}. Workspace: {recipient.workspace}",
            f"暂扣原因：{REASONS_ZH.get(first.code, first.reason)}。工作区：{recipient.workspace}",
        )
        if first.code == "workspace":
            own = self._session(first.sender).workspace
            why = Text(f"{why.en} (the sender's is {own})", f"{why.zh}（发送方在 {own}）")
        return Description(
            Text(f"Let {origin} message {target}?", f"允许 {origin} 给 {target} 发消息吗？"),
            why,
            tuple(message.body for message in held.messages),
            _WIDER.get(first.code),
        )

    def _session(self, key: SessionId) -> Session:
        return self._directory.get(key) or Session(key, "", key)


def both(text: Text) -> str:
    """For a place that does not know the person's language."""
    return f"{text.en} / {text.zh}"
