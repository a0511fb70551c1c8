"""What a plugin may ask of the main row. Nothing here changes anything."""

from collections.abc import Collection, Sequence

from session_messaging.messaging.causes import Cost
from session_messaging.messaging.hold_wording import Description
from session_messaging.messaging.holds import Held
from session_messaging.messaging.listing import describe
from session_messaging.messaging.parts import Parts
from session_messaging.messaging.waits import is_in_turn
from session_messaging.runtime import Context
from session_messaging.values import CauseId, Delivery, Draft, Hold, Message, MessageId, Reply, Session, SessionId, Text


class Queries:
    _context: Context
    _parts: Parts

    # Sessions

    def session(self, key: str) -> Session | None:
        return self._parts.directory.get(key)

    def sessions(self, keys: Collection[str]) -> list[Session]:
        """Those of these sessions that exist, in no particular order."""
        return self._parts.directory.get_all(keys)

    def name_of(self, key: SessionId, last_known: str = "") -> Text:
        """What to call a session on the page: its title as it is now, and never its id."""
        return self._parts.directory.name_of(key, last_known)

    def resolve(self, caller: Session, address: str) -> Session:
        """As `find`, but from the directory alone, so it also works inside a transaction."""
        return self._parts.addressing.resolve(caller, address)

    def recent(self, caller: Session, limit: int) -> tuple[list[Session], int]:
        """The other sessions that `caller` may reach, most recently active first, and how many there are."""
        return self._parts.directory.recent(caller, self._parts.places(caller.place), limit)

    def peers_among(self, caller: Session, keys: Collection[str], limit: int | None = None) -> list[Session]:
        """Those of these sessions that `caller` could write to, in no particular order."""
        places = self._parts.places(caller.place)
        within = None if places is None else [caller.place, *places]
        others = [key for key in keys if key != caller.id]
        return self._parts.directory.among(others, within, len(others) if limit is None else limit)

    def sessions_in(self, place: str, limit: int) -> list[Session]:
        """The listed sessions of one workspace of this machine, most recently active first."""
        return self._parts.directory.local([place], limit)

    def may_reach(self, caller: Session, place: str) -> bool:
        """Whether the settings let `caller` reach, or know of, a session at `place`."""
        return self._parts.reach.allows(caller.place, place)

    def check_reach(self, caller: Session, place: str) -> None:
        """The same, but raises `Refusal`."""
        self._parts.reach.check(caller, place)

    def describe(self, sessions: Sequence[Session]) -> dict[SessionId, dict[str, str]]:
        """The facts that `describe_sessions` gives for each."""
        return describe(self._context.hooks, sessions)

    # Messages

    def message(self, key: str | None) -> Message | None:
        return self._parts.outbox.get(key) if key else None

    def unread(self, recipient: SessionId) -> list[Message]:
        """Oldest first, held ones included."""
        return self._parts.outbox.unread(recipient)

    def unread_among(self, keys: Collection[str]) -> set[MessageId]:
        return self._parts.outbox.unsettled(keys)

    def has_mail(self, session: SessionId) -> bool:
        """Whether any message to or from it is still kept."""
        return self._parts.outbox.has_mail(session)

    def awaits_answer(self, message: MessageId) -> bool:
        """Whether it is still to be read, or was read and has had no answer."""
        return self._parts.outbox.awaits_answer(message)

    def next_to_answer(self, reader: SessionId) -> Message | None:
        """The message that `reader` has read and should answer next, among those whose senders can be reached."""
        return self._parts.outbox.unanswered(reader)

    def latest_unanswered(self, reader: SessionId) -> Message | None:
        """The same, whether or not its sender can still be reached."""
        return self._parts.outbox.latest_unanswered(reader)

    def choose_reply(
        self, sender: Session, recipient: Session, wanted: bool | None = None, delivery: Delivery = "steer"
    ) -> Reply:
        """The `Draft.reply` for a tool whose `reply` argument is `wanted`. By default, only an answer expects none."""
        return self._parts.answers.choose(sender, recipient, delivery, wanted)

    def judge(self, draft: Draft) -> Hold | None:
        """What the policies would say to `draft`, without sending it. Raises `Refusal`."""
        return self._parts.outbox.judge(draft)

    def parking(self, message: Message) -> str:
        """Why an unread message wakes no one: "context", "old", "stopped", "cannot_wake" or "paused", if any."""
        recipient = self.session(message.recipient) or Session(message.recipient, "")
        return self._parts.outbox.parking(message, recipient)

    def will_wake(self, session: Session) -> bool:
        """Whether it has mail that starts a turn, or keeps one going."""
        return self._parts.outbox.will_wake(session)

    def paused_since(self) -> float | None:
        """When a person paused all work, if it is paused."""
        return self._parts.outbox.paused_since()

    # Holds and waits

    def held(self, session: SessionId | None = None, *, whole: bool = False) -> list[Held]:
        """What needs a person's answer, or only what concerns `session`. Unless `whole`, as much as fits a page."""
        return self._parts.holds.waiting(session, whole=whole)

    def find_held(self, key: str) -> Held:
        """What was shown under this `Held.id`. A message's own id stands for that message alone. Raises `Refusal`."""
        return self._parts.holds.find(key)

    def describe_held(self, held: Held) -> Description:
        return self._parts.hold_wording.describe(held)

    def is_finished(self, session: Session, since: float) -> bool:
        """Whether it is idle, and waits for nothing that it began after `since`."""
        return not is_in_turn(session) and self._parts.waits.of(session, since) is None

    def next_retry(self, session: SessionId) -> float | None:
        """When its failed turn will be tried again, if it will."""
        return self._parts.interruptions.next_retry(session)

    def cost(self, cause: CauseId) -> Cost | None:
        """The turns and tokens that one prompt has set off. None if it has sent nothing, or is no longer kept."""
        return self._parts.causes.find_cost(cause)

    def is_working_for_others(self, session: Session, sender: SessionId) -> bool:
        """Whether a person is in its turn, or it has mail or open requests from anyone but `sender`."""
        return self._parts.waits.is_working_for_others(session, sender)

    def find_cycle(self, waiter: SessionId, awaited: SessionId) -> list[SessionId]:
        """The shortest cycle that `waiter` would close by waiting for `awaited`, from `waiter` on. Empty if none."""
        return self._parts.waits.find_cycle(waiter, awaited)
