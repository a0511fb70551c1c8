"""What this DSH release does not give us, as the bridge finds it, and how that is put to a model and to a person."""

from collections.abc import Mapping, Sequence

from session_messaging.errors import Refusal
from session_messaging.sidebar import Text

#: The capabilities that `bridge/release.js` checks, and `tools`, for a tool that DSH rejects.
CAPABILITIES = {
    "deliver": Text("Sending and receiving messages", "收发消息"),
    "resume": Text("Waking stored sessions", "唤醒未加载的会话"),
    "create": Text("Opening sessions", "新建会话"),
    "models": Text("Choosing a new session's model", "为新会话选择模型"),
    "run": Text("Giving a new session a worktree", "为新会话创建 worktree"),
    "list": Text("Listing stored sessions", "列出未加载的会话"),
    "read": Text("Reading stored conversations", "读取会话记录"),
    "archive": Text("Closing sessions", "关闭会话"),
    "ask": Text("Asking a person in DSH's prompt", "通过 DSH 的提示框询问"),
    "configure": Text("Changing settings on the page", "在页面上修改设置"),
    "interrupt": Text("Stopping cancelled or paused work", "停止已取消或已暂停的工作"),
    "tools": Text("Offering every tool", "提供全部工具"),
}
_CURE = Text(
    "Upgrade session-messaging, or go back to a DSH release that its README lists.",
    "请升级 session-messaging，或改用其 README 列出的 DSH 版本。",
)


def explain(capability: str, missing: Sequence[str]) -> Text:
    name, members = CAPABILITIES[capability], ", ".join(missing)
    return Text(refusal(capability, missing).text, f"此 DSH 版本缺少 {members}，因此无法{name.zh}。{_CURE.zh}")


def refusal(capability: str, missing: Sequence[str]) -> Refusal:
    cause = f"{CAPABILITIES[capability].en} does not work with this DSH release, which lacks {', '.join(missing)}."
    return Refusal("unsupported", cause, _CURE.en)


class Release:
    def __init__(self) -> None:
        self._missing: dict[str, Sequence[str]] = {}

    @property
    def lacking(self) -> dict[str, Text]:
        """Each capability that does not work, with its cause and cure."""
        return {capability: explain(capability, missing) for capability, missing in self._missing.items() if missing}

    @property
    def refusals(self) -> dict[str, Refusal]:
        """The same, for a model."""
        return {capability: refusal(capability, missing) for capability, missing in self._missing.items() if missing}

    def note(self, missing: Mapping[str, Sequence[str]]) -> None:
        self._missing |= missing

    def note_rejected_tool(self, name: str, error: str) -> None:
        rejected = [*self._missing.get("tools", ()), f"a place for {name} ({error})"]
        self._missing["tools"] = list(dict.fromkeys(rejected))

    def has(self, capability: str) -> bool:
        return not self._missing.get(capability)

    def require(self, *capabilities: str) -> None:
        for capability in capabilities:
            if not self.has(capability):
                raise self.refusals[capability]
