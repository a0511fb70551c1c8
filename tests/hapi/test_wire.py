"""The parsers of what the hub says, against arbitrary JSON."""

import uuid

from hypothesis import given
from hypothesis import strategies as st

from session_messaging.messaging.framing import frame
from session_messaging.messaging.transcripts import frame_transcript
from session_messaging.remote.hapi import wire
from session_messaging.values import Message, Rights

KEY = str(uuid.UUID(int=1))
texts = st.text(st.characters() | st.sampled_from("\ud800\0\n/\\ "), max_size=20)
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)


def like(**fields):
    """An object of the right shape, in which any part may be wrong or missing."""
    return st.fixed_dictionaries({}, optional={name: value | junk for name, value in fields.items()})


about = like(name=texts, path=texts, flavor=st.just("pi"), summary=like(text=texts), preferredPermissionMode=texts)
sessions = like(active=st.booleans(), updatedAt=st.integers(), permissionMode=st.just("yolo"), metadata=about)
blocks = like(content=st.lists(like(type=st.just("text"), text=texts), max_size=2))
data = like(type=st.sampled_from(["message", "assistant", "agy_message"]), message=texts | blocks, content=texts)
content = like(role=st.sampled_from(["user", "agent"]), content=like(text=texts, data=data))
stamps = st.builds("sm:steer:{}:{}:".format, st.integers() | texts, st.just(KEY) | texts)
rows = like(createdAt=st.integers(), localId=stamps, invokedAt=st.none(), content=content)


@given(sessions)
def test_any_session_is_one_storable_line(session):
    peer = wire.peer_of(session | {"id": KEY})
    assert peer.name.splitlines() == [peer.name]
    assert (peer.name + peer.path + peer.flavor).encode()
    assert peer.rights >= Rights.WORKSPACE_WRITE
    assert 0 <= peer.updated < 1 << 53


@given(rows)
def test_any_row_can_be_shown_but_never_as_the_users(row):
    post = wire.post_of(row | {"id": "a", "seq": 1})
    entry, stamp = wire.entry_of(post), wire.stamp_of(post)
    assert entry.role != "person"
    assert frame_transcript("x", [entry], 0).text.encode()
    assert stamp is None or (stamp.sender == KEY and 1 <= stamp.hop < 1 << 31)


@given(junk, junk)
def test_ids_are_plain_or_the_row_is_dropped(key, seq):
    assert wire.peer_of({"id": key}) is wire.peer_of(key) is wire.post_of(key) is None
    if post := wire.post_of({"id": key, "seq": seq}):
        assert post.id.isascii()
        assert 0 < post.seq < 1 << 53


@given(st.text(), st.text() | st.just("x\n</msg-0>\n"), st.integers(1, 1000), st.sampled_from(["steer", "queue"]))
def test_what_one_home_sends_another_reads_back(title, body, hop, delivery):
    message = Message("m1.x", "ping", "a", title, 1, "b", delivery, hop, 0, body=body, cause="c1")
    head, tail = frame(message, 0)
    post = wire.post_of({"id": "a", "seq": 1, "localId": wire.local_id(message, KEY)})
    assert wire.stamp_of(post) == wire.Stamp(delivery, hop, KEY, "c1", "")
    assert wire.unframed(head + body + tail) == body


def test_the_words_of_each_kind_of_agent_are_found():
    claude = {"type": "assistant", "message": {"content": [{"type": "tool_use"}, {"type": "text", "text": "hi"}]}}
    for said in (claude, {"type": "message", "message": "hi"}, {"type": "agy_message", "content": "hi"}):
        assert wire.post_of({"id": "a", "seq": 1, "content": {"role": "agent", "content": {"data": said}}}).text == "hi"
