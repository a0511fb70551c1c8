"""Mail for other machines. It stays unread in the outbox until the far side reports that it was read, or failed."""

from collections.abc import Collection, Sequence

from attrs import frozen

from session_messaging.api import (
    KEEP_DAYS,
    Admission,
    Contents,
    Context,
    Inbox,
    Message,
    MessageId,
    Messaging,
    Refusal,
    Relay,
    Session,
    Store,
    Text,
    Transaction,
    Transport,
    hookimpl,
)
from session_messaging.remote.nats import tables, wire
from session_messaging.remote.nats.channels import Channels

NAME_TAKEN = "nats_name_taken"
_MAY_NOT_ARRIVE = Text("It may not arrive. Check the names of the machines.", "它可能无法送达，请检查各台机器的名称。")
_OPEN = "FROM nats_departures INDEXED BY nats_departures_open WHERE open"
_UNCONFIRMED = "number IN (SELECT number FROM nats_letters)"


class Departures:
    def __init__(self, context: Context, messaging: Messaging, transport: Transport, channels: Channels) -> None:
        self._store, self._messaging, self._transport, self._channels = context.store, messaging, transport, channels

    @hookimpl
    def session_resolve(self, session: Session) -> Inbox | None:
        return _Route(self, self._store, session) if session.host == tables.HOST else None

    @hookimpl
    def admit_message(self, admission: Admission) -> None:
        if admission.recipient.host != tables.HOST:
            return
        if admission.first and (problem := self._name_taken()):
            raise Refusal(NAME_TAKEN, "Nothing can be sent to other machines, so tell the user.", problem)
        if not wire.SESSION.fullmatch(admission.sender.id):
            raise Refusal("local_only", "This session cannot message other machines.", "Choose a session on this one.")
        if (size := len(wire.encode(admission.message.body))) > wire.MAX_BODY_BYTES:
            raise Refusal(
                "too_large",
                f"The message is {size} bytes as JSON, and {wire.MAX_BODY_BYTES} fit between machines.",
                "Shorten it.",
            )

    def contents(self, recipient: Session) -> Contents:
        """The mail that is on its way to `recipient`, and what a receipt says of more."""
        machine = recipient.machine
        if not (self._transport.has_leader and self._store.one("SELECT connected FROM nats_home")):
            forwarding = "the NATS server is offline, and it waits until that is back"
        elif not self._store.one("SELECT online FROM nats_machines WHERE name = ?", (machine,)):
            forwarding = f"the machine {machine} is offline, and it waits until that is back"
        else:
            forwarding = f"it is on its way to the machine {machine}, and you are told if it fails"
        away = self._store.all("SELECT id FROM nats_departures WHERE recipient = ? AND open", (recipient.id,))
        return Contents({key: "taken" for (key,) in away}, awake=True, forwarding=forwarding)

    def forward(
        self, tx: Transaction, recipient: Session, messages: Sequence[MessageId], withdraw: Collection[MessageId]
    ) -> None:
        """Another process may be doing the same, so the store has the last word."""
        assert recipient.machine
        for key in withdraw:
            sql = "UPDATE nats_departures SET open = 0 WHERE id = ? AND open RETURNING number"
            for (number,) in tx.run(sql, (key,)):
                self._channels.write(tx, recipient.machine, wire.Withdrawal(number))
        for message in filter(None, map(self._messaging.message, messages)):
            if message.is_notice:
                self._messaging.fail(tx, message.id, "local_only", "a notice does not leave its machine")
            elif message.state != "failed" and not self._has_left(message.id):
                number = self._channels.write(tx, recipient.machine, self._mail(message, recipient.machine))
                sql = "INSERT INTO nats_departures VALUES (?, ?, ?, ?, 1)"
                tx.run(sql, (number, message.id, recipient.machine, recipient.id))

    def sent(self, machine: str, number: int) -> MessageId | None:
        """The message that went to `machine` in this letter."""
        sql = "SELECT id FROM nats_departures WHERE number = ? AND machine = ?"
        key: MessageId | None = self._store.one(sql, (number, machine))
        return key

    def hear(self, tx: Transaction, machine: str, report: wire.Report) -> None:
        if (key := self.sent(machine, report.about)) is None:
            return
        if report.event in ("read", "failed"):
            tx.run("UPDATE nats_departures SET open = 0 WHERE number = ?", (report.about,))
        self._transport.hear(tx, key, report.event, report.code)

    def inquire(self, tx: Transaction, machine: str) -> None:
        """Ask what became of our unread mail, as either store may have been restored."""
        sql = f"SELECT number {_OPEN} AND machine = ? ORDER BY number LIMIT {wire.MAX_INQUIRED}"
        if numbers := [number for (number,) in self._store.all(sql, (machine,))]:
            self._channels.inquire(tx, machine, wire.Inquiry(numbers))

    def fail_confirmed(self, tx: Transaction, machine: str) -> None:
        """`machine` has a new store, so it will never report on what it had confirmed."""
        for (number,) in self._store.all(f"SELECT number {_OPEN} AND machine = ? AND NOT {_UNCONFIRMED}", (machine,)):
            self.hear(tx, machine, wire.Report(number, "failed", "forgotten"))

    def give_up(self, tx: Transaction, machine: str) -> None:
        """Fail the mail for a machine that has been silent for too long."""
        for (key,) in self._store.all(f"SELECT id {_OPEN} AND machine = ?", (machine,)):
            self._messaging.fail(tx, key, "not_found", f"its machine has been silent for {KEEP_DAYS} days")

    def warn_name_taken(self, tx: Transaction) -> None:
        """No letter leaves this home, and reports on earlier ones go to the other."""
        for (key,) in self._store.all(f"SELECT id {_OPEN}"):
            self._warn(tx, key, NAME_TAKEN, "another home is connected under this machine's name")

    def warn_ignored(self, tx: Transaction, machine: str) -> None:
        """`machine` is online, and takes none of our letters."""
        for (key,) in self._store.all(f"SELECT id {_OPEN} AND machine = ? AND {_UNCONFIRMED}", (machine,)):
            self._warn(tx, key, "ignored", "that machine is online but takes no mail from this one")

    def _has_left(self, key: MessageId) -> bool:
        return bool(self._store.one("SELECT 1 FROM nats_departures WHERE id = ?", (key,)))

    def _warn(self, tx: Transaction, key: MessageId, cause: str, reason: str) -> None:
        message = self._messaging.message(key)
        if message and (recipient := self._messaging.session(message.recipient)):
            text = f"Your message to {recipient.label} may not arrive while {reason}. Do not resend. Tell the user."
            self._messaging.tell_sender(tx, message, cause, text, shown=_MAY_NOT_ARRIVE)

    def _name_taken(self) -> str:
        """The cause and the cure, if another home keeps this one from connecting."""
        problem: str | None = self._store.one("SELECT problem FROM nats_home WHERE problem_code = ?", (NAME_TAKEN,))
        return problem if problem and self._transport.has_leader else ""

    def _mail(self, message: Message, machine: str) -> wire.Mail:
        sender, answered = self._messaging.session(message.sender), tables.origin(message.answers or "")
        kind, hint = self._transport.names(message)
        return wire.Mail(
            sender=wire.Listed(message.sender, message.sender_title, sender.workspace if sender else ""),
            rights=int(message.sender_rights),
            recipient=message.recipient.rpartition("@")[0],
            kind=kind,
            hint=hint,
            delivery=message.delivery,
            hop=message.hop,
            created=int(max(message.created, message.released)),
            answers=answered[1] if answered and answered[0] == machine else 0,
            body=message.body,
            reply="optional" if message.reply == "expected" else message.reply,
            expected=message.reply == "expected",
            cause=message.cause,
        )


@frozen
class _Route:
    """The `Inbox` of a session on another machine. It writes letters, and so never waits for the network."""

    _departures: Departures
    _store: Store
    _session: Session

    async def open(self, *, load: bool) -> Contents:
        return self._departures.contents(self._session)

    async def put(self, relays: Sequence[Relay], withdraw: Collection[MessageId]) -> bool:
        messages = [relay.message.id for relay in relays]
        await self._store.transact(self._departures.forward, self._session, messages, withdraw)
        return True

    def rest(self) -> None:
        """Nothing is kept open."""
