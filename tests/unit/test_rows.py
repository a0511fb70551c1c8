"""How layers of patches become rows."""

import pytest

from session_messaging.hosts.dsh.profile import Profile
from session_messaging.runtime import Hooks
from tests.support import refused

MAIN, TEAM = "session-messaging", "session-messaging-team"


@pytest.fixture
def load(tmp_path):
    def load(*texts):
        paths = [tmp_path / f"{number}.yml" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return {row.id: row for row in Hooks().load_config(paths)}

    return load


def test_a_later_config_replaces_an_earlier_one_whole(load):
    rows = load(f"- {{id: {MAIN}, config: {{maxHops: 3, listLimit: 5}}}}", f"- {{id: {MAIN}, config: {{maxHops: 4}}}}")
    assert (list(rows), rows[MAIN].config.max_hops, rows[MAIN].config.list_limit) == ([MAIN], 4, 20)


def test_rows_switch_by_override_and_by_insert(load):
    on = f"- {{id: {TEAM}, disabled: false}}"
    inserted = f"- insert: [{{id: group, group: true, config: [{{id: {TEAM}, name: dsh-session-messaging-py/team}}]}}]"

    assert list(load(on)) == list(load(inserted)) == [MAIN, TEAM]
    assert list(load(inserted, f"- {{id: {TEAM}, disabled: true}}")) == [MAIN]
    assert list(load(inserted, "- {id: group, disabled: true}")) == [MAIN]
    assert list(load(on, f"- {{id: {MAIN}, disabled: true}}")) == []


def test_other_plugins_rows_are_left_alone(load):
    rows = load("- {id: tools, config: {mode: !!js process.env.MODE}}\n- insert: [{id: x, name: y, disabled: !!js z}]")
    assert [(key, row.fault) for key, row in rows.items()] == [(MAIN, None)]


@pytest.mark.parametrize(
    ("row", "phrase"),
    [
        ("config: {max_hops: 3}", 'Unknown key "max_hops". Did you mean "maxHops"?'),
        ("config: {maxHops: '3'}", '"maxHops" must be a whole number, not "3".'),
        ("config: {maxHops: true}", '"maxHops" must be a whole number, not true.'),
        ("config: {maxHops: !!js 1 + 1}", '"maxHops" must be a plain value or a list, not "!!js 1 + 1".'),
        ("config: {crossWorkspace: }", '"crossWorkspace" must be true or false, not null.'),
        ("config: {listLimit: 101}", "at most 100"),
        ("config: {scope: same_cwd}", 'Did you mean "same-cwd"?'),
        ("config: {allowCwds: /srv}", '"allowCwds" must be a list'),
        ("config: {allowCwds: [src]}", "not an absolute path"),
        ("config: {approvalWorkspaces: [1]}", "must hold only items that are a string"),
        ("config: {approvalWorkspaces: [/(/i]}", "bad regular expression"),
        ("config: [crossWorkspace]", "Expected keys with values"),
        ("crossWorkspace: false", 'Settings go under "config:"'),
        ("disabled: yes", '"disabled" must be true or false'),
        ("name: dsh-session-messaging, config: {crossWorkspace: false}", '"name"'),
    ],
)
def test_a_mistake_names_the_key_and_never_gives_defaults(load, row, phrase):
    found = load(f"- {{id: {MAIN}, {row}}}")[MAIN]
    assert (found.fault.code, found.config) == ("invalid_config", None)
    assert phrase in found.fault.text


@pytest.mark.parametrize(
    "row", ["id: session_messaging", "id: Session-Messaging", "id: session-mesaging", "ID: session-messaging"]
)
def test_a_misspelt_row_never_gives_defaults(load, row):
    with refused("invalid_config", "Did you mean"):
        load(f"- {{{row}, config: {{crossWorkspace: false}}}}")


def test_with_patch_the_users_own_file_still_counts_but_an_overlay_outranks_it(tmp_path):
    file = tmp_path / "cordis.patch.yml"
    file.write_text(f"- {{id: {MAIN}, config: {{maxHops: 3}}}}\n- {{id: {TEAM}, disabled: false}}")
    ours = {"insert": [{"id": MAIN}, {"id": TEAM, "disabled": True}]}

    def load(overlays, mounted):
        return Hooks().load_config(Profile(files=[str(file)], overlays=overlays).layers(mounted))

    first, second = load([ours], [{"id": MAIN}])
    assert (first.config.max_hops, second.id) == (3, TEAM)
    [only] = load([ours, {"id": TEAM, "disabled": True}], [{"id": MAIN, "config": {"maxHops": 4}}])
    assert only.config.max_hops == 4
