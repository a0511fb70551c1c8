"""What the row costs: bytes in every model request, and SQLite's steps as its tables grow."""

import json
from contextlib import suppress

from session_messaging import Messaging, Refusal, Selection, Session
from session_messaging.features.coordination import Coordination
from session_messaging.features.coordination.decisions import Decisions
from session_messaging.tools import declared_tools
from tests.coordination.support import ON, check, claim, decide, decisions, status
from tests.support import UNINDEXED


def test_the_tool_schemas_keep_to_their_budget():
    definitions = [tool.definition for tool in declared_tools(Coordination)]
    assert len(json.dumps(definitions, separators=(",", ":"), ensure_ascii=False).encode()) <= 3800


def crowd(rig, busy, numbers):
    """For each number, a session that holds a claim, waits for `busy` and has decided twice."""
    runtime, main = rig.app.runtime, str(rig.workspace("main"))

    async def fill():
        directory, row = runtime.require(Messaging).directory, runtime.require(Coordination)
        sessions = [Session(f"session-{number}", "embedded", str(number), main) for number in numbers]
        for session in await runtime.store.write(lambda: [directory.add(each) for each in sessions]):
            await row.session_claim(session, f"crowd/{session.title}")
            await row.session_status(session, "blocked", "等", busy)
            old = await row.session_decide(session, "旧", about=f"api/{session.title}")
            await row.session_decide(session, "新", supersedes=old.value["decision_id"])

    rig.run(fill)


def test_no_tool_reads_more_as_the_tables_grow(start_embedded):
    rig = start_embedded(ON | UNINDEXED)
    a, b, busy = rig.session("甲"), rig.session("乙"), rig.session("丙")
    ledger = Decisions(rig.app.runtime)
    work = {
        "claim": lambda: claim(rig, a, "api"),
        "refused claim": lambda: claim(rig, b, "crowd"),
        "release": lambda: claim(rig, a, "api", release=True),
        "write": lambda: check(rig, a, "write", file_path="free.py"),
        "blocked": lambda: status(rig, a, "blocked", busy),
        "done": lambda: status(rig, a, "done"),
        "decide": lambda: decide(rig, a, "又一条", about="api"),
        "decisions": lambda: decisions(rig, a, about="api", history=True),
        "list": lambda: rig.call(a, "session_list"),
        "the page's decisions": lambda: rig.look(lambda: (ledger.browse(None, Selection()), ledger.count(None))),
    }

    def steps(action):
        counted = []
        rig.idle()
        rig.look(lambda: rig.app.runtime.store._db.set_progress_handler(lambda: counted.append(1), 1))
        with suppress(Refusal):
            action()
        rig.idle()
        rig.look(lambda: rig.app.runtime.store._db.set_progress_handler(None, 1))
        return len(counted)

    crowd(rig, busy, range(30))
    small = {name: steps(action) for name, action in work.items()}
    crowd(rig, busy, range(30, 1000))
    large = {name: steps(action) for name, action in work.items()}
    assert {name: (small[name], large[name]) for name in work if not 0 < large[name] <= 1.5 * small[name]} == {}
