"""An address (an id, an id prefix, an alias or a title) becomes exactly one session, or a refusal."""

import re
from collections.abc import Callable
from difflib import get_close_matches

from session_messaging.errors import Refusal
from session_messaging.messaging.directory import Directory, fold
from session_messaging.messaging.places import Reach
from session_messaging.messaging.titles import MAX_TITLE_BYTES, fit_title
from session_messaging.runtime import Hooks
from session_messaging.values import Session, quote

MAX_ADDRESS = 1024
#: Below this, a mistyped title or alias could pass for the start of some id.
MIN_PREFIX = 4
_ID_START = "session-"
_SHOWN = 10
#: For an address that matches nothing: how many titles are compared with it, and how many are offered.
_COMPARED, _SUGGESTED = 100, 3
#: A line of `session_list`, a `Session.label` with or without its quotes, and text in quotes or brackets.
_LISTED = re.compile(r"(\S+) \|")
_LABEL = re.compile(r'(?:^|")([^"]*?)"? ?[(（]([\w.@-]+)[)）]', re.ASCII)
_QUOTED = re.compile(r"[\"'`“‘「<\[](.+)[\"'`”’」>\]]", re.DOTALL)


def check_recipient(recipient: Session) -> None:
    if recipient.subagent:
        raise Refusal("subagent", "That is a sub-agent or a side chat.", "Message the session that it belongs to.")
    if recipient.archived:
        raise Refusal("archived", f"{recipient.label} is archived.", "Choose another, or ask the user to restore it.")


class Addressing:
    def __init__(
        self, directory: Directory, hooks: Hooks, reach: Reach, places: Callable[[str], list[str] | None]
    ) -> None:
        self._directory, self._hooks, self._reach, self._places = directory, hooks, reach, places

    def resolve(self, caller: Session, address: str, *, suggest: bool = False) -> Session:
        """The one other session that `caller` means and may reach. With `suggest`, a refusal offers near titles."""
        address = address.strip()
        matches = self._matches(caller, address) or self._matches_inside(caller, address)
        usable = [match for match in matches if not (match.id == caller.id or match.subagent or match.archived)]
        if len(usable) > 1:
            listed = "; ".join(f"{match.label} in {match.workspace}" for match in usable[:_SHOWN])
            more = " and more" if len(usable) > _SHOWN else ""
            raise Refusal("ambiguous", f"{quote(address)} could be {listed}{more}.", "Use the full id.")
        if not matches:
            cause = f"No session has the id, alias or title {quote(address[:100])}."
            suggestion = self._suggestion(caller, address) if suggest else ""
            raise Refusal("not_found", cause, f"{suggestion}Find it with session_list.")
        found = (usable or matches)[0]
        if found.id == caller.id:
            raise Refusal("self", "That is this session.", "Choose another from session_list.")
        self._reach.check(caller, found.place)
        check_recipient(found)
        return found

    def is_title_shared(self, caller: Session, session: Session) -> bool:
        """Whether `caller` could mean another session by the title of `session`."""
        others = [
            each for each in self._directory.titled(fold(session.title)) if each.id not in (session.id, caller.id)
        ]
        return any(not each.archived and self._reach.allows(caller.place, each.place) for each in others)

    def _matches(self, caller: Session, address: str) -> list[Session]:
        """Only an id says that something out of reach exists: a name would let titles be guessed."""
        if exact := self._directory.get(address):
            return [exact]
        matches = self._by_name(address)
        if all(match.machine for match in matches):  # Another machine's title never hides an id.
            matches += [match for match in self._by_prefix(address) if match not in matches]
        return [match for match in matches if self._reach.allows(caller.place, match.place)]

    def _matches_inside(self, caller: Session, address: str) -> list[Session]:
        """What `address` names once it is taken out of a listing, a header, a receipt or quotes."""
        if len(address) > MAX_ADDRESS:
            return []
        if line := _LISTED.match(address):
            return self._directory.get_all([line[1]])
        labelled = [match for title, key in _LABEL.findall(address) for match in self._labelled(caller, title, key)]
        if labelled:
            return list({match.id: match for match in labelled}.values())
        if quoted := _QUOTED.fullmatch(address):
            return self._matches(caller, quoted[1].strip())
        if len(address.encode()) > MAX_TITLE_BYTES:  # The title was shortened when the session was opened.
            return self._matches(caller, fit_title(address))
        return []

    def _labelled(self, caller: Session, title: str, key: str) -> list[Session]:
        """The id decides, unless the title beside it is now another session's and not its own."""
        session = self._directory.get(key)
        if session is None:
            return []
        if not self._reach.allows(caller.place, session.place) or fold(session.title) == fold(title):
            return [session]
        titled = self._directory.titled(fold(title)) if title else []
        return [session, *(each for each in titled if self._reach.allows(caller.place, each.place))]

    def _suggestion(self, caller: Session, address: str) -> str:
        """A sentence with the nearest titles among the latest sessions, if any is near."""
        recent, _ = self._directory.recent(caller, self._places(caller.place), _COMPARED)
        name = fold(address[:100])
        close = get_close_matches(name, [fold(each.title[:100]) for each in recent], _SUGGESTED)
        near = [each for each in recent if name and (name in fold(each.title) or fold(each.title[:100]) in close)]
        return f"Did you mean {' or '.join(each.label for each in near[:_SUGGESTED])}? " if near else ""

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
