"""A long history costs nothing. Work is counted in SQLite's own instructions, which no busy machine changes."""

from session_messaging.features.tasks.records import COLUMNS
from tests.tasks.team import DAY


def age_by(team, count):
    """Add copies of the settled task t1, with its events and messages, as if dispatched two days ago."""
    store = team.rig.app.runtime.store
    copies = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})"

    def copy(table, columns, which, **changes):
        values = ", ".join(changes.get(column, column) for column in columns)
        store.run(f"{copies} INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM n, {table} WHERE {which}")

    def fill():
        key, old = f"'old-{count}-' || i", f"created - {2 * DAY}"
        copy("tasks", COLUMNS, "id = 't1'", id=key, created=old)
        copy("task_events", ["session", "task", "at", "state"], "task = 't1'", task=key)
        columns = [name for _, name, *_ in store.all("PRAGMA table_info(messages)") if name != "seq"]
        copy("messages", columns, "seq <= 2", id=f"{key} || kind", created=old)

    team.rig.run(lambda: store.write(fill))


def costs(team):
    runtime, work, later, found = team.rig.app.runtime, [], [], {}
    team.rig.look(lambda: runtime.store._db.set_progress_handler(lambda: work.append(1), 1))
    task = team.begin("First")
    for name, action in {
        "session_task": lambda: later.append(team.give("Later", after=[task])),
        "session_board": team.board,
        "one task": lambda: team.board(task_id=task),
        "sidebar": lambda: team.rig.look(
            lambda: runtime.hooks.sidebar_sections(runtime.host.sessions.require(team.lead))
        ),
        "session_cancel": lambda: team.cancel(later.pop()),
        "session_report": lambda: (team.report("done"), team.finish_turn()),
        "session_inbox": lambda: team.rig.call(team.lead, "session_inbox"),
        "a silent task": lambda: (team.give("Silent"), team.sweep()),
    }.items():
        work.clear()
        action()
        found[name] = len(work)
    return found


def least_costs(team):
    """Background work may fall into any one count."""
    runs = [costs(team) for _ in range(3)]
    return {name: min(run[name] for run in runs) for name in runs[0]}


def test_no_tool_slows_as_history_grows(team):
    team.reach(team.give("Pattern"), "done")
    team.rig.idle()
    age_by(team, 100)
    small = least_costs(team)
    age_by(team, 10_000)
    large = least_costs(team)
    assert {name: (small[name], cost) for name, cost in large.items() if cost > 2 * small[name]} == {}
