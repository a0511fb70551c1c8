"""What `session_list` says."""

import json
from collections.abc import Sequence

from session_messaging.runtime import Context, Hooks
from session_messaging.timing import age
from session_messaging.values import Json, Result, Session, SessionId, quote

_STATUS = {"waiting": "waiting for a person"}


def describe(hooks: Hooks, sessions: Sequence[Session]) -> dict[SessionId, dict[str, str]]:
    """The facts that plugins add to each of `sessions`."""
    described: dict[SessionId, dict[str, str]] = {session.id: {} for session in sessions}
    for note in hooks.describe_sessions(sessions):
        for key, facts in described.items():
            facts.update(note.get(key, {}))
    return described


def listing(context: Context, caller: Session, sessions: Sequence[Session], total: int, *, wide: bool) -> Result:
    """`wide` means that every reachable workspace was searched."""
    unread = dict(
        context.store.all(
            """SELECT recipient, count(*) FROM messages INDEXED BY messages_unread WHERE settled IS NULL AND sender = ?
            AND recipient IN (SELECT value FROM json_each(?)) AND kind != 'notice' GROUP BY recipient""",
            (caller.id, json.dumps([session.id for session in sessions])),
        )
    )
    described, now = describe(context.hooks, sessions), context.clock.now()
    rows: list[Json] = []
    lines = [] if wide or not sessions else [f"In {caller.workspace}:"]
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
        rows.append(facts | row)
        parts = [session.id, _STATUS.get(session.status, session.status), quote(session.title)]
        parts.append(f"{age(now - session.active_at)} ago")
        if wide:
            where = f"{session.workspace} on {session.machine}" if session.machine else session.workspace
            parts.append(" ".join(where.split()))
        if session.id in unread:
            parts.append(f"{unread[session.id]} of yours unread")
        lines.append(" | ".join([*parts, *(f"{name}: {quote(fact)}" for name, fact in facts.items())]))
    more = total - len(sessions)
    if more:
        lines.append(f"{more} more matched: narrow the query or raise limit.")
    nothing = "No other session matches." if wide else "No other session matches in this workspace. Try all_workspaces."
    return Result("\n".join(lines) or nothing, {"sessions": rows, "more": more})
