"""The plugin manager, with one typed method for each hook. Each says how results combine and failures count."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any

import pluggy

from session_messaging import hookspecs, tools
from session_messaging.config import rows
from session_messaging.errors import Problem, Refusal, StoreError
from session_messaging.markers import PROJECT
from session_messaging.ports import Inbox
from session_messaging.sidebar import Mention, Part, Section, Selection, Trouble, View
from session_messaging.store import Store, Transaction
from session_messaging.values import (
    Admission,
    Answer,
    Delivery,
    Hold,
    Json,
    Message,
    Question,
    Relay,
    Report,
    Session,
    SessionId,
    Silence,
    TurnEnd,
    Wait,
)

log = logging.getLogger(__name__)


class Hooks:
    """Starts with the built-ins that mounting itself needs."""

    store: Store

    def __init__(self) -> None:
        self.manager = pluggy.PluginManager(PROJECT)
        self.manager.add_hookspecs(hookspecs)
        self._hook: Any = self.manager.hook
        self._added_specs: set[object] = set()
        self.register(rows, "config-loading")
        self.register(tools, "tool-registration")

    def add_specs(self, plugin: object) -> None:
        """Add the hooks that `plugin.hookspecs` declares, if it has any. They stay for the whole run."""
        specs = getattr(plugin, "hookspecs", None)
        if specs is not None and specs not in self._added_specs:
            self.manager.add_hookspecs(specs)
            self._added_specs.add(specs)

    def register(self, plugin: object, name: str) -> Callable[[], object]:
        """Add hook implementations, and return the undo. A misspelt hook or argument, or `async def`, is an error."""
        self.add_specs(plugin)
        try:
            self.manager.register(plugin, name)
            self.manager.check_pending()
            for caller in self.manager.get_hookcallers(plugin) or ():
                if any(inspect.iscoroutinefunction(found.function) for found in caller.get_hookimpls()):
                    raise pluggy.PluginValidationError(plugin, f"{caller.name} must be a plain def, not async def")
        except pluggy.PluginValidationError:
            if self.manager.is_registered(plugin):
                self.manager.unregister(plugin)
            raise
        return partial(self.manager.unregister, plugin)

    def call(self, hook: str, /, **arguments: object) -> Any:
        """Call a hook that a plugin has declared. It gives what pluggy gives, and any failure is a `Refusal`."""
        return self._decide(hook, **arguments)

    def load_config(self, layers: Sequence[rows.Layer]) -> list[rows.Row]:
        return list(self._decide("load_config", layers=layers))

    def register_tools(self, plugin: object) -> list[tools.Tool]:
        others = self.manager.get_plugins() - {plugin, tools} - self._wrapping("register_tools")
        return list(chain(*self.manager.subset_hook_caller("register_tools", others)(plugin=plugin)))

    def agent_created(self, session: Session, names: Sequence[str]) -> frozenset[str]:
        try:
            return frozenset(chain(*self._decide("agent_created", session=session, tools=names)))
        except Problem:
            return frozenset(names)

    def find_alias(self, alias: str) -> list[SessionId]:
        return list(self._decide("find_alias", alias=alias))

    def search_sessions(self, query: str) -> list[SessionId]:
        return list(chain(*self._gather("search_sessions", query=query)))

    def describe_sessions(self, sessions: Sequence[Session]) -> list[Mapping[SessionId, Mapping[str, str]]]:
        return self._gather("describe_sessions", sessions=sessions)

    def admit_message(self, admission: Admission) -> Hold | None:
        """Of several holds, the one that expires first."""
        holds = self._decide("admit_message", admission=admission)
        if not all(isinstance(hold, Hold) for hold in holds):
            raise Refusal(
                "policy_failed", "An admit_message policy returned neither a Hold nor None.", "Tell the user."
            )
        return min(holds, key=lambda hold: hold.seconds or float("inf"), default=None)

    def ask_person(self, question: Question) -> Awaitable[Answer | None] | None:
        answer: Awaitable[Answer | None] | None = self._decide("ask_person", question=question)
        return answer

    def message_changed(self, message: Message) -> None:
        self._observe("message_changed", self.store.transaction, message=message)

    def session_resolve(self, session: Session) -> Inbox | None:
        inbox: Inbox | None = self._hook.session_resolve(session=session)
        return inbox

    def turn_trigger(self, message: Message, recipient: Session, delivery: Delivery) -> Relay:
        relay = self._decide("turn_trigger", message=message, recipient=recipient, delivery=delivery)
        if not isinstance(relay, Relay):
            raise Refusal(
                "policy_failed", "A turn_trigger hook returned something other than a Relay.", "Tell the user."
            )
        return relay

    def before_host_tool(self, session: Session, name: str, arguments: Json) -> None:
        self._decide("before_host_tool", session=session, name=name, arguments=arguments)

    def report_to_sender(self, tx: Transaction, report: Report) -> None:
        self._observe("report_to_sender", tx, report=report)

    def turn_ended(self, tx: Transaction, turn: TurnEnd) -> None:
        self._observe("turn_ended", tx, turn=turn)

    def is_waiting(self, session: Session, since: float) -> list[Wait]:
        return self._gather("is_waiting", session=session, since=since)

    def request_unanswered(self, tx: Transaction, silence: Silence) -> str | None:
        call = partial(tx.atomically, self._hook.request_unanswered, tx=tx, silence=silence)
        verdict: str | None = _contain("request_unanswered", call)
        return verdict

    def request_delayed(self, tx: Transaction, silence: Silence) -> None:
        self._observe("request_delayed", tx, silence=silence)

    def session_changed(self, before: Session | None, after: Session) -> None:
        self._observe("session_changed", self.store.transaction, before=before, after=after)

    def declare_waits(self, session: SessionId) -> list[SessionId]:
        return list(chain(*self._gather("declare_waits", session=session)))

    def unexplained_waits(self, session: SessionId) -> list[SessionId]:
        """The same, without the plugins that say for themselves, in `is_waiting`, whether a wait still counts."""
        explaining = {found.plugin for found in self._hook.is_waiting.get_hookimpls()}
        arguments = {"session": session}
        waits: list[SessionId] = []
        for found in self._hook.declare_waits.get_hookimpls():
            if found.plugin not in explaining and not _is_wrapper(found):
                waits += self._call_alone("declare_waits", found, arguments) or ()
        return waits

    def list_waiters(self) -> list[SessionId]:
        return list(dict.fromkeys(chain(*self._gather("list_waiters"))))

    def deadlock_found(self, cycle: Sequence[SessionId]) -> None:
        self._gather("deadlock_found", cycle=cycle)

    def store_changed(self) -> None:
        self._gather("store_changed")

    def prune(self, tx: Transaction, before: float) -> None:
        self._observe("prune", tx, before=before)

    def sidebar_sections(self, session: Session, selections: Mapping[str, Selection] = {}) -> list[Section]:
        return _in_order(self._gather("sidebar_sections", session=session, view=View(session, selections)))

    def sidebar_action(self, tx: Transaction, session: Session, section: str, item: str, action: str) -> None:
        self._decide("sidebar_action", tx=tx, session=session, section=section, item=item, action=action)

    def page_sections(self, part: Part, view: View) -> list[Section]:
        return _in_order(self._gather("page_sections", part=part, view=view))

    def page_action(self, tx: Transaction, section: str, item: str, action: str) -> None:
        self._decide("page_action", tx=tx, section=section, item=item, action=action)

    def row_troubles(self) -> list[Trouble]:
        return list(chain(*self._gather("row_troubles")))

    def mention_candidates(self, session: Session, query: str) -> list[Mention]:
        return list(chain(*self._gather("mention_candidates", session=session, query=query)))

    def _decide(self, hook: str, /, **arguments: object) -> Any:
        """Any failure but the store's is a refusal."""
        try:
            return getattr(self._hook, hook)(**arguments)
        except Problem:
            raise
        except Exception as error:
            log.exception("An implementation of %s failed", hook)
            cause = f"A plugin's {hook} hook failed ({error!r}), so nothing was done."
            raise Refusal("policy_failed", cause, "Tell the user.") from error

    def _observe(self, hook: str, tx: Transaction, /, **arguments: object) -> None:
        self._gather(hook, tx=tx, **arguments)

    def _gather(self, hook: str, /, **arguments: Any) -> list[Any]:
        """Call each implementation by itself, because under pluggy one that raises would skip the rest."""
        implementations = getattr(self._hook, hook).get_hookimpls()
        if implementations and _is_wrapper(implementations[-1]):  # pluggy keeps wrappers at the end.
            return self._gather_wrapped(hook, arguments)
        results = [self._call_alone(hook, found, arguments) for found in reversed(implementations)]
        return [result for result in results if result is not None]

    def _gather_wrapped(self, hook: str, arguments: Json) -> list[Any]:
        """pluggy runs the wrappers around the others. If a wrapper fails, each of the others still runs once."""
        wrapping = self._wrapping(hook)
        plain = [found for found in getattr(self._hook, hook).get_hookimpls() if found.plugin not in wrapping]
        calls = [_once(partial(self._call_alone, hook, found, arguments)) for found in plain]
        wrappers = self.manager.subset_hook_caller(hook, [found.plugin for found in plain])
        results = _contain(f"A wrapper of {hook}", partial(wrappers.call_extra, calls, arguments))
        if results is None:
            results = [call() for call in reversed(calls)]
        return [result for result in results if result is not None]

    def _call_alone(self, hook: str, found: pluggy.HookImpl, arguments: Json) -> Any:
        call = partial(found.function, *[arguments[name] for name in found.argnames])
        try:
            return self.store.atomically(call) if "tx" in arguments else call()
        except StoreError:
            raise
        except Exception:
            log.exception("%s of the plugin %s failed", hook, found.plugin_name)
            return None

    def _wrapping(self, hook: str) -> set[object]:
        """The plugins that have a wrapper for `hook`."""
        implementations = getattr(self._hook, hook).get_hookimpls()
        return {found.plugin for found in implementations if _is_wrapper(found)}


def _in_order(results: list[Iterable[Section]]) -> list[Section]:
    return sorted(chain(*results), key=lambda section: section.order)


def _is_wrapper(found: pluggy.HookImpl) -> bool:
    return found.wrapper or found.hookwrapper


def _contain(name: str, call: Callable[[], Any]) -> Any:
    """What `call` gives. If it fails for any reason but the store's, that is logged, and this gives None."""
    try:
        return call()
    except StoreError:
        raise
    except Exception:
        log.exception("%s failed", name)
        return None


def _once(call: Callable[[], Any]) -> Callable[[], Any]:
    """A function with no parameters, as pluggy needs, that calls `call` only the first time."""
    cached = cache(call)
    return lambda: cached()
