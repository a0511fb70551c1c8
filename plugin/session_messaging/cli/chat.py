"""The scripted model of `demo --web`, once the story is over and the person types."""

import re

from session_messaging.testing import Call, Step

HELP = """\
I am a script, not a model, but my tools are real. Type one of these:

| Type | 或输入 | I then |
|---|---|---|
| `list` | `列出` | list the other sessions |
| `tell Release notes: hello` | `告诉 Release notes：你好` | message that session, which answers |
| `open Tests: run them` | `新建 测试：跑一遍` | open a session, which reports back |
"""
_ANSWER = "Got it / 收到: "
_ORDER = re.compile(r"^\s*(?:(list\b|列出)|(?:(tell |ask |告诉)|open |新建)\s*(.+?)\s*[:：]\s*(.+))", re.I | re.M)


def chat(step: Step) -> str | Call:
    for sender, body in step.relays:
        if sender and not body.startswith(_ANSWER):
            return _ANSWER + body
    if step.relays:
        return "The answer is here. / 已收到回复。"
    if step.result is not None:
        return f"```text\n{step.result}\n```"
    if not (order := _ORDER.search(_typed(step))):
        return HELP
    listing, telling, title, text = order.groups()
    if listing:
        return Call("session_list", all_workspaces=True)
    if telling:
        return Call("session_send_message", session_id=title, message=text)
    return Call("session_create", title=title, message=text)


def _typed(step: Step) -> str:
    """`Step.text` joins the person's words to the context that DSH adds, with nothing between."""
    return "\n".join(block.get("text", "") for block in step.request["messages"][-1]["content"])
