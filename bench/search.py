"""Search among 10,000 conversations on real DSH, against DSH's own list of 100 sessions."""

import time
from functools import partial

from bench.conversations import conversations
from bench.figures import Figure
from bench.floor import bare_list_ms, in_turns
from bench.homes import MAIN, add_conversations, scratch, timed, wait_for_index
from session_messaging.store import FOLDER
from session_messaging.store.database import FILE
from session_messaging.testing import DshRig

SESSIONS = 10_000
RUNS = 9
UNINDEXED = {"session-messaging": {"searchConversations": False}}
#: The last turn of the oldest session.
RARE = ("Is the quokka importer done? 鸭嘴兽呢？", "I rewrote the quokka importer. 鸭嘴兽模块也已重写。")
QUERIES = {
    "a common word": "tests",
    "common words": "the session that fixed the login timeout",
    "a rare word": "quokka",
    "no session has every word": "fixed login timeout zeppelin",
    "Chinese, two characters": "测试",
    "Chinese, a sentence": "修复登录超时的会话",
    "Chinese, a rare word": "鸭嘴兽",
}


def search_ms(rig, caller, query):
    ms, _, value = timed(rig, caller, "session_list", query=query)
    assert value["sessions"][0]["excerpt"] and not value["unindexed"] and not value["unreadable"], value
    return ms


def measure():
    with (
        scratch() as home,
        DshRig(home / "ours", UNINDEXED) as rig,
        DshRig(home / "bare", patches=[]) as bare,
    ):
        made = conversations(SESSIONS)
        made[0]["turns"][-1] = RARE
        add_conversations(bare, made[:99])
        bare.restart()
        add_conversations(rig, made)
        rig.configure(MAIN)
        rig.restart()
        me, began = rig.session("Me"), time.perf_counter()
        rig.idle()
        wait_for_index(rig, me)
        yield Figure(f"Indexing {SESSIONS:,} conversations in the background", time.perf_counter() - began, "s")
        yield Figure("The store afterwards", (rig.home / FOLDER / FILE).stat().st_size / 1e6, "MB")
        for name, query in QUERIES.items():
            ours, floor = in_turns(RUNS, partial(search_ms, rig, me, query), partial(bare_list_ms, bare))
            yield Figure(f"Search, {name}: {query}", ours, "ms", floor, at_most=1)
