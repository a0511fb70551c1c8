"""`/messages`: a person's view of what is held, their yes or no, and Pause all. The model never sees it."""

import json
from collections.abc import Callable

from session_messaging.errors import Refusal
from session_messaging.hosts.dsh.prompt import understand, visible
from session_messaging.messaging import Messaging
from session_messaging.messaging.holds import Held
from session_messaging.store import Store
from session_messaging.values import Text

DEFINITION = {
    "name": "messages",
    "description": "Show, allow or refuse held session messages / 查看、允许或拒绝暂扣的会话消息",
    "input": {"hint": "[allow | always | refuse] [id] | pause | resume"},
}
_PAUSE, _RESUME = (["pause"], ["暂停"]), (["resume"], ["继续"])
_PAUSED = Text("All work between sessions is paused.", "会话之间的所有工作已暂停。")
_RESUMED = Text("Work between sessions goes on.", "会话之间的工作已继续。")
_USAGE = Text(
    "Use /messages, /messages allow <id>, /messages refuse <id>, /messages pause or /messages resume.",
    "用法：/messages、/messages 允许 <编号>、/messages 拒绝 <编号>、/messages 暂停 或 /messages 继续。",
)

Say = Callable[[Text], str]


async def run(messaging: Messaging, store: Store, line: str, say: Say) -> str:
    words = line.lower().split()
    if words in _PAUSE or words in _RESUME:
        await store.transact(messaging.pause if words in _PAUSE else messaging.resume)
        return say(_PAUSED if words in _PAUSE else _RESUMED)
    verb, *ids = line.split() or [""]
    answer = understand(verb)
    if (verb and answer is None) or len(ids) > 1:
        raise Refusal("bad_arguments", _USAGE.en, zh=_USAGE.zh)
    if answer is None or not ids:  # An answer covers only what was shown, so without an id there is only the list.
        return _list(messaging, say)
    count = await store.transact(lambda tx: messaging.decide(tx, messaging.find_held(ids[0]), answer))
    if answer:
        return say(Text(f"Allowed {count}.", f"已允许 {count} 条。"))
    return say(Text(f"Refused {count}.", f"已拒绝 {count} 条。"))


def _list(messaging: Messaging, say: Say) -> str:
    holds = messaging.held()
    count = sum(len(held.messages) + held.more for held in holds)
    summary = Text(f"{count} held.", f"暂扣 {count} 条。") if holds else Text("No message is held.", "没有暂扣的消息。")
    # DSH shows only the first line until it is unfolded.
    first_line = Text(" ", "").join([summary, _PAUSED if messaging.paused_since() else ""])
    return "\n\n".join([say(first_line), *(_describe(messaging, held, say) for held in holds)])


def _describe(messaging: Messaging, held: Held, say: Say) -> str:
    shown = messaging.describe_held(held)
    lines = [say(shown.question), say(shown.why)]
    lines += [visible(json.dumps(body, ensure_ascii=False)) for body in shown.bodies]  # Whole, and each on one line.
    lines.append(f"/messages allow {held.id}")
    if shown.wider:
        lines.append(f"/messages always {held.id}   ({say(shown.wider)})")
    lines.append(f"/messages refuse {held.id}")
    return "\n  ".join(lines)
