"""Work in a real DSH home with every row on, kill it, and save it in the folder that is given. See README.md."""

import json
import os
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from chaos.cable import Cable
from chaos.hapi_hub import RealHub
from chaos.nats_server import NatsServer, connected, online
from session_messaging import Rights
from session_messaging.testing import Call, DshRig, EmbeddedRig, until
from tests.formats import snapshot
from tests.formats.rows import MESSAGES_PER_MINUTE, home_rows, peer_rows
from tests.hapi.space import Space, ping
from tests.support import fail, python_children, refused


class Recording:
    def __init__(self, root, running):
        enter = running.enter_context
        server, self.hub = enter(NatsServer(root / "nats")), enter(RealHub(root / "hub"))
        self.home_cable, self.peer_cable = enter(server.cable()), enter(server.cable())
        self.hub_cable, self.space = enter(Cable(self.hub.port)), enter(Space(self.hub, self.hub.secret))
        os.environ["CLI_API_TOKEN"] = self.hub.secret
        rows = home_rows(self.home_cable.url, self.hub_cable.url, deliverReports="board")
        self.rig = rig = enter(DshRig(root / "home", rows, patches=snapshot.PATCHES))
        self.peer = enter(EmbeddedRig(root / "peer", peer_rows(self.peer_cable.url)))
        self.model, self.enter = rig.model, enter
        titles = ("组长", "Reader", "Worker", "Busy", "Stopped", "Asker", "Expert", "Locked")
        self.lead, self.reader, self.worker, self.busy, self.stopped, self.asker, self.expert, self.locked = map(
            rig.session, titles
        )
        self.wide = rig.session("Wide", rights=Rights.FULL_ACCESS)
        rig.archive(rig.session("Archived"))
        created = rig.call(self.lead, "session_create", title="审阅者", message="read: the first message")
        self.reviewer = created.value["session_id"]
        rig.idle()

    def reach(self, body, state, rig=None):
        """Wait for a message to be in this state, and give its id."""
        sql = "SELECT id FROM messages WHERE body = ? AND state = ?"
        return until(lambda: (rig or self.rig).query(sql, body, state))[0][0]

    def send(self, sender, recipient, body, state, delivery="steer"):
        self.rig.send(sender, recipient, body, delivery)
        return self.reach(body, state)

    def noticed(self, phrase):
        until(lambda: self.rig.query("SELECT 1 FROM messages WHERE kind = 'notice' AND instr(body, ?)", phrase))

    def press(self, **button):
        """Press a button of the sidebar, signed in as a browser is."""
        browser, page = build_opener(ProxyHandler({}), HTTPCookieProcessor()), self.rig.dsh.url
        browser.open(page).close()
        request = json.dumps({"request": "press", "params": button}).encode()
        browser.open(urljoin(page, "/api/session-messaging/page"), request).close()

    def give(self, dispatcher, assignee, title, state, **more):
        result = self.rig.call(dispatcher, "session_task", to=[assignee], title=title, message="请完成。", **more)
        task = result.value["tasks"][0]["task_id"]
        until(lambda: self.rig.query("SELECT 1 FROM tasks WHERE id = ? AND state = ?", task, state))
        return task

    def report(self, assignee, status, summary):
        self.rig.call(assignee, "session_report", status=status, summary=summary)

    def earlier_run(self):
        """Leave a report for `session_inbox` and an interrupted turn. The lead then reads nothing more."""
        self.model.pause(self.worker)
        self.give(self.lead, self.worker, "Filed", "running")
        self.report(self.worker, "done", "Kept for the inbox. 已归档。")
        self.model.resume()
        self.rig.idle()
        self.model.pause(self.reader)
        self.send(self.lead, self.reader, "read: its turn was interrupted", "read")
        self.rig.configure(home_rows(self.home_cable.url, self.hub_cable.url))
        self.rig.kill()
        self.model.resume()
        self.rig.start()
        until(lambda: self.rig.notices(self.lead))
        self.rig.idle()
        self.rig.busy(self.lead)

    def settled_mail(self):
        self.model.scripts[self.reader] = fail
        self.send(self.lead, self.reader, "read: its turn failed", "read")
        self.noticed("failed with an error")
        self.model.pause(self.reader)
        self.rig.call(self.lead, "session_ask", session_id=self.reader, message="read: no answer", timeout_seconds=1)
        self.model.resume(self.reader)
        self.noticed("No answer from")
        del self.model.scripts[self.reader]
        self.send(self.lead, self.reader, "read: 还没有回复", "read")
        self.rig.decide(self.lead, self.send(self.lead, self.wide, "failed: refused", "held"), allow=False)

    def stopped_session(self):
        self.model.pause(self.stopped)
        self.send(self.lead, self.stopped, "read: its turn was stopped", "read")
        self.send(self.lead, self.stopped, "parked: by the Stop", "delivered")
        self.rig.stop(self.stopped)
        self.model.resume(self.stopped)
        self.reach("parked: by the Stop", "parked")
        self.send(self.lead, self.stopped, "parked: 背景资料", "parked", "context")

    def coordination(self):
        call = self.rig.call
        call(self.worker, "session_card", alias="后端", role="Builds the API", owns=["api"], groups=["服务"])
        call(self.reader, "session_card", alias="docs", groups=["服务"])
        call(self.lead, "session_decide", statement="Tokens last a day.", about="api")
        call(self.lead, "session_decide", statement="令牌一小时后过期。", rationale="One leaked.", supersedes="d1")
        call(self.worker, "session_claim", resource="api", intent="重写登录", minutes=600)
        call(self.worker, "session_claim", resource="发布", topic=True, minutes=600)
        call(self.reader, "session_claim", resource="docs")
        with refused("claimed"):
            call(self.lead, "session_claim", resource="docs")
        call(self.lead, "session_status", state="blocked", summary="Needs the manual", blocked_on=self.reader)
        call(self.reader, "session_status", state="done", summary="The manual is written")
        call(self.worker, "session_status", state="working", summary="正在写接口")
        with refused("claimed"):
            call(self.reader, "session_claim", resource="api/login.py")
        call(self.reader, "session_status", state="blocked", summary="Needs the API", blocked_on=self.worker)
        call(self.lead, "session_claim", resource="notes")
        [(claim,)] = self.rig.query("SELECT id FROM claims WHERE holder = ?", self.lead)
        self.press(session=self.lead, section="claims", item=str(claim), action="release")
        self.noticed("A person released")

    def verifications(self):
        call, reviewer = self.rig.call, self.reviewer
        call(self.lead, "session_verify", session_id=reviewer, claim="The cache is safe.")
        self.noticed("no verdict")
        request = call(self.lead, "session_verify", session_id=reviewer, claim="All tests pass.").value["request_id"]
        until(lambda: self.model.seen(reviewer, "All tests pass."))
        call(reviewer, "session_verdict", verdict="refuted", rationale="两个失败。", request_id=request)

    def tasks(self):
        lead, worker = self.lead, self.worker
        self.model.pause(worker)
        doomed = self.give(lead, worker, "Doomed", "running")
        self.give(lead, self.reader, "Orphan", "queued", after=[doomed])
        self.report(worker, "failed", "The disk is full.")
        self.rig.call(lead, "session_cancel", task_id=self.give(lead, worker, "Dropped", "queued"))
        self.model.resume(worker)
        self.model.scripts[self.reviewer] = lambda step: (
            "has no report yet" in step.text and Call("session_report", status="blocked", summary="需要密钥。")
        )
        self.give(lead, self.reviewer, "Stuck", "blocked")
        self.model.pause(worker)
        running = self.give(lead, worker, "登录接口", "running")
        self.give(lead, worker, "Next", "queued")
        self.give(lead, self.reader, "Afterwards", "queued", after=[running])
        self.give(self.reader, self.wide, "Deploy", "awaiting-approval")

    def waiting_mail(self):
        lead, busy = self.lead, self.busy
        self.send(lead, self.wide, "held: for rights 权限", "held")
        self.send(lead, self.wide, "held: behind it", "held")
        self.send(self.reviewer, self.wide, "held: to be refused", "held")
        new = str(self.rig.workspace("new"))
        self.rig.call(lead, "session_create", title="新同事", message="held: a new workspace", workspace=new)
        self.model.pause(busy)
        self.send(lead, busy, "read: its turn is in progress", "read")
        self.send(lead, busy, "delivered: 第一", "delivered")
        self.send(lead, busy, "delivered: 第二", "delivered")
        self.send(lead, busy, "delivered: for a later turn", "delivered", "queue")
        self.rig.remove(busy, self.send(lead, busy, "failed: removed", "delivered"))
        self.reach("failed: removed", "failed")
        self.rig.call(self.reviewer, "session_ask", session_id=busy, message="delivered: 几点？", timeout_seconds=1)
        self.rig.call(self.reader, "session_verify", session_id=busy, claim="The index is used.")

    def queued_mail(self):
        """A DSH without the plugin has the session open."""
        other = self.enter(DshRig(self.rig.home, patches=[snapshot.PLAIN_LOGS]))
        other.js("await ctx.get('sessionController').resolveAgent(a.id)", id=self.locked)
        self.send(self.lead, self.locked, "queued: 排队", "queued")
        return other

    def open_ask(self):
        """After a turn that stalled on a person, the expert reads a question. The asker waits inside its call."""
        question = Call("ask_user_question", questions=[{"id": "port", "question": "Which port?"}])
        self.model.scripts[self.expert] = lambda step: question
        self.send(self.lead, self.expert, "read: its turn stalled", "read")
        self.noticed("is waiting for a person")
        self.rig.stop(self.expert)
        del self.model.scripts[self.expert]
        self.rig.prompt(self.expert, "Go on.")
        until(lambda: self.model.seen(self.expert, "Go on."))
        until(lambda: self.rig.query("SELECT 1 FROM sessions WHERE id = ? AND status = 'idle'", self.expert))
        self.model.pause(self.expert)
        ask = Call("session_ask", session_id=self.expert, message="read: 哪个端口？", timeout_seconds=1800)
        self.model.scripts[self.asker] = lambda step: ask
        self.rig.prompt(self.asker, "Ask the expert.")
        self.reach("read: 哪个端口？", "read")

    def hapi(self):
        space, agent = self.space, self.space.agent("Codex")
        ping(self.rig, self.lead, agent.id, "hub: taken")
        agent.consume(1)
        self.reach("hub: taken", "read")
        ping(self.rig, self.lead, agent.id, "hub: posted 已发出")
        self.reach("hub: posted 已发出", "delivered")
        reader = space.published("Reader")
        space.write(reader, "from the hub: read")
        self.reach("from the hub: read", "read")
        space.write(space.published("Busy"), "from the hub: delivered")
        self.reach("from the hub: delivered", "delivered")
        self.hub_cable.unplug()
        space.write(reader, "from the hub: 还在那里")
        ping(self.rig, self.lead, agent.id, "hub: not posted")

    def nats(self):
        rig, peer = self.rig, self.peer
        far, guarded = peer.session("远程"), peer.session("Guarded", rights=Rights.FULL_ACCESS)
        far_here, guarded_here = online(rig, f"{far}@peer"), online(rig, f"{guarded}@peer")
        self.send(self.lead, far_here, "to the peer: read", "read")
        rig.send(self.lead, guarded_here, "to the peer: held there")
        self.reach("to the peer: held there", "held", peer)
        peer.send(far, online(peer, f"{self.wide}@home"), "from the peer: held")
        for number in range(MESSAGES_PER_MINUTE + 1):
            peer.send(far, online(peer, f"{self.busy}@home"), f"from the peer: 第{number}条")
        until(lambda: rig.query("SELECT 1 FROM nats_arrivals WHERE mail IS NOT NULL"))
        until(lambda: not rig.query("SELECT 1 FROM nats_letters"))
        # The server carries this one while the two are never connected together, so no confirmation comes back.
        self.peer_cable.unplug()
        rig.send(self.lead, far_here, "to the peer: read, and not confirmed")
        until(lambda: b"and not confirmed" in self.home_cable.sent)
        time.sleep(0.5)
        self.home_cable.unplug()
        self.peer_cable.unplugged = False
        connected(peer)
        self.reach("to the peer: read, and not confirmed", "read", peer)
        rig.send(self.lead, far_here, "to the peer: 未发出")
        peer.send(far, f"{self.reader}@home", "from the peer: not taken")

    def kill(self, other):
        """Suspend DSH first, so that neither it nor its Python child sees the other die."""
        time.sleep(2)  # DSH writes its logs in batches.
        [child] = python_children(self.rig)
        child.parent().suspend()
        child.kill()
        for process in (self.rig, other, self.peer, self.hub):
            process.kill()


def record(folder):
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        root = Path(scratch).resolve()
        recording = Recording(root, running)
        recording.earlier_run()
        recording.settled_mail()
        recording.stopped_session()
        recording.coordination()
        recording.verifications()
        recording.tasks()
        recording.waiting_mail()
        other = recording.queued_mail()
        recording.open_ask()
        recording.hapi()
        recording.nats()
        recording.kill(other)
        snapshot.save(root, recording.hub_cable.url.removeprefix("http://"), folder)


if __name__ == "__main__":
    record(Path(sys.argv[1]))
