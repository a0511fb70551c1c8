"""This row's part of `session-messaging report`: the turns that messages cost, and the problems that were caught."""

from session_messaging.api import Store, Summary
from session_messaging.features.coordination.counts import Event, totals

_CAUGHT: dict[Event, str] = {
    "collisions": "claims and file writes refused, because another session held the resource",
    "refutations": "statements that a peer checked and found false",
    "deadlocks": "cycles of sessions waiting for each other",
    "loops": "messages held for going past maxHops",
}


def summary(store: Store, since: float) -> Summary:
    counts = totals(store, since)
    caught = sum(counts[event] for event in _CAUGHT)
    lines = [
        f"{'Turns spent':<16}{counts['turns']:>6}  turns that a message or a notice started",
        f"{'Problems caught':<16}{caught:>6}",
        *(f"  {event:<14}{counts[event]:>6}  {meaning}" for event, meaning in _CAUGHT.items()),
    ]
    return Summary(lines, {"caught": caught, **{str(event): count for event, count in counts.items()}})
