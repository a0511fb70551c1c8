"""The parser gives a checked value or `Malformed`, whatever it is fed."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from session_messaging.remote.nats import wire
from tests.nats.network import listed, mail

any_text = st.text(st.characters(exclude_categories=()) | st.sampled_from('\n|"@\ud800'))
any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | any_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(any_text, inner, max_size=3),
    max_leaves=6,
)


def spoiled(fields):
    """`fields` with up to two values replaced, at any depth."""
    if isinstance(fields, list):
        return st.tuples(*map(spoiled, fields)).map(list)
    if not isinstance(fields, dict):
        return st.just(fields)
    changes = st.dictionaries(st.sampled_from(list(fields)), any_text | any_json, max_size=2)
    return st.builds(dict.__or__, st.fixed_dictionaries({key: spoiled(each) for key, each in fields.items()}), changes)


def assert_safe(session):
    assert session.id.isascii() and not set(session.id) & set("@ ()[]\n")
    assert (session.title + session.workspace + session.alias).isprintable()
    assert "|" not in session.workspace


@given(st.binary() | any_json.map(lambda value: json.dumps(value).encode()))
def test_arbitrary_input_is_malformed(payload):
    with pytest.raises(wire.Malformed):
        wire.read_envelope(payload)
    with pytest.raises(wire.Malformed):
        wire.read_beat(payload, "home")


@given(spoiled(mail("s1")) | spoiled({"type": "report", "about": 1, "event": "read", "code": ""}))
def test_a_letter_that_is_accepted_is_safe_and_can_be_stored(fields):
    try:
        letter = wire.read_letter(fields)
    except wire.Malformed:
        return
    assert wire.read_letter(json.loads(wire.write_letter(letter))) == letter
    if isinstance(letter, wire.Mail):
        assert_safe(letter.sender)
        assert (letter.kind + letter.cause).isprintable()


@given(spoiled({"store": "a", "roster": "b", "heard": {"home": {"letter": 1}}, "sessions": [listed(alias="")]}))
def test_a_beat_that_is_accepted_is_safe(fields):
    with suppress(wire.Malformed):
        beat = wire.read_beat(json.dumps(fields).encode(), "home")
        assert 0 <= beat.heard["home"].letter < 1 << 63
        for session in beat.sessions or ():
            assert_safe(session)


def test_fields_that_a_later_release_adds_are_ignored():
    later = {"priority": {"level": 1}}
    assert wire.read_letter(mail("s1", sender=listed(**later), **later)) == wire.read_letter(mail("s1"))
    assert wire.read_letter({"type": "inquiry", "about": [1], **later}) == wire.Inquiry([1])
    beat = {"store": "a", "roster": "b", "heard": {"home": later}, **later}
    assert wire.read_beat(wire.encode(beat), "home") == wire.Beat("a", "b", {"home": wire.Heard()})


@pytest.mark.parametrize("about", [1, "1", {}, [True], [[1]], [1] * (wire.MAX_INQUIRED + 1)])
def test_an_inquiry_lists_a_bounded_count_of_numbers(about):
    with pytest.raises(wire.Malformed):
        wire.read_letter({"type": "inquiry", "about": about})


@given(st.text())
def test_a_body_crosses_unchanged(body):
    letter = wire.read_letter(mail("s1", body))
    assert wire.read_letter(json.loads(wire.write_letter(letter))).body == body


def test_the_largest_beat_and_the_largest_mail_fit_the_payload():
    longest = wire.Listed("x" * 128, *["🌏" * 999] * 2, "running", 1 << 53, "🌏" * 999)
    heard = {f"{number:040}": wire.Heard(1 << 53, "f" * 16) for number in range(200)}
    assert len(wire.encode(wire.Beat("f" * 16, "f" * 16, heard, [longest] * wire.MAX_SESSIONS))) < wire.MAX_PAYLOAD
    letter = wire.Mail(longest, 3, "x" * 128, "broadcast", "x" * 40, "context", 1, 1, 1, "x" * wire.MAX_BODY_BYTES)
    for largest in (letter, wire.Inquiry([1 << 53] * wire.MAX_INQUIRED)):
        assert len(wire.write_letter(largest)) + 100 < wire.MAX_PAYLOAD


def test_an_oversized_payload_is_not_parsed():
    envelope = b'{"number": 1, "after": 0, "letter": {}}'
    assert wire.read_envelope(envelope.ljust(wire.MAX_PAYLOAD)).number == 1
    with pytest.raises(wire.Malformed):
        wire.read_envelope(envelope.ljust(wire.MAX_PAYLOAD + 1))
