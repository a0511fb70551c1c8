"""Why a message is held, parked or failed, in words for a person."""

from session_messaging.values import Hold, Message, Text

NEW_WORKSPACE = Hold("new_workspace", "it opens a session in a folder that is not a workspace yet")

#: By a message's `code`. Any other reason is a plugin's own, and is shown as it was written.
_CHINESE = {
    # Held
    "protected": "发往该工作区的消息都须经批准",
    "rights": "接收方的权限比发送方更大",
    "workspace": "接收方能写入发送方无权写入的工作区",
    "new_workspace": "它要在一个尚不是工作区的文件夹中新建会话",
    "allowance": "引发它的那条用户消息已用完轮次额度",
    "hops": "无人发言时，会话之间连续往来的消息已达上限",
    "inbound": "已设为所有消息都须经批准",
    "behind": "发给该会话的上一条消息仍被暂扣",
    # Parked
    "context": "作为上下文发送，不唤醒对方",
    "old": "消息已超过 24 小时",
    "stopped": "该会话已被人停止",
    "cannot_wake": "运行该会话的程序无法唤醒它",
    "paused": "会话之间的所有工作已被人暂停",
    # Failed
    "refused": "已被人拒绝",
    "expired": "超时未获批准",
    "withdrawn": "已不再需要",
    "removed": "已被人移除",
    "not_found": "找不到该会话",
    "archived": "该会话已归档",
    "subagent": "子代理不能接收消息",
    "out_of_scope": "按当前设置，该会话不在可联系的范围内",
    "inbound_refused": "对方已设为拒收消息",
    "too_large": "消息太长",
    "inbox_full": "对方的未读消息太多",
    "undeliverable": "多次投递均未成功",
    "unsupported": "运行该会话的程序不支持此操作",
    "policy_failed": "有插件在检查它时出错",
    "git_failed": "git 无法为新会话创建 worktree",
    "cannot_run": "无法运行 git",
    "bad_worktree": "无法为新会话创建 worktree",
    "local_only": "它不能发往其他机器",
    "malformed": "对方的机器无法解析它",
    "forgotten": "对方的机器丢失了它的记录",
    "remote_refused": "对方的机器拒收了它",
    "session_ended": "该会话在读到它之前已结束",
    "send_failed": "HAPI hub 未能接收它",
    "resume_failed": "无法唤醒该会话",
}


def reason_of(message: Message) -> Text:
    """It has no capital and no full stop, and is empty if the message's state needs no reason."""
    # A failure's reason may go on with a second sentence, which tells a model what to do.
    reason = message.reason.partition(". ")[0] if message.state == "failed" else message.reason
    chinese = _CHINESE.get(message.code, reason) if reason else ""
    if message.code != NEW_WORKSPACE.code and reason.endswith(NEW_WORKSPACE.reason):
        chinese += f"，而且{_CHINESE[NEW_WORKSPACE.code]}"
    return Text(reason, chinese)
