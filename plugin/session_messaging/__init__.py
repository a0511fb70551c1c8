"""Agent sessions find, message and open each other: in DeepSeek Harness, or in-process in Python."""

from session_messaging.errors import Refusal
from session_messaging.hookspecs import hookimpl
from session_messaging.hosts.dsh.bundle import patch_path
from session_messaging.hosts.embedded import Embedded, Turn
from session_messaging.messaging import Messaging
from session_messaging.runtime import About, Context, Tool, tool
from session_messaging.values import (
    FILE_CHANGE,
    Admission,
    Draft,
    Entry,
    Hold,
    Message,
    Question,
    Result,
    Rights,
    Session,
)

__all__ = [
    "FILE_CHANGE",
    "About",
    "Admission",
    "Context",
    "Draft",
    "Embedded",
    "Entry",
    "Hold",
    "Message",
    "Messaging",
    "Question",
    "Refusal",
    "Result",
    "Rights",
    "Session",
    "Tool",
    "Turn",
    "hookimpl",
    "patch_path",
    "tool",
]
