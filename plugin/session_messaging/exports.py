"""A plugin's part of `session-messaging log` and of `session-messaging report`."""

from collections.abc import Callable, Sequence

from attrs import frozen

from session_messaging.store import Store
from session_messaging.values import Json


@frozen
class Record:
    """One thing that passed between two sessions."""

    #: What `--json` prints. It has at least a `state`, and the time when it was `created`.
    value: Json
    #: Each is a title and an id.
    sender: tuple[str, str]
    recipient: tuple[str, str]
    #: Short facts for its heading, and longer texts for its body.
    facts: Sequence[str]
    texts: Sequence[str]
    #: What `--grep` looks in.
    searched: Sequence[str] = ()


@frozen
class Export:
    """Put one in a plugin class as `export`. It is read even while the row is off."""

    #: What its records are called, in the plural, as in `log --part tasks`.
    name: str
    states: Sequence[str]
    #: Gives every record, or those of one session's id, oldest first. The store may not have been upgraded yet.
    read: Callable[[Store, str | None], Sequence[Record]]


@frozen
class Summary:
    """What a plugin class gives from a static `summary(store, since)`. The store may not have been upgraded yet."""

    #: A paragraph of the report. With none, the plugin is left out of it.
    lines: Sequence[str]
    #: The keys that it adds to `--json`.
    value: Json
