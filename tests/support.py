"""Helpers that many tests share."""

import shutil
from contextlib import contextmanager, suppress

import psutil
import pytest

from session_messaging import Refusal


@contextmanager
def refused(code, *phrases):
    """The block raises a `Refusal` with this code, and these phrases in its text."""
    with pytest.raises(Refusal) as caught:
        yield caught
    assert caught.value.code == code, caught.value
    for phrase in phrases:
        assert phrase in caught.value.text


def need(*programs):
    """Skip unless these are installed. Python's packages cannot bring them; `.ci/run` does."""
    if absent := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"not installed: {', '.join(absent)} (see .ci/run)")


def main(**config):
    """Rows that configure the main row."""
    return {"session-messaging": config}


#: For tests that send more than a session normally may.
UNMETERED = main(maxMessagesPerMinute=100_000, maxUnread=100_000, maxUnreadBytes=2**40, maxTurns=100_000)
#: For tests that count SQLite's steps. Indexing would add to them in the background.
UNINDEXED = main(searchConversations=False)


def listed(rig, caller, **arguments):
    """What `session_list` shows, by title."""
    return {row["title"]: row for row in rig.call(caller, "session_list", **arguments).value["sessions"]}


def fail(step):
    """A script whose model request fails."""
    raise RuntimeError("the model is down")


def python_children(rig):
    """The Python processes that a `DshRig`'s DSH has started."""
    found = []
    for child in psutil.Process(rig.dsh.process.pid).children():
        with suppress(psutil.Error):
            if "session_messaging.hosts.dsh" in child.cmdline():
                found.append(child)
    return found


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


#: For tests about something else, whose sessions write to other workspaces.
TRUSTING = main(trustedWorkspaces=["*"])
