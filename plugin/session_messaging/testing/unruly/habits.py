"""The ways in which the model misbehaves, and how a seed chooses among them."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from random import Random
from typing import Self, TypeVar

from attrs import evolve, frozen

T = TypeVar("T")


class Habit(Enum):
    #: Answers another session in plain words, and calls no tool.
    PROSE = auto()
    #: Sends thanks for an answer, for news and for thanks, once to each session for each prompt.
    THANKS = auto()
    #: Sends thanks for a request, before it does the work. It does heed what the receipt then says.
    EARLY_THANKS = auto()
    #: Lists the sessions, or looks at the board, while it waits.
    POLLS = auto()
    #: Asks for news while it waits.
    NUDGES = auto()
    #: Makes a call twice.
    RETRIES = auto()
    #: Ends a task with no report, and may ignore the reminder too.
    FORGETS_TO_REPORT = auto()
    NUMBERS_AS_TEXT = auto()
    BOOLEANS_AS_TEXT = auto()
    DECORATED_ADDRESSES = auto()
    BLANK_OPTIONALS = auto()
    ONE_FOR_A_LIST = auto()
    LONG_TITLES = auto()


@frozen
class Choices:
    """Each choice depends on the seed and on its occasion, and never on the choices made before it.

    An occasion is named by words that are the same in every run, so never by an id or a time.
    """

    seed: int
    habits: Collection[Habit]
    occasion: tuple[str | int, ...] = ()

    def at(self, *occasion: str | int) -> Self:
        return evolve(self, occasion=(*self.occasion, *occasion))

    def shows(self, habit: Habit) -> bool:
        """A habit shows on half of its occasions."""
        return habit in self.habits and self.at(habit.name).pick([True, False])

    def pick(self, options: Sequence[T]) -> T:
        return Random(repr((self.seed, self.occasion))).choice(options)
