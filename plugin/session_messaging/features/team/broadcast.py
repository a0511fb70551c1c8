"""One message to several sessions, with an outcome for each."""

import asyncio
from collections.abc import Sequence
from functools import partial

from session_messaging.api import (
    ANSWERS_NOTHING,
    Delivery,
    Draft,
    Json,
    Kind,
    Messaging,
    Problem,
    Refusal,
    Result,
    Session,
    SessionId,
    quote,
)
from session_messaging.features.team.cards import Cards
from session_messaging.features.team.names import group_of

_HINT = "It went to several sessions. Reply to that id with session_send_message only if it asks you to."
BROADCAST = Kind("broadcast", {"BROADCAST": _HINT})


class Broadcast:
    def __init__(self, messaging: Messaging, cards: Cards, max_fanout: int) -> None:
        self._messaging, self._cards, self._max_fanout = messaging, cards, max_fanout

    async def send(self, caller: Session, addresses: Sequence[str], body: str, delivery: Delivery) -> Result:
        recipients: dict[SessionId, tuple[str, Session]] = {}
        outcomes: list[Result] = []
        for address in dict.fromkeys(addresses):
            try:
                for session in await self._resolve(caller, address):
                    recipients.setdefault(session.id, (address, session))
            except Refusal as refusal:
                outcomes.append(_refused(quote(address[:100]), {"address": address}, refusal))
        if len(recipients) > self._max_fanout:
            raise Refusal(
                "too_many_recipients",
                f"That is more than {self._max_fanout} sessions (maxFanout), so nothing was sent.",
                "Name only those who need it.",
            )
        # An announcement is no answer to what a member last sent, such as a question that it is waiting on.
        draft = partial(Draft, caller, kind=BROADCAST.name, hint=_HINT, answers=ANSWERS_NOTHING)
        sends = [self._send(address, draft(session, body, delivery)) for address, session in recipients.values()]
        outcomes = [*await asyncio.gather(*sends), *outcomes]
        lines = "\n".join(outcome.text for outcome in outcomes)
        if not (sent := sum(outcome.value["outcome"] != "refused" for outcome in outcomes)):
            raise Refusal("none_sent", f"Nobody got it.\n{lines}")
        return Result(f"Sent to {sent} of {len(outcomes)}.\n{lines}", {"recipients": [each.value for each in outcomes]})

    async def _resolve(self, caller: Session, address: str) -> list[Session]:
        if not address.lstrip().startswith(("#", "＃")):
            return [await self._messaging.find(caller, address)]
        if members := self._cards.members(caller, group_of(address), self._max_fanout + 1):
            return members
        raise Refusal(
            "empty_group", "No other session that you can reach is in that group.", "session_list shows groups."
        )

    async def _send(self, address: str, draft: Draft) -> Result:
        try:
            receipt = await self._messaging.send(draft)
        except Problem as refusal:  # Also a fault of the store, because the other sends may have been accepted.
            return _refused(draft.recipient.label, {"address": address, "session_id": draft.recipient.id}, refusal)
        return Result(receipt.text, {"address": address} | receipt.value)


def _refused(name: str, facts: Json, refusal: Problem) -> Result:
    value = facts | {"outcome": "refused", "code": refusal.code, "reason": refusal.text}
    return Result(f"Not sent to {name}: {refusal}", value)
