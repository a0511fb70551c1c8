"""Mail from other machines: it enters by the outbox like any other, and what becomes of it is reported back.

Methods run inside `Store.write`, but for `behind`.
"""

import json
import logging
from functools import partial

from attrs import evolve

from session_messaging.errors import Refusal, StoreError
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.framing import DAY
from session_messaging.messaging.hints import Hint
from session_messaging.remote.nats import tables, wire
from session_messaging.remote.nats.channels import Channels
from session_messaging.remote.nats.departures import Departures
from session_messaging.remote.nats.roster import Roster
from session_messaging.runtime import Context
from session_messaging.values import ANSWERS_NOTHING, CauseId, Draft, Message, MessageId, Rights, Session, TurnEnd

#: For each machine: mail that waits for `maxMessagesPerMinute` or `maxUnread`.
MAX_WAITING = 1000
_WAITING = "FROM nats_arrivals INDEXED BY nats_arrivals_waiting WHERE mail IS NOT NULL"
_UNREPORTED = """SELECT id FROM nats_arrivals WHERE mail IS NULL
    AND NOT EXISTS (SELECT 1 FROM messages WHERE id = nats_arrivals.id AND settled IS NULL)"""

log = logging.getLogger(__name__)


class Arrivals:
    def __init__(
        self, context: Context, channels: Channels, roster: Roster, departures: Departures, *, trust: bool
    ) -> None:
        self._store, self._clock = context.store, context.clock
        self._outbox = context.require(Messaging).outbox
        self._channels, self._roster, self._departures, self._trust = channels, roster, departures, trust

    def receive(self, machine: str, envelope: wire.Envelope) -> None:
        """A letter that is out of turn is dropped: its sender still has it."""
        if self._channels.take(machine, envelope):
            try:
                self._store.atomically(lambda: self._act(machine, envelope.number, wire.read_letter(envelope.letter)))
            except StoreError:
                raise
            except Exception as error:  # It would fail the same way every time, with all later letters behind it.
                log.warning("A letter from the machine %s was refused: %r", machine, error)
                if envelope.letter.get("type") == "mail":
                    self._channels.write(machine, wire.Report(envelope.number, "failed", "malformed"))

    def behind(self) -> bool:
        """Whether `catch_up` has anything to look at."""
        return bool(self._store.one(f"SELECT 1 {_WAITING} LIMIT 1") or self._store.one(_UNREPORTED))

    def catch_up(self) -> None:
        """Offer waiting mail again, and report what was settled by a process in which this row was off."""
        for pair in self._store.all(f"SELECT DISTINCT machine, sender, recipient {_WAITING}"):
            self._admit(*pair)
        for (key,) in self._store.all(_UNREPORTED):
            if message := self._outbox.get(key):
                self.message_changed(message)
            else:
                self._settle(key, "failed", "forgotten")

    @hookimpl
    def message_changed(self, message: Message) -> None:
        if tables.origin(message.id):
            if message.state in ("read", "failed"):
                self._settle(message.id, message.state, message.code)
            elif message.state in ("held", "parked") and message.code not in ("context", "behind"):
                self._report(message.id, message.state, message.code)

    @hookimpl
    def turn_ended(self, turn: TurnEnd) -> None:
        if turn.ending != "completed":
            self._tell_starters(turn.session, "ended", turn.ending)

    @hookimpl
    def session_changed(self, after: Session) -> None:
        if after.status == "waiting":
            self._tell_starters(after, "stalled")

    def _act(self, machine: str, number: int, letter: wire.Letter) -> None:
        match letter:
            case wire.Report():
                self._departures.hear(machine, letter)
            case wire.Withdrawal():
                key = tables.arrival_id(machine, letter.about)
                self._store.run("DELETE FROM nats_arrivals WHERE id = ?", (key,))
                self._outbox.fail(key, "withdrawn", "its sender took it back")
            case wire.Inquiry():
                for about in letter.about:
                    self._report_again(tables.arrival_id(machine, about))
            case wire.Mail():
                self._accept(machine, tables.arrival_id(machine, number), letter)

    def _accept(self, machine: str, key: MessageId, mail: wire.Mail) -> None:
        if self._is_unsettled(key) or self._outbox.get(key):  # Its letter is older than those that are remembered.
            return
        pair = (machine, mail.sender.id, mail.recipient)
        self._store.run("INSERT INTO nats_arrivals VALUES (NULL, ?, ?, ?, ?, ?)", (key, *pair, wire.write_letter(mail)))
        self._admit(*pair)
        if self._store.one(f"SELECT count(*) {_WAITING} AND machine = ?", (machine,)) > MAX_WAITING:
            self._settle(key, "failed", "inbox_full")

    def _is_unsettled(self, key: MessageId) -> bool:
        return bool(self._store.one("SELECT 1 FROM nats_arrivals WHERE id = ?", (key,)))

    def _report_again(self, key: MessageId) -> None:
        """The first report may have gone to another copy of the sender's store, or the mail to another of ours."""
        if self._is_unsettled(key):
            return
        if message := self._outbox.get(key):
            self._report(key, message.state, message.code)
        else:
            self._report(key, "failed", "forgotten")

    def _admit(self, machine: str, sender: str, recipient: str) -> None:
        """Post the waiting mail of one pair of sessions, oldest first, as far as the guards have room."""
        sql = f"SELECT id, mail {_WAITING} AND machine = ? AND sender = ? AND recipient = ? ORDER BY seq LIMIT 1"
        while first := self._store.all(sql, (machine, sender, recipient)):
            [(key, mail)] = first
            try:
                self._store.atomically(partial(self._post, machine, key, wire.read_letter(json.loads(mail))))
            except StoreError:
                raise
            except Refusal as refusal:
                if refusal.code in ("rate_limited", "inbox_full"):
                    return
                self._settle(key, "failed", refusal.code)

    def _post(self, machine: str, key: MessageId, mail: wire.Letter) -> None:
        assert isinstance(mail, wire.Mail)
        recipient, sender = self._roster.offered(mail.recipient), self._roster.sender(machine, mail.sender)
        asked, now = self._departures.sent(machine, mail.answers), self._clock.now()
        self._store.run("UPDATE nats_arrivals SET mail = NULL WHERE id = ?", (key,))
        answers, cause = ANSWERS_NOTHING, CauseId(mail.cause)
        if asked and (asked.sender, asked.recipient) == (recipient.id, sender.id):
            answers, cause = asked.id, cause or asked.cause
            self._outbox.mark_read_elsewhere(answers)  # The answer may come before the report that says so.
        draft = Draft(
            evolve(sender, title=mail.sender.title, rights=mail.rights if self._trust else Rights.READ_ONLY),
            recipient,
            mail.body,
            mail.delivery,
            mail.kind,
            hint=Hint.__members__.get(mail.hint, ""),
            id=key,
            answers=answers,
            reply=mail.reply,
            hop=max(mail.hop, 1),
            # Rates and hops go by our clock. Theirs is believed only where that makes the message wake no one.
            created=mail.created if now - mail.created > DAY else now,
            watched=False,
            cause=cause,
        )
        self._outbox.post(draft)

    def _settle(self, key: MessageId, event: str, code: str) -> None:
        if self._store.run("DELETE FROM nats_arrivals WHERE id = ? RETURNING 1", (key,)):
            self._report(key, event, code)

    def _tell_starters(self, session: Session, event: str, code: str = "") -> None:
        """As between local sessions, each sender hears once of a turn that its mail began."""
        started = (self._outbox.get(key) for key, began in session.reading.items() if began and tables.origin(key))
        for message in {each.sender: each for each in started if each and each.delivery != "context"}.values():
            if not self._outbox.get(f"{message.id}.{event}"):  # A feature has told it already, in a message.
                self._report(message.id, event, code)

    def _report(self, key: MessageId, event: str, code: str = "") -> None:
        if came := tables.origin(key):
            self._channels.write(came[0], wire.Report(came[1], event, code))
