"""The parts of the main row, and how they are joined."""

from session_messaging.messaging.addressing import Addressing
from session_messaging.messaging.answers import Answers
from session_messaging.messaging.cancelling import Cancelling
from session_messaging.messaging.causes import Causes
from session_messaging.messaging.config import Config
from session_messaging.messaging.courier import Courier
from session_messaging.messaging.creation import Creation
from session_messaging.messaging.delivery import Deliverer
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.framing import Framing
from session_messaging.messaging.guards import Guards
from session_messaging.messaging.hold_wording import HoldWording
from session_messaging.messaging.holds import Holds
from session_messaging.messaging.host_checks import HostChecks
from session_messaging.messaging.interruptions import Interruptions
from session_messaging.messaging.leases import Leases
from session_messaging.messaging.notices import Notices
from session_messaging.messaging.open_requests import OpenRequests
from session_messaging.messaging.openings import Openings
from session_messaging.messaging.outbox import Outbox
from session_messaging.messaging.page.attention import AttentionSections
from session_messaging.messaging.page.browsing import Browsing
from session_messaging.messaging.page.history import HistorySections
from session_messaging.messaging.page.work import WorkSections
from session_messaging.messaging.pausing import Pausing
from session_messaging.messaging.places import Reach
from session_messaging.messaging.questions import Questions
from session_messaging.messaging.requests import Requests
from session_messaging.messaging.search.service import Search
from session_messaging.messaging.trust import Trust
from session_messaging.messaging.turns import TurnRecorder
from session_messaging.messaging.waits import Waits
from session_messaging.messaging.worktree_notes import WorktreeNotes
from session_messaging.messaging.worktrees import Worktrees
from session_messaging.runtime import Context


class Parts:
    def __init__(self, context: Context, config: Config) -> None:
        self.reach = reach = Reach(config.cross_workspace, config.scope, config.allow_cwds)
        self.directory = directory = Directory(context.store, context.hooks)
        self.causes = causes = Causes(context, config.max_turns)
        trust = Trust(context, config)
        self.outbox = outbox = Outbox(context, config, directory, causes)
        self.addressing = Addressing(directory, context.hooks, reach, self.places)
        open_requests = OpenRequests(context.store)
        self.notices = notices = Notices(context, config, directory, outbox, open_requests)
        self.waits = Waits(context, directory, outbox, open_requests)
        self.requests = requests = Requests(context, directory, outbox, open_requests, self.waits)
        self.answers = Answers(directory, outbox, notices, open_requests)
        self.interruptions = interruptions = Interruptions(context, directory, outbox, notices, open_requests, requests)
        self.turns = TurnRecorder(context, directory, outbox, causes, notices, requests, interruptions)
        self.leases = Leases(context, directory)
        self.worktrees = Worktrees(context, directory, self.leases)
        self.openings = Openings(context, directory, outbox, self.worktrees)
        self.cancelling = Cancelling(context, directory, outbox, open_requests)
        self.pausing = Pausing(context, directory, outbox, interruptions)
        deliverer = Deliverer(context, directory, outbox, self.openings, self.cancelling, self.pausing)
        self.courier = Courier(context, outbox, deliverer)
        self.holds = Holds(directory, outbox, causes, trust)
        self.hold_wording = HoldWording(directory, causes)
        self.host_checks = HostChecks(context)
        self.search = Search(context, directory, self.leases, conversations=config.search_conversations)
        self.creation = Creation(context, config, directory, outbox, reach, self.openings, self.worktrees)
        self.questions = Questions(context, directory, outbox, causes, self.holds)
        browsing = Browsing(context.store)
        #: In the order that they are registered.
        self.with_hooks = (
            Guards(config, reach, trust),
            self.host_checks,
            Framing(context.clock),
            causes,
            notices,
            self.answers,
            interruptions,
            self.courier,
            self.questions,
            self.openings,
            self.worktrees,
            WorktreeNotes(directory, self.worktrees),
            self.leases,
            AttentionSections(directory, causes, self.holds, self.hold_wording, self.waits),
            WorkSections(directory, browsing, causes, self.waits, self.places),
            HistorySections(directory, outbox, browsing, trust),
        )

    def places(self, origin: str) -> list[str] | None:
        """The workspaces that a session at the place `origin` may reach, or None for all."""
        if self.reach.unbounded:
            return None
        return [place for place in self.directory.places() if self.reach.allows(origin, place)]
