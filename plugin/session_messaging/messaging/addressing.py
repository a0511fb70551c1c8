"""An address (an id, an id prefix, an alias or a title) becomes exactly one session, or a refusal."""

from session_messaging.errors import Refusal
from session_messaging.messaging.directory import Directory, fold
from session_messaging.messaging.places import Reach
from session_messaging.runtime import Hooks
from session_messaging.values import Session, quote

MAX_ADDRESS = 1024
#: Below this, a mistyped title or alias could pass for the start of some id.
MIN_PREFIX = 4
_ID_START = "session-"
_SHOWN = 10


def check_recipient(recipient: Session) -> None:
    if recipient.subagent:
        raise Refusal("subagent", "That is a sub-agent or a side chat.", "Message the session that it belongs to.")
    if recipient.archived:
        raise Refusal("archived", f"{recipient.label} is archived.", "Choose another, or ask the user to restore it.")


class Addressing:
    def __init__(self, directory: Directory, hooks: Hooks, reach: Reach) -> None:
        self._directory, self._hooks, self._reach = directory, hooks, reach

    def resolve(self, caller: Session, address: str) -> Session:
        """The one other session that `caller` means and may reach."""
        address = address.strip()
        exact = self._directory.get(address)
        matches = [exact] if exact else self._by_name(address)
        if not exact and all(match.machine for match in matches):  # Another machine's title never hides an id.
            matches += [match for match in self._by_prefix(address) if match not in matches]
        # Only an id says that something out of reach exists: a name would let titles be guessed.
        matches = [match for match in matches if exact or self._reach.allows(caller.place, match.place)]
        usable = [match for match in matches if not (match.id == caller.id or match.subagent or match.archived)]
        if len(usable) > 1:
            listed = "; ".join(f"{match.label} in {match.workspace}" for match in usable[:_SHOWN])
            more = " and more" if len(usable) > _SHOWN else ""
            raise Refusal("ambiguous", f"{quote(address)} could be {listed}{more}.", "Use the full id.")
        if not matches:
            raise Refusal(
                "not_found",
                f"No session has the id, alias or title {quote(address[:100])}.",
                "Find it with session_list.",
            )
        found = (usable or matches)[0]
        if found.id == caller.id:
            raise Refusal("self", "That is this session.", "Choose another from session_list.")
        self._reach.check(caller, found.place)
        check_recipient(found)
        return found

    def _by_name(self, address: str) -> list[Session]:
        """An alias never beats a title, or a session could take another's mail by naming itself so."""
        if not (name := fold(address[: MAX_ADDRESS + 1])) or len(address) > MAX_ADDRESS:
            return []
        titled = self._directory.titled(name)
        spelt = [match for match in titled if match.title == address and not match.archived]
        titled = spelt if any(not match.machine for match in spelt) else titled
        aliased = filter(None, map(self._directory.get, self._hooks.find_alias(name.removeprefix("@"))))
        return list({match.id: match for match in (*aliased, *titled)}.values())

    def _by_prefix(self, address: str) -> list[Session]:
        if len(address.removeprefix(_ID_START)) < MIN_PREFIX or _ID_START.startswith(address):
            return []
        return self._directory.with_prefix(address) + self._directory.with_prefix(_ID_START + address)
