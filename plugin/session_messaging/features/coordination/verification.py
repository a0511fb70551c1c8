"""Requests to check a claim, and their verdicts. Both travel as ordinary messages."""

import secrets
from itertools import islice
from typing import Literal

from attrs import frozen

from session_messaging.api import (
    ANSWERS_NOTHING,
    Context,
    Draft,
    Kind,
    Message,
    MessageId,
    Messaging,
    Refusal,
    Session,
    SessionId,
    Silence,
    Text,
    Transaction,
    hookimpl,
    quote,
    shorten,
)
from session_messaging.features.coordination.counts import EventCounts

Verdict = Literal["confirmed", "refuted", "inconclusive", "declined"]

_ASK = "Check this claim yourself, taking nothing on trust, then call session_verdict with request_id {}."
_ANSWER = "This is its verdict on your request {}. It needs no reply."
VERIFY = Kind("verify", request="until_reply", local=True)
_EXCERPT = 200
_SHOWN = 5
_UNCHECKED = Text("It gave no verdict, so the claim is unchecked.", "对方没有给出结论，该说法未经核实。")
_NO_VERDICT_YET = Text("It is idle, and has given no verdict yet.", "对方已空闲，尚未给出结论。")


@frozen
class Check:
    id: str
    message: MessageId
    asker: SessionId
    #: The start of the claim, to name it by.
    claim: str
    verdict: Verdict | None


class Verification:
    """A request lasts as long as its message is kept."""

    def __init__(self, context: Context, messaging: Messaging, counts: EventCounts) -> None:
        self._store, self._messaging, self._counts = context.store, messaging, counts

    def ask(
        self, tx: Transaction, asker: Session, verifier: Session, claim: str, evidence: str
    ) -> tuple[Message, bool]:
        """The message, with the request's id in its data, and whether it is a repeat."""
        key = f"v{secrets.token_hex(5)}"
        body = _paragraphs(Claim=claim, Evidence=evidence)
        draft = Draft(
            asker,
            verifier,
            body,
            kind=VERIFY.name,
            hint=_ASK.format(key),
            data={"request_id": key},
            answers=ANSWERS_NOTHING,
        )
        message, repeat = self._messaging.post(tx, draft)
        if not repeat:
            excerpt = shorten(claim, _EXCERPT)
            row = (key, message.id, asker.id, verifier.id, excerpt)
            tx.run("INSERT INTO verifications VALUES (?, ?, ?, ?, ?, NULL)", row)
        return message, repeat

    def answer(
        self, tx: Transaction, verifier: Session, key: str, verdict: Verdict, rationale: str, evidence: str
    ) -> tuple[Message, Session]:
        """The verdict's message, and the session that it goes to."""
        request = self._named(verifier, key) if key else self._only(verifier)
        if (asker := self._messaging.session(request.asker)) is None:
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
        message, _ = self._messaging.post(tx, draft)
        tx.run("UPDATE verifications SET verdict = ? WHERE id = ?", (verdict, request.id))
        if verdict == "refuted":
            self._counts.count(tx, "refutations")
        return message, asker

    @hookimpl
    def request_unanswered(self, tx: Transaction, silence: Silence) -> Literal["close"] | None:
        """Silence must not leave the asker waiting. The core tells it if a turn that it started ends badly."""
        request = silence.request
        if request.kind != VERIFY.name or (silence.started and silence.ending != "completed"):
            return None
        news = f"{silence.reader.label} ended its turn with no verdict on {request.data['request_id']}."
        text = f"{news} Treat the claim as unchecked."
        self._messaging.tell_sender(
            tx, request, "silent", text, wake=silence.ending != "stopped", at=silence.at, shown=_UNCHECKED
        )
        return "close"

    @hookimpl
    def request_delayed(self, tx: Transaction, silence: Silence) -> None:
        request = silence.request
        if request.kind == VERIFY.name:
            news = f"{silence.reader.label} is idle, and has given no verdict on {request.data['request_id']} yet."
            self._messaging.tell_sender(
                tx, request, "delayed", f"{news} It may still come.", at=silence.at, shown=_NO_VERDICT_YET
            )

    def _named(self, verifier: Session, key: str) -> Check:
        found = self._read(verifier, "id = ?", key)
        if not found:
            raise Refusal(
                "no_request",
                f"You have read no request {quote(key)}.",
                "Only the session that was asked can give its verdict.",
            )
        if found[0].verdict:
            raise Refusal(
                "already_answered",
                f"You already gave the verdict {found[0].verdict} on {key}.",
                "To add to it, send a message.",
            )
        return found[0]

    def _only(self, verifier: Session) -> Check:
        found = self._read(verifier, "verdict IS NULL")
        if not found:
            raise Refusal("no_request", "No request waits for your verdict.", "To give an opinion, send a message.")
        if len(found) > 1:
            listed = "; ".join(f"{request.id} {quote(request.claim)}" for request in found)
            raise Refusal("ambiguous", f"Several requests wait for your verdict: {listed}.", "Give request_id.")
        return found[0]

    def _read(self, verifier: Session, condition: str, *values: object) -> list[Check]:
        """The latest requests that `verifier` has read. A held one must not be answered, or shown, before its time."""
        sql = f"SELECT id, message, asker, claim, verdict FROM verifications WHERE verifier = ? AND {condition}"
        checks = (Check(*row) for row in self._store.all(f"{sql} ORDER BY rowid DESC", (verifier.id, *values)))
        return list(islice(filter(self._was_read, checks), _SHOWN))

    def _was_read(self, check: Check) -> bool:
        message = self._messaging.message(check.message)
        return message is not None and message.state == "read"


def _paragraphs(**parts: str) -> str:
    return "\n\n".join(f"{heading}: {text}" for heading, text in parts.items() if text.strip())
