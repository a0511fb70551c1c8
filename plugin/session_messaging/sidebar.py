"""What plugins show a person, beside a session and on the Teamwork page.

The browser half draws these values and knows no feature.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeVar

from attrs import Factory, frozen

from session_messaging.values import Session, SessionId, Text

__all__ = [
    "OPEN",
    "PAGE_SIZE",
    "Action",
    "Arrow",
    "Filter",
    "Item",
    "Mention",
    "Paging",
    "Part",
    "Section",
    "Selection",
    "Text",
    "Tone",
    "Trouble",
    "View",
]

T = TypeVar("T")

Tone = Literal["neutral", "active", "good", "warning", "bad"]
#: The parts of the Teamwork page, from the top.
Part = Literal["attention", "work", "history"]
#: How many items a section shows at a time.
PAGE_SIZE = 20


@frozen
class Action:
    """A button. Pressing it calls `sidebar_action` or `page_action`."""

    id: str
    label: Text
    primary: bool = False


#: The one button that calls no hook: it opens its item's `link`.
OPEN = Action("open", Text("Open", "打开"))


@frozen
class Item:
    """One row. A plain string is somebody's own text, and is shown as it is."""

    id: str
    title: Text | str
    #: A short line under the title.
    note: Text | str = ""
    #: Longer text, which folds. Give all of it: the browser is sent only as much as it shows.
    body: Text | str = ""
    state: Text | None = None
    tone: Tone = "neutral"
    at: float | None = None
    #: The session that the title opens. It is ignored if the page cannot show that session.
    link: SessionId | None = None
    actions: tuple[Action, ...] = ()
    #: What this depends on. Only their titles, states and tones are shown.
    after: tuple["Item", ...] = ()
    #: Further text, each under its own label, which opens on request.
    details: tuple[tuple[Text, str], ...] = ()
    #: If `id` changes while this stays the same thing to a person: something that does not change.
    key: str = ""


@frozen
class Arrow:
    """A line from one item of a section to another."""

    source: str
    target: str
    sort: Literal["writes", "waits"]


@frozen
class Filter:
    """A choice above a section, and how many items it would show."""

    id: str
    label: Text
    count: int


@frozen
class Paging:
    """Says that a section's items are one page, already filtered and searched."""

    #: Of all its items, whatever is selected. None if that is not known.
    total: int | None
    #: The `Selection.start` of the next page, or 0 if this is the last.
    next: int = 0
    filters: tuple[Filter, ...] = ()


@frozen
class Section:
    """A folding list. Lower `order` comes first. Without `empty`, it is hidden while it has no items.

    Without `paging`, give every item. They are then counted, filtered, searched and paged for you.
    """

    id: str
    title: Text
    items: tuple[Item, ...]
    order: int = 50
    empty: Text | None = None
    #: Offer a filter for each state among the items.
    filters: bool = False
    #: Offer a search box.
    search: bool = False
    #: Each item needs a person, and is counted in the number that calls for their attention.
    urgent: bool = False
    paging: Paging | None = None
    #: With these, the items are drawn as a picture.
    arrows: tuple[Arrow, ...] = ()


@frozen
class Selection:
    """What a person has chosen in one section."""

    search: str = ""
    #: The id of a `Filter`. Empty means all.
    filter: str = ""
    #: What `Paging.next` gave. 0 is the first page.
    start: int = 0
    #: The items whose bodies are unfolded, each by its `key`, or else its `id`.
    opened: tuple[str, ...] = ()

    @property
    def needed(self) -> int:
        """How many values `page` must be given, if there are that many."""
        return self.start + PAGE_SIZE + 1

    def page(self, values: Sequence[T]) -> tuple[Sequence[T], int]:
        """The values of the chosen page, and the start of the next."""
        end = self.start + PAGE_SIZE
        return values[self.start : end], end if len(values) > end else 0

    def matches(self, *texts: Text | str) -> bool:
        """Whether each word of `search` is in one of `texts`."""
        if not self.search:
            return True
        whole = Text.of(" ").join(texts)
        folded = f"{whole.en} {whole.zh}".casefold()
        return all(word in folded for word in self.search.casefold().split())

    def condition(self, *columns: str) -> tuple[str, dict[str, object]]:
        """The same as an SQL condition, and its named parameters."""
        words: dict[str, object] = {}
        clauses = ["1"]
        for index, word in enumerate(self.search.split()):
            escaped = word.replace("!", "!!").replace("%", "!%").replace("_", "!_")
            words[f"word{index}"] = f"%{escaped}%"
            clauses.append(" OR ".join(f"{column} LIKE :word{index} ESCAPE '!'" for column in columns))
        return " AND ".join(f"({clause})" for clause in clauses), words


@frozen
class View:
    """What a person is looking at."""

    #: The session that everything shown must concern. None means all sessions.
    session: Session | None = None
    selections: Mapping[str, Selection] = Factory(dict)

    @property
    def session_id(self) -> SessionId | None:
        return self.session.id if self.session else None

    def of(self, section: str) -> Selection:
        return self.selections.get(section, Selection())

    def concerns(self, *sessions: SessionId | None) -> bool:
        return self.session is None or self.session.id in sessions


@frozen
class Trouble:
    """Why a row that has started does not work now."""

    #: The row's id.
    row: str
    text: Text
    #: It is on its way to working, and needs nobody.
    passing: bool = False


@frozen
class Mention:
    """A choice under `@` in the composer. `address` is what the model reads in its place."""

    name: str
    description: str
    address: str
