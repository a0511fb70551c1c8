"""Helpers that many tests share."""

from contextlib import contextmanager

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


def main(**config):
    """Rows that configure the main row."""
    return {"session-messaging": config}


#: For tests that send more than a session normally may.
UNMETERED = main(maxMessagesPerMinute=100_000, maxUnread=100_000)


def listed(rig, caller, **arguments):
    """What `session_list` shows, by title."""
    return {row["title"]: row for row in rig.call(caller, "session_list", **arguments).value["sessions"]}


def fail(step):
    """A script whose model request fails."""
    raise RuntimeError("the model is down")
