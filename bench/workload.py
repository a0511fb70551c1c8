"""One pass through every tool, as two sessions would use them."""

import time
from collections import defaultdict

from bench.homes import NO_LIMITS, timed
from session_messaging.testing import until

ROWS = {
    "session-messaging": NO_LIMITS,
    "handoff": {},
    "team": {},
    "tasks": {"maxTasksPerDay": 100_000},
    "coordination": {},
    "hapi": {},
}
SEARCH = "session_list, search"


class Workload:
    """`times` gathers the milliseconds of each kind of call. Each starts with both sessions at rest."""

    def __init__(self, rig, me, peer):
        self.rig, self.me, self.peer = rig, me, peer
        self.times = defaultdict(list)
        self.passes = 0

    def use(self, session, name, label=None, /, **arguments):
        ms, _, value = timed(self.rig, session, name, **arguments)
        self.times[label or name].append(ms)
        self.rest()
        return value

    def rest(self):
        """Until all waking mail is read, and only a session that is kept busy is running."""
        busy = """SELECT 1 FROM messages INDEXED BY messages_unread
            WHERE settled IS NULL AND state IN ('queued', 'delivered') AND recipient NOT IN (?1, ?2)
            UNION ALL SELECT 1 FROM sessions INDEXED BY sessions_owned
            WHERE owner IS NOT NULL AND status != 'idle' AND id NOT IN (?1, ?2)"""
        until(lambda: not self.rig.query(busy, self._kept, self._kept))
        time.sleep(0.005)

    _kept = ""

    def one_pass(self):
        me, peer, use = self.me, self.peer, self.use
        self.passes += 1
        text = f"pass {self.passes}".ljust(20, ".")
        use(me, "session_list")
        use(me, "session_list", "session_list, all workspaces", all_workspaces=True)
        use(me, "session_list", SEARCH, query="登录")
        use(me, "session_send_message", session_id=peer, message=text, reply=False)
        use(peer, "session_reply", message=text)
        opened = use(me, "session_create", title=text, message=text)["session_id"]
        use(me, "session_close", session_id=opened)
        use(me, "session_inspect", session_id=peer)
        use(me, "session_handoff", session_id=peer, summary=text, task=text)
        self.rig.idle()  # The result of a call from outside never reaches the log, so no turn may be running.
        use(me, "session_ask", session_id=peer, message=text)
        use(peer, "session_card", alias="peer", role=text, groups=["team"])
        use(me, "session_broadcast", to=["#team"], message=text)
        use(me, "session_claim", resource=f"src/{self.passes}", intent=text)
        use(me, "session_claim", "session_claim, release", resource=f"src/{self.passes}", release=True)
        use(me, "session_status", state="working", summary=text)
        use(me, "session_verify", session_id=peer, claim=text)
        use(peer, "session_verdict", verdict="refuted", rationale=text)
        use(me, "session_decide", statement=text, about=f"src/{self.passes}")
        use(me, "session_decisions", about="src")
        use(me, "list_peers")
        use(me, "inspect_peer", sessionIdPrefix=peer, messageLimit=8)
        use(me, "ping_peer", sessionIdPrefix=peer, message=f"ping {text}")
        self._tasks(text)

    def _tasks(self, text):
        rig, me, peer, use = self.rig, self.me, self.peer, self.use
        rig.model.pause(peer)
        self._kept, seen = peer, len(rig.model.steps)
        use(me, "session_task", to=[peer], title=text, message=f"first {text}")
        until(lambda: any(step.session == peer for step in rig.model.steps[seen:]))
        [second] = rig.call(me, "session_task", to=[peer], title=text, message=f"second {text}").value["tasks"]
        use(me, "session_board")
        use(me, "session_cancel", task_id=second["task_id"])
        use(me, "session_retry", task_id=second["task_id"])
        rig.call(me, "session_cancel", task_id=second["task_id"])
        use(peer, "session_report", status="done", summary=text)
        use(me, "session_inbox")
        rig.model.resume(peer)
        self._kept = ""
        self.rest()
