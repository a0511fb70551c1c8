"""Compare what senders were told with what recipients' histories hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain, pairwise

from attrs import Factory, define, frozen

from session_messaging import Refusal
from session_messaging.values import Entry, Json

#: The code of a call during which Python died. Its text says that the message may have been accepted.
CUT_SHORT = "cut_short"


@define
class Sends:
    """What senders were told. Each body is sent once. A stream is a sender, a recipient and a delivery mode."""

    #: The bodies of each stream, in order.
    accepted: dict[Hashable, list[str]] = Factory(lambda: defaultdict(list))
    #: The code that each body was refused with.
    refused: dict[str, str] = Factory(dict)
    #: The bodies whose senders have since read that they failed.
    failed: set[str] = Factory(set)
    _bodies_by_id: dict[str, str] = Factory(dict)

    def attempt(self, stream: Hashable, body: str, send: Callable[[], Json]) -> bool:
        """Whether `send`, which gives a receipt or raises `Refusal`, was accepted."""
        try:
            receipt = send()
        except Refusal as refusal:
            self.refused[body] = refusal.code
            return False
        self.accepted[stream].append(body)
        self._bodies_by_id[receipt["message_id"]] = body
        return True

    def note_failures(self, history: Iterable[Entry]) -> None:
        """Look for notices of failure in a sender's history."""
        for entry in history:
            message, _, news = (entry.id or "").rpartition(".")
            if news == "failed" and message in self._bodies_by_id:
                self.failed.add(self._bodies_by_id[message])

    def count(self) -> int:
        """How many were accepted. Other threads may be sending."""
        return sum(map(len, list(self.accepted.values())))


@frozen
class Tally:
    name: str
    faults: int
    accepted: int
    #: How many sends were refused with each code.
    refused: Mapping[str, int]
    #: Accepted, and its sender was then told that it failed.
    failed: int
    #: Accepted and never read, and its sender was not told.
    lost: int
    duplicated: int
    out_of_order: int
    refused_but_read: int
    failed_but_read: int
    #: Refused with `CUT_SHORT`, and read all the same. It breaks no promise.
    cut_short_but_read: int

    @property
    def clean(self) -> bool:
        breaches = (self.lost, self.duplicated, self.out_of_order, self.refused_but_read, self.failed_but_read)
        return self.accepted > 0 and not any(breaches)


def tally(name: str, faults: int, sends: Sends, read: Mapping[Hashable, Sequence[str]]) -> Tally:
    """`read` maps each stream to the bodies in its recipient's history, in order.

    A send that a fault cut short was promised nothing: it may be read or not, but never twice.
    """
    lost = duplicated = out_of_order = 0
    for stream in sends.accepted.keys() | read.keys():
        counts = Counter(read.get(stream, ()))
        places = {body: place for place, body in enumerate(sends.accepted.get(stream, ()))}
        lost += len(places.keys() - counts.keys() - sends.failed)
        duplicated += counts.total() - len(counts)
        out_of_order += sum(later < earlier for earlier, later in pairwise(places[b] for b in counts if b in places))
    all_read = set(chain.from_iterable(read.values()))
    cut_short = {body for body, code in sends.refused.items() if code == CUT_SHORT}
    return Tally(
        name=name,
        faults=faults,
        accepted=sends.count(),
        refused=dict(Counter(sends.refused.values())),
        failed=len(sends.failed),
        lost=lost,
        duplicated=duplicated,
        out_of_order=out_of_order,
        refused_but_read=len((sends.refused.keys() - cut_short) & all_read),
        failed_but_read=len(sends.failed & all_read),
        cut_short_but_read=len(cut_short & all_read),
    )
