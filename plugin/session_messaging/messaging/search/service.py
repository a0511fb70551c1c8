"""The search behind `session_list`."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from functools import partial

from attrs import frozen

from session_messaging.messaging.directory import Directory
from session_messaging.messaging.leases import Leases
from session_messaging.messaging.listing import Listed
from session_messaging.messaging.search.excerpts import excerpt
from session_messaging.messaging.search.index import Index
from session_messaging.messaging.search.indexer import Indexer
from session_messaging.messaging.search.matching import Match, Matching
from session_messaging.messaging.search.query import Query, parse
from session_messaging.runtime import Context
from session_messaging.timing import Backoff
from session_messaging.values import Capability, Session

#: How many sessions are shown when none matches every word.
MAX_NEAREST = 5
#: How many of the best matches are read, to see which have the words together.
_READ = 40


@frozen
class _Reading:
    """A match, and what its conversation shows."""

    match: Match
    #: The most of the query that any one passage has.
    together: float = 0
    #: What the agent concluded that has most of the query. Of equals, the latest.
    conclusion: str = ""


class Search:
    def __init__(self, context: Context, directory: Directory, leases: Leases, *, conversations: bool) -> None:
        self._context, self._directory, self._wanted = context, directory, conversations
        self._reads_conversations = conversations and Capability.TRANSCRIPT in context.host.capabilities
        self._index = Index(context.store)
        self._indexer = Indexer(context, self._index, leases)
        self._grants: set[object] = set()

    def start(self, ready: asyncio.Event) -> None:
        """`ready` is set once the directory has been reconciled with the host."""
        context = self._context
        if self._reads_conversations:
            context.register(self._indexer)
            context.spawn(self._indexer.run(ready))
        elif not self._wanted:
            context.spawn(context.scheduler.retry(self._erase))

    def across_workspaces(self) -> Callable[[], None]:
        """Search the conversations of every workspace within reach. Returns the undo."""
        grant = object()
        self._grants.add(grant)
        return partial(self._grants.discard, grant)

    async def find(self, caller: Session, places: Collection[str] | None, text: str, limit: int) -> Listed:
        """The caller's peers in `places` (None for all): those that match `text`, or with none the most recent."""
        query = parse(text)
        if not query.phrase:
            return Listed(*self._directory.recent(caller, places, limit))
        unindexed, unreadable = await self._catch_up(caller, places)
        across = bool(self._grants) if self._reads_conversations else None
        candidates = self._index.candidates(caller, places, across=across)
        matching = Matching(query, candidates, self._index.having, self._context.hooks.search_sessions)
        matches, total = matching.complete(max(limit, _READ))
        nearest = not matches
        if nearest:
            matches, limit = matching.nearest(_READ), min(limit, MAX_NEAREST)
        shown = self._ranked(matches, query)[:limit]
        by_id = {session.id: session for session in self._directory.get_all([each.match.session for each in shown])}
        sessions = [by_id[each.match.session] for each in shown if each.match.session in by_id]
        excerpts = {each.match.session: excerpt(each.conclusion, query) for each in shown if each.conclusion}
        return Listed(sessions, max(total, len(sessions)), excerpts, nearest and bool(sessions), unindexed, unreadable)

    async def _catch_up(self, caller: Session, places: Collection[str] | None) -> tuple[int, int]:
        """Says how many conversations that `caller` may search are still to be read, and how many cannot be."""
        if not self._reads_conversations:
            return 0, 0
        find_behind = partial(self._index.behind_for, caller, places, across=bool(self._grants))
        if behind := find_behind():
            await self._indexer.catch_up(behind)
            behind = find_behind()
        unreadable = sum(map(self._indexer.is_unreadable, behind))
        return len(behind) - unreadable, unreadable

    def _ranked(self, matches: Sequence[Match], query: Query) -> list[_Reading]:
        """Of equal matches, one that has the words in one passage beats one that has them far apart."""
        readings = [self._read(match, query) for match in matches]

        def rank(reading: _Reading) -> tuple[tuple[float, float], float]:
            _, named = reading.match.score
            return reading.match.score, max(reading.together, named)

        return sorted(readings, key=rank, reverse=True)

    def _read(self, match: Match, query: Query) -> _Reading:
        if match.conversation is None:
            return _Reading(match)
        latest_first = reversed(self._index.digest(match.conversation).passages)
        weights = {passage: query.weight_in(passage.text) for passage in latest_first}
        best = max((passage for passage in weights if passage.by_agent), key=weights.__getitem__, default=None)
        return _Reading(match, max(weights.values(), default=0), best.text if best else "")

    async def _erase(self) -> None:
        """Empty the index. The store's log still has the old pages, so that is emptied too, once nobody reads it."""
        store = self._context.store
        if self._index.is_used():
            await store.transact(self._index.clear)
        backoff = Backoff(longest=60)
        while store.one("PRAGMA wal_checkpoint(TRUNCATE)"):
            await self._context.scheduler.pause(backoff)
