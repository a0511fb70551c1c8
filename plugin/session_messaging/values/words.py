"""Ids, the small sets of words that values use, and how someone's text is quoted."""

import json
from enum import IntEnum, IntFlag, auto
from typing import Any, Literal, NewType

SessionId = NewType("SessionId", str)
MessageId = NewType("MessageId", str)
#: Names one message from a person. Every turn and message that descends from it carries this, and shares its allowance.
CauseId = NewType("CauseId", str)
Json = dict[str, Any]

Delivery = Literal["steer", "queue", "context"]
Status = Literal["running", "idle", "waiting", "stored", "offline"]
State = Literal["held", "queued", "parked", "delivered", "read", "failed"]
Outcome = Literal["steered", "started", "resumed", "queued", "parked", "held"]
#: Whether a message invites an answer. If one is expected or awaited and its reader sends none, that reader's last
#: words go back. One that is awaited is answered first, in the turn that reads it.
Reply = Literal["none", "optional", "expected", "awaited"]
#: How long a request stays open: until its reader writes back, or until its plugin closes it. Empty: it is no request.
Request = Literal["", "until_reply", "until_closed"]
#: A wait is bounded if its end, good or bad, is sure to be reported. One for a job, such as a dev server, is not.
Wait = Literal["bounded", "open_ended"]
Ending = Literal["completed", "stopped", "failed", "interrupted"]
#: A message's new state, or news of the turn that it started: that waits for a person, or did not complete.
ReportEvent = Literal["held", "parked", "read", "failed", "stalled", "ended"]
#: A person's answer to a `Question`: yes, no, or yes to its `wider` choice.
Answer = bool | Literal["wider"]

NO_CAUSE = CauseId("")
ANSWERS_NOTHING = MessageId("")
#: To `before_host_tool`, any tool that is about to change a file also goes by this name, with the argument `path`.
FILE_CHANGE = "file change"


class Rights(IntEnum):
    """What a session may do without asking, narrowest first."""

    READ_ONLY = 0
    WORKSPACE_WRITE = 1
    AUTO = 2
    FULL_ACCESS = 3


class Capability(IntFlag):
    """What a host can do with its sessions, beyond handing them messages."""

    #: Start a turn in a session that is idle.
    WAKE = auto()
    #: Say when each turn ends, and how.
    REPORT_TURNS = auto()
    CREATE = auto()
    #: Stop a session and archive it.
    STOP = auto()
    TRANSCRIPT = auto()
    ALL = WAKE | REPORT_TURNS | CREATE | STOP | TRANSCRIPT


def quote(text: str) -> str:
    """Someone's text as one quoted line, which cannot pass for the words around it."""
    return json.dumps(" ".join(text.split()), ensure_ascii=False)


def shorten(text: str, most: int) -> str:
    """At most `most` characters, with a mark if there were more."""
    return f"{text[:most]}…" if len(text) > most else text
