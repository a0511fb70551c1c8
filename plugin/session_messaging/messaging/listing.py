"""What `session_list` says."""

import json
from collections.abc import Sequence

from session_messaging.messaging.framing import age
from session_messaging.runtime import Context
from session_messaging.values import Json, Result, Session, quote

_STATUS = {"waiting": "waiting for a person"}


def listing(context: Context, caller: Session, sessions: Sequence[Session], total: int, *, wide: bool) -> Result:
    """`wide` means that every reachable workspace was searched."""
    unread = dict(
        context.store.all(
            """SELECT recipient, count(*) FROM messages INDEXED BY messages_unread WHERE settled IS NULL AND sender = ?
            AND recipient IN (SELECT value FROM json_each(?)) AND kind != 'notice' GROUP BY recipient""",
            (caller.id, json.dumps([session.id for session in sessions])),
        )
    )
    notes, now = context.hooks.describe_sessions(sessions), context.clock.now()
    rows: list[Json] = []
    lines = [] if wide or not sessions else [f"In {caller.workspace}:"]
    for session in sessions:
        facts = {name: fact for note in notes for name, fact in note.get(session.id, {}).items()}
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
            parts.append(" ".join(f"{session.workspace}{f' on {session.machine}' * bool(session.machine)}".split()))
        if session.id in unread:
            parts.append(f"{unread[session.id]} of yours unread")
        lines.append(" | ".join([*parts, *(f"{name}: {quote(fact)}" for name, fact in facts.items())]))
    more = total - len(sessions)
    if more:
        lines.append(f"{more} more matched: narrow the query or raise limit.")
    nothing = "No other session matches." if wide else "No other session matches in this workspace. Try all_workspaces."
    return Result("\n".join(lines) or nothing, {"sessions": rows, "more": more})
