"""Every hook, in the order of a message's life. The built-in behaviour is implementations of these same hooks.

An implementation is a plain function on the event loop's thread, never `async def`: where work takes time, a hook
returns an awaitable. It names only the parameters that it needs. Hooks are of three sorts:

- A *provider* returns a value.
- A *policy* decides. It fails closed: if it raises, the answer is no.
- An *observer* is told. If it raises, its own writes are undone and the error is logged; nothing else is harmed.

A hook that has the parameter `tx` runs in the transaction of its cause. Both commit together, so it acts exactly once.

As always with pluggy, the plugin that was registered last is called first, and `tryfirst`, `trylast` and `wrapper`
work on every hook. The main row is registered first. A wrapper gets the list of results, or the one result of a hook
that stops at the first.
"""

from collections.abc import Awaitable, Iterable, Mapping, Sequence
from typing import Literal

from session_messaging.config.rows import Layer, Row
from session_messaging.markers import hookimpl as hookimpl
from session_messaging.markers import hookspec
from session_messaging.ports import Inbox
from session_messaging.sidebar import Mention, Part, Section, Trouble, View
from session_messaging.store import Transaction
from session_messaging.tools import Tool
from session_messaging.values import (
    Admission,
    Answer,
    Delivery,
    Hold,
    Json,
    Message,
    Question,
    Relay,
    Report,
    Session,
    SessionId,
    Silence,
    TurnEnd,
    Wait,
)

# Mounting


@hookspec(firstresult=True)
def load_config(layers: Sequence[Layer]) -> list[Row] | None:
    """Provider: turn patch files into the rows that are on.

    Called at start and whenever a patch file changes, before any row is mounted. Every row is mounted again if the
    result differs from the last one. So only the host's own plugins can usefully implement it, most often as a wrapper.

    :param layers: The patch files and lists of rows, in the order that they apply.
    :returns: The rows in mounting order, with validated config. The first result is used.
    """


@hookspec
def register_tools(plugin: object) -> Iterable[Tool] | None:
    """Provider: give the tools of a row.

    Called once for each row, after its `start`. Only the row's own implementation is called, with the built-in that
    collects `@tool` methods. The wrappers of all plugins that are mounted by then run around those two.

    :param plugin: The row's plugin.
    :returns: Tools, which last until the row is unmounted. All results are joined.
    """


@hookspec
def agent_created(session: Session, tools: Sequence[str]) -> Iterable[str] | None:
    """Policy: deny tools to an agent.

    Called when an agent is created or resumed, and again after the tools have changed. If it raises, all are denied.

    :param session: The agent's session.
    :param tools: The names of all the tools.
    :returns: The names that it may not see or call. All results are joined.
    """


# Finding a session


@hookspec
def find_alias(alias: str) -> SessionId | None:
    """Provider: say which session has an alias.

    Called for each address that is not a whole id, before id prefixes are tried. If it raises, the call is refused.

    :param alias: The address without its `@`, as `fold` gives it.
    :returns: That session. Results that differ from each other, or from a title's session, make it ambiguous.
    """


@hookspec
def search_sessions(query: str) -> Iterable[SessionId] | None:
    """Provider: find sessions by more than their titles.

    Called for each `session_list` that has a query: once with all of it, and once with each word. An English word comes
    without its ending, and Chinese in pairs of characters.

    :param query: The query or a part of it, as `fold` gives it.
    :returns: Sessions that have that text. All results are joined, and those out of the caller's reach are left out.
    """


@hookspec
def describe_sessions(sessions: Sequence[Session]) -> Mapping[SessionId, Mapping[str, str]] | None:
    """Provider: add facts to the lines of a listing.

    Called once for each listing, after `search_sessions`. The task board and transports call it too.

    :param sessions: Those about to be shown.
    :returns: Short named facts for any of them. All results are merged.
    """


# Sending


@hookspec
def admit_message(admission: Admission) -> Hold | None:
    """Policy: refuse a message by raising `Refusal`, leave it to a person, or let it pass.

    Called when a message is offered, and at least once more before it is delivered. It may also be asked about one that
    is never sent, so it must change nothing. Notices do not pass through it.

    :param admission: The message, its two sessions, and whether this is the first time.
    :returns: A `Hold`, or None to pass. A refusal beats any hold. Of several holds, the first to expire is used.
    """


@hookspec(firstresult=True)
def ask_person(question: Question) -> Awaitable[Answer | None] | None:
    """Provider: ask the person at a session.

    Called once for each question, in the process that has that session open.

    :param question: What to ask, and where.
    :returns: An awaitable that gives True, False, "wider" for the third choice, or None if nobody answered. It is
        cancelled if the matter is settled another way. The first result is used.
    """


@hookspec
def message_changed(tx: Transaction, message: Message) -> None:
    """Observer: a message was accepted, held, released, parked, read or failed.

    Called once for each change, in the process that makes it. Entering an inbox is not reported.

    :param tx: The transaction of the change.
    :param message: The message as it is now.
    """


# Delivering


@hookspec(firstresult=True)
def session_resolve(session: Session) -> Inbox | None:
    """Provider: give the way into a session that is yours to reach, as a host or a transport.

    Called at the start of each round of delivery. With no result, the mail waits.

    :param session: The recipient.
    :returns: Its inbox. The first result is used.
    """


@hookspec(firstresult=True)
def turn_trigger(message: Message, recipient: Session, delivery: Delivery) -> Relay | None:
    """Provider: frame a message for the model, and tag it with its origin.

    Called each time that a message is put in an inbox, after `admit_message`. That can happen again after a crash.
    It is also called for an answer that a tool returns. If it raises, this message fails and the others go on.

    :param message: What is being delivered.
    :param recipient: The session that it enters.
    :param delivery: How it enters. For a parked message this is "context", whatever its sender chose.
    :returns: The framed message. The first result is used, and the built-in comes last.
    """


@hookspec
def report_to_sender(tx: Transaction, report: Report) -> None:
    """Observer: there is news of a message that came by a transport, for its sender on another machine.

    Called once for each piece of news. A transport acts on those whose `report.message.via` is its own name.

    :param tx: The transaction of the news.
    :param report: The message and what happened. The far side passes its event and code to `Transport.hear`.
    """


# A session's life


@hookspec
def before_host_tool(session: Session, name: str, arguments: Json) -> None:
    """Policy: deny one of the host's own tools, by raising `Refusal`.

    Called before each call of a tool that any plugin has named to `Context.watch_tools`.

    :param session: The caller, which may be a sub-agent.
    :param name: The tool's name. Watch `FILE_CHANGE` to hear of every tool that changes a file, under that one name.
    :param arguments: Its arguments. For `FILE_CHANGE` there is only `path`.
    """


@hookspec
def turn_ended(tx: Transaction, turn: TurnEnd) -> None:
    """Observer: a turn ended.

    Called once for each turn, before `request_unanswered`. One that a crash cut short is reported on recovery,
    even if it then carries on as a new turn.

    :param tx: The transaction that records the end.
    :param turn: The session as it was in that turn, how the turn ended, and what it read and said.
    """


@hookspec
def is_waiting(session: Session, since: float) -> Wait | None:
    """Provider: say that an idle session is not finished, because work that it started is still going on.

    Called before `request_unanswered`, if the core itself sees nothing that the session waits for. If the same object
    implements `declare_waits`, the core leaves those waits to this hook.

    :param session: The reader of an open request.
    :param since: When it read that request. Work from before then does not count.
    :returns: "bounded" if it waits for something of yours that is sure to wake it. "open_ended" if that may never
        come, which leads to `request_delayed`. Otherwise None. Among all results, "bounded" comes first.
    """


@hookspec(firstresult=True)
def request_unanswered(tx: Transaction, silence: Silence) -> Literal["close", "keep"] | None:
    """Provider: act on a request of your `Kind` that is still open, although its reader has finished.

    Called when a turn of the reader does not complete, or when the reader is found to wait for nothing more. A request
    that stays open is looked at again after each turn, and each minute. If it raises, its own writes are undone.

    :param tx: The transaction in which that was found.
    :param silence: The request, its reader, and how and with what words the reader ended.
    :returns: "close" or "keep" if you dealt with it. The first result is used. The built-in comes last, and sends the
        last words if the message's `reply` expects them. With no result, the request waits for its row to be switched
        on, unless the sender can be given the usual notice that its turn went wrong.
    """


@hookspec
def request_delayed(tx: Transaction, silence: Silence) -> None:
    """Observer: the reader of an open request has been idle for two minutes, in a wait that may never end.

    Called at most once for each request. The wait may be for a background job, such as a dev server, or for a message
    that is held. The request stays open, for a day at most unless the reader runs again.

    :param tx: The transaction in which that was found.
    :param silence: The request, its reader, and the reader's words so far.
    """


@hookspec
def session_changed(tx: Transaction, before: Session | None, after: Session) -> None:
    """Observer: a session appeared, or its title, status, rights, workspace, owner, listing or archiving changed.

    Called once for each change, in the process that makes it. A session that no longer exists is reported as archived.
    It is not called for the sessions of a process that dies, which become stored: `store_changed` is.

    :param tx: The transaction of the change.
    :param before: The session until now, or None if it is new.
    :param after: The session from now on.
    """


@hookspec
def declare_waits(session: SessionId) -> Iterable[SessionId] | None:
    """Provider: say whom a session waits for.

    Called for each session along the way when a cycle of waits is looked for, and to tell whether one is finished.

    :param session: The one that may be waiting.
    :returns: The sessions that it waits for. All results are joined.
    """


@hookspec
def list_waiters() -> Iterable[SessionId] | None:
    """Provider: name the sessions for which your `declare_waits` may have something to say.

    Called every few seconds while DSH's page is open, to find deadlocks and to draw who waits for whom.

    :returns: Those sessions. All results are joined.
    """


@hookspec
def deadlock_found(cycle: Sequence[SessionId]) -> None:
    """Observer: a session closed a cycle of waits, or was refused because it would have.

    Called each time that a model is told of one. A refusal undoes the write in hand, so start your own.

    :param cycle: The sessions in order. Each waits for the next, and the last for the first.
    """


# Upkeep


@hookspec
def store_changed() -> None:
    """Observer: another process that shares the store rang, or died. Look there for work.

    Called at least once after each ring. Rings that come together give one call.
    """


@hookspec
def prune(tx: Transaction, before: float) -> None:
    """Observer: delete your old rows.

    Called at start and then hourly, before the core deletes its own.

    :param tx: One transaction for all plugins.
    :param before: Delete what was settled before this time.
    """


# What a person sees


@hookspec
def sidebar_sections(session: Session, view: View) -> Iterable[Section] | None:
    """Provider: give sections for the sidebar.

    Called about once a second while a session's page is open, so keep it quick.

    :param session: The session on show.
    :param view: That session, and the filters and pages that the person has chosen.
    :returns: Sections. All results are joined, and sorted by their `order`.
    """


@hookspec
def sidebar_action(tx: Transaction, session: Session, section: str, item: str, action: str) -> None:
    """Policy: act on a button of yours that a person pressed, or raise `Refusal`.

    Called once for each press, on every plugin.

    :param tx: The transaction of the press.
    :param session: The session on show.
    :param section: The id of the button's section. Do nothing unless it is yours.
    :param item: The id of its item.
    :param action: Its own id.
    """


@hookspec
def page_sections(part: Part, view: View) -> Iterable[Section] | None:
    """Provider: give sections for the Teamwork page.

    Called every few seconds for "attention" while DSH's page is open, and for another part while that is on show.

    :param part: "attention" is for `urgent` sections. "work" is what is going on, and "history" is what is on record.
    :param view: The session, filters, searches and pages that the person has chosen.
    :returns: Sections. All results are joined, and sorted by their `order`.
    """


@hookspec
def page_action(tx: Transaction, section: str, item: str, action: str) -> None:
    """Policy: act on a button of yours that a person pressed on the Teamwork page, or raise `Refusal`.

    Called once for each press, on every plugin.

    :param tx: The transaction of the press.
    :param section: The id of the button's section. Do nothing unless it is yours.
    :param item: The id of its item.
    :param action: Its own id.
    """


@hookspec
def row_troubles() -> Iterable[Trouble] | None:
    """Provider: say that your row has started, but does not work now.

    Called every few seconds while DSH's page is open.

    :returns: What is wrong. All results are joined.
    """


@hookspec
def mention_candidates(session: Session, query: str) -> Iterable[Mention] | None:
    """Provider: offer choices for `@` in the composer.

    Called as a person types.

    :param session: The session on show.
    :param query: What follows the `@`, as typed.
    :returns: The choices. All results are joined, and the first 20 are shown.
    """
