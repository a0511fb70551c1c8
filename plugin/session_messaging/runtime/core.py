"""The runtime: it mounts the rows that are on, unmounts the rest, and runs tool calls."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TypeVar

from attrs import define, evolve, field

from session_messaging.config.rows import Layer, Row, with_tables
from session_messaging.errors import Problem, Refusal, StoreError, did_you_mean
from session_messaging.ports import Host
from session_messaging.runtime.context import Context
from session_messaging.runtime.hooks import Hooks
from session_messaging.store import Peers, Store
from session_messaging.timing import Backoff, Clock, Scheduler
from session_messaging.tools import Tool, declared_tools
from session_messaging.values import Kind, Result, Session, SessionId

T = TypeVar("T")

_PASSING = ("store_locked", "store_full")

log = logging.getLogger(__name__)


@define
class _Mount:
    context: Context
    plugin: object = None
    tools: list[Tool] = field(factory=list)


class Runtime:
    """A row's plugin is a class. It is called with a `Context` and its config, then its `start`, if any, is awaited."""

    store: Store
    peers: Peers

    def __init__(self, host: Host, folder: Path, clock: Clock | None = None) -> None:
        self.host, self.clock = host, clock or Clock()
        self.scheduler = Scheduler(self.clock)
        self.hooks = Hooks()
        self.hooks.register(host, "host")
        #: The rows that are on. Those with a fault are not mounted.
        self.rows: list[Row] = []
        self.tools: dict[str, Tool] = {}
        self.kinds: dict[str, Kind] = {}
        #: Clear while rows are being mounted or unmounted.
        self.steady = asyncio.Event()
        self._folder = folder
        self._layers: Sequence[Layer] = ()
        self._mounts: dict[str, _Mount] = {}
        self._faults: dict[str, Problem] = {}
        self._denied: dict[SessionId, frozenset[str]] = {}
        self._applying = asyncio.Lock()
        self._retry: asyncio.Task[None] | None = None
        self._backoff = Backoff(first=10, longest=60)
        self._opened = False

    async def open(self) -> None:
        """Open the store and join the processes that share it."""
        if not self._opened:
            self.store = self.hooks.store = await Store.open(self._folder)
            self.peers = Peers(self.store, self.hooks.store_changed)
            try:
                await self.peers.start()
                await self.host.prepare()
            except BaseException:
                await self.peers.close()
                self.store.close()
                raise
            self._opened = True

    async def close(self) -> None:
        async with self._applying:
            if self._retry:
                self._retry.cancel()
            await self._unmount_all()
            self.rows, self.tools = [], {}
            if self._opened:
                self._opened = False
                with closing(self.store):
                    await self.peers.close()

    async def apply(self, layers: Sequence[Layer]) -> None:
        """Make the mounted plugins match `layers`. Nothing here raises for bad config: tools say what is wrong."""
        async with self._applying:
            self._layers = layers
            rows = self._load(layers)
            if rows != self.rows or not self.steady.is_set():
                self.steady.clear()
                await self._halt_all()
                # No write may happen while a policy or an observer is missing.
                with self.store.reserved() if self._opened else nullcontext():
                    await self._unmount_all()
                    self.rows = await self._mount_all(rows)
                    self._collect_tools()
                self.steady.set()
                if any(row.fault and row.fault.code in _PASSING for row in self.rows) and not self._retry:
                    self._retry = asyncio.create_task(self._apply_later())

    def find(self, plugin: type[T]) -> T | None:
        """The mounted instance of a plugin class."""
        return next((mount.plugin for mount in self._mounts.values() if isinstance(mount.plugin, plugin)), None)

    def require(self, plugin: type[T]) -> T:
        """The same, or a `Refusal` that says why it is not mounted."""
        if (found := self.find(plugin)) is None:
            off = Refusal("switched_off", f"The row of {plugin.__name__} is off.", "Switch it on.", for_user=True)
            fault = next((row.fault for row in self.rows if row.plugin is plugin and row.fault), off)
            raise Refusal.of(fault).with_traceback(None)
        return found

    def agent_created(self, session: Session) -> frozenset[str]:
        """The names of the tools that `session` may not see or call."""
        if session.id not in self._denied:
            self._denied[session.id] = self.hooks.agent_created(session, list(self.tools))
        return self._denied[session.id]

    def tools_for(self, session: Session) -> list[Tool]:
        """The tools to offer the model of `session` now."""
        denied = self.agent_created(session)
        return [tool for name, tool in self.tools.items() if name not in denied]

    def agent_disposed(self, session: SessionId) -> None:
        self._denied.pop(session, None)

    async def tool(self, name: str) -> Tool:
        """The tool, if it can run now. A store that could not be opened is tried again."""
        await self.steady.wait()
        if isinstance(self._faults.get(name), StoreError):
            await self.apply(self._layers)
        if name in self._faults:
            raise Refusal.of(self._faults[name]).with_traceback(None)
        if name not in self.tools:
            raise Refusal("unknown_tool", f'No tool "{name}" is switched on.', did_you_mean(name, self.tools))
        return self.tools[name]

    async def call(self, tool: Tool, caller: Session, arguments: object) -> Result:
        if tool.name in self.agent_created(caller):
            raise Refusal("tool_denied", f"This agent may not call {tool.name}.", "Report to whoever started you.")
        try:
            return await tool.run(caller, **tool.check(arguments))
        except Refusal:
            raise
        except StoreError as error:
            raise Refusal.of(error) from error
        except Exception as error:
            log.exception("The tool %s failed", tool.name)
            raise Refusal("tool_failed", f"{tool.name} failed unexpectedly ({error!r}).", "Tell the user.") from error

    def watched_tools_changed(self) -> None:
        self.host.watch_tools({name for mount in self._mounts.values() for name in mount.context.watched_tools})

    async def _apply_later(self) -> None:
        """Mail is waiting in that store, and nobody may call a tool."""
        await self.scheduler.pause(self._backoff)
        self._retry = None
        await self.apply(self._layers)

    def _load(self, layers: Sequence[Layer]) -> list[Row]:
        try:
            return self.hooks.load_config(layers)
        except Refusal as fault:  # Nobody knows what an unreadable file asks for, so the same tools stay, refusing.
            return [evolve(row, fault=fault) for row in self.rows or self.hooks.load_config([])]

    async def _mount_all(self, rows: list[Row]) -> list[Row]:
        rows = [self._declare(row) for row in rows]
        done: list[Row] = []
        for row in rows:
            if not row.fault and not any(each.stops_all for each in (*rows, *done)):
                row = await self._mount(row)
            done.append(row)
        for fault in dict.fromkeys(row.fault for row in done if row.fault):
            log.error("%s", fault)
        if culprit := next((row for row in done if row.stops_all), None):
            await self._unmount_all()
            return [evolve(row, fault=row.fault or culprit.fault) for row in done]
        if self._mounts:
            self._mount_standbys()
        return done

    def _declare(self, row: Row) -> Row:
        """Before any row is mounted, so that one may use the hooks and kinds of another that comes later."""
        try:
            self.hooks.add_specs(row.plugin)
            self.kinds |= {kind.name: kind for kind in getattr(row.plugin, "kinds", ())}
        except Exception as error:
            return evolve(row, fault=row.fault or _cannot_start(row, error))
        return row

    def _mount_standbys(self) -> None:
        """A row that is not mounted may still have work in the store, which its `standby` looks after."""
        for name, plugin in with_tables(self.store).items():
            if name not in self._mounts and (standby := getattr(plugin, "standby", None)):
                mount = self._mounts[name] = _Mount(Context(self, name))
                try:
                    mount.context.register(standby(mount.context))
                except Exception:
                    log.exception("The standby of the plugin %s could not start", name)

    async def _mount(self, row: Row) -> Row:
        assert row.plugin
        try:
            await self.open()
            mount = self._mounts[row.id] = _Mount(Context(self, row.id))
            plugin = row.plugin(mount.context, row.config)
            if start := getattr(plugin, "start", None):
                await start()
            mount.context.register(plugin)
            tools = self.hooks.register_tools(plugin)
            if taken := {tool.name for tool in tools} & {t.name for m in self._mounts.values() for t in m.tools}:
                raise ValueError(f"another plugin already has the tool {min(taken)}")
            mount.plugin, mount.tools = plugin, tools
        except Exception as error:
            if failed := self._mounts.pop(row.id, None):
                await failed.context.close()
            return evolve(row, fault=error if isinstance(error, Problem) else _cannot_start(row, error))
        return row

    async def _halt_all(self) -> None:
        """End every task while all hooks are still in place, and while a task's clean-up can still write."""
        await asyncio.gather(*[mount.context.halt() for mount in self._mounts.values()])

    async def _unmount_all(self) -> None:
        await self._halt_all()
        for mount in reversed(self._mounts.values()):
            await mount.context.finish()
        while self._mounts:
            await self._mounts.pop(next(reversed(self._mounts))).context.close()
        self.kinds.clear()
        self.watched_tools_changed()

    def _collect_tools(self) -> None:
        self.tools = {tool.name: tool for mount in self._mounts.values() for tool in mount.tools}
        self._faults, self._denied = {}, {}
        for row in self.rows:
            if row.fault and row.plugin:
                for tool in declared_tools(row.plugin):
                    if self.tools.setdefault(tool.name, tool) is tool:
                        self._faults[tool.name] = row.fault


def _cannot_start(row: Row, error: Exception) -> Refusal:
    return Refusal("plugin_failed", f'The plugin "{row.id}" could not start: {error!r}.', "Tell the user.")
