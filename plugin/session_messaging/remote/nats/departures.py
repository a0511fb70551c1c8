"""Mail for other machines. It stays unread in the outbox until the far side reports that it was read, or failed."""

from collections.abc import Collection, Sequence
from typing import cast, get_args

from attrs import evolve, frozen

from session_messaging.errors import Refusal
from session_messaging.hookspecs import hookimpl
from session_messaging.messaging import Messaging
from session_messaging.messaging.hints import Hint
from session_messaging.messaging.upkeep import KEEP_DAYS
from session_messaging.ports import Contents, Inbox
from session_messaging.remote.nats import tables, wire
from session_messaging.remote.nats.channels import Channels
from session_messaging.runtime import Context
from session_messaging.values import Admission, Ending, Message, MessageId, Relay, Session, TurnEnd

NAME_TAKEN = "nats_name_taken"
#: A notice is in the library's voice, so the far side sends a code and the words are chosen here.
_FAILURES = {
    "not_found": "its machine does not offer that session",
    "archived": "that session was archived",
    "inbound_refused": "its machine takes no incoming messages",
    "too_large": "it is over its machine's maxMessageBytes",
    "inbox_full": "too much mail from this machine is waiting there",
    "refused": "a person refused it",
    "expired": "nobody approved it in time",
    "removed": "a person removed it",
    "undeliverable": "its machine tried to deliver it, and could not",
    "malformed": "its machine could not make sense of it",
    "forgotten": "its machine lost its record of it",
    "remote_refused": "its machine refused it",
}
_OPEN = "FROM nats_departures INDEXED BY nats_departures_open WHERE open"
_UNCONFIRMED = "number IN (SELECT number FROM nats_letters)"


class Departures:
    def __init__(self, context: Context, messaging: Messaging, channels: Channels) -> None:
        self.store, self._clock = context.store, context.clock
        self._directory, self._outbox, self._notices = messaging.directory, messaging.outbox, messaging.notices
        self._channels = channels

    @hookimpl
    def session_resolve(self, session: Session) -> Inbox | None:
        return _Route(self, session) if session.host == tables.HOST else None

    @hookimpl
    def admit_message(self, admission: Admission) -> None:
        if admission.recipient.host != tables.HOST:
            return
        if admission.first and (problem := self._name_taken()):
            raise Refusal(NAME_TAKEN, f"Nothing can be sent to other machines, so tell the user. {problem}")
        if not wire.SESSION.fullmatch(admission.sender.id):
            raise Refusal("local_only", "This session cannot message other machines. Choose a session on this one.")
        if (size := len(wire.encode(admission.message.body))) > wire.MAX_BODY_BYTES:
            text = f"The message is {size} bytes as JSON, and {wire.MAX_BODY_BYTES} fit between machines. Shorten it."
            raise Refusal("too_large", text)

    def forward(self, recipient: Session, messages: Sequence[MessageId], withdraw: Collection[MessageId]) -> None:
        """Inside `Store.write`. Another process may be doing the same, so the store has the last word."""
        assert recipient.machine
        for key in withdraw:
            sql = "UPDATE nats_departures SET open = 0 WHERE id = ? AND open RETURNING number"
            for (number,) in self.store.run(sql, (key,)):
                self._channels.write(recipient.machine, wire.Withdrawal(number))
        for message in filter(None, map(self._outbox.get, messages)):
            if message.is_notice:
                self._outbox.fail(message.id, "local_only", "a notice does not leave its machine")
            elif message.state != "failed" and not self.store.one(
                "SELECT 1 FROM nats_departures WHERE id = ?", (message.id,)
            ):
                number = self._channels.write(recipient.machine, self._mail(message, recipient.machine))
                sql = "INSERT INTO nats_departures VALUES (?, ?, ?, ?, 1)"
                self.store.run(sql, (number, message.id, recipient.machine, recipient.id))

    def sent(self, machine: str, number: int) -> Message | None:
        """The message that went to `machine` in this letter."""
        key = self.store.one("SELECT id FROM nats_departures WHERE number = ? AND machine = ?", (number, machine))
        return self._outbox.get(key) if key else None

    def hear(self, machine: str, report: wire.Report) -> None:
        """Inside `Store.write`: do what the core would have done, had it happened here."""
        message = self.sent(machine, report.about)
        if message is None or (recipient := self._directory.get(message.recipient)) is None:
            return
        if report.event in ("read", "failed"):
            self.store.run("UPDATE nats_departures SET open = 0 WHERE number = ?", (report.about,))
        in_turn = evolve(recipient, reading={message.id: True})
        match report.event:
            case "read":
                self._outbox.mark_read_elsewhere(message.id)
            case "failed":
                code = report.code if report.code in _FAILURES else "remote_refused"
                self._outbox.fail(message.id, code, _FAILURES[code])
            case "parked":
                self._outbox.park(message.id, "old" if report.code == "old" else "stopped")
            case "held":
                text = f"Your message to {recipient.label} is held until a person on that machine allows it."
                self._notices.notify(f"{message.id}.held", message.sender, text, about=recipient, wake=False)
            case "stalled":
                self._notices.session_changed(evolve(in_turn, status="waiting"))
            case "ended" if report.code in get_args(Ending):
                self._notices.turn_ended(TurnEnd(in_turn, cast(Ending, report.code), self._clock.now(), "", ()))

    def inquire(self, machine: str) -> None:
        """Inside `Store.write`: ask what became of our unread mail, as either store may have been restored."""
        sql = f"SELECT number {_OPEN} AND machine = ? ORDER BY number LIMIT {wire.MAX_INQUIRED}"
        if numbers := [number for (number,) in self.store.all(sql, (machine,))]:
            self._channels.inquire(machine, wire.Inquiry(numbers))

    def write_off(self, machine: str) -> None:
        """Inside `Store.write`: `machine` has a new store, so it will never report on what it had confirmed."""
        for (number,) in self.store.all(f"SELECT number {_OPEN} AND machine = ? AND NOT {_UNCONFIRMED}", (machine,)):
            self.hear(machine, wire.Report(number, "failed", "forgotten"))

    def give_up(self, machine: str) -> None:
        """Inside `Store.write`: fail the mail for a machine that has been silent for too long."""
        for (key,) in self.store.all(f"SELECT id {_OPEN} AND machine = ?", (machine,)):
            self._outbox.fail(key, "not_found", f"its machine has been silent for {KEEP_DAYS} days")

    def warn_name_taken(self) -> None:
        """Inside `Store.write`. No letter leaves this home, and reports on earlier ones go to the other."""
        for (key,) in self.store.all(f"SELECT id {_OPEN}"):
            self._warn(key, NAME_TAKEN, "another home is connected under this machine's name")

    def warn_ignored(self, machine: str) -> None:
        """Inside `Store.write`: `machine` is online, and takes none of our letters."""
        for (key,) in self.store.all(f"SELECT id {_OPEN} AND machine = ? AND {_UNCONFIRMED}", (machine,)):
            self._warn(key, "ignored", "that machine is online but takes no mail from this one")

    def _warn(self, key: MessageId, cause: str, reason: str) -> None:
        message = self._outbox.get(key)
        if message and (recipient := self._directory.get(message.recipient)):
            text = f"Your message to {recipient.label} may not arrive while {reason}. Do not resend. Tell the user."
            self._notices.notify(f"{key}.{cause}", message.sender, text, about=recipient, hop=message.hop + 1)

    def _name_taken(self) -> str:
        """The cause and the cure, if another home keeps this one from connecting."""
        problem: str = self.store.one("SELECT problem FROM nats_home")
        return problem.partition(f"[{NAME_TAKEN}] ")[2]

    def _mail(self, message: Message, machine: str) -> wire.Mail:
        sender, answered = self._directory.get(message.sender), tables.origin(message.answers or "")
        return wire.Mail(
            sender=wire.Listed(message.sender, message.sender_title, sender.workspace if sender else ""),
            rights=int(message.sender_rights),
            recipient=message.recipient.rpartition("@")[0],
            kind=message.kind,
            hint=next((hint.name for hint in Hint if hint == message.hint), ""),
            delivery=message.delivery,
            hop=message.hop,
            created=int(max(message.created, message.released)),
            answers=answered[1] if answered and answered[0] == machine else 0,
            body=message.body,
            reply=message.reply,
            cause=message.cause,
        )


@frozen
class _Route:
    """The `Inbox` of a session on another machine. It writes letters, and so never waits for the network."""

    _departures: Departures
    _session: Session

    async def open(self, *, load: bool) -> Contents:
        store, machine = self._departures.store, self._session.machine
        [(connected, online)] = store.all(
            "SELECT connected, (SELECT online FROM nats_machines WHERE name = ?) FROM nats_home", (machine,)
        )
        forwarding = f"it is on its way to the machine {machine}, and you are told if it fails"
        if not online:
            absent = f"the machine {machine}" if connected else "the NATS server"
            forwarding = f"{absent} is offline, and it waits until that is back"
        away = store.all("SELECT id FROM nats_departures WHERE recipient = ? AND open", (self._session.id,))
        return Contents({key: "taken" for (key,) in away}, awake=True, forwarding=forwarding)

    async def put(self, relays: Sequence[Relay], withdraw: Collection[MessageId]) -> bool:
        messages = [relay.message.id for relay in relays]
        await self._departures.store.write(self._departures.forward, self._session, messages, withdraw)
        return True

    def rest(self) -> None:
        """Nothing is kept open."""
