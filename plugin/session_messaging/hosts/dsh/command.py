"""`/messages`: a person's view of what is held, and their yes or no. The model never sees it."""

from session_messaging.errors import Refusal
from session_messaging.messaging import Messaging
from session_messaging.store import Store
from session_messaging.values import Message, SessionId, quote, shorten

DEFINITION = {
    "name": "messages",
    "description": "Show, allow or refuse held session messages / 查看、允许或拒绝暂扣的会话消息",
    "input": {"hint": "[allow | refuse] [id]"},
}
_VERBS = {"allow": True, "允许": True, "refuse": False, "拒绝": False}
_EXCERPT = 200


async def run(messaging: Messaging, store: Store, session: SessionId, line: str) -> str:
    verb, *rest = line.lower().split() or [""]
    if not verb:
        holds = messaging.holds.waiting()
        count = sum(map(len, holds))
        # DSH shows only the first line until it is unfolded.
        summary = f"{count} held. / 暂扣 {count} 条。" if holds else "No message is held. / 没有暂扣的消息。"
        return "\n\n".join([summary, *(_describe(messaging, held) for held in holds)])
    if verb not in _VERBS or len(rest) > 1:
        raise Refusal("bad_arguments", "Use /messages, /messages allow <id> or /messages refuse <id>.")
    if not rest:
        here = messaging.holds.waiting(session)
        if len(here) != 1:
            raise Refusal("bad_arguments", f"This session has {len(here)} holds. Give an id that /messages shows.")
        rest = [here[0][0].id]
    count = await store.write(messaging.holds.decide, rest[0], allow=_VERBS[verb])
    return f"Allowed {count}. / 已允许 {count} 条。" if _VERBS[verb] else f"Refused {count}. / 已拒绝 {count} 条。"


def _describe(messaging: Messaging, held: list[Message]) -> str:
    first, recipient = held[0], messaging.directory.get(held[0].recipient)
    pair = f"{quote(first.sender_title)} → {quote(recipient.title if recipient else first.recipient)}"
    bodies = [quote(shorten(message.body, _EXCERPT)) for message in held]
    answers = [f"/messages {verb} {first.id}" for verb in ("allow", "refuse")]
    return "\n  ".join([f"{pair}, because {first.reason}:", *bodies, *answers])
