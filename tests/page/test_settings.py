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
        assert not any(label["zh"].isascii() for label in (field["label"], *field["choices"].values())), field["key"]


@given(CONFIGS, CONFIGS)
def test_what_is_saved_is_valid_holds_the_changes_and_repeats_no_default(config, changes):
    if "misspelt" in config:
        changes |= {"misspelt": None}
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


def test_every_bad_value_is_marked_in_both_languages():
    numbers = [key for key, schema in config_schema(Messaging).items() if schema["type"] == "integer"]
    wrong = dict.fromkeys(numbers, "多") | {"inbound": "x", "crossWorkspace": "no", "approvalWorkspaces": ["/(/i"]}
    wrong |= {"allowCwds": ["相对"], "trustedWorkspaces": ["相对"]}

    errors = change({}, **wrong)["errors"]

    assert errors.keys() == wrong.keys()
    for key, error in errors.items():
        assert key not in error["en"] and error["en"] != error["zh"]


def test_a_misspelt_key_is_never_dropped_unasked():
    config = {"crossWorkspce": False}

    assert settings.form(MAIN, config, config)["unknown"] == [{"key": "crossWorkspce", "meant": "crossWorkspace"}]
    assert change(config, maxHops=2)["errors"].keys() == {"crossWorkspce"}
    assert change(config, crossWorkspce="crossWorkspace") == {"config": {"crossWorkspace": False}}
    assert change(config, crossWorkspce=None) == {"config": {}}
    for whole in ("crossWorkspace:false", [{"crossWorkspace": False}]):
        assert change(whole, maxHops=2)["errors"].keys() == {""}


@pytest.mark.parametrize(("row", "key"), [("nats", "credentialsFile"), ("nats", "caFile"), ("hapi", "tokenFile")])
def test_a_setting_that_names_a_file_takes_nothing_else(row, key, tmp_path):
    row, file = f"{MAIN}-{row}", tmp_path / "secret.txt"
    file.write_text("bob:hunter2")

    assert settings.change(row, {}, {}, {key: str(file)}) == {"config": {key: str(file)}}
    for wrong in ("bob:hunter2", "hunter2", "hunter2\0", str(tmp_path / "hunter2")):
        refusal, form = settings.change(row, {}, {}, {key: wrong}), settings.form(row, {key: wrong}, {key: wrong})
        assert refusal["errors"].keys() == form["errors"].keys() == {key}
        assert "hunter2" not in json.dumps([refusal, form])
