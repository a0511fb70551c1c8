"""The plugin manager, with one typed method for each hook. Each says how results combine and failures count."""

import inspect
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import pluggy

from session_messaging import hookspecs
from session_messaging.errors import Refusal, StoreError
from session_messaging.ports import Inbox
from session_messaging.runtime import rows, tools
from session_messaging.sidebar import Mention, Section
from session_messaging.store import Store
from session_messaging.values import (
    Admission,
    Answer,
    Delivery,
    Hold,
    Json,
    Message,
    Question,
    Relay,
    Session,
    SessionId,
    TurnEnd,
)

log = logging.getLogger(__name__)


class Hooks:
    """Starts with the built-ins that mounting itself needs."""

    store: Store

    def __init__(self) -> None:
        self.manager = pluggy.PluginManager(hookspecs.PROJECT)
        self.manager.add_hookspecs(hookspecs)
        self._hook: Any = self.manager.hook
        self.register(rows, "config-loading")
        self.register(tools, "tool-registration")

    def register(self, plugin: object, name: str) -> Callable[[], object]:
        """Add hook implementations, and return the undo. A misspelt or `async def` hook is an error."""
        undo = partial(self.manager.unregister, plugin)
        try:
            self.manager.register(plugin, name)
            self.manager.check_pending()
            for caller in self.manager.get_hookcallers(plugin) or ():
                if any(inspect.iscoroutinefunction(found.function) for found in caller.get_hookimpls()):
                    raise pluggy.PluginValidationError(plugin, f"{caller.name} must be a plain def, not async def")
        except pluggy.PluginValidationError:
            undo()
            raise
        return undo

    def load_config(self, layers: Sequence[rows.Layer]) -> list[rows.Row]:
        return list(self._decide("load_config", layers=layers))

    def register_tools(self, plugin: object) -> list[tools.Tool]:
        others = self.manager.get_plugins() - {plugin, tools}
        return list(chain(*self.manager.subset_hook_caller("register_tools", others)(plugin=plugin)))

    def agent_created(self, session: Session, names: Sequence[str]) -> frozenset[str]:
        try:
            return frozenset(chain(*self._decide("agent_created", session=session, tools=names)))
        except Refusal:
            return frozenset(names)

    def find_alias(self, alias: str) -> list[SessionId]:
        return list(self._decide("find_alias", alias=alias))

    def search_sessions(self, query: str) -> list[SessionId]:
        return list(chain(*self._gather("search_sessions", query=query)))

    def describe_sessions(self, sessions: Sequence[Session]) -> list[Mapping[SessionId, Mapping[str, str]]]:
        return list(self._gather("describe_sessions", sessions=sessions))

    def admit_message(self, admission: Admission) -> Hold | None:
        """Of several holds, the one that expires first."""
        holds = self._decide("admit_message", admission=admission)
        if not all(isinstance(hold, Hold) for hold in holds):
            raise Refusal("policy_failed", "An admit_message policy returned neither a Hold nor None. Tell the user.")
        return min(holds, key=lambda hold: hold.seconds or float("inf"), default=None)

    def ask_person(self, question: Question) -> Awaitable[Answer | None] | None:
        answer: Awaitable[Answer | None] | None = self._decide("ask_person", question=question)
        return answer

    def message_changed(self, message: Message) -> None:
        self._observe("message_changed", message=message)

    def session_resolve(self, session: Session) -> Inbox | None:
        inbox: Inbox | None = self._hook.session_resolve(session=session)
        return inbox

    def turn_trigger(self, message: Message, recipient: Session, delivery: Delivery) -> Relay:
        relay = self._decide("turn_trigger", message=message, recipient=recipient, delivery=delivery)
        if not isinstance(relay, Relay):
            raise Refusal("policy_failed", "A turn_trigger hook returned something other than a Relay. Tell the user.")
        return relay

    def before_host_tool(self, session: Session, name: str, arguments: Json) -> None:
        self._decide("before_host_tool", session=session, name=name, arguments=arguments)

    def turn_ended(self, turn: TurnEnd) -> None:
        self._observe("turn_ended", turn=turn)

    def session_changed(self, before: Session | None, after: Session) -> None:
        self._observe("session_changed", before=before, after=after)

    def declare_waits(self, session: SessionId) -> list[SessionId]:
        return list(chain(*self._gather("declare_waits", session=session)))

    def deadlock_found(self, cycle: Sequence[SessionId]) -> None:
        list(self._gather("deadlock_found", cycle=cycle))

    def store_changed(self) -> None:
        list(self._gather("store_changed"))

    def prune(self, before: float) -> None:
        self._observe("prune", before=before)

    def sidebar_sections(self, session: Session) -> list[Section]:
        return sorted(chain(*self._gather("sidebar_sections", session=session)), key=lambda section: section.order)

    def sidebar_action(self, session: Session, section: str, item: str, action: str) -> None:
        self._decide("sidebar_action", session=session, section=section, item=item, action=action)

    def mention_candidates(self, session: Session, query: str) -> list[Mention]:
        return list(chain(*self._gather("mention_candidates", session=session, query=query)))

    def _decide(self, hook: str, /, **arguments: object) -> Any:
        """Any failure is a refusal."""
        try:
            return getattr(self._hook, hook)(**arguments)
        except Refusal:
            raise
        except Exception as error:
            log.exception("An implementation of %s failed", hook)
            text = f"A plugin's {hook} hook failed ({error!r}), so nothing was done. Tell the user."
            raise Refusal("policy_failed", text) from error

    def _observe(self, hook: str, /, **arguments: object) -> None:
        list(self._gather(hook, self.store.atomically, **arguments))

    def _gather(
        self, hook: str, run: Callable[[Callable[[], Any]], Any] = lambda call: call(), /, **arguments: object
    ) -> Iterator[Any]:
        """Call each implementation by itself, because under pluggy one that raises would skip the rest."""
        for found in reversed(getattr(self._hook, hook).get_hookimpls()):
            try:
                result = run(partial(found.function, *[arguments[name] for name in found.argnames]))
            except StoreError:
                raise
            except Exception:
                log.exception("%s of the plugin %s failed", hook, found.plugin_name)
            else:
                if result is not None:
                    yield result
