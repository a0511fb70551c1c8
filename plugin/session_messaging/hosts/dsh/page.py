"""What the browser half may ask. It draws whatever the hooks return, so nothing here knows a feature."""

from collections.abc import Awaitable, Callable

import attrs

from session_messaging.config.schema import Shape
from session_messaging.errors import Refusal
from session_messaging.hosts.dsh import settings
from session_messaging.hosts.dsh.host import DshHost
from session_messaging.hosts.dsh.release import CAPABILITIES
from session_messaging.messaging import Messaging
from session_messaging.messaging.addressing import MAX_ADDRESS
from session_messaging.values import Json, Session, SessionId

MAX_MENTIONS = 20


class Page:
    def __init__(self, host: DshHost) -> None:
        self._host, self._runtime = host, host.runtime
        #: Each request, with the names of its parameters, which are all strings.
        requests: dict[Callable[..., Awaitable[Json]], tuple[str, ...]] = {
            self.health: (),
            self.sidebar: ("session",),
            self.attention: ("session",),
            self.press: ("session", "section", "item", "action"),
            self.mentions: ("session", "query"),
        }
        self._requests = {
            run.__name__: (run, Shape(dict.fromkeys(names, str), names)) for run, names in requests.items()
        }

    async def answer(self, request: str, params: Json) -> Json:
        if request not in self._requests:
            raise Refusal("bad_arguments", "The page asked for something unknown.", "Reload it.")
        run, shape = self._requests[request]
        if problems := shape.problems(params):
            raise Refusal("bad_arguments", " ".join(problems))
        await self._runtime.steady.wait()
        return await run(**params)

    async def health(self) -> Json:
        """The rows that are switched on and do not work. DSH calls them Running all the same.

        Also the capabilities that this DSH release does not give us.
        """
        rows = {row.fault: row.id for row in reversed(self._runtime.rows) if row.fault}
        faults = [{"row": row, "text": settings.scrub(fault.text)} for fault, row in rows.items()]
        lacking = [
            {"title": attrs.asdict(CAPABILITIES[capability]), "text": attrs.asdict(text)}
            for capability, text in self._host.release.lacking.items()
        ]
        return {"faults": faults, "lacking": lacking}

    async def sidebar(self, session: SessionId) -> Json:
        entry = await self._session(session)
        sections = self._runtime.hooks.sidebar_sections(entry) if entry else []
        shown = [attrs.asdict(section) for section in sections if section.items or section.empty]
        return {"sections": shown, **await self.health()}

    async def attention(self, session: SessionId) -> Json:
        """For the header button: how many items ask for a decision."""
        sidebar = await self.sidebar(session)
        items = [item for section in sidebar.pop("sections") for item in section["items"]]
        return {"count": sum(any(action["primary"] for action in item["actions"]) for item in items), **sidebar}

    async def press(self, session: SessionId, section: str, item: str, action: str) -> Json:
        if (entry := await self._session(session)) is None:
            raise Refusal("not_found", "That session cannot use session messaging now.", "Reload the page.")
        await self._runtime.store.transact(self._runtime.hooks.sidebar_action, entry, section, item, action)
        return {}

    async def mentions(self, session: SessionId, query: str) -> Json:
        entry = await self._session(session)
        found = self._runtime.hooks.mention_candidates(entry, query[:MAX_ADDRESS]) if entry else []
        return {"mentions": [attrs.asdict(mention) for mention in found[:MAX_MENTIONS]]}

    async def _session(self, key: SessionId) -> Session | None:
        """None for a sub-agent or an unknown session, and while the main row has a fault."""
        if (messaging := self._runtime.find(Messaging)) is None:
            return None
        await messaging.ready()
        await self._host.index.save()
        if messaging.session(key) is None:
            await self._host.refresh(key)
        session = messaging.session(key)
        return None if session is None or session.subagent else session
