"""The requests of the Teamwork page and the sidebar, with 100,000 messages stored against 1,000."""

import asyncio
import random
import time
from contextlib import closing
from functools import partial

from attrs import evolve

from bench.conversations import conversations
from bench.figures import Figure
from bench.floor import LOCAL_ROWS, in_turns
from bench.homes import add_sessions, scratch, wait_for_index
from session_messaging import Message, Rights
from session_messaging.features.tasks.records import COLUMNS, Task
from session_messaging.messaging.mapping import MESSAGES
from session_messaging.store import FOLDER, Store
from session_messaging.testing import DshRig

RUNS = 31


def add_history(home, sessions, count):
    """A week of mail, a tenth of it with the first session. One message in 50 failed.

    There is a prompt for every 10 messages, and a task for every 25.
    """
    chance = random.Random(1)
    texts = [text for each in conversations(200) for turn in each["turns"] for text in turn]

    def insert(tx):
        for number in range(count):
            sender, recipient = chance.sample(sessions[1:], 2)
            sender = sessions[0] if number % 10 == 0 else sender
            at, body = time.time() - 7 * 86400 * (1 - number / count), chance.choice(texts)
            message = Message(f"old{number}", "message", sender, "", 1, recipient, "steer", 1, at, "read", body=body)
            if number % 50 == 0:
                message = evolve(message, state="failed", code="removed", reason="a person removed it")
            MESSAGES.insert(tx, message, settled=at, unanswered=0)
            if number % 10 == 0:
                sql = "INSERT INTO causes (id, session, active_at, turns, first_message) VALUES (?, ?, ?, 10, ?)"
                tx.run(sql, (f"c0{number:06}", chance.choice(sessions), at, message.id))
            if number % 25 == 0:
                task = Task(f"t0{number}", body[:30], body, sender, "", recipient, "", 0, at, at, at, at, "done")
                sql = f"INSERT INTO tasks ({', '.join(COLUMNS)}) VALUES ({', '.join('?' for _ in COLUMNS)})"
                tx.run(sql, [getattr(task, column) for column in COLUMNS])

    async def write():
        await store.transact(insert)

    with closing(Store(home / FOLDER)) as store:
        asyncio.run(write())


def fill(rig, count):
    """Gives the busiest session, which also has a message that is held."""
    stored = add_sessions(rig, 100)
    rig.restart()
    me = rig.session("Me")
    rig.send(me, rig.session("Root", rights=Rights.FULL_ACCESS), "May I?")
    wait_for_index(rig, me)
    add_history(rig.home, [me, *stored], count)
    return me


def requests(session):
    def history(**chosen):
        return "overview", {"part": "history", "selections": {"messages": chosen}}

    return {
        "The count": ("attention", {}),
        "Work": ("overview", {"part": "work"}),
        "Work, one session": ("overview", {"part": "work", "session": session}),
        "History": history(),
        "History, one session": ("overview", {"part": "history", "session": session}),
        "History, an old page": history(start=500),
        "History, failed only": history(filter="failed"),
        "History, search for a common word": history(search="测试"),
        "History, search for a word that is nowhere": history(search="zeppelin"),
        "The sidebar": ("sidebar", {"session": session}),
    }


def request_ms(rig, request, params):
    began = time.perf_counter()
    answer = rig.page(request, **params)
    assert "troubles" in answer, answer
    return 1000 * (time.perf_counter() - began)


def measure():
    with scratch() as home, DshRig(home / "large", LOCAL_ROWS) as large, DshRig(home / "small", LOCAL_ROWS) as small:
        of_large, of_small = requests(fill(large, 100_000)), requests(fill(small, 1000))
        for name in of_large:
            measures = partial(request_ms, large, *of_large[name]), partial(request_ms, small, *of_small[name])
            ours, floor = in_turns(RUNS, *measures)
            yield Figure(name, ours, "ms", floor, at_most=2)
