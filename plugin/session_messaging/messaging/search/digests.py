"""What is kept of one conversation: what a person asked and what the agent concluded, within a fixed size."""

import zlib
from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from session_messaging.messaging.transcripts import ends_of
from session_messaging.values import Entry

#: Of UTF-8 text, for one conversation and for one passage of it.
MAX_BYTES, MAX_PASSAGE_BYTES = 24_000, 4_000
#: A longer conversation loses the passages between its first ones and its last ones.
FIRST_PASSAGES, LAST_PASSAGES = 20, 80
_GAP = " … "


@frozen
class Passage:
    by_agent: bool
    at: float
    text: str

    @property
    def size(self) -> int:
        return len(self.text.encode())


@frozen
class Digest:
    #: Oldest first.
    passages: tuple[Passage, ...] = ()
    #: Identifies the last entry that was taken in.
    bookmark: str = ""

    def unseen(self, entries: Sequence[Entry]) -> Sequence[Entry] | None:
        """Those that follow the bookmark, or None if it is not among them."""
        for position, entry in enumerate(entries):
            if _bookmark(entry) == self.bookmark:
                return entries[position + 1 :]
        return None

    def extended(self, entries: Sequence[Entry], since: float) -> "Digest":
        """With these further entries, apart from any that are older than `since`."""
        if not entries:
            return self
        added = [_passage(entry) for entry in entries if _is_kept(entry) and entry.at >= since]
        passages = _without_repeats([*self.passages, *added])
        del passages[FIRST_PASSAGES:-LAST_PASSAGES]
        return Digest(_fitted(passages), _bookmark(entries[-1]))


def _is_kept(entry: Entry) -> bool:
    return entry.role != "relay" and not entry.with_tool_call and bool(entry.text.strip())


def _bookmark(entry: Entry) -> str:
    return f"{entry.role} {entry.at!r} {zlib.crc32(entry.text.encode(errors='replace'))}"


def _passage(entry: Entry) -> Passage:
    text = entry.text.strip().encode(errors="replace").decode()
    return _shortened(Passage(entry.role == "agent", entry.at, text), MAX_PASSAGE_BYTES)


def _without_repeats(passages: Iterable[Passage]) -> list[Passage]:
    """A hundred times "go on" take one place."""
    first: dict[tuple[bool, str], Passage] = {}
    for passage in passages:
        first.setdefault((passage.by_agent, passage.text), passage)
    return list(first.values())


def _fitted(passages: Sequence[Passage]) -> tuple[Passage, ...]:
    """The first and the last stay as they are. The others share the room that is left."""
    if sum(passage.size for passage in passages) <= MAX_BYTES:
        return tuple(passages)
    first, *others, last = passages
    share = _equal_share([passage.size for passage in others], MAX_BYTES - first.size - last.size)
    return (first, *(_shortened(passage, share) for passage in others), last)


def _equal_share(sizes: list[int], room: int) -> int:
    """The most that each may take, given that the small ones leave their rest to the others."""
    for done, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - done)
        if size > share:
            return share
        room -= size
    return MAX_PASSAGE_BYTES


def _shortened(passage: Passage, room: int) -> Passage:
    if passage.size <= room:
        return passage
    return evolve(passage, text=_GAP.join(ends_of(passage.text, room - len(_GAP.encode()))))
