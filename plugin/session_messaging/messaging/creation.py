"""Opening a session. Its entry and its first message are one commit, and the courier has the host create it."""

import os
import uuid

from attrs import evolve, frozen

from session_messaging.errors import Refusal
from session_messaging.markers import hookimpl
from session_messaging.messaging.config import Config
from session_messaging.messaging.directory import Directory
from session_messaging.messaging.outbox import Outbox
from session_messaging.messaging.places import Reach, canonical, contains, may_look_at
from session_messaging.messaging.titles import require_title
from session_messaging.runtime import Context
from session_messaging.timing import DAY, age
from session_messaging.values import Capability, Draft, Hold, Message, Origin, Reply, Session, SessionId

_NEW_WORKSPACE = Hold("new_workspace", "it opens a session in a folder that is not a workspace yet")


@frozen
class _Location:
    workspace: str
    #: The folder inside it where the session starts, if that is not the workspace itself.
    folder: str = ""
    hold: Hold | None = None


class Creation:
    def __init__(self, context: Context, config: Config, directory: Directory, outbox: Outbox, reach: Reach) -> None:
        self._store, self._host, self._clock = context.store, context.host, context.clock
        self._config, self._directory, self._outbox, self._reach = config, directory, outbox, reach

    async def create(
        self, creator: Session, title: str, body: str, workspace: str, reply: Reply
    ) -> tuple[Session, Message, bool]:
        """The new session, its first message, and whether this repeats an earlier call."""
        self._host.require(Capability.CREATE)
        title = require_title(title)
        where = await self._locate(creator, workspace)
        session = Session(
            SessionId(f"session-{uuid.uuid4()}"),
            self._host.name,
            title,
            where.workspace,
            cwd=where.folder,
            rights=creator.rights,
            active_at=self._clock.now(),
            capabilities=self._host.capabilities.value,
            origin=Origin(creator=creator.id, opening=await self._host.settings(creator)),
        )
        return await self._store.write(
            self._enter, Draft(creator, session, body, kind="create", reply=reply), where.hold
        )

    @hookimpl(trylast=True)
    def message_changed(self, message: Message) -> None:
        """A session whose first message failed before it came to exist never will."""
        if message.state == "failed" and message.kind == "create":
            session = self._directory.get(message.recipient)
            if session and session.origin.opening is not None:
                self._directory.remove(session)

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
        return _Location(os.path.realpath(path), hold=_NEW_WORKSPACE)

    def _enter(self, draft: Draft, hold: Hold | None) -> tuple[Session, Message, bool]:
        creator, session, now = draft.sender, draft.recipient, self._clock.now()
        root = self._store.one("SELECT root FROM sessions WHERE id = ?", (creator.id,)) or creator.id
        twins = self._directory.opened_like(session, root, *self._outbox.repeat_span(creator))
        for twin in twins:
            if (twin.cwd or twin.workspace) != (session.cwd or session.workspace):
                continue
            if first := self._outbox.repeated(evolve(draft, recipient=twin)):
                return twin, first, True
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
        session = self._directory.add(session, root=root, opened_at=self._clock.now())
        return session, self._outbox.post(evolve(draft, recipient=session), hold)[0], False
