"""What the settings form shows and saves, without a browser."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from session_messaging.config.rows import installed
from session_messaging.config.settings import config_schema, make_config
from session_messaging.hosts.dsh import settings
from session_messaging.messaging import Messaging
from tests.support import refused

MAIN = "session-messaging"
VALUES = st.sampled_from([None, True, False, 0, 1, 20, 600, 1.5, "hold", "host", "x", [], ["/a"], ["a"], [1], {"a": 1}])
CONFIGS = st.dictionaries(st.sampled_from([*config_schema(Messaging), "misspelt"]), VALUES, max_size=3)


def change(config, **changes):
    return settings.change(MAIN, config, config, changes)


def shown(config, key):
    return next(field["value"] for field in settings.form(MAIN, config, config)["fields"] if field["key"] == key)


@pytest.mark.parametrize("row", [row for row in installed() if row.startswith(MAIN)])
def test_every_setting_is_described_in_both_languages(row):
    for field in settings.form(row, None, None)["fields"]:
        assert {"description", "x-zh"} <= field["schema"].keys(), field["key"]


@given(CONFIGS, CONFIGS)
def test_what_is_saved_is_valid_holds_the_changes_and_repeats_no_default(config, changes):
    result, schemas = change(config, **changes), config_schema(Messaging)
    meant = {key: value for key, value in config.items() if key in schemas and key not in changes}
    meant |= {key: value for key, value in changes.items() if value is not None}
    try:
        expected = make_config(Messaging, meant)
    except ValueError:
        assert result.keys() == {"errors"} and result["errors"]
    else:
        assert make_config(Messaging, result["config"]) == expected
        assert all(json.dumps(value) != json.dumps(schemas[key]["default"]) for key, value in result["config"].items())


@pytest.mark.parametrize(
    "value",
    [
        "nats://bob:hunter2@host",
        "bob:hunter2@host:4222",
        "nats://hunter2@host",
        "tls://a:hunter2/@b@c",
        "https://h/?t=hunter2",
    ],
)
def test_credentials_are_hidden_and_stay_with_their_address(value):
    config = {"approvalWorkspaces": [value]}
    [masked] = shown(config, "approvalWorkspaces")
    assert "hunter2" not in masked
    assert change(config, approvalWorkspaces=["new", masked]) == {"config": {"approvalWorkspaces": ["new", value]}}
    assert (
        "Type the whole" in change(config, approvalWorkspaces=[masked + ".evil"])["errors"]["approvalWorkspaces"]["en"]
    )
    for wrong in ({"allowCwds": [value]}, {"allowCwds": value}, {"listLimit": value.replace("2", "2" * 80, 1)}):
        form = settings.form(MAIN, wrong, wrong)
        assert form["errors"].keys() == wrong.keys()
        assert "hunter2" not in json.dumps(form)


def test_a_computed_value_is_neither_shown_nor_replaced():
    written, config = {"allowCwds": {"__jsExpr": "[process.env.X]"}}, {"allowCwds": ["/private"]}
    assert "private" not in json.dumps(settings.form(MAIN, written, config))
    assert settings.change(MAIN, written, config, {"maxHops": 2}) == {"config": written | {"maxHops": 2}}


def test_an_unknown_row_has_no_form():
    with refused("invalid_config", "nothing"):
        settings.form("nothing", None, None)
