"""Mail from other machines: it enters by the outbox like any other, and what becomes of it is reported back."""

import json
import logging

from attrs import evolve

from session_messaging.api import (
    ANSWERS_NOTHING,
    CauseId,
    Context,
    Draft,
    MessageId,
    Messaging,
    Overloaded,
    Refusal,
    Report,
    StoreError,
    Transaction,
    Transport,
    hookimpl,
)
from session_messaging.remote.nats import tables, wire
from session_messaging.remote.nats.channels import Channels
from session_messaging.remote.nats.departures import Departures
from session_messaging.remote.nats.sessions import SessionLists

#: For each machine: mail that waits for `maxMessagesPerMinute` or `maxUnread`.
MAX_WAITING = 1000
_WAITING = "FROM nats_arrivals INDEXED BY nats_arrivals_waiting WHERE mail IS NOT NULL"

log = logging.getLogger(__name__)


class Arrivals:
    def __init__(
        self,
        context: Context,
        messaging: Messaging,
        transport: Transport,
        channels: Channels,
        lists: SessionLists,
        departures: Departures,
    ) -> None:
        self._store, self._messaging, self._transport = context.store, messaging, transport
        self._channels, self._lists, self._departures = channels, lists, departures

    def receive(self, tx: Transaction, machine: str, envelope: wire.Envelope) -> None:
        """A letter that is out of turn is dropped: its sender still has it."""
        if self._channels.take(tx, machine, envelope):
            try:
                tx.atomically(lambda: self._act(tx, machine, envelope.number, wire.read_letter(envelope.letter)))
            except StoreError:
                raise
            except Exception as error:  # It would fail the same way every time, with all later letters behind it.
                log.warning("A letter from the machine %s was refused: %r", machine, error)
                if envelope.letter.get("type") == "mail":
                    self._channels.write(tx, machine, wire.Report(envelope.number, "failed", "malformed"))

    def behind(self) -> bool:
        """Whether `catch_up` has anything to look at."""
        return bool(self._store.one(f"SELECT 1 {_WAITING} LIMIT 1") or self._unreported())

    def catch_up(self, tx: Transaction) -> None:
        """Offer waiting mail again, and report what was settled by a process in which this row was off."""
        for machine, sender, recipient in self._store.all(f"SELECT DISTINCT machine, sender, recipient {_WAITING}"):
            self._admit(tx, machine, sender, recipient)
        for key in self._unreported():
            if message := self._messaging.message(key):
                self._settle(tx, key, message.state, message.code)
            else:
                self._settle(tx, key, "failed", "forgotten")

    @hookimpl
    def report_to_sender(self, tx: Transaction, report: Report) -> None:
        if report.message.via != tables.HOST:
            return
        if report.event in ("read", "failed"):
            self._settle(tx, report.message.id, report.event, report.code)
        else:
            self._report(tx, report.message.id, report.event, report.code)

    def _unreported(self) -> list[MessageId]:
        """The admitted mail that is settled, and whose machine has not been told."""
        admitted = [key for (key,) in self._store.all("SELECT id FROM nats_arrivals WHERE mail IS NULL")]
        unread = self._messaging.unread_among(admitted)
        return [key for key in admitted if key not in unread]

    def _act(self, tx: Transaction, machine: str, number: int, letter: wire.Letter) -> None:
        match letter:
            case wire.Report():
                self._departures.hear(tx, machine, letter)
            case wire.Withdrawal():
                key = tables.arrival_id(machine, letter.about)
                tx.run("DELETE FROM nats_arrivals WHERE id = ?", (key,))
                self._messaging.fail(tx, key, "withdrawn", "its sender took it back")
            case wire.Inquiry():
                for about in letter.about:
                    self._report_again(tx, tables.arrival_id(machine, about))
            case wire.Mail():
                self._accept(tx, machine, tables.arrival_id(machine, number), letter)

    def _accept(self, tx: Transaction, machine: str, key: MessageId, mail: wire.Mail) -> None:
        if self._is_unsettled(key) or self._messaging.message(key):
            return  # Its letter is older than those that are remembered.
        pair = (machine, mail.sender.id, mail.recipient)
        tx.run("INSERT INTO nats_arrivals VALUES (NULL, ?, ?, ?, ?, ?)", (key, *pair, wire.write_letter(mail)))
        self._admit(tx, *pair)
        if self._store.one(f"SELECT count(*) {_WAITING} AND machine = ?", (machine,)) > MAX_WAITING:
            self._settle(tx, key, "failed", "inbox_full")

    def _is_unsettled(self, key: MessageId) -> bool:
        return bool(self._store.one("SELECT 1 FROM nats_arrivals WHERE id = ?", (key,)))

    def _report_again(self, tx: Transaction, key: MessageId) -> None:
        """The first report may have gone to another copy of the sender's store, or the mail to another of ours."""
        if self._is_unsettled(key):
            return
        if message := self._messaging.message(key):
            self._report(tx, key, message.state, message.code)
        else:
            self._report(tx, key, "failed", "forgotten")

    def _admit(self, tx: Transaction, machine: str, sender: str, recipient: str) -> None:
        """Post the waiting mail of one pair of sessions, oldest first, as far as the guards have room."""
        sql = f"SELECT id, mail {_WAITING} AND machine = ? AND sender = ? AND recipient = ? ORDER BY seq LIMIT 1"
        while first := self._store.all(sql, (machine, sender, recipient)):
            [(key, mail)] = first
            try:
                tx.atomically(self._post, tx, machine, key, wire.read_letter(json.loads(mail)))
            except Overloaded:
                return
            except Refusal as refusal:
                self._settle(tx, key, "failed", refusal.code)

    def _post(self, tx: Transaction, machine: str, key: MessageId, mail: wire.Letter) -> None:
        assert isinstance(mail, wire.Mail)
        recipient, sender = self._transport.offered(mail.recipient), self._lists.sender(tx, machine, mail.sender)
        tx.run("UPDATE nats_arrivals SET mail = NULL WHERE id = ?", (key,))
        draft = Draft(
            evolve(sender, title=mail.sender.title, rights=mail.rights),
            recipient,
            mail.body,
            mail.delivery,
            mail.kind,
            mail.hint,
            id=key,
            answers=self._departures.sent(machine, mail.answers) or ANSWERS_NOTHING,
            reply="expected" if mail.expected else mail.reply,
            hop=mail.hop,
            created=mail.created,
            watched=False,
            cause=CauseId(mail.cause),
        )
        self._transport.receive(tx, draft)

    def _settle(self, tx: Transaction, key: MessageId, event: str, code: str) -> None:
        if tx.run("DELETE FROM nats_arrivals WHERE id = ? RETURNING 1", (key,)):
            self._report(tx, key, event, code)

    def _report(self, tx: Transaction, key: MessageId, event: str, code: str = "") -> None:
        if came := tables.origin(key):
            self._channels.write(tx, came[0], wire.Report(came[1], event, code))
