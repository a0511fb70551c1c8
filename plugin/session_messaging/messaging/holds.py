"""Messages that wait for a person: what one answer covers, the answer itself, and expiry."""

from collections.abc import Sequence
from hashlib import blake2b

from attrs import frozen

from session_messaging.errors import Refusal
from session_messaging.messaging.causes import SPENT, Causes
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.outbox import BEHIND, Outbox
from session_messaging.messaging.trust import Trust
from session_messaging.store import Transaction
from session_messaging.values import Answer, Message, MessageId, SessionId

#: A person is shown whole messages, and about this many characters at a time.
MAX_SHOWN = 65536


@frozen
class Held:
    """What one answer covers: the messages of one pair of sessions that are shown, or a cause's allowance."""

    messages: tuple[Message, ...]
    #: Further messages of the pair, which are asked about afterwards.
    more: int = 0

    @property
    def first(self) -> Message:
        """The first message with a reason of its own to wait."""
        return next((each for each in self.messages if each.code != BEHIND.code), self.messages[0])

    @property
    def is_allowance(self) -> bool:
        return self.first.code == SPENT.code

    @property
    def id(self) -> str:
        """Names exactly these messages, so that an answer cannot cover one that came after they were shown."""
        if self.is_allowance or len(self.messages) == 1:
            return self.messages[0].id
        digest = blake2b(" ".join(each.id for each in self.messages).encode(), digest_size=3).hexdigest()
        return f"{self.messages[-1].id}+{digest}"


class Holds:
    def __init__(self, directory: Directory, outbox: Outbox, causes: Causes, trust: Trust) -> None:
        self._directory, self._outbox, self._causes, self._trust = directory, outbox, causes, trust

    def waiting(self, session: SessionId | None = None, *, whole: bool = False) -> list[Held]:
        """Everything that needs an answer, or only what concerns `session`. Unless `whole`, as much as fits a page."""
        groups = [Held(tuple(messages)) if whole else _to_show(messages) for messages in self._groups()]
        return [held for held in groups if session is None or self.concerns(held, session)]

    def concerns(self, held: Held, session: SessionId) -> bool:
        if held.is_allowance and self._causes.cost(held.first.cause).session == session:
            return True
        return any(session in (each.sender, each.recipient) for each in held.messages)

    def find(self, key: str) -> Held:
        """What was shown under the id `key`. A message's own id stands for that message alone."""
        last = MessageId(key.partition("+")[0])
        for messages in self._groups():
            ids = [each.id for each in messages]
            if last in ids and messages[0].code == SPENT.code:
                return Held(tuple(messages))
            if last in ids:
                end = ids.index(last) + 1
                held = Held(tuple(messages[:end] if "+" in key else messages[end - 1 : end]))
                if held.id == key:
                    return held
                cause, zh = "The messages that are held there have changed.", "暂扣的消息有变动，请重新查看。"
                raise Refusal("not_held", cause, "Look at them again.", zh=zh)
        raise _no_longer_held()

    def decide(self, tx: Transaction, held: Held, answer: Answer) -> int:
        """Only on a person's word. Says how many messages it settled."""
        self.expire(tx)
        codes = {each.id: each.code for each in self._outbox.held()}
        messages = [each for each in held.messages if codes.get(each.id) == each.code]
        if not messages:
            raise _no_longer_held()
        if held.is_allowance:
            cause = held.first.cause
            return self._outbox.extend_allowance(cause) if answer else self._outbox.refuse_allowance(cause)
        if answer:
            for message in messages:
                self._outbox.release(message.id)
        else:
            for message in reversed(messages):  # Last first, or those behind a refused one would go on.
                self._outbox.fail(message.id, "refused", "a person refused it")
        if answer == "wider":
            self._allow_more(tx, held.first)
        return len(messages)

    def expire(self, tx: Transaction) -> None:
        for message in self._outbox.expired():
            self._outbox.fail(message.id, "expired", "nobody approved it in time")

    def _groups(self) -> list[list[Message]]:
        """One for each spent allowance, and one for each pair of sessions that has a hold of its own."""
        groups: dict[object, list[Message]] = {}
        for message in self._outbox.held():
            if message.code == SPENT.code:
                groups.setdefault(message.cause, []).append(message)
            elif not message.released:
                groups.setdefault((message.sender, message.recipient), []).append(message)
        return [group for group in groups.values() if any(each.code != BEHIND.code for each in group)]

    def _allow_more(self, tx: Transaction, message: Message) -> None:
        sender, recipient = self._directory.get(message.sender), self._directory.get(message.recipient)
        if message.code == "hops":
            self._causes.exempt_from_hops(tx, message)
        elif message.code == "workspace" and sender and recipient:
            self._trust.grant(tx, sender.place, recipient.place)
        else:
            return
        for other in self._outbox.held():
            if other.code == message.code:
                self._outbox.reconsider(other.id)


def _no_longer_held() -> Refusal:
    return Refusal("not_held", "That message is no longer held.", zh="这条消息已不在暂扣中。")


def _to_show(messages: Sequence[Message]) -> Held:
    if messages[0].code == SPENT.code:
        return Held(tuple(messages))
    count, size = 1, len(messages[0].body)
    for message in messages[1:]:
        size += len(message.body)
        if size > MAX_SHOWN:
            break
        count += 1
    return Held(tuple(messages[:count]), len(messages) - count)
