"""Which errors of a turn function count as an outage."""

import httpx
import openai
import pytest
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError

from session_messaging.hosts.embedded.outages import is_outage

REQUEST = httpx.Request("POST", "http://127.0.0.1/")


def raised_from(error, cause):
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        *((ModelHTTPError(status, "model"), True) for status in (402, 429, 500, 529)),
        *((ModelHTTPError(status, "model"), False) for status in (400, 401, 404)),
        (
            raised_from(
                ModelAPIError("model", "no connection"),
                raised_from(openai.APIConnectionError(request=REQUEST), httpx.ConnectError("")),
            ),
            True,
        ),
        (httpx.RemoteProtocolError("the stream was cut"), True),
        (TimeoutError(), True),
        (raised_from(KeyError("a bug"), ValueError()), False),
        (None, False),
    ],
    ids=repr,
)
def test_outages(error, expected):
    assert is_outage(error) is expected
