"""How a measurement is taken and reported."""

import statistics
import time
from collections.abc import Callable

from attrs import frozen


@frozen
class Figure:
    """One measurement. With a `floor`, the target bounds their ratio; without, the value itself."""

    name: str
    value: float
    unit: str
    floor: float | None = None
    at_most: float | None = None
    at_least: float | None = None

    @property
    def score(self) -> float:
        return self.value / self.floor if self.floor else self.value

    @property
    def met(self) -> bool | None:
        if self.at_most is None and self.at_least is None:
            return None
        return (self.at_least or 0) <= self.score <= (self.at_most or float("inf"))


def median_ms(work: Callable[[int], object], runs: int) -> float:
    """The median time of `work(run)`, after one run to warm up."""
    times = []
    for run in range(runs + 1):
        began = time.perf_counter()
        work(run)
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times[1:])
