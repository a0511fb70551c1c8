"""Everything that a plugin, a host or a transport may import. The package itself offers the same names."""

from session_messaging.config.lenient import split_list
from session_messaging.config.rows import Layer, Row
from session_messaging.config.schema import About
from session_messaging.errors import Overloaded, Problem, Refusal, StoreError, Unreachable
from session_messaging.events import (
    Continued,
    Dropped,
    Ended,
    Event,
    FollowUpSet,
    PersonWrote,
    Read,
    Reloaded,
    Removed,
    Woken,
)
from session_messaging.exports import Export, Record
from session_messaging.markers import hookimpl, hookspec
from session_messaging.messaging import Address, Messaging, Receipt
from session_messaging.messaging.addressing import MAX_ADDRESS, check_recipient
from session_messaging.messaging.causes import ALLOWANCE_HOLD, new_cause
from session_messaging.messaging.checkouts import Worktree
from session_messaging.messaging.choices import Choices, RightsName
from session_messaging.messaging.creation import SessionPlan
from session_messaging.messaging.directory import fold
from session_messaging.messaging.framing import frame
from session_messaging.messaging.holds import Held
from session_messaging.messaging.hosted import HostedSessions
from session_messaging.messaging.message_log import unread_among
from session_messaging.messaging.outbox import new_message_id
from session_messaging.messaging.places import canonical, contains, may_look_at, outside_worktree, worktree_name
from session_messaging.messaging.retention import KEEP_DAYS
from session_messaging.messaging.transcripts import check_readable, frame_transcript
from session_messaging.messaging.transport import Transport
from session_messaging.messaging.unconfined import run_unconfined
from session_messaging.ports import Command, Contents, Host, Inbox, Output, Slot
from session_messaging.runtime import Context, Runtime
from session_messaging.runtime.reloading import Reloader
from session_messaging.sidebar import Action, Item, Mention, Section, Text, Tone
from session_messaging.store import FOLDER, Store, Transaction, migrate
from session_messaging.store.database import Parameters
from session_messaging.timing import DAY, HOUR, MINUTE, Backoff, Clock, Scheduler, age, recently
from session_messaging.tools import Tool, declared_tools, tool
from session_messaging.values import (
    ANSWERS_NOTHING,
    FILE_CHANGE,
    NO_CAUSE,
    Admission,
    Answer,
    Attention,
    Capability,
    CauseId,
    Delivery,
    Draft,
    Ending,
    Entry,
    Finding,
    Hold,
    Json,
    Kind,
    Message,
    MessageId,
    Origin,
    Question,
    Relay,
    Reply,
    Report,
    ReportEvent,
    Result,
    Rights,
    Session,
    SessionId,
    Silence,
    State,
    Status,
    TurnEnd,
    TurnState,
    quote,
    shorten,
)

__all__ = [
    "ALLOWANCE_HOLD",
    "ANSWERS_NOTHING",
    "DAY",
    "FILE_CHANGE",
    "FOLDER",
    "HOUR",
    "KEEP_DAYS",
    "MAX_ADDRESS",
    "MINUTE",
    "NO_CAUSE",
    "About",
    "Action",
    "Address",
    "Admission",
    "Answer",
    "Attention",
    "Backoff",
    "Capability",
    "CauseId",
    "Choices",
    "Clock",
    "Command",
    "Contents",
    "Context",
    "Continued",
    "Delivery",
    "Draft",
    "Dropped",
    "Ended",
    "Ending",
    "Entry",
    "Event",
    "Export",
    "Finding",
    "FollowUpSet",
    "Held",
    "Hold",
    "Host",
    "HostedSessions",
    "Inbox",
    "Item",
    "Json",
    "Kind",
    "Layer",
    "Mention",
    "Message",
    "MessageId",
    "Messaging",
    "Origin",
    "Output",
    "Overloaded",
    "Parameters",
    "PersonWrote",
    "Problem",
    "Question",
    "Read",
    "Receipt",
    "Record",
    "Refusal",
    "Relay",
    "Reloaded",
    "Reloader",
    "Removed",
    "Reply",
    "Report",
    "ReportEvent",
    "Result",
    "Rights",
    "RightsName",
    "Row",
    "Runtime",
    "Scheduler",
    "Section",
    "Session",
    "SessionId",
    "SessionPlan",
    "Silence",
    "Slot",
    "State",
    "Status",
    "Store",
    "StoreError",
    "Text",
    "Tone",
    "Tool",
    "Transaction",
    "Transport",
    "TurnEnd",
    "TurnState",
    "Unreachable",
    "Woken",
    "Worktree",
    "age",
    "canonical",
    "check_readable",
    "check_recipient",
    "contains",
    "declared_tools",
    "fold",
    "frame",
    "frame_transcript",
    "hookimpl",
    "hookspec",
    "may_look_at",
    "migrate",
    "new_cause",
    "new_message_id",
    "outside_worktree",
    "quote",
    "recently",
    "run_unconfined",
    "shorten",
    "split_list",
    "tool",
    "unread_among",
    "worktree_name",
]
