"""What `session_list` says."""

import json
from collections.abc import Mapping, Sequence

from attrs import Factory, frozen

from session_messaging.runtime import Context, Hooks
from session_messaging.timing import age
from session_messaging.values import Json, Result, Session, SessionId, quote

_STATUS = {"waiting": "waiting for a person"}


@frozen
class Listed:
    """The sessions to show, in order."""

    sessions: Sequence[Session]
    #: How many there are, shown or not.
    total: int
    #: Their agents' own words.
    excerpts: Mapping[SessionId, str] = Factory(dict)
    #: None matches every word of the query, and these match some.
    nearest: bool = False
    #: Conversations that the search lacked, or lacked the end of: those yet to be read, and those that cannot be.
    unindexed: int = 0
    unreadable: int = 0


def describe(hooks: Hooks, sessions: Sequence[Session]) -> dict[SessionId, dict[str, str]]:
    """The facts that plugins add to each of `sessions`."""
    described: dict[SessionId, dict[str, str]] = {session.id: {} for session in sessions}
    for note in hooks.describe_sessions(sessions):
        for key, facts in described.items():
            facts.update(note.get(key, {}))
    return described


def listing(context: Context, caller: Session, listed: Listed, *, wide: bool) -> Result:
    """`wide` means that every reachable workspace was searched."""
    sessions = listed.sessions
    unread = dict(
        context.store.all(
            """SELECT recipient, count(*) FROM messages INDEXED BY messages_unread WHERE settled IS NULL AND sender = ?
            AND recipient IN (SELECT value FROM json_each(?)) AND kind != 'notice' GROUP BY recipient""",
            (caller.id, json.dumps([session.id for session in sessions])),
        )
    )
    described, now = describe(context.hooks, sessions), context.clock.now()
    rows: list[Json] = []
    lines = []
    for session in sessions:
        facts = described[session.id]
        row = {
            "session_id": session.id,
            "title": session.title,
            "status": session.status,
            "age_seconds": max(int(now - session.active_at), 0),
            "workspace": session.workspace,
            "machine": session.machine,
            "unread": unread.get(session.id, 0),
        }
        parts = [session.id, _STATUS.get(session.status, session.status), quote(session.title)]
        parts.append(f"{age(now - session.active_at)} ago")
        if wide:
            where = f"{session.workspace} on {session.machine}" if session.machine else session.workspace
            parts.append(" ".join(where.split()))
        if session.id in unread:
            parts.append(f"{unread[session.id]} of yours unread")
        parts += [f"{name}: {quote(fact)}" for name, fact in facts.items()]
        if session.id in listed.excerpts:
            row["excerpt"] = listed.excerpts[session.id]
            parts.append(f"its agent said: {quote(listed.excerpts[session.id])}")
        rows.append(facts | row)
        lines.append(" | ".join(parts))
    more = listed.total - len(sessions)
    if more:
        lines.append(f"{more} more matched: narrow the query or raise limit.")
    lines = [*_opening(caller, listed, wide=wide), *lines, *_gaps(listed)]
    value = {"sessions": rows, "more": more, "nearest": listed.nearest, "unindexed": listed.unindexed}
    return Result("\n".join(lines), value | {"unreadable": listed.unreadable})


def _opening(caller: Session, listed: Listed, *, wide: bool) -> list[str]:
    if not listed.sessions and wide:
        return ["No other session matches."]
    if not listed.sessions:
        return ["No other session matches in this workspace. Try all_workspaces."]
    if listed.nearest and wide:
        return ["No session matches every word. The nearest:"]
    if listed.nearest:
        return [f"No session in {caller.workspace} matches every word; all_workspaces looks further. The nearest:"]
    return [] if wide else [f"In {caller.workspace}:"]


def _gaps(listed: Listed) -> list[str]:
    """What a search could not look at."""
    lines = []
    if listed.unindexed:
        lines.append(f"Conversations still being indexed: {listed.unindexed}. A later search may find more.")
    if listed.unreadable:
        lines.append(f"Conversations that could not be read: {listed.unreadable}.")
    return lines
