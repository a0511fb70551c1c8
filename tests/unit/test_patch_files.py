import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from session_messaging import Refusal
from session_messaging.config.patch_files import MAX_BYTES, Script, parse_patches
from tests.support import refused

ROW = "- id: session-messaging\n  config:\n    approvalWorkspaces: [正式]\n"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("no", "no"),
        ("on", "on"),
        ("010", 10),
        ("0x1F", 31),
        ("1:30", "1:30"),
        ("1e3", 1000.0),
        ("-.inf", float("-inf")),
        ("2027-01-02", "2027-01-02"),
        ("FALSE", False),
        ("'false'", "false"),
        ("~", None),
        ("", None),
        ("{<<: {a: 1}}", {"<<": {"a": 1}}),
        ("!!js process.env.X ?? 1", Script("process.env.X ?? 1")),
        ("!!str 5", "5"),
    ],
)
def test_values_mean_what_they_mean_to_dsh(text, value):
    [row] = parse_patches(f"- key: {text}".encode(), "patch.yml")
    assert (row["key"], type(row["key"])) == (value, type(value))


@pytest.mark.parametrize(
    "data",
    [
        ROW.encode("utf-8-sig"),
        ROW.encode("utf-16"),
        ROW.replace("\n", "\r\n").encode(),
        ROW.replace("\n", "\t \n").encode(),
        f"---\n# comment\n{ROW}...\n".encode(),
        ROW.replace(": ", ":\t").encode(),
    ],
)
def test_a_file_as_people_save_it(data):
    assert parse_patches(data, "patch.yml") == parse_patches(ROW.encode(), "patch.yml")


@pytest.mark.parametrize("data", [b"", b"# nothing\n", b"[]", b"\xef\xbb\xbf"])
def test_an_empty_file_has_no_rows(data):
    assert parse_patches(data, "patch.yml") == []


BOMB = "- a0: &a0 [x, x]\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("data", "phrase"),
    [
        (b"- id: a\n  id: b\n", 'line 2: the key "id" appears twice'),
        (b"id: session-messaging\n", "must be a list of rows"),
        (b"- id: a\n\tconfig: {}\n", "line 2: it is indented with a tab"),
        ("- id:\u00a0a\n  config: {}\n".encode(), "line 1: it has a non-breaking"),
        ("- id：a\n  config: {}\n".encode(), "line 1: it has a full-width colon"),
        (b"```yaml\n[]\n```\n", "Markdown fence"),
        (b"- id: !!python/object/apply:os.getcwd []\n", "is unknown"),
        (b"- id: !!int many\n", "does not fit its type"),
        (b"- id: !!map text\n", "does not fit its type"),
        (ROW.encode("gbk"), "not UTF-8"),
        (b"[" * 500, "nested more than 50 deep"),
        (b"- &a [*a]\n", "more than 50000 values"),
        (BOMB.encode(), "more than 50000 values"),
        (b"#" * (MAX_BYTES + 1), "is over 262144 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_with_the_cause(data, phrase):
    with refused("invalid_config", "patch.yml", phrase):
        parse_patches(data, "patch.yml")


PIECES = [
    "- ",
    "id",
    ": ",
    "\n",
    "  ",
    "[",
    "]",
    "{",
    "}",
    ",",
    "&a ",
    "*a",
    "? ",
    "|",
    '"',
    "\\U",
    "9" * 5000,
    "<<",
    "%",
]
PIECES += [f"!!{tag} " for tag in ("js", "int", "float", "bool", "null", "str", "seq", "map", "binary")]


@given(st.lists(st.sampled_from(PIECES)).map(lambda pieces: "".join(pieces).encode()) | st.binary())
def test_any_bytes_give_rows_or_a_refusal(data):
    try:
        assert all(isinstance(row, dict) for row in parse_patches(data, "patch.yml"))
    except Refusal as refusal:
        assert refusal.code == "invalid_config"


TEXT = st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]))
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TEXT, lambda v: st.lists(v) | st.dictionaries(TEXT, v)
)


@given(st.lists(st.dictionaries(TEXT, VALUES, max_size=3), max_size=3))
def test_json_is_read_as_json(rows):
    assert parse_patches(json.dumps(rows, ensure_ascii=False).encode(), "patch.yml") == rows
