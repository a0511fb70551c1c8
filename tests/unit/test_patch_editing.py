"""The form writes the config of a row that is off, and changes nothing else in the file."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from session_messaging.config.patch_editing import with_config, write_config
from session_messaging.config.patch_files import Script, parse_patches
from tests.support import refused

FILES = [
    "",
    "# 我的\n",
    "[]\n",
    "# 我的\n[]\n# end\n",
    '[{"id": "other", "disabled": true}]',
    '[\n {"id": "row", "config": {"old": 1}},\n]\n',
    "- id: other # 我的\n  config: {port: !!js 1 + 2}",
    "  - id: row\n    disabled: true\n",
    "- id: row\n  config:\n    old:\n      - a\n  # 我的\n  disabled: true\n# end\n- id: other\n",
    "\ufeff- id: row\r\n  config:\r\n- id: other # 我的\r\n",
]
TEXTS = st.text(st.characters(exclude_categories=("Cc", "Cs", "Cn", "Zl", "Zp")), max_size=8)
CONFIGS = st.dictionaries(
    st.sampled_from("abc"), TEXTS | st.booleans() | st.integers(-9, 9) | st.lists(TEXTS), max_size=3
)


@pytest.mark.parametrize("text", FILES, ids=range(len(FILES)))
@settings(max_examples=10)
@given(first=CONFIGS, second=CONFIGS)
def test_only_that_rows_config_changes(text, first, second):
    once = with_config(text.encode(), "row", first, "file")
    twice = with_config(once, "row", second, "file")

    before, after = parse_patches(text.encode(), "file"), parse_patches(twice, "file")
    assert [patch["config"] for patch in after if patch["id"] == "row" and "config" in patch] == [second]
    assert [patch for patch in after if patch["id"] != "row"] == [patch for patch in before if patch["id"] != "row"]
    assert [twice.decode().count(comment) for comment in ("# 我的", "# end")] == [
        text.count("# 我的"),
        text.count("# end"),
    ]


def test_an_expression_is_kept():
    written = with_config(b"", "row", {"port": {"__jsExpr": "1 + 2"}}, "file")

    assert parse_patches(written, "file") == [{"id": "row", "config": {"port": Script("1 + 2")}}]


@pytest.mark.parametrize(
    "data",
    ["- id: row\n".encode("utf-16"), b"- id: row\n  config: &shared {a: 1}\n- id: other\n  config: *shared\n"],
    ids=["utf-16", "alias"],
)
def test_a_file_that_cannot_be_changed_safely_is_left_alone(data, tmp_path):
    (file := tmp_path / "patch.yml").write_bytes(data)

    with refused("not_editable"):
        write_config(file, "row", {"a": 2})

    assert [each.read_bytes() for each in tmp_path.iterdir()] == [data]
