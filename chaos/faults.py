"""What can go wrong with real DSH, and the order in which a run makes it happen."""

import math
import random
import time
from contextlib import suppress

import psutil

from session_messaging.testing import DshRig, until

LIMITS = ("maxMessagesPerMinute", "maxUnread", "maxUnreadBytes", "maxHops", "maxTurns", "createLimit")


def unlimited():
    """Settings that refuse and hold nothing. They differ at each call, so applying them reloads the plugin."""
    return dict.fromkeys(LIMITS, 10**7 + time.monotonic_ns() % 10**7)


def kill(rig, rows):
    rig.kill()
    rig.start()


def restart(rig, rows):
    rig.restart()


def kill_child(rig, rows):
    for child in psutil.Process(rig.dsh.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            child.kill()


def switch_off_and_on(rig, rows):
    rig.configure(rows | {"session-messaging": None})
    reload(rig, rows)


def reload(rig, rows):
    rig.configure(rows | {"session-messaging": unlimited()})


WITHOUT_THE_PLUGIN = [kill, restart]
FAULTS = [*WITHOUT_THE_PLUGIN, kill_child, switch_off_and_on, reload]


def inflict(rig: DshRig, rows, traffic, seed: int, messages: int, faults: int, kinds=FAULTS):
    """Run the threads of `traffic`, with `faults` spread evenly over about this many accepted messages."""
    chance = random.Random(seed)
    plan = chance.sample(kinds * math.ceil(faults / len(kinds)), faults)
    try:
        for thread in traffic.threads:
            thread.start()
        for fault in plan:
            due = traffic.sends.count() + math.ceil(messages / faults)
            until(lambda: traffic.sends.count() >= due, 120)  # noqa: B023
            time.sleep(chance.uniform(0, 0.05))
            fault(rig, rows)
        if not all(thread.is_alive() for thread in traffic.threads):
            raise RuntimeError("A sender failed, so the run proves nothing.")
    finally:
        traffic.done.set()
        for thread in traffic.threads:
            thread.join()
    rig.idle()
