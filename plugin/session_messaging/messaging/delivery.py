"""One round of delivery: compare a session's unread mail with its inbox, and mend the difference.

A round keeps nothing in memory, so a first delivery, a retry and a recovery from a crash are the same code.
"""

from collections.abc import Callable, Collection, Sequence
from itertools import takewhile

from attrs import evolve, frozen

from session_messaging.errors import Refusal, Unreachable
from session_messaging.messaging.cancelling import Cancelling
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.openings import Openings
from session_messaging.messaging.outbox import BEHIND, Outbox
from session_messaging.messaging.pausing import Pausing
from session_messaging.ports import Contents
from session_messaging.runtime import Context
from session_messaging.values import Admission, Capability, Hold, Message, MessageId, Outcome, Relay, Session, SessionId

Verdicts = dict[MessageId, Hold | Refusal]

RETRYING = "an attempt to deliver mail to that session failed, and it is retried"
_IN_LINE = "it gets a turn of its own after the current one"


@frozen
class Watchers:
    """How a round talks to the tool calls that are waiting on it."""

    #: Says whether a waiting tool call has this message, so that it must stay out of the inbox.
    take: Callable[[Message], bool]
    report: Callable[[MessageId, Outcome, str], None]


class Deliverer:
    def __init__(
        self,
        context: Context,
        directory: Directory,
        outbox: Outbox,
        openings: Openings,
        cancelling: Cancelling,
        pausing: Pausing,
    ) -> None:
        self._store, self._hooks, self._me = context.store, context.hooks, context.peers.id
        self._directory, self._outbox, self._openings = directory, outbox, openings
        self._cancelling, self._pausing = cancelling, pausing

    async def round(self, recipient: SessionId, watchers: Watchers) -> bool:
        """Says whether mail is left in the inbox. Raises `Unreachable` if it must wait, `Refusal` if it must fail."""
        if (session := self._directory.get(recipient)) is None:
            raise Refusal("not_found", "that session no longer exists")
        if session.owner not in (None, self._me):
            raise Unreachable("another process has that session open, and delivers it")
        if (inbox := self._hooks.session_resolve(session)) is None:
            raise Unreachable("it is delivered when the program that runs that session next starts")
        load = session.owner is None and self._must_load(session)
        if await self._openings.prepare(session, load=load):
            return await self.round(recipient, watchers)
        changes = self._store.changes
        contents = await inbox.open(load=load)
        if contents is None:
            if session.archived:
                raise Refusal("archived", "that session was archived")
            await self._park(session, self._mail(recipient))
            return False
        if self._store.changes != changes:
            session = self._directory.get(recipient) or session
        if session.turn.cancel_since:
            await self._cancelling.carry_out(session)
            return await self.round(recipient, watchers)
        if not (session.can(Capability.WAKE) or session.is_busy):  # Its inbox may not know yet that the turn has ended.
            contents = evolve(contents, awake=False)
        paused = bool(self._outbox.paused_since(session))
        waiting, mail = self._out_of_place(session, contents, paused=paused)
        if session.archived and self._outbox.unread(recipient):  # The next round takes it out of the inbox.
            raise Refusal("archived", "that session was archived")
        fresh = [each for each in mail if each.id not in contents.slots or _outranked(each, session, contents)]
        if self._verdicts(session, fresh):
            await self._store.write(self._enforce, session, fresh)
            return await self.round(recipient, watchers)
        unwanted = contents.slots.keys() - waiting
        mail = [message for message in mail if message.id in contents.slots or not watchers.take(message)]
        resting = any(self._outbox.is_resting(each) for each in mail if each.id not in contents.slots)
        relays, unframed = ([], {}) if resting else self._relays(session, mail, contents, paused=paused)
        if unframed:
            await self._store.write(self._apply, unframed)
            return await self.round(recipient, watchers)
        if relays or unwanted:
            if not await inbox.put(relays, unwanted):
                return await self.round(recipient, watchers)
            outcomes = _outcomes(relays, contents)
            for key, outcome in outcomes.items():
                watchers.report(key, outcome, (contents.forwarding or _IN_LINE) if outcome == "queued" else "")
            await self._store.write(self._note_delivered, outcomes)
        await self._park(session, mail)
        if paused:
            await self._pausing.stop_turn(session)
        if resting:
            raise Unreachable(RETRYING, retry=True)
        inbox.rest()
        return bool(waiting)

    def _mail(self, recipient: SessionId, since: int = 0) -> list[Message]:
        return [message for message in self._outbox.unread(recipient, since) if message.state != "held"]

    def _out_of_place(
        self, session: Session, contents: Contents, *, paused: bool
    ) -> tuple[set[MessageId], list[Message]]:
        """The ids of all the mail, and in full only the part that may need handling: an inbox can hold megabytes."""
        brief = self._store.all(
            """SELECT seq, id, state, recipient_rights < ? AND NOT (invited OR released) FROM messages
            INDEXED BY messages_unread WHERE recipient = ? AND settled IS NULL AND state != 'held' ORDER BY seq""",
            (session.rights, session.id),
        )
        waiting = {key for _, key, _, _ in brief}
        will_be_read = contents.awake and not paused
        for seq, key, state, outranked in brief:
            slot = contents.slots.get(key)
            placed = slot and state != "queued" and (will_be_read or (state, slot) == ("parked", "step"))
            if outranked or not placed:
                return waiting, self._mail(session.id, seq)
        return waiting, []

    def _must_load(self, session: Session) -> bool:
        """To wake it, or to learn from its history what a dead process did not live to record."""
        if session.archived:
            return False
        if session.turn.reading:
            return True
        if session.turn.background_at and self._store.one("SELECT 1 FROM requests WHERE reader = ?", (session.id,)):
            return True
        mail = self._mail(session.id)
        return any(each.state == "delivered" or not self._outbox.parking(each, session) for each in mail)

    def _relays(
        self, session: Session, mail: Sequence[Message], contents: Contents, *, paused: bool
    ) -> tuple[list[Relay], Verdicts]:
        """Everything from the first message that is out of place, so that the order holds.

        Also the messages that `turn_trigger` could not frame, which must fail alone.
        """
        relays: list[Relay] = []
        unframed: Verdicts = {}
        for message in mail:
            parked, slot = bool(self._outbox.parking(message, session)), contents.slots.get(message.id)
            stranded = not contents.awake and (slot == "turn" or not parked)
            must_not_wake = paused and (slot == "turn" or message.state != "parked")
            if parked and slot is None and self._behind_a_turn(message, session, contents):
                continue
            if slot != "taken" and (relays or slot is None or stranded or must_not_wake):
                try:
                    relays.append(self._hooks.turn_trigger(message, session, "context" if parked else message.delivery))
                except Refusal as refusal:
                    unframed[message.id] = refusal
        return relays, unframed

    def _behind_a_turn(self, message: Message, session: Session, contents: Contents) -> bool:
        """Parked, it would be read at the next step, ahead of its sender's earlier one that waits for a turn."""
        earlier = takewhile(
            lambda each: each.id != message.id, self._mail(session.id) if message.delivery == "queue" else ()
        )
        return any(
            (each.sender, each.delivery) == (message.sender, "queue")
            and contents.slots.get(each.id) != "taken"
            and not self._outbox.parking(each, session)
            for each in earlier
        )

    def _verdicts(self, recipient: Session, mail: Sequence[Message]) -> Verdicts:
        """Settings, rights and policies may have changed since admission, or differ in this process."""
        verdicts: Verdicts = {}
        held: set[SessionId] = set()
        for message in mail:
            if not message.is_notice:
                sender = self._directory.get(message.sender) or evolve(recipient, id=message.sender)
                try:
                    hold = self._hooks.admit_message(Admission(message, sender, recipient, first=False))
                except Refusal as refusal:
                    verdicts[message.id] = refusal
                    continue
                if (hold and not message.released) or message.sender in held:
                    verdicts[message.id] = hold or BEHIND
                    held.add(message.sender)
        return verdicts

    def _enforce(self, recipient: Session, mail: Sequence[Message]) -> None:
        self._apply(self._verdicts(recipient, mail))

    def _apply(self, verdicts: Verdicts) -> None:
        for key, verdict in verdicts.items():
            if isinstance(verdict, Hold):
                self._outbox.hold(key, verdict)
            else:
                self._outbox.fail(key, verdict.code, verdict.text.rstrip("."))

    def _note_delivered(self, outcomes: dict[MessageId, Outcome]) -> None:
        for key, outcome in outcomes.items():
            self._outbox.mark_delivered(key, outcome)

    async def _park(self, session: Session, mail: Collection[Message]) -> None:
        codes = {each.id: self._outbox.parking(each, session) for each in mail if each.state != "parked"}
        if any(codes.values()):
            await self._store.write(lambda: [self._outbox.park(key, code) for key, code in codes.items() if code])


def _outranked(message: Message, recipient: Session, contents: Contents) -> bool:
    """The recipient's rights were widened while it lay in the inbox."""
    return message.recipient_rights < recipient.rights and contents.slots[message.id] != "taken"


def _outcomes(relays: Sequence[Relay], contents: Contents) -> dict[MessageId, Outcome]:
    outcomes: dict[MessageId, Outcome] = {}
    for relay in relays:
        if relay.delivery == "context":
            continue
        if contents.forwarding:
            outcomes[relay.message.id] = "queued"
        elif contents.awake or outcomes:
            outcomes[relay.message.id] = "steered" if relay.delivery == "steer" else "queued"
        else:
            outcomes[relay.message.id] = "resumed" if contents.resumed else "started"
    return outcomes
