"""The settings of the `session-messaging` row."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Annotated, ClassVar, Literal

from attrs import frozen

from session_messaging.errors import BadSetting
from session_messaging.messaging.places import canonical
from session_messaging.runtime import About
from session_messaging.values import Text

MAX_LISTED = 100
ALL_WORKSPACES = "*"


def workspace_pattern(text: str) -> re.Pattern[str]:
    """`/regex/i` as a regular expression, and anything else as a substring. Neither minds case."""
    regex = re.fullmatch(r"/(.+)/(i?)", text)
    if not regex:
        path = os.path.expanduser(text)  # noqa: PTH111
        spellings = {path.replace("\\", "/").rstrip("/") or "/"}
        if Path(path).is_absolute():
            spellings.add(canonical(path))
        return re.compile("|".join(map(re.escape, spellings)), re.IGNORECASE)
    if regex[2]:
        return re.compile(regex[1], re.IGNORECASE)
    # `/srv/prod/` may be a path or an expression. Holding on either reading is the safe one.
    return re.compile(f"{regex[1]}|{re.escape(text[:-1])}", re.IGNORECASE)


@frozen
class Config:
    labels: ClassVar = {
        "crossWorkspace": Text("Reach other workspaces", "联系其他工作区"),
        "maxMessageBytes": Text("Largest message", "单条消息上限"),
        "listLimit": Text("Sessions in a listing", "列表显示的会话数"),
        "searchConversations": Text("Search conversations", "搜索对话内容"),
        "createLimit": Text("New sessions in a day", "每天新建会话数"),
        "maxTurns": Text("Turns for one prompt", "每条指令的轮次额度"),
        "maxHops": Text("Messages in a row", "连续转发次数"),
        "maxMessagesPerMinute": Text("Messages in a minute", "每分钟消息数"),
        "maxUnread": Text("Unread messages", "未读消息数"),
        "maxUnreadBytes": Text("Unread bytes", "未读消息字节数"),
        "trustedWorkspaces": Text("Trusted workspaces", "受信任的工作区"),
        "inbound": Text("Incoming messages", "收到消息时"),
        "inbound.accept": Text("Accept", "接收"),
        "inbound.hold": Text("Hold for approval", "暂扣待批"),
        "inbound.refuse": Text("Refuse", "拒收"),
        "scope": Text("Scope", "联系范围"),
        "scope.host": Text("Every workspace", "所有工作区"),
        "scope.same-root": Text("Folders above and below", "上下级目录"),
        "scope.same-cwd": Text("Own folder only", "仅当前目录"),
        "allowCwds": Text("Further folders", "另外允许的目录"),
        "approvalWorkspaces": Text("Protected workspaces", "受保护的工作区"),
        "approvalTimeoutSeconds": Text("Seconds to approve", "批准时限（秒）"),
    }

    cross_workspace: Annotated[
        bool, About("Let sessions reach sessions of other workspaces.", zh="允许会话联系其他工作区的会话。")
    ] = True
    max_message_bytes: Annotated[
        int,
        About(
            "Largest message in UTF-8 bytes, header included.", 512, 1 << 20, "单条消息的 UTF-8 字节上限，含来源说明。"
        ),
    ] = 65536
    list_limit: Annotated[
        int, About("Sessions that session_list shows by default.", 1, MAX_LISTED, "session_list 默认显示的会话数。")
    ] = 20
    search_conversations: Annotated[
        bool,
        About(
            "Let session_list find sessions by what was said in them. Switching it off empties the index.",
            zh="允许 session_list 按对话内容查找会话。关闭后会清空索引。",
        ),
    ] = True
    create_limit: Annotated[
        int,
        About(
            "Sessions that one session and all it opened may open in 24 hours.",
            0,
            zh="一个会话连同它开出的会话，24 小时内最多新开的会话数。",
        ),
    ] = 10
    max_turns: Annotated[
        int,
        About(
            "Turns that one message from a person may set off, before a person is asked.",
            1,
            zh="一条用户消息最多可引发的轮次数，用完后须经批准。",
        ),
    ] = 250
    max_hops: Annotated[
        int,
        About("Messages in a row with no person writing, before one is held.", 1, zh="无人发言时最多连续转发的次数。"),
    ] = 16
    max_messages_per_minute: Annotated[
        int,
        About("Messages from one session to another in a minute.", 1, zh="一个会话每分钟最多发给同一会话的消息数。"),
    ] = 20
    max_unread: Annotated[int, About("Unread messages for one session.", 1, zh="每个会话最多积压的未读消息数。")] = 100
    max_unread_bytes: Annotated[
        int, About("UTF-8 bytes of unread messages for one session.", 1, zh="每个会话最多积压的未读消息字节数。")
    ] = 262144
    trusted_workspaces: Annotated[
        tuple[str, ...],
        About(
            'Folders whose sessions may write to each other unasked. "*" means all.',
            zh="这些目录下的会话可以互发消息，无须批准。“*” 表示所有目录。",
        ),
    ] = ()
    inbound: Annotated[
        Literal["accept", "hold", "refuse"],
        About("Accept incoming messages, hold them for a person, or refuse them.", zh="接收、暂扣待批，或拒收消息。"),
    ] = "accept"
    scope: Annotated[
        Literal["host", "same-root", "same-cwd"],
        About(
            "Reach every workspace, only folders above or below one's own, or only one's own.",
            zh="可联系所有工作区、仅上下级目录，或仅当前目录。",
        ),
    ] = "host"
    allow_cwds: Annotated[
        tuple[str, ...],
        About(
            "Folders that may be reached besides what scope allows. With scope host, the only other ones.",
            zh="在联系范围之外还允许联系的目录。范围为所有工作区时，其他目录只限这些。",
        ),
    ] = ()
    approval_workspaces: Annotated[
        tuple[str, ...],
        About(
            "Hold messages into workspaces that match a substring or /regex/i.",
            zh="发往匹配这些子串或 /正则/i 的工作区的消息须经批准。",
        ),
    ] = ()
    approval_timeout_seconds: Annotated[
        int, About("How long such a hold waits before it fails.", 1, 365 * 86400, "此类待批消息等待多少秒后失败。")
    ] = 300

    def __attrs_post_init__(self) -> None:
        for text in self.approval_workspaces:
            try:
                workspace_pattern(text)
            except re.error as error:
                raise BadSetting(
                    f'"approvalWorkspaces" holds {text}, a bad regular expression: {error}.',
                    f"{text} 不是有效的正则表达式。",
                ) from error
        _require_absolute("allowCwds", self.allow_cwds)
        _require_absolute("trustedWorkspaces", [each for each in self.trusted_workspaces if each != ALL_WORKSPACES])


def _require_absolute(setting: str, folders: Iterable[str]) -> None:
    for folder in folders:
        if not (folder.startswith(("/", "~")) or PureWindowsPath(folder).is_absolute()):
            raise BadSetting(
                f'"{setting}" holds "{folder}", which is not an absolute path.', f"{folder} 不是绝对路径。"
            )
