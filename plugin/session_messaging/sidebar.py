"""What plugins show a person beside a session. The browser half draws these values and knows no feature."""

from typing import Literal

from attrs import frozen

from session_messaging.values import SessionId

Tone = Literal["neutral", "active", "good", "warning", "bad"]


@frozen
class Text:
    """Words of the page, in both of its languages."""

    en: str
    zh: str


@frozen
class Action:
    """A button. Pressing it calls `sidebar_action`."""

    id: str
    label: Text
    primary: bool = False


@frozen
class Item:
    """One row. A plain string is somebody's own text, and is shown as it is."""

    id: str
    title: Text | str
    #: A short line under the title.
    note: Text | str = ""
    #: Longer text, which folds.
    body: str = ""
    state: Text | None = None
    tone: Tone = "neutral"
    at: float | None = None
    #: The session that the title opens.
    link: SessionId | None = None
    actions: tuple[Action, ...] = ()


@frozen
class Section:
    """A folding list. Lower `order` comes first. Without `empty`, it is hidden while it has no items."""

    id: str
    title: Text
    items: tuple[Item, ...]
    order: int = 50
    empty: Text | None = None
    #: Offer a filter for each state among the items.
    filters: bool = False


@frozen
class Mention:
    """A choice under `@` in the composer. `address` is what the model reads in its place."""

    name: str
    description: str
    address: str
