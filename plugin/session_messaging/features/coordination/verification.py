"""Requests to check a claim, and their verdicts. Both travel as ordinary messages. Changes need `Store.write`."""

import secrets
from typing import Literal

from attrs import frozen

from session_messaging.errors import Refusal
from session_messaging.features.coordination.tally import Tally
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.runtime import Context
from session_messaging.values import (
    ANSWERS_NOTHING,
    Draft,
    Message,
    MessageId,
    Session,
    SessionId,
    TurnEnd,
    quote,
    shorten,
)

Verdict = Literal["confirmed", "refuted", "inconclusive", "declined"]

_ASK = "Check this claim yourself, taking nothing on trust, then call session_verdict with request_id {}."
_ANSWER = "This is its verdict on your request {}. It needs no reply."
_EXCERPT = 200
_SHOWN = 5


@frozen
class Request:
    id: str
    message: MessageId
    asker: SessionId
    #: The start of the claim, to name it by.
    claim: str
    verdict: Verdict | None


class Verification:
    """A request lasts as long as its message is kept."""

    def __init__(self, context: Context, messaging: Messaging, tally: Tally) -> None:
        self._store, self._messaging, self._tally = context.store, messaging, tally

    def ask(self, asker: Session, verifier: Session, claim: str, evidence: str) -> tuple[Message, bool]:
        """The message, with the request's id in its data, and whether it is a repeat."""
        key = f"v{secrets.token_hex(5)}"
        body = _paragraphs(Claim=claim, Evidence=evidence)
        draft = Draft(
            asker,
            verifier,
            body,
            kind="verify",
            hint=_ASK.format(key),
            data={"request_id": key},
            answers=ANSWERS_NOTHING,
        )
        message, repeat = self._messaging.outbox.post(draft)
        if not repeat:
            excerpt = shorten(claim, _EXCERPT)
            row = (key, message.id, asker.id, verifier.id, excerpt)
            self._store.run("INSERT INTO verifications VALUES (?, ?, ?, ?, ?, NULL)", row)
        return message, repeat

    def answer(
        self, verifier: Session, key: str, verdict: Verdict, rationale: str, evidence: str
    ) -> tuple[Message, Session]:
        """The verdict's message, and the session that it goes to."""
        request = self._named(verifier, key) if key else self._only(verifier)
        if (asker := self._messaging.directory.get(request.asker)) is None:
            raise Refusal("not_found", "The session that asked no longer exists, so it needs no verdict.")
        draft = Draft(
            verifier,
            asker,
            _paragraphs(Verdict=verdict, Claim=request.claim, Reason=rationale, Evidence=evidence),
            "steer" if verdict == "refuted" else "queue",
            kind="verdict",
            hint=_ANSWER.format(request.id),
            data={"request_id": request.id},
            id=MessageId(f"{request.message}.verdict"),
            answers=request.message,
            invited=True,
            metered=False,  # There is one verdict for each request, and requests are metered.
        )
        message, _ = self._messaging.outbox.post(draft)
        self._store.run("UPDATE verifications SET verdict = ? WHERE id = ?", (verdict, request.id))
        if verdict == "refuted":
            self._tally.count("refutations")
        return message, asker

    @hookimpl
    def turn_ended(self, turn: TurnEnd) -> None:
        """Silence must not leave the asker waiting. The core tells it if a turn that it started ends badly."""
        verifier, wake = turn.session, turn.ending != "stopped"
        for message in (key for key in turn.messages if turn.ending == "completed" or not verifier.reading[key]):
            for request in self._read(verifier, "message = ? AND unanswered", message):
                text = f"{verifier.label} ended its turn with no verdict on {request.id}. Treat the claim as unchecked."
                self._messaging.notices.notify(
                    f"{message}.silent",
                    request.asker,
                    text,
                    about=verifier,
                    wake=wake,
                    hop=verifier.hop + 1,
                    at=turn.at,
                )

    def _named(self, verifier: Session, key: str) -> Request:
        found = self._read(verifier, "verifications.id = ?", key)
        if not found:
            text = f"You have read no request {quote(key)}. Only the session that was asked can give its verdict."
            raise Refusal("no_request", text)
        if found[0].verdict:
            text = f"You already gave the verdict {found[0].verdict} on {key}. To add to it, send a message."
            raise Refusal("already_answered", text)
        return found[0]

    def _only(self, verifier: Session) -> Request:
        found = self._read(verifier, "verdict IS NULL")
        if not found:
            raise Refusal("no_request", "No request waits for your verdict. To give an opinion, send a message.")
        if len(found) > 1:
            listed = "; ".join(f"{request.id} {quote(request.claim)}" for request in found)
            raise Refusal("ambiguous", f"Several requests wait for your verdict: {listed}. Give request_id.")
        return found[0]

    def _read(self, verifier: Session, condition: str, *values: object) -> list[Request]:
        """The latest requests that `verifier` has read. A held one must not be answered, or shown, before its time."""
        rows = self._store.all(
            f"""SELECT verifications.id, message, asker, claim, verdict
            FROM verifications CROSS JOIN messages ON messages.id = message
            WHERE verifier = ? AND state = 'read' AND {condition} ORDER BY verifications.rowid DESC LIMIT {_SHOWN}""",
            (verifier.id, *values),
        )
        return [Request(*row) for row in rows]


def _paragraphs(**parts: str) -> str:
    return "\n\n".join(f"{heading}: {text}" for heading, text in parts.items() if text.strip())
