"""Answers in plain words: when a reader finishes without writing back, its last words go to the sender.

This works from the request alone, because its sender may have restarted, or be on another machine.
"""

from contextlib import suppress
from typing import Literal

from attrs import evolve

from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.notices import ENDINGS, SHOWN_ENDINGS, Notices, excerpt
from session_messaging.messaging.open_requests import OpenRequests
from session_messaging.messaging.outbox import Outbox, notice_id
from session_messaging.store import Transaction
from session_messaging.values import Capability, Delivery, Draft, Kind, Message, Reply, Session, Silence, Text

ANSWER = Kind("answer")
#: The words so far of a reader that is not finished.
INTERIM = Kind("interim")
#: Why there is no answer, for a sender on another machine, where no notice can go.
NO_ANSWER = Kind("no_answer")

_FOR_OTHERS = (
    "it read that, but was also working for someone else, and did not write to you."
    " If you need an answer, send it again with delivery: queue."
)
_IS_THE_ANSWER = "That counts as your answer, so your last words stay here. If it was not the result, send that too."
_NO_WORDS = "it read that, and said nothing."
_SHOWN_FOR_OTHERS = Text(
    "No answer. It was read, but that session was also working for someone else.",
    "没有回复。对方已读，但当时还在为别人工作。",
)
_SHOWN_NO_WORDS = Text("No answer. It was read, and that session said nothing.", "没有回复。对方已读，但什么也没说。")
_SHOWN_NOT_PASSED = Text(
    "Its answer could not be passed on. Read it in that session.", "回复无法转交，请到该会话中查看。"
)


class Answers:
    def __init__(self, directory: Directory, outbox: Outbox, notices: Notices, requests: OpenRequests) -> None:
        self._directory, self._outbox, self._notices, self._requests = directory, outbox, notices, requests

    def choose(self, sender: Session, recipient: Session, delivery: Delivery, wanted: bool | None) -> Reply:
        """Unless `wanted` says otherwise, a message expects an answer if it is not one itself."""
        if delivery == "context" or not recipient.can(Capability.REPORT_TURNS):
            return "optional"
        if wanted is None:
            wanted = not self._is_answering(sender, recipient)
        return "expected" if wanted else "optional"

    def advice(self, sent: Message) -> str:
        """For the receipt. A model that only says "I am on it" must learn that its result will not go back."""
        if not (sent.answers and self._requests.get(sent.answers)) or self._outbox.awaits_answer(sent.answers):
            return ""
        asked = self._outbox.get(sent.answers)
        return _IS_THE_ANSWER if asked and asked.wants_last_words else ""

    @hookimpl(trylast=True)
    def request_unanswered(self, tx: Transaction, silence: Silence) -> Literal["close"] | None:
        if not silence.request.wants_last_words:
            return None
        if silence.ending != "completed":
            self._explain(tx, silence, f"its turn {ENDINGS[silence.ending]}", SHOWN_ENDINGS[silence.ending])
        elif not self._is_sent_already(silence):
            self._pass_on(tx, silence, ANSWER)
        return "close"

    @hookimpl
    def request_delayed(self, tx: Transaction, silence: Silence) -> None:
        if silence.request.wants_last_words:
            self._pass_on(tx, silence, INTERIM)

    def _is_answering(self, sender: Session, recipient: Session) -> bool:
        """It owes `recipient` an answer, or has heard from it in this turn since a person last wrote."""
        turn = sender.turn
        if self._requests.is_open_between(recipient.id, sender.id):
            return True
        if turn.attended and turn.hop == 0:
            return False
        heard = turn.reading if sender.can(Capability.REPORT_TURNS) else self._outbox.last_read(sender.id)
        return self._outbox.is_any_from(recipient.id, heard)

    def _is_sent_already(self, silence: Silence) -> bool:
        """Its words so far went back, and it has said nothing since."""
        interim = self._outbox.get(notice_id(silence.request.id, INTERIM.name))
        return interim is not None and interim.created == silence.at

    def _pass_on(self, tx: Transaction, silence: Silence, kind: Kind) -> None:
        words = silence.last_words or ""
        if not words.strip():
            self._explain(tx, silence, _NO_WORDS, _SHOWN_NO_WORDS)
        elif not silence.for_sender:
            self._explain(tx, silence, _FOR_OTHERS, _SHOWN_FOR_OTHERS)
        elif sender := self._directory.get(silence.request.sender):
            try:
                tx.atomically(self._outbox.post, _reply(silence, sender, kind, words))
            except Refusal as refusal:
                advice = "Ask for a shorter one, or for a file." if refusal.code == "too_large" else "Tell the user."
                problem = f"what it said could not be passed on ({refusal.code}). {advice}"
                self._explain(tx, silence, problem, _SHOWN_NOT_PASSED)

    def _explain(self, tx: Transaction, silence: Silence, problem: str, shown: Text) -> None:
        request, wake = silence.request, silence.ending != "stopped"
        text = f"No answer from {silence.reader.label} to your message {excerpt(request)}: {problem}"
        sender = self._directory.get(request.sender)
        if sender and sender.machine:
            draft = evolve(_reply(silence, sender, NO_ANSWER, text), delivery="steer" if wake else "context")
            with suppress(Refusal):
                tx.atomically(self._outbox.post, draft)
        else:
            self._notices.tell_sender(tx, request, "ended", text, wake=wake, at=silence.at, shown=shown)


def _reply(silence: Silence, sender: Session, kind: Kind, body: str) -> Draft:
    """The reader did not choose to write, so this invites no reply and adds no hop."""
    request = silence.request
    return Draft(
        silence.reader,
        sender,
        body,
        kind=kind.name,
        id=notice_id(request.id, kind.name),
        answers=request.id,
        reply="none",
        hop=request.hop,
        cause=request.cause,
        created=silence.at,
        invited=True,
        metered=False,
        watched=False,
    )
