"""Ten minutes of every tool on real DSH: the Python child at the end, against itself after the first fifth."""

import time

from bench.child import python_child
from bench.figures import Figure
from bench.homes import scratch
from bench.workload import ROWS, Workload
from session_messaging.testing import DshRig

SECONDS = 600
#: New sessions now and then, or DSH's ever longer requests would slow the traffic down.
PASSES_FOR_A_PAIR = 10


def measure():
    with scratch() as home, DshRig(home, ROWS) as rig:
        began, samples, calls = time.monotonic(), [], 0
        while (elapsed := time.monotonic() - began) < SECONDS:
            work = Workload(rig, rig.session("Me"), rig.session("Peer"))
            for _ in range(PASSES_FOR_A_PAIR):
                work.one_pass()
            calls += sum(map(len, work.times.values()))
            rig.archive(work.peer)
            rig.model.steps.clear()
            child = python_child(rig)
            if elapsed > SECONDS / 5:
                samples.append((child.pid, child.memory_info().rss / 1e6, child.num_fds()))
        (pid, memory, descriptors), (last_pid, last_memory, last_descriptors) = samples[0], samples[-1]
        assert pid == last_pid, "the child was restarted"
        yield Figure("Tool calls", calls, "")
        yield Figure("Resident memory", last_memory, "MB", memory, at_most=1.1)
        yield Figure("File descriptors", last_descriptors, "", descriptors, at_most=1)
