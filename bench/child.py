"""What the plugin costs while it does nothing."""

import time

import psutil

from bench.figures import Figure
from bench.floor import LOCAL_ROWS, in_turns
from bench.homes import scratch
from session_messaging.testing import DshRig

REST_SECONDS = 20


def python_child(rig) -> psutil.Process:
    children = psutil.Process(rig.dsh.process.pid).children()
    return next(child for child in children if "session_messaging" in " ".join(child.cmdline()))


def start_up_ms(rig) -> float:
    """Until DSH serves its page, with every row loaded."""
    began = time.perf_counter()
    with rig:
        return 1000 * (time.perf_counter() - began)


def measure():
    with scratch() as home:
        with_plugin, without = DshRig(home / "with", installed=True), DshRig(home / "without", patches=[])
        ours, bare = in_turns(11, lambda: start_up_ms(with_plugin), lambda: start_up_ms(without))
        yield Figure("DSH start-up", ours, "ms", bare, at_most=1.1)

        with DshRig(home / "rest", LOCAL_ROWS) as rig:
            rig.send(rig.session("A"), rig.session("B"), "hello")
            rig.idle()
            child = python_child(rig)
            yield Figure("Python child at rest, CPU", child.cpu_percent(REST_SECONDS), "% of a core", at_most=0.5)
            yield Figure("Python child at rest, resident", child.memory_info().rss / 1e6, "MB", at_most=60)
