"""Read messages, listings and receipts from their text alone, as a model does."""

import json
import re

from attrs import frozen

_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_LABEL = rf"(?P<title>{_QUOTED}) \((?P<id>\S+)\)"
_MAIL = re.compile(
    rf"\[(?:(?P<source>From session {_LABEL}): |Automatic notice)(?P<hint>.*)\]\n"
    r"<(?P<boundary>msg-\w+)>\n(?P<body>(?s:.*?))\n</(?P=boundary)>\n"
)
_LISTED = re.compile(rf"(?m)^(?P<id>\S+) \| [^|\n]+ \| (?P<title>{_QUOTED}).*")


@frozen
class Peer:
    """Another session, as some text named it."""

    id: str
    title: str
    #: The words that named it: a line of a listing, or a part of a header or a receipt.
    shown: str


@frozen
class Mail:
    """A framed message. A notice has no sender."""

    sender: Peer | None
    #: The rest of the header, which says how to answer.
    hint: str
    body: str


def mail_in(text: str) -> list[Mail]:
    return [
        Mail(_peer(found, found["source"]) if found["source"] else None, found["hint"], found["body"])
        for found in _MAIL.finditer(text)
    ]


def without_mail(text: str) -> str:
    return _MAIL.sub("", text)


def peers_listed(listing: str) -> list[Peer]:
    return [_peer(found, found[0]) for found in _LISTED.finditer(listing)]


def peers_named(receipt: str) -> list[Peer]:
    return [_peer(found, found[0]) for found in re.finditer(_LABEL, receipt)]


def _peer(found: re.Match[str], shown: str) -> Peer:
    return Peer(found["id"], json.loads(found["title"]), shown)
