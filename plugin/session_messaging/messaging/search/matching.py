"""Which sessions match a query, and how well.

Everything is counted among the candidates alone, so no result depends on what the caller may not read.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from attrs import frozen

from session_messaging.messaging.search.index import Candidate
from session_messaging.messaging.search.query import Query, Term, Word
from session_messaging.values import SessionId


@frozen
class Match:
    session: SessionId
    #: Higher is better.
    score: tuple[float, float]
    #: The number of its conversation, if a word was found there.
    conversation: int | None


@frozen
class _Found:
    """Where one word is, as positions among the candidates."""

    word: Word
    #: In the title or the card.
    named: set[int]
    said: set[int]
    anywhere: set[int]


class Matching:
    """`candidates` are most recently active first. `by_plugins` is the hook `search_sessions`."""

    def __init__(
        self,
        query: Query,
        candidates: Sequence[Candidate],
        having: Callable[[Term], Iterable[int]],
        by_plugins: Callable[[str], Iterable[SessionId]],
    ) -> None:
        self._query, self._candidates = query, candidates
        self._titles = [title for _, title, _ in candidates]
        self._by_id: dict[str, int] = {key: at for at, (key, _, _) in enumerate(candidates)}
        by_number = {number: at for at, (_, _, number) in enumerate(candidates) if number}
        self._said = cache(lambda term: {by_number[number] for number in having(term) if number in by_number})
        self._described = cache(lambda text: {self._by_id[key] for key in by_plugins(text) if key in self._by_id})
        self._titled = cache(lambda text: {at for at, title in enumerate(self._titles) if text in title})
        self._found = [self._find(word) for word in query.words]

    def complete(self, limit: int) -> tuple[list[Match], int]:
        """The best of those that match every word, and how many there are."""
        phrase = self._query.phrase
        closeness = dict.fromkeys(self._titled(phrase) | self._described(phrase), 1)
        closeness |= {at: 2 for at in self._titled(phrase) if self._titles[at] == phrase}
        if phrase in self._by_id:
            closeness[self._by_id[phrase]] = 3
        matching = set(closeness)
        if self._found:
            matching |= set.intersection(*(found.anywhere for found in self._found))
        return self._best(matching, dict(closeness), limit), len(matching)

    def nearest(self, limit: int) -> list[Match]:
        """The best of those that match any word. A word counts for more, the fewer sessions have it."""
        closeness: dict[int, float] = defaultdict(float)
        for found in self._found:
            worth = found.word.weight * math.log(1 + len(self._candidates) / max(len(found.anywhere), 1))
            for at in found.anywhere:
                closeness[at] += worth
        return self._best(set(closeness), closeness, limit)

    def _find(self, word: Word) -> _Found:
        named: set[int] = set()
        for clue in word.clues:
            titled = self._titled(clue)
            named |= {at for at in titled if word.is_in(self._titles[at])} if word.stem else titled
            named |= self._described(clue)
        said = set[int]().union(*map(self._said, word.terms))
        return _Found(word, named, said, named | said)

    def _best(self, matching: set[int], closeness: dict[int, float], limit: int) -> list[Match]:
        """By closeness, then by how much of the query the title and the card have, then by recency."""
        named: dict[int, float] = defaultdict(float)
        for found in self._found:
            for at in found.named & matching:
                named[at] += found.word.weight
        best = heapq.nlargest(limit, sorted(matching), key=lambda at: (closeness.get(at, 0), named.get(at, 0)))
        return [self._match(at, (closeness.get(at, 0), named.get(at, 0))) for at in best]

    def _match(self, at: int, score: tuple[float, float]) -> Match:
        session, _, number = self._candidates[at]
        was_said = any(at in found.said for found in self._found)
        return Match(session, score, number if was_said else None)
