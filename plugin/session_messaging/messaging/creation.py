"""Opening a session. Its entry and its first message are one commit, and the courier has the host create it."""

import os
import uuid

from attrs import evolve, frozen

from session_messaging.errors import Refusal
from session_messaging.messaging.checkouts import Worktree, plan_worktree
from session_messaging.messaging.choices import Choices, choose_model, choose_rights
from session_messaging.messaging.config import Config
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.openings import CREATE, Openings
from session_messaging.messaging.outbox import Outbox
from session_messaging.messaging.places import Reach, canonical, contains, may_look_at
from session_messaging.messaging.reasons import NEW_WORKSPACE
from session_messaging.messaging.titles import require_title
from session_messaging.messaging.worktrees import Worktrees
from session_messaging.runtime import Context
from session_messaging.store import Transaction
from session_messaging.timing import DAY, age
from session_messaging.values import Capability, Draft, Hold, Json, Message, Origin, Reply, Session, SessionId


@frozen
class _Location:
    workspace: str
    #: The folder inside it where the session starts, if that is not the workspace itself.
    folder: str = ""
    hold: Hold | None = None


@frozen
class SessionPlan:
    """A session that has passed every check, and is not entered yet."""

    creator: Session
    session: Session
    worktree: Worktree | None
    #: What tells this call from another with the same title and message.
    options: Json
    hold: Hold | None


class Creation:
    def __init__(
        self,
        context: Context,
        config: Config,
        directory: Directory,
        outbox: Outbox,
        reach: Reach,
        openings: Openings,
        worktrees: Worktrees,
    ) -> None:
        self._store, self._host, self._clock = context.store, context.host, context.clock
        self._config, self._directory, self._outbox, self._reach = config, directory, outbox, reach
        self._openings, self._worktrees = openings, worktrees

    async def create(
        self, creator: Session, title: str, body: str, workspace: str, reply: Reply, choices: Choices
    ) -> tuple[Session, Message, bool]:
        """The new session, its first message, and whether this repeats an earlier call."""
        plan = await self.plan(creator, title, choices, workspace)
        draft = Draft(creator, plan.session, body, kind=CREATE, data=plan.options, reply=reply)
        return await self._store.transact(self._enter_once, plan, draft)

    async def plan(self, creator: Session, title: str, choices: Choices, workspace: str = "") -> SessionPlan:
        """Changes nothing, in the store or on disk."""
        self._host.require(Capability.CREATE)
        title = require_title(title)
        where = await self._locate(creator, workspace)
        settings = await self._host.settings(creator)
        options: Json = {}
        rights = choose_rights(creator, choices.rights)
        if rights != creator.rights:
            options["rights"] = choices.rights
            settings = self._host.with_rights(settings, rights)
        if choices.model.strip():
            options["model"] = choose_model(choices.model, await self._host.models())
            settings = self._host.with_model(settings, options["model"])
        session = Session(
            SessionId(f"session-{uuid.uuid4()}"),
            self._host.name,
            title,
            where.workspace,
            cwd=where.folder,
            rights=rights,
            active_at=self._clock.now(),
            capabilities=self._host.capabilities.value,
            origin=Origin(creator=creator.id, opening=settings),
        )
        worktree = None
        if choices.worktree:
            folder = where.folder if workspace.strip() else creator.cwd
            worktree = await plan_worktree(self._host, session, folder or where.workspace)
            options["worktree"] = worktree.source
            session = evolve(session, cwd=worktree.folder)
        return SessionPlan(creator, session, worktree, options, where.hold)

    def enter(self, tx: Transaction, plan: SessionPlan, first_kind: str) -> Session:
        """It is opened when its creator's first message of that kind can be delivered."""
        now, root = self._clock.now(), self._root(plan.creator)
        [(opened, oldest)] = self._store.all(
            "SELECT count(*), min(opened_at) FROM sessions WHERE root = ? AND opened_at > ?", (root, now - DAY)
        )
        if opened >= self._config.create_limit:
            retry = f", or retry in {age(oldest + DAY - now)}" if oldest else ""
            raise Refusal(
                "create_limit",
                f"This session and those in its chain opened {opened} sessions in 24 hours, which is createLimit.",
                f"Use an existing session{retry}.",
            )
        session = self._directory.add(plan.session, root=root, opened_at=now)
        self._openings.expect(tx, session.id, first_kind)
        if plan.worktree:
            self._worktrees.add(tx, plan.worktree)
        return session

    async def _locate(self, creator: Session, path: str) -> _Location:
        """A folder inside a workspace counts as that workspace: the innermost, if there are several."""
        if not path.strip():
            return _Location(creator.workspace)
        if "\0" in path or not os.path.isabs(path):  # noqa: PTH117
            raise Refusal("bad_workspace", "The workspace must be an absolute path, as session_list shows it.")
        if (place := canonical(path, creator.place)) == creator.place:
            return _Location(creator.workspace)
        known = {canonical(each): each for each in await self._host.workspaces()} | {creator.place: creator.workspace}
        around = max((each for each in known if contains(each, place)), key=len, default=None)
        self._reach.check(creator, around or place)
        if around == place:
            return _Location(known[place])
        if not may_look_at(path, creator.place) or not os.path.isdir(path):  # noqa: PTH112
            raise Refusal("bad_workspace", "That workspace is not a folder.", "Use one that session_list shows.")
        if around:
            return _Location(known[around], os.path.realpath(path))
        return _Location(os.path.realpath(path), hold=NEW_WORKSPACE)

    def _enter_once(self, tx: Transaction, plan: SessionPlan, draft: Draft) -> tuple[Session, Message, bool]:
        creator, session = plan.creator, plan.session
        for twin in self._directory.opened_like(session, self._root(creator), *self._outbox.repeat_span(creator)):
            same_folder = (twin.cwd or twin.workspace) == (session.cwd or session.workspace)
            first = self._outbox.repeated(evolve(draft, recipient=twin))
            if first and first.data == plan.options and (same_folder or plan.worktree):
                return twin, first, True
        session = self.enter(tx, plan, CREATE)
        return session, self._outbox.post(evolve(draft, recipient=session), plan.hold)[0], False

    def _root(self, creator: Session) -> SessionId:
        """The session that a person opened, at the start of the chain that led to `creator`."""
        return self._store.one("SELECT root FROM sessions WHERE id = ?", (creator.id,)) or creator.id
