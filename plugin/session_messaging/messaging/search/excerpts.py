"""The few words of an agent that a listing quotes."""

import re
from collections.abc import Iterator

from session_messaging.messaging.search.query import Query

MAX_EXCERPT = 160
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?= )|[。！？；]|$)")


def excerpt(text: str, query: Query) -> str:
    """The part of `text` that has most of the query, or else its start."""
    text = " ".join(text.split())
    if len(text) <= MAX_EXCERPT:
        return text
    attainable = query.weight_in(text)
    start, most = 0, 0.0
    for candidate in _starts(text, query):
        if most == attainable:
            break
        if (weight := query.weight_in(text[candidate : candidate + MAX_EXCERPT])) > most:
            start, most = candidate, weight
    end = start + MAX_EXCERPT
    before, after = "…" if start else "", "…" if end < len(text) else ""
    return f"{before}{text[start:end].strip()}{after}"


def _starts(text: str, query: Query) -> Iterator[int]:
    """Where each sentence that has a word of the query begins, and further places inside a long one."""
    for sentence in _SENTENCE.finditer(text):
        if query.weight_in(sentence[0]):
            yield from range(sentence.start(), sentence.end(), MAX_EXCERPT // 2)
