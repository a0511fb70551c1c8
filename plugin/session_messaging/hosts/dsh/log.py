"""Fold a DSH session's log into what happened to our messages.

The log is the record of delivery. It is read from a saved position, so live events and recovery are the same code.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from attrs import Factory, define

from session_messaging.events import (
    Continued,
    Dropped,
    Edited,
    Ended,
    Event,
    FollowUpSet,
    PersonWrote,
    Read,
    Reloaded,
    Removed,
    Woken,
)
from session_messaging.messaging.framing import body_of
from session_messaging.ports import Slot
from session_messaging.values import Ending, Json, MessageId

_ENDINGS: dict[str, Ending] = {
    "completed": "completed",
    "max-tokens": "completed",
    "error": "failed",
    "blocked": "failed",
}
#: DSH's codes for a model request that may succeed later.
_OUTAGES = (
    *("RATE_LIMIT", "SERVER", "QUOTA", "ACCOUNT_QUOTA", "TIMEOUT", "HTTP_408"),
    *("TRANSPORT", "STREAM_CLOSED", "MALFORMED_RESPONSE", "EMPTY_RESPONSE"),
)
_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")
_BACKGROUND = ("tool-jobs", "subagent-settled", "agent-message")


@define
class Position:
    """How far a log has been folded, and what was in flight there."""

    seq: int | None = None
    #: DSH's two queues, with None for a message that is not ours.
    inbox: dict[str, list[MessageId | None]] = Factory(lambda: {"next-step": [], "next-turn": []})
    #: Claimed by a turn, and not yet in the history.
    taken: list[MessageId] = Factory(list)
    step: int = 0
    #: Used so far in the current turn.
    tokens: int = 0
    #: What a person changed a waiting message to, should it have to be sent again.
    edits: dict[MessageId, str] = Factory(dict)

    @property
    def slots(self) -> dict[MessageId, Slot]:
        places: dict[Slot, Sequence[MessageId | None]] = {
            "step": self.inbox["next-step"],
            "turn": self.inbox["next-turn"],
            "taken": self.taken,
        }
        return {key: slot for slot, keys in places.items() for key in keys if key}

    def advance(self, events: Sequence[Json]) -> Iterator[Event]:
        """DSH logs a quit's discards just like a person's. Only a quit's are followed by nothing but a reload."""
        discarded: list[MessageId] = []
        for kind, run in groupby(events, lambda event: event["type"]):
            if kind == "user/message":
                yield from self._messages(list(run))
                continue
            for event in run:
                if kind == "agent/inbox/spliced":
                    yield from self._splice(event, discarded)
                elif kind == "session/end-seed":
                    discarded.clear()
                    self.taken.clear()
                    yield Reloaded()
                elif kind in ("tool/result", "tool/ptc-dispatch"):
                    yield from (Read(key, event["time"] / 1000, carried=True) for key in event["carries"])
                    if event["reminder"]:
                        yield FollowUpSet(event["reminder"], reminder=True)
                elif kind == "goal/change":
                    yield FollowUpSet(event["goal"], reminder=False)
                elif kind == "assistant/message":
                    self.tokens += sum(event["usage"].get(name, 0) for name in _TOKENS)
                elif kind == "step/start":
                    self.step = event["step"]
                    yield from self._removed(discarded)
                elif kind == "turn/end":
                    if not _is_cut_short(event):
                        yield from self._removed(discarded)
                    yield from self._ended(event)
        yield from self._removed(discarded)

    def _splice(self, event: Json, discarded: list[MessageId]) -> Iterator[Event]:
        queue, start = self.inbox[event["target"]], event["start"]
        removed = filter(None, queue[start : start + event["removed"]])
        queue[start : start + event["removed"]] = event["inserted"]
        (discarded if event["canceled"] else self.taken).extend(removed)
        for key in filter(None, event["inserted"]):
            if key in discarded:  # Moved or edited.
                discarded.remove(key)
            if event["removed"]:
                self.edits[key] = event["text"]
                yield Edited(key, body_of(event["text"]))

    def _messages(self, step: Sequence[Json]) -> Iterator[Event]:
        by_person = any(event["source"] == "user" for event in step)
        for event in step:
            if key := event["id"]:
                self.taken = [other for other in self.taken if other != key]
                self.edits.pop(key, None)
                yield Read(key, event["time"] / 1000, started=self.step == 1 and not by_person)
            elif event["source"] == "user":
                yield PersonWrote(event["time"] / 1000)
            elif event["source"] in _BACKGROUND:
                yield Continued()
        if self.step == 1 and not by_person:
            follow_ups = tuple(key for event in step for key in event["followUps"])
            yield Woken(
                follow_ups, reminder=any(event["source"] == "schedule" and event["followUps"] for event in step)
            )

    def _removed(self, discarded: list[MessageId]) -> Iterator[Event]:
        while discarded:
            self.edits.pop(discarded[0], None)
            yield Removed(discarded.pop(0))

    def _ended(self, event: Json) -> Iterator[Event]:
        if event["reason"] != "aborted":  # A Stop or a quit is not the message's fault.
            yield from map(Dropped, self.taken)
        tokens, self.tokens, self.taken = self.tokens, 0, []
        ending = "stopped" if event["cause"] == "user" else _ENDINGS.get(event["reason"], "interrupted")
        if event["reason"] != "forked":
            background = tuple(started / 1000 for started in event["background"])
            at, outage = event["time"] / 1000, event["error"] in _OUTAGES
            yield Ended(ending, at, event["text"], tokens, background, _is_cut_short(event), outage)


def _is_cut_short(turn_end: Json) -> bool:
    """By a quit, or by a crash."""
    return bool(turn_end["cause"] == "disposed" or turn_end["reason"] == "interrupted")
