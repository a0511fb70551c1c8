"""`/messages`: a person's view of what is held, and their yes or no. The model never sees it."""

import json

from session_messaging.errors import Refusal
from session_messaging.messaging import Messaging
from session_messaging.messaging.hold_wording import both
from session_messaging.messaging.holds import Held
from session_messaging.store import Store
from session_messaging.values import Answer

DEFINITION = {
    "name": "messages",
    "description": "Show, allow or refuse held session messages / 查看、允许或拒绝暂扣的会话消息",
    "input": {"hint": "[allow | always | refuse] [id]"},
}
_VERBS: dict[str, Answer] = {
    "allow": True,
    "允许": True,
    "always": "wider",
    "始终允许": "wider",
    "refuse": False,
    "拒绝": False,
}


async def run(messaging: Messaging, store: Store, line: str) -> str:
    verb, *ids = line.split() or [""]
    if (verb and verb.lower() not in _VERBS) or len(ids) > 1:
        raise Refusal("bad_arguments", "Use /messages, /messages allow <id> or /messages refuse <id>.")
    if not ids:  # An answer covers only what was shown, so without an id there is only the list.
        return _list(messaging)
    answer = _VERBS[verb.lower()]
    count = await store.transact(lambda tx: messaging.decide(tx, messaging.find_held(ids[0]), answer))
    return f"Allowed {count}. / 已允许 {count} 条。" if answer else f"Refused {count}. / 已拒绝 {count} 条。"


def _list(messaging: Messaging) -> str:
    holds = messaging.held()
    count = sum(len(held.messages) + held.more for held in holds)
    # DSH shows only the first line until it is unfolded.
    summary = f"{count} held. / 暂扣 {count} 条。" if holds else "No message is held. / 没有暂扣的消息。"
    return "\n\n".join([summary, *(_describe(messaging, held) for held in holds)])


def _describe(messaging: Messaging, held: Held) -> str:
    shown = messaging.describe_held(held)
    lines = [both(shown.question), shown.why.en, shown.why.zh]
    lines += [json.dumps(body, ensure_ascii=False) for body in shown.bodies]  # Whole, and each on one line.
    lines.append(f"/messages allow {held.id}")
    if shown.wider:
        lines.append(f"/messages always {held.id}   ({both(shown.wider)})")
    lines.append(f"/messages refuse {held.id}")
    return "\n  ".join(lines)
