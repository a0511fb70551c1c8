"""What the hub says, as values. Any client can put any JSON there, so nothing here raises."""

import re
from typing import Any, Literal, cast

from attrs import frozen

from session_messaging.api import CauseId, Delivery, Entry, Json, Message, Rights, Status

#: Only these pass for a hub session's id, so that one can never shadow a local title or alias.
HUB_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
#: Ends the host name of a session that this library publishes.
PUBLISHED_MARK = " (session-messaging)"
_MAX_NAME = 200
#: HAPI's permission modes that act without asking. Any other agent ranks as able to write in its workspace.
_RIGHTS = {
    **dict.fromkeys(("yolo", "bypassPermissions", "always-proceed"), Rights.FULL_ACCESS),
    **dict.fromkeys(("auto", "autoReview", "safe-yolo"), Rights.AUTO),
}
_WORD = re.compile(r"[\w-]{1,64}", re.ASCII)
_STAMP = re.compile(rf"sm:(steer|queue|context):([0-9]{{1,9}}):({HUB_ID.pattern}):")
#: The kinds of message that the core sends in a session's name.
AUTOMATIC = ("answer", "interim", "no_answer")
_ROLE = re.compile(r":role=(\w{1,20})", re.ASCII)
_CAUSE = re.compile(r":cause=([\w-]{1,64})$", re.ASCII)
_FRAMED = re.compile(r"\[From session [^\n]*\]\n<(msg-\w{1,32})>\n(.*)\n</\1>\n", re.DOTALL)


@frozen
class Peer:
    """A session on the hub."""

    id: str
    name: str
    path: str
    flavor: str
    status: Status
    rights: Rights
    updated: float
    #: It takes messages. A Pi agent is active before it does, and hangs on one that comes early.
    ready: bool
    #: A home of this library published it.
    published: bool

    @property
    def active(self) -> bool:
        return self.status != "stored"

    @property
    def steerable(self) -> bool:
        """The hub turns `steer` into `queue` for every agent but Pi. Another home reads it from the `Stamp`."""
        return self.flavor == "pi" or self.published


@frozen
class Post:
    """One row of a hub session's conversation."""

    id: str
    seq: int
    at: float
    role: Literal["person", "agent"]
    #: None for what is not a message: a tool call, an event, or something malformed.
    text: str | None
    local_id: str
    #: The hub waits to hear that it was taken.
    pending: bool
    has_attachments: bool = False


@frozen
class Stamp:
    """What this library tells a copy of itself in a message's `localId`, the hub's only room beside the text."""

    delivery: Delivery
    hop: int
    sender: str
    cause: CauseId
    #: "expected" if it wants last words, the kind of an automatic answer, or empty.
    role: str


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def items(value: Any, *keys: str) -> list[Any]:
    return found if isinstance(found := dig(value, *keys), list) else []


def text(value: Any, *keys: str) -> str:
    """JSON can hold a lone surrogate, which neither SQLite nor a model takes."""
    return found.encode(errors="replace").decode() if isinstance(found := dig(value, *keys), str) else ""


def word(value: Any, *keys: str) -> str:
    """An identifier that is safe to show unquoted."""
    return found if _WORD.fullmatch(found := text(value, *keys)) else ""


def whole(value: Any, *keys: str) -> int:
    return found if type(found := dig(value, *keys)) is int and 0 < found < 1 << 53 else 0


def peer_of(session: Any) -> Peer | None:
    if not HUB_ID.fullmatch(key := text(session, "id")):
        return None
    about = dig(session, "metadata")
    path, flavor = text(about, "path")[:1024], word(about, "flavor")
    names = (text(about, "name"), text(about, "summary", "text"), re.split(r"[\\/]", path.rstrip("\\/"))[-1], key[:8])
    active = dig(session, "active") is True
    modes = (text(session, "permissionMode"), text(about, "preferredPermissionMode"))
    return Peer(
        id=key,
        name=" ".join(next(name for name in names if name.strip()).split())[:_MAX_NAME],
        path=path,
        flavor=flavor,
        status="stored" if not active else "running" if dig(session, "thinking") is True else "idle",
        rights=max(_RIGHTS.get(mode, Rights.WORKSPACE_WRITE) for mode in modes),
        updated=whole(session, "updatedAt") / 1000,
        ready=active and (flavor != "pi" or bool(text(about, "piSessionId"))),
        published=text(about, "host").endswith(PUBLISHED_MARK),
    )


def permission_mode(rights: int) -> str:
    """How a published session's rights are told to other homes, for their own guards."""
    return next((mode for mode, rank in _RIGHTS.items() if rank == rights), "default")


def post_of(row: Any) -> Post | None:
    if not (key := word(row, "id")) or not (seq := whole(row, "seq")):
        return None
    content, local_id = dig(row, "content", "content"), text(row, "localId")
    person = dig(row, "content", "role") == "user"
    said = text(content) or text(content, "text") or (None if person else _agent_text(content))
    pending = bool(local_id) and dig(row, "invokedAt") is None
    return Post(
        id=key,
        seq=seq,
        at=whole(row, "createdAt") / 1000,
        role="person" if person else "agent",
        text=said or None,
        local_id=local_id,
        pending=pending,
        has_attachments=bool(items(content, "attachments")),
    )


def _agent_text(content: Any) -> str:
    data = dig(content, "data")
    match dig(data, "type"):
        case "message":
            return text(data, "message")
        case "agy_message":
            return text(data, "content")
        case "assistant":
            blocks = items(data, "message", "content")
            return "\n".join(text(block, "text") for block in blocks if dig(block, "type") == "text")
    return ""


def agent_says(words: str) -> Json:
    """The content of a row that HAPI shows as the session's own words."""
    return {"role": "agent", "content": {"type": "codex", "data": {"type": "message", "message": words}}}


def local_id(message: Message, sender: str) -> str:
    """The same at every attempt, so that the hub can say whether it has the message."""
    key = f"sm:{message.delivery}:{message.hop}:{sender}:{message.id}"
    if message.reply == "expected":
        key += ":role=expected"
    elif message.kind in AUTOMATIC:
        key += f":role={message.kind}"
    is_own_cause = message.cause == CauseId(message.id)
    return key if is_own_cause else f"{key}:cause={message.cause}"


def stamp_of(post: Post) -> Stamp | None:
    if found := _STAMP.match(post.local_id):
        cause, role = (match[1] if (match := each.search(post.local_id)) else "" for each in (_CAUSE, _ROLE))
        return Stamp(cast(Delivery, found[1]), max(int(found[2]), 1), found[3], CauseId(cause), role)
    return None


def unframed(framed: str) -> str | None:
    """The body of an agent's message that this library framed."""
    return found[2] if (found := _FRAMED.fullmatch(framed)) else None


def entry_of(post: Post) -> Entry:
    """The hub cannot tell a person's message from a ping, so none is shown as the user's."""
    said = post.text or ""
    if post.role == "agent":
        return Entry("agent", said, post.at)
    stamp = stamp_of(post)
    source = {"sender": stamp.sender} if stamp else {"senderTitle": "its user or another agent, through the hub"}
    return Entry("relay", said, post.at, source=source, body=(stamp and unframed(said)) or said)
