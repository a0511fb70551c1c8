"""What machines say to each other, as JSON. Building one of these values checks it, whichever way it is going."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, get_args

import attrs
from attrs import field, frozen
from attrs.validators import deep_iterable, in_, instance_of, matches_re, max_len, optional

from session_messaging.api import Delivery, Json, Reply, ReportEvent, Rights, Status

T = TypeVar("T")

MACHINE = re.compile(r"[a-z0-9_-]{1,40}")
SESSION = re.compile(r"[\w.-]{1,128}", re.ASCII)
#: What a NATS server carries by default, and so the most that is ever sent or read.
MAX_PAYLOAD = 1 << 20
#: As JSON. The rest of the payload is ample for the other fields.
MAX_BODY_BYTES = 1_000_000
MAX_SESSIONS = 500
#: As many letter numbers as fit in a payload.
MAX_INQUIRED = 50_000
_WORD = matches_re(r"\w{0,40}", re.ASCII)


class Malformed(Exception):
    """Wire input that is not what it should be. It never quotes that input."""


def _whole(instance: object, attribute: object, value: int) -> None:
    if type(value) is not int or not 0 <= value <= 1 << 53:
        raise ValueError


def _encodable(instance: object, attribute: object, value: str) -> None:
    """JSON can spell half a surrogate pair, which UTF-8 and so the store cannot."""
    str.encode(value)


def _line(text: str) -> str:
    """One short, printable line."""
    return "".join(each if each.isprintable() else " " for each in str.strip(text)[:200]).strip()


def _name(text: str) -> str:
    return _line(text)[:40].strip()


def _path(text: str) -> str:
    """A listing shows a workspace without quotes, between bars."""
    return _line(text).replace("|", "¦")


@frozen
class Listed:
    """A session, as its machine describes it."""

    id: str = field(validator=matches_re(SESSION))
    title: str = field(converter=_line)
    workspace: str = field(converter=_path)
    status: Status = field(default="offline", validator=in_(get_args(Status)))
    active_at: int = field(default=0, validator=_whole)
    alias: str = field(default="", converter=_name)


@frozen
class Mail:
    """A message. Both machines know it by the number of its letter."""

    sender: Listed
    rights: int = field(validator=[_whole, in_(tuple(Rights))])
    recipient: str = field(validator=matches_re(SESSION))
    kind: str = field(converter=_name)
    #: The name of one of its kind's hints. A hint is trusted text, so its words never cross the wire.
    hint: str = field(validator=_WORD)
    delivery: Delivery = field(validator=in_(get_args(Delivery)))
    hop: int = field(validator=_whole)
    created: int = field(validator=_whole)
    #: The number of the mail that it answers, or 0.
    answers: int = field(validator=_whole)
    body: str = field(validator=_encodable)
    reply: Reply = field(default="optional", validator=in_(("none", "optional", "awaited")))
    #: Its `reply` is "expected". A machine that does not know this key takes it as "optional".
    expected: bool = field(default=False, validator=instance_of(bool))
    #: The prompt that it descends from. Each machine counts that prompt's turns for itself.
    cause: str = field(default="", converter=_name)


@frozen
class Report:
    """What became of mail, or how the turn that it started ended. The far side chooses no words."""

    about: int = field(validator=_whole)
    event: str = field(validator=in_(get_args(ReportEvent)))
    code: str = field(default="", converter=_name)


@frozen
class Withdrawal:
    about: int = field(validator=_whole)


@frozen
class Inquiry:
    """Asks for a report on each of these mails, unless it is still waiting to be read."""

    about: list[int] = field(validator=[deep_iterable(_whole, instance_of(list)), max_len(MAX_INQUIRED)])


Letter = Mail | Report | Withdrawal | Inquiry
_LETTERS: dict[str, type[Letter]] = {letter.__name__.lower(): letter for letter in get_args(Letter)}


@frozen
class Envelope:
    """Its letter is read apart, so that a bad one still takes its turn and blocks nothing."""

    number: int = field(validator=_whole)
    #: The letter that must be taken first, or 0.
    after: int = field(validator=_whole)
    letter: Json = field(validator=instance_of(dict))


@frozen
class Heard:
    """How far one machine has followed another: the last letter that came in turn, and the roster that it holds."""

    letter: int = field(default=0, validator=_whole)
    roster: str = field(default="", validator=_WORD)


@frozen
class Beat:
    """A machine's sign of life."""

    #: Names its message store.
    store: str = field(validator=_WORD)
    #: A digest of its sessions, which come along only when someone lacks them.
    roster: str = field(validator=_WORD)
    heard: dict[str, Heard]
    sessions: list[Listed] | None = field(default=None, validator=optional(max_len(MAX_SESSIONS)))
    #: Names the process that holds its connection. Another one may have started from an older copy of the store.
    process: str = field(default="", validator=_WORD)


def encode(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=attrs.asdict).encode()


def write_letter(letter: Letter) -> bytes:
    return encode({"type": type(letter).__name__.lower(), **attrs.asdict(letter)})


def read_envelope(payload: bytes) -> Envelope:
    with _checking():
        return _build(Envelope, _decode(payload))


def read_letter(fields: Json) -> Letter:
    with _checking():
        letter = _LETTERS[fields["type"]]
        return _build(letter, fields | {"sender": _build(Listed, fields["sender"])} if letter is Mail else fields)


def read_beat(payload: bytes, reader: str) -> Beat:
    """Of what it has heard, only the part about the machine `reader` is kept."""
    with _checking():
        fields = _decode(payload)
        fields["heard"] = {reader: _build(Heard, fields["heard"].get(reader, {}))}
        if fields.get("sessions") is not None:
            fields["sessions"] = [_build(Listed, each) for each in fields["sessions"][: MAX_SESSIONS + 1]]
        return _build(Beat, fields)


def _decode(payload: bytes) -> Any:
    if len(payload) > MAX_PAYLOAD:
        raise Malformed("too large")
    return json.loads(payload.decode())


def _build(value: type[T], fields: Any) -> T:
    """Unknown keys are left for a later release to use."""
    known = attrs.fields_dict(value)  # type: ignore[arg-type]
    return value(**{name: item for name, item in fields.items() if name in known})


@contextmanager
def _checking() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise Malformed(type(error).__name__) from None
