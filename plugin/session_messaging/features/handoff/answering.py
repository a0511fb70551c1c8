"""The other side of `session_ask`: when a reader finishes without a reply, send its last words, or why there are none.

It works from the question alone, because the asker may have timed out, restarted, or be on another machine.
"""

from contextlib import suppress
from typing import Literal

from attrs import evolve

from session_messaging.api import (
    Draft,
    MessageId,
    Messaging,
    Refusal,
    Session,
    Silence,
    Transaction,
    check_readable,
    hookimpl,
)
from session_messaging.features.handoff.kinds import ANSWER, ASK, LAST_WORDS_HINT, NO_ANSWER

_AGAIN = "Ask again if it still matters."
_ENDINGS = {
    "failed": f"its turn failed with an error. {_AGAIN}",
    "interrupted": f"its turn was interrupted and will not resume by itself. {_AGAIN}",
    "stopped": "a person stopped its turn. Leave it stopped.",
}


class Answering:
    def __init__(self, messaging: Messaging, *, across_workspaces: bool) -> None:
        self._messaging, self._across = messaging, across_workspaces

    @hookimpl
    def request_unanswered(self, tx: Transaction, silence: Silence) -> Literal["close"] | None:
        if silence.request.kind != ASK.name:
            return None
        if asker := self._messaging.session(silence.request.sender):
            problem = _ENDINGS.get(silence.ending) or self._answer(tx, silence, asker)
            if problem:
                self._explain(tx, silence, asker, problem)
        return "close"

    def _answer(self, tx: Transaction, silence: Silence, asker: Session) -> str:
        """Send the last words of a completed turn, or say why not."""
        if silence.last_words is None:
            return f"it read the question and sent nothing. {_AGAIN}"
        if not silence.last_words.strip():
            return f"its turn ended without a word. {_AGAIN}"
        if not (silence.for_sender or self._could_inspect(asker, silence.reader)):
            return f"it was busy with other work and did not reply. {_AGAIN}"
        answer = evolve(
            _reply(silence, asker, "answer"), body=silence.last_words, kind=ANSWER.name, hint=LAST_WORDS_HINT
        )
        try:
            self._messaging.post(tx, answer)
        except Refusal as refusal:
            advice = "Ask for a shorter one, or for a file." if refusal.code == "too_large" else "Tell the user."
            return f"what it said could not be passed on ({refusal.code}). {advice}"
        return ""

    def _could_inspect(self, asker: Session, reader: Session) -> bool:
        """Last words that may be meant for someone else go only to an asker who could read them anyway."""
        try:
            check_readable(asker, reader, across_workspaces=self._across)
        except Refusal:
            return False
        return True

    def _explain(self, tx: Transaction, silence: Silence, asker: Session, problem: str) -> None:
        """Another machine's word is never a notice there, so it gets a message that is linked to the question."""
        text, wake = f"No answer from {silence.reader.label} to your question: {problem}", silence.ending != "stopped"
        if not asker.machine:
            self._messaging.tell_sender(tx, silence.request, "ended", text, wake=wake, at=silence.at)
            return
        reply = _reply(silence, asker, "ended")
        with suppress(Refusal):
            self._messaging.post(
                tx, evolve(reply, body=text, kind=NO_ANSWER.name, delivery="steer" if wake else "context")
            )


def _reply(silence: Silence, asker: Session, name: str) -> Draft:
    """Its sender did not choose to write, so it invites no reply."""
    ask = silence.request
    return Draft(
        silence.reader,
        asker,
        "",
        id=MessageId(f"{ask.id}.{name}"),
        answers=ask.id,
        reply="none",
        hop=ask.hop,
        cause=ask.cause,
        created=silence.at,
        metered=False,
        watched=False,
    )
