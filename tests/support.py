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
