"""Random histories, through the real tools, against models simple enough to be obviously right."""

import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from session_messaging import Refusal
from tests.coordination.support import ON, claim, decide, decisions, status

#: One host serves every example, each in a workspace of its own.
examples = settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
paths = st.lists(st.sampled_from(["app", "apple", "app.", "app0", "接口", "%"]), max_size=3).map(tuple)
spellings = st.sampled_from(["./{}", "./{}/", "{root}/{}", "x/..//{}", "{root}-link/{}"])


@pytest.fixture
def rig(start_embedded):
    return start_embedded(ON)


@pytest.fixture
def team(rig):
    numbers = itertools.count()

    def open_team(size):
        root = rig.workspace(f"w{next(numbers)}")
        root.with_name(f"{root.name}-link").symlink_to(root)
        return root, [rig.run(lambda: rig.app.open("会话", root)) for _ in range(size)]

    return open_team


def overlap(one, other):
    return one[: len(other)] == other or other[: len(one)] == one


def outcome(call, *arguments, **more):
    try:
        call(*arguments, **more)
    except Refusal as refusal:
        return refusal.code
    return "ok"


@examples
@given(st.lists(st.tuples(st.integers(0, 2), paths, spellings, st.booleans()), min_size=5, max_size=20))
def test_path_overlap(rig, team, steps):
    (root, sessions), held = team(3), set()
    for who, path, spelling, release in steps:
        if release:
            freed = {(holder, each) for holder, each in held if holder == who and each[: len(path)] == path}
            expected, held = "ok" if freed else "not_claimed", held - freed
        elif any(holder != who and overlap(path, each) for holder, each in held):
            expected = "claimed"
        else:
            expected, held = "ok", held | {(who, path)}
        text = spelling.format("/".join(path), root=root)
        assert outcome(claim, rig, sessions[who], text, release=release) == expected


@examples
@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([1, 2, 3, "working", "done"])), min_size=8, max_size=25))
def test_the_wait_graph(rig, team, steps):
    (_, sessions), waits = team(4), {}
    for index, move in steps:
        me = sessions[index]
        waits.pop(me, None)
        if isinstance(move, str):
            woken = [waiter for waiter, awaited in waits.items() if awaited == me and move == "done"]
            assert status(rig, me, move).value["told"] == len(woken)
            waits = {waiter: awaited for waiter, awaited in waits.items() if waiter not in woken}
            continue
        waits[me], walk = sessions[(index + move) % 4], [me]
        while walk[-1] in waits and waits[walk[-1]] not in walk:
            walk.append(waits[walk[-1]])
        assert status(rig, me, "blocked", waits[me]).value["cycle"] == (walk if waits.get(walk[-1]) == me else [])


@examples
@given(st.lists(st.tuples(st.none() | paths, st.none() | st.integers(1, 6)), min_size=4, max_size=15), paths)
def test_supersession(rig, team, steps, sought):
    (_, [session]), ledger, superseded = team(1), [], set()
    for subject, replaces in steps:
        about, statement = None if subject is None else "./" + "/".join(subject), str(len(ledger) + 1)
        result = outcome(decide, rig, session, statement, about=about, supersedes=replaces and f"d{replaces}")
        if replaces and replaces > len(ledger):
            assert result == "unknown_decision"
        elif replaces in superseded:
            assert result == "already_superseded"
        else:
            assert result == "ok"
            ledger.append(ledger[replaces - 1] if replaces and subject is None else subject)
            superseded |= {replaces} - {None}
    everything = list(range(len(ledger), 0, -1))
    matching = [
        number for number in everything if ledger[number - 1] is not None and overlap(ledger[number - 1], sought)
    ]
    for about, numbers in [(None, everything), ("./" + "/".join(sought), matching)]:
        assert decisions(rig, session, about=about, history=True) == [str(number) for number in numbers]
        assert decisions(rig, session, about=about) == [str(number) for number in numbers if number not in superseded]
