"""A tool's arguments, as models write them."""

from typing import Annotated, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from session_messaging import About, Refusal, Tool
from tests.support import refused


async def example(
    caller,
    text: str,
    note: str = "",
    count: Annotated[int, About(least=1, most=100)] = 1,
    share: float = 0,
    flag: bool = False,
    mode: Literal["steer", "queue"] = "steer",
    names: tuple[str, ...] = (),
): ...


TOOL = Tool.of(example, "")
LEFT_OUT = object()


@pytest.mark.parametrize(
    ("key", "written", "meant"),
    [
        ("count", "5", 5),
        ("count", " ５ ", 5),
        ("count", "5.0", 5),
        ("count", [5], 5),
        ("share", "0.5", 0.5),
        ("flag", "False", False),
        ("flag", "yes", True),
        ("flag", 1, True),
        ("mode", " Queue", "queue"),
        ("text", 42, "42"),
        ("text", ["研究员"], "研究员"),
        ("text", " null ", " null "),
        ("note", " \n", ""),
        ("names", "研究员", ["研究员"]),
        ("names", "Release notes", ["Release notes"]),
        ("names", '["Fix it, again", "B"]', ["Fix it, again", "B"]),
        ("names", "t1, t2", ["t1", "t2"]),
        ("names", "前端，后端、测试", ["前端", "后端", "测试"]),
        ("names", [1, "t2"], ["1", "t2"]),
        *[(key, blank, LEFT_OUT) for key in ("count", "flag", "mode", "names") for blank in ("", " ", "null", None)],
    ],
)
def test_one_meaning_is_taken(key, written, meant):
    taken = TOOL.check({"text": "hi", key: written}).get(key, LEFT_OUT)
    assert (taken, type(taken)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("key", "written", "phrase"),
    [
        ("names", "Fix it, again", "could be one item, or a list of 2"),
        ("count", "five", "a whole number"),
        ("count", "2.5", "a whole number"),
        ("count", "101", "at most 100"),
        ("count", True, "a whole number"),
        ("flag", "maybe", "true or false"),
        ("flag", 2, "true or false"),
        ("text", ["a", "b"], "a string"),
        ("text", 1.10, "a string"),
        ("names", '[["a"]]', "plain values"),
    ],
)
def test_any_other_is_refused_with_its_cause(key, written, phrase):
    with refused("bad_arguments", phrase):
        TOOL.check({"text": "hi", key: written})


VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=4)


@given(st.dictionaries(st.sampled_from(list(TOOL.shape.properties)), VALUES))
def test_anything_is_refused_or_made_to_fit_and_then_stays_the_same(written):
    try:
        taken = TOOL.check({"text": "hi"} | written)
    except Refusal as refusal:
        assert refusal.code == "bad_arguments"
    else:
        assert TOOL.shape.problems(taken) == []
        assert TOOL.check(taken) == taken
