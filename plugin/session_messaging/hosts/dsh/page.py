"""What the browser half may ask. It draws whatever the hooks return, so nothing here knows a feature."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from typing import Literal, get_type_hints

import attrs
import cattrs

from session_messaging.errors import Problem, Refusal
from session_messaging.hosts.dsh.drawing import count_urgent, drawn
from session_messaging.hosts.dsh.host import DshHost
from session_messaging.hosts.dsh.problems import drawn_fault, drawn_problem, drawn_trouble
from session_messaging.hosts.dsh.release import CAPABILITIES
from session_messaging.messaging import Messaging
from session_messaging.messaging.addressing import MAX_ADDRESS
from session_messaging.sidebar import Section, Selection, View
from session_messaging.values import Json, Session, SessionId

MAX_MENTIONS = 20
MAX_SEARCH = 200
#: SQLite's integers end not far above this.
_MAX_START = 2**53

Selections = Mapping[str, Selection]
_NONE: Selections = {}


class Page:
    def __init__(self, host: DshHost) -> None:
        self._host, self._runtime = host, host.runtime
        requests = (self.health, self.attention, self.sidebar, self.overview, self.press, self.pause, self.mentions)
        self._requests: dict[str, Callable[..., Awaitable[Json]]] = {run.__name__: run for run in requests}

    async def answer(self, request: str, params: Json, language: str = "") -> Json:
        self._host.language = language or self._host.language
        try:
            run, arguments = self._understand(request, params)
            await self._runtime.steady.wait()
            return await run(**arguments)
        except Problem as problem:
            return {"error": drawn_problem(problem)}

    async def health(self) -> Json:
        """What does not work, although DSH calls every row Running, and whether all work is paused."""
        rows = {row.fault: row.id for row in reversed(self._runtime.rows) if row.fault}
        troubles = [drawn_fault(row, fault) for fault, row in rows.items()]
        troubles += map(drawn_trouble, self._runtime.hooks.row_troubles())
        troubles += [
            {"sort": "fault", "title": attrs.asdict(CAPABILITIES[capability]), "text": attrs.asdict(text)}
            for capability, text in self._host.release.lacking.items()
        ]
        messaging = self._runtime.find(Messaging)
        return {"troubles": troubles, "paused": messaging.paused_since() if messaging else None}

    async def attention(self, session: SessionId | None = None) -> Json:
        """How many items need a person, at one session or anywhere."""
        sections: list[Section] = []
        if session is None and await self._is_running():
            sections = self._runtime.hooks.page_sections("attention", View())
        elif session and (entry := await self._session(session)):
            sections = self._runtime.hooks.sidebar_sections(entry)
        return {"count": count_urgent(sections), **await self.health()}

    async def sidebar(self, session: SessionId, selections: Selections = _NONE) -> Json:
        entry = await self._session(session)
        sections = self._runtime.hooks.sidebar_sections(entry, selections) if entry else []
        return {"sections": drawn(sections, View(entry, selections), self._can_open), **await self.health()}

    async def overview(
        self, part: Literal["work", "history"], session: SessionId | None = None, selections: Selections = _NONE
    ) -> Json:
        """The Teamwork page. What needs a person is always that of all sessions, so that no filter hides it."""
        if not await self._is_running():
            return {"urgent": [], "sections": [], "only": None, **await self.health()}
        hooks, view = self._runtime.hooks, View(await self._session(session) if session else None, selections)
        only = view.session and self._runtime.require(Messaging).name_of(view.session.id)
        return {
            "urgent": drawn(hooks.page_sections("attention", View(None, selections)), view, self._can_open),
            "sections": drawn(hooks.page_sections(part, view), view, self._can_open),
            "only": attrs.asdict(only) if only else None,
            **await self.health(),
        }

    async def press(self, section: str, item: str, action: str, session: SessionId | None = None) -> Json:
        """In the sidebar of `session`, or without one, on the Teamwork page."""
        hooks, store = self._runtime.hooks, self._runtime.store
        self._runtime.require(Messaging)
        if session is None:
            await store.transact(hooks.page_action, section, item, action)
        elif entry := await self._session(session):
            await store.transact(hooks.sidebar_action, entry, section, item, action)
        else:
            cause, zh = "That session cannot use session messaging now.", "该会话现在无法使用会话消息，请刷新页面。"
            raise Refusal("not_found", cause, "Reload the page.", zh=zh)
        return {}

    async def pause(self, paused: bool) -> Json:
        messaging = self._runtime.require(Messaging)
        await self._runtime.store.transact(messaging.pause if paused else messaging.resume)
        return {}

    async def mentions(self, session: SessionId, query: str) -> Json:
        entry = await self._session(session)
        found = self._runtime.hooks.mention_candidates(entry, query[:MAX_ADDRESS]) if entry else []
        return {"mentions": [attrs.asdict(mention) for mention in found[:MAX_MENTIONS]]}

    def _understand(self, request: str, params: Json) -> tuple[Callable[..., Awaitable[Json]], Json]:
        """The method for a request, and its arguments in the types that it declares."""
        try:
            run = self._requests[request]
            inspect.signature(run).bind(**params)
            types = _parameter_types(request)
            arguments = {name: cattrs.structure(value, types[name]) for name, value in params.items()}
        except (KeyError, TypeError, ValueError, AttributeError, cattrs.BaseValidationError) as error:
            raise _not_understood() from error
        for selection in arguments.get("selections", {}).values():
            if len(selection.search) > MAX_SEARCH or not 0 <= selection.start <= _MAX_START:
                raise _not_understood()
        return run, arguments

    async def _is_running(self) -> bool:
        """False while the main row has a fault. Otherwise the directory is now up to date."""
        if (messaging := self._runtime.find(Messaging)) is None:
            return False
        await messaging.ready()
        await self._host.index.save()
        return self._runtime.find(Messaging) is not None

    async def _session(self, key: SessionId) -> Session | None:
        """None for a sub-agent or an unknown session, and while the main row has a fault."""
        if not await self._is_running():
            return None
        messaging = self._runtime.require(Messaging)
        if messaging.session(key) is None:
            await self._host.refresh(key)
        session = messaging.session(key)
        return None if session is None or session.subagent else session

    def _can_open(self, key: SessionId) -> bool:
        session = self._host.sessions.get(key)
        return session is not None and not session.archived and session.origin.opening is None


@cache
def _parameter_types(request: str) -> Json:
    return get_type_hints(getattr(Page, request))


def _not_understood() -> Refusal:
    cause, zh = "The page asked for something that is not understood.", "无法理解页面的请求，请刷新页面。"
    return Refusal("bad_arguments", cause, "Reload it.", zh=zh)
