"""Every hook, in the order of a message's life. The built-in behaviour is implementations of these same hooks.

Implementations are plain functions on the event loop's thread, never `async def`: where work takes time, a hook
returns an awaitable. They are of three sorts:

- A *provider* returns a value.
- A *policy* decides. It fails closed: if it raises, the answer is no.
- An *observer* is told. If it raises, its own writes are undone and the error is logged; nothing else is harmed.
  One marked "in the transaction" commits together with its cause, so it acts exactly once.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from collections.abc import Awaitable, Iterable, Mapping, Sequence

    from session_messaging.ports import Inbox
    from session_messaging.runtime import Layer, Row, Tool
    from session_messaging.sidebar import Mention, Section
    from session_messaging.values import (
        Admission,
        Answer,
        Delivery,
        Hold,
        Json,
        Message,
        Question,
        Relay,
        Session,
        SessionId,
        TurnEnd,
    )

PROJECT = "session_messaging"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)

# Mounting


@hookspec(firstresult=True)
def load_config(layers: Sequence[Layer]) -> list[Row] | None:
    """Provider: patch files or a host's rows are applied. Return the rows that are on, with validated config."""


@hookspec
def register_tools(plugin: object) -> Iterable[Tool] | None:
    """Provider: `plugin` is mounted. Return tools, which last until it is unmounted.

    Only the built-in, which collects `@tool` methods, and the plugin's own implementation are called.
    """


@hookspec
def agent_created(session: Session, tools: Sequence[str]) -> Iterable[str] | None:
    """Policy: an agent is created or resumed, or the tools changed. Return those that it may not see or call."""


# Finding a session


@hookspec
def find_alias(alias: str) -> SessionId | None:
    """Provider: an address is being resolved. Return the session that has this alias, which is already folded."""


@hookspec
def search_sessions(query: str) -> Iterable[SessionId] | None:
    """Provider: `session_list` has a query, already folded. Return sessions that match by more than title."""


@hookspec
def describe_sessions(sessions: Sequence[Session]) -> Mapping[SessionId, Mapping[str, str]] | None:
    """Provider: `session_list` is about to show `sessions`. Return short named facts to add to their lines."""


# Sending


@hookspec
def admit_message(admission: Admission) -> Hold | None:
    """Policy: a message is offered, and again when it is about to be delivered.

    Raise `Refusal` to refuse it, return `Hold` to leave it to a person, or return None. A refusal beats a hold.
    """


@hookspec(firstresult=True)
def ask_person(question: Question) -> Awaitable[Answer | None] | None:
    """Provider: only a person can decide. The awaitable gives True, False, or None if nobody answered.

    It gives "wider" for the question's third choice, if it has one.
    It is cancelled if the matter is settled another way.
    """


@hookspec
def message_changed(message: Message) -> None:
    """Observer, in the transaction: a message was accepted, or was held, released, parked, read or failed."""


# Delivering


@hookspec(firstresult=True)
def session_resolve(session: Session) -> Inbox | None:
    """Provider: an address must become a live session. Return its inbox if it is yours to reach."""


@hookspec(firstresult=True)
def turn_trigger(message: Message, recipient: Session, delivery: Delivery) -> Relay | None:
    """Provider: a message is about to enter a session. Return it framed for the model and tagged with its origin."""


# A session's life


@hookspec
def before_host_tool(session: Session, name: str, arguments: Json) -> None:
    """Policy: one of the host's own tools, named to `Context.watch_tools`, is about to run. Raise `Refusal` to deny.

    Watch `FILE_CHANGE` to hear of every tool that changes a file, whatever its name.
    """


@hookspec
def turn_ended(turn: TurnEnd) -> None:
    """Observer, in the transaction: a turn ended. One cut short by a crash is reported on recovery."""


@hookspec
def session_changed(before: Session | None, after: Session) -> None:
    """Observer, in the transaction: a session appeared, or its title, status, rights or archiving changed.

    A session that no longer exists is reported as archived.
    """


@hookspec
def declare_waits(session: SessionId) -> Iterable[SessionId] | None:
    """Provider: a cycle of waits is being looked for. Return the sessions that `session` waits for."""


@hookspec
def deadlock_found(cycle: Sequence[SessionId]) -> None:
    """Observer: a session closed a cycle of waits, or was refused because it would have."""


# Upkeep


@hookspec
def store_changed() -> None:
    """Observer: another process that shares the store rang, or died. Look there for work."""


@hookspec
def prune(before: float) -> None:
    """Observer, in the transaction: at start, then hourly. Delete what was settled before this time."""


# What a person sees


@hookspec
def sidebar_sections(session: Session) -> Iterable[Section] | None:
    """Provider: the sidebar of `session` is drawn. Return sections for it."""


@hookspec
def sidebar_action(session: Session, section: str, item: str, action: str) -> None:
    """Policy, in the transaction: a person pressed a button. Act if `section` is yours, or raise `Refusal`."""


@hookspec
def mention_candidates(session: Session, query: str) -> Iterable[Mention] | None:
    """Provider: a person typed `@` and `query` in the composer of `session`. Return the choices to offer."""
