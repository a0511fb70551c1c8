"""The main row's part of `session-messaging report`: what each prompt has cost."""

from datetime import datetime

from session_messaging.exports import Summary
from session_messaging.store import Store
from session_messaging.values import quote

_COSTLIEST = 20


def cost_summary(store: Store, since: float) -> Summary:
    names = ("session", "title", "active_at", "turns", "tokens")
    prompts = []
    if store.one("SELECT 1 FROM sqlite_master WHERE name = 'causes'"):
        rows = store.all(
            """SELECT session, coalesce(title, ''), causes.active_at, turns, tokens FROM causes
            LEFT JOIN sessions ON sessions.id = session WHERE causes.active_at >= ? AND turns ORDER BY tokens DESC""",
            (since,),
        )
        prompts = [dict(zip(names, row, strict=True)) for row in rows]
    lines = [f"{'Tokens':>12}{'Turns':>7}  Prompt"] if prompts else ["No prompt has set off a turn in another session."]
    for prompt in prompts[:_COSTLIEST]:
        last = f"{datetime.fromtimestamp(prompt['active_at']).astimezone():%Y-%m-%d %H:%M}"
        where = quote(prompt["title"] or prompt["session"])
        lines.append(f"{prompt['tokens']:>12,}{prompt['turns']:>7}  in {where}, at work until {last}")
    if len(prompts) > _COSTLIEST:
        lines.append(f"{len(prompts) - _COSTLIEST} cheaper prompts are only in --json.")
    return Summary(lines, {"prompts": prompts})
