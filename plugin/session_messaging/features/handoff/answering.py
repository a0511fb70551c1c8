"""The other side of `session_ask`: when a turn ends without a reply, send its last words, or why there are none.

It works from the question alone, because the asker may have timed out, restarted, or be on another machine.
"""

import json
from contextlib import suppress

from attrs import evolve

from session_messaging.errors import Refusal, StoreError
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.hints import Hint
from session_messaging.messaging.transcripts import check_readable
from session_messaging.runtime import Context
from session_messaging.values import Draft, Message, MessageId, Session, TurnEnd

#: Message kinds. Only an ask is answered unprompted, so answers cannot bounce.
ASK, ANSWER, NO_ANSWER = "ask", "answer", "no_answer"

_AGAIN = "Ask again if it still matters."
_ENDINGS = {
    "failed": f"its turn failed with an error. {_AGAIN}",
    "interrupted": f"its turn was interrupted and will not resume by itself. {_AGAIN}",
    "stopped": "a person stopped its turn. Leave it stopped.",
}


class Answering:
    def __init__(self, context: Context, messaging: Messaging, *, across_workspaces: bool) -> None:
        self._store, self._across = context.store, across_workspaces
        self._directory, self._outbox, self._notices = messaging.directory, messaging.outbox, messaging.notices

    @hookimpl
    def message_changed(self, message: Message) -> None:
        if message.kind == ASK and message.state in ("queued", "held"):
            self._store.run("INSERT OR IGNORE INTO handoff_open VALUES (?)", (message.id,))

    @hookimpl(tryfirst=True)  # Ahead of the usual notice about a turn that went wrong, which then is not sent.
    def turn_ended(self, turn: TurnEnd) -> None:
        if not turn.messages:
            return
        clause = "WHERE id IN (SELECT value FROM json_each(?)) AND kind = ? AND unanswered ORDER BY seq"
        for ask in self._outbox.select(clause, (json.dumps(turn.messages), ASK)):
            if asker := self._directory.get(ask.sender):
                about = _draft(ask, turn.session, asker, turn.at)
                if problem := _ENDINGS.get(turn.ending) or self._answer(ask, about, turn):
                    self._explain(ask, about, problem, wake=turn.ending != "stopped")

    @hookimpl
    def prune(self) -> None:
        """Forget settled questions, and account for those whose turn ended while this row was off."""
        still_open = []
        for ask in self._outbox.select("WHERE id IN handoff_open AND (settled IS NULL OR unanswered)"):
            asker, asked = self._directory.get(ask.sender), self._directory.get(ask.recipient)
            if asker and asked and not asked.machine:
                if ask.state != "read" or ask.id in asked.reading:
                    still_open.append(ask.id)
                else:
                    about = _draft(ask, asked, asker, ask.created)
                    self._explain(ask, about, f"it read the question and sent nothing. {_AGAIN}", wake=True)
        sql = "DELETE FROM handoff_open WHERE ask NOT IN (SELECT value FROM json_each(?))"
        self._store.run(sql, (json.dumps(still_open),))

    def _answer(self, ask: Message, about: Draft, turn: TurnEnd) -> str:
        """Send the last words of a completed turn, or say why not."""
        if not turn.text.strip():
            return f"its turn ended without a word. {_AGAIN}"
        if self._private(ask, about.recipient, turn.session):
            return f"it was busy with other work and did not reply. {_AGAIN}"
        answer = evolve(about, body=turn.text, kind=ANSWER, hint=Hint.LAST_WORDS, id=MessageId(f"{ask.id}.answer"))
        if code := self._post(ask, answer):
            advice = "Ask for a shorter one, or for a file." if code == "too_large" else "Tell the user."
            return f"what it said could not be passed on ({code}). {advice}"
        return ""

    def _private(self, ask: Message, asker: Session, asked: Session) -> bool:
        """Last words that may be meant for someone else go only to an asker who could inspect them anyway."""
        starters = (self._outbox.get(key) for key, started in asked.reading.items() if started)
        senders = {each.sender for each in starters if each and each.delivery != "context"}
        if not asked.attended and senders == {asker.id}:
            return False
        with suppress(Refusal):
            check_readable(asker, asked, across_workspaces=self._across)
            return False
        return True

    def _explain(self, ask: Message, about: Draft, problem: str, *, wake: bool) -> None:
        """Another machine's word is never a notice there, so it gets a message that is linked to the question."""
        key, asked, asker = MessageId(f"{ask.id}.ended"), about.sender, about.recipient
        text = f"No answer from {asked.label} to your question: {problem}"
        if asker.machine:
            self._post(ask, evolve(about, body=text, kind=NO_ANSWER, id=key, delivery="steer" if wake else "context"))
        else:
            self._notices.notify(
                key, asker.id, text, about=asked, wake=wake, hop=ask.hop + 1, cause=ask.cause, at=about.created
            )

    def _post(self, ask: Message, draft: Draft) -> str:
        """The code of its refusal, if it is refused. Its sender did not choose to write, so it invites no reply."""
        try:
            self._store.atomically(lambda: self._outbox.post(evolve(draft, answers=ask.id, reply="none")))
        except StoreError:
            raise
        except Refusal as refusal:
            return refusal.code
        return ""


def _draft(ask: Message, asked: Session, asker: Session, at: float) -> Draft:
    return Draft(asked, asker, "", hop=ask.hop, cause=ask.cause, created=at, metered=False, watched=False)
