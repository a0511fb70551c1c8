"""Compare what senders were promised with what recipients' histories hold."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise

from attrs import frozen


@frozen
class Tally:
    name: str
    accepted: int
    faults: int
    lost: int
    duplicated: int
    out_of_order: int

    @property
    def clean(self) -> bool:
        return self.accepted > 0 and not (self.lost or self.duplicated or self.out_of_order)


def tally(
    name: str, faults: int, sent: Mapping[Hashable, Sequence[str]], read: Mapping[Hashable, Sequence[str]]
) -> Tally:
    """Both map a stream (a sender, a recipient and a delivery mode) to its bodies, in order.

    A send that a fault cut short was promised nothing: it may be read or not, but never twice.
    """
    lost = duplicated = out_of_order = 0
    for stream in sent.keys() | read.keys():
        counts = Counter(read.get(stream, ()))
        places = {body: place for place, body in enumerate(sent.get(stream, ()))}
        lost += len(places.keys() - counts.keys())
        duplicated += counts.total() - len(counts)
        out_of_order += sum(later < earlier for earlier, later in pairwise(places[b] for b in counts if b in places))
    return Tally(name, sum(map(len, sent.values())), faults, lost, duplicated, out_of_order)
