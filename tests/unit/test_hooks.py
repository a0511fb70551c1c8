"""How plugins' mistakes are contained."""

import asyncio
from contextlib import suppress

import pluggy
import pytest

from session_messaging import Draft, Embedded, Messaging, Refusal, Result, Tool, hookimpl, tool
from session_messaging.runtime import Hooks, Row
from tests.support import refused


async def quiet(turn):
    return None


def mounting(*plugins):
    """An application plugin that adds a row for each class."""

    class Rows:
        @hookimpl(wrapper=True)
        def load_config(self):
            return [*(yield), *(Row(plugin.__name__, plugin) for plugin in plugins)]

    return Rows()


async def send(app):
    sender, recipient = await app.open("A"), await app.open("B")
    return await app.call(sender, "session_send_message", session_id=recipient, message="hi", reply=False)


def test_async_and_misspelt_hooks_are_rejected_and_leave_nothing():
    class Async:
        @hookimpl
        async def admit_message(self): ...

    class Misspelt:
        @hookimpl
        def admit_mesage(self): ...

    hooks = Hooks()
    before = hooks.manager.get_plugins()
    for plugin in (Async(), Misspelt()):
        with pytest.raises(pluggy.PluginValidationError):
            hooks.register(plugin, "bad")
    assert hooks.manager.get_plugins() == before


@pytest.mark.parametrize("verdict", [lambda: 1 / 0, lambda: False])
async def test_a_failing_policy_refuses(tmp_path, verdict):
    class Policy:
        @hookimpl
        def admit_message(self):
            return verdict()

    async with Embedded(quiet, tmp_path, plugins=[Policy()]) as app:
        with refused("policy_failed"):
            await send(app)
        assert app.runtime.store.one("SELECT count(*) FROM messages") == 0


async def test_a_failing_observer_is_undone_and_harms_nothing_else(tmp_path, caplog):
    states = []

    class Good:
        @hookimpl
        def message_changed(self, message):
            states.append(message.state)

    class Bad:
        @hookimpl
        def message_changed(self):
            app.runtime.store.run("DELETE FROM messages")
            raise ValueError("oops")

    async with Embedded(quiet, tmp_path, plugins=[Good(), Bad()]) as app:
        await send(app)
        await app.idle()

    assert states == ["queued", "read"]
    assert "oops" in caplog.text


async def test_unmounting_undoes_in_reverse_and_survives_a_failing_undo(tmp_path):
    undone = []

    class Tidy:
        def __init__(self, context, config):
            context.defer(lambda: undone.append("first"))
            context.defer(lambda: 1 / 0)
            context.defer(lambda: asyncio.sleep(0, undone.append("last")))
            context.spawn(asyncio.Event().wait()).add_done_callback(lambda _: undone.append("task"))

        @hookimpl
        def register_tools(self):
            async def greet(caller, name: str):
                return Result(f"{caller.title} greets {name}")

            return [Tool.of(greet, "Greet someone.")]

    async with Embedded(quiet, tmp_path, plugins=[mounting(Tidy)]) as app:
        assert (await app.call(await app.open("A"), "greet", name="B")).text == "A greets B"

    assert undone == ["task", "last", "first"]


async def test_a_row_that_cannot_start_stops_only_itself_if_it_says_that_it_guards_nothing(tmp_path):
    class Feature:
        guards_messages = False

        def __init__(self, context, config):
            raise OSError("no such device")

        @tool("Never runs.")
        async def feature(self, caller): ...

    class Policy(Feature):
        @hookimpl
        def admit_message(self): ...

    async with Embedded(quiet, tmp_path, plugins=[mounting(Feature)]) as app:
        assert (await send(app)).value["outcome"] == "started"
        with refused("plugin_failed", "no such device"):
            await app.call(await app.open("A"), "feature")
    async with Embedded(quiet, tmp_path, plugins=[mounting(Policy)]) as app:
        with refused("plugin_failed", '"Policy"'):
            await send(app)


async def test_a_row_that_fails_before_it_registers_its_policy_stops_every_send(tmp_path):
    class Silent:
        def __init__(self, context, config): ...

        async def start(self):
            raise OSError("no word list")

    async with Embedded(quiet, tmp_path, plugins=[mounting(Silent)]) as app:
        with refused("plugin_failed", "no word list"):
            await send(app)


async def test_a_send_during_a_reload_still_meets_every_policy(tmp_path):
    starting, proceed = asyncio.Event(), asyncio.Event()

    class SlowPolicy:
        def __init__(self, context, config): ...

        async def start(self):
            starting.set()
            await proceed.wait()

        @hookimpl
        def admit_message(self):
            raise Refusal("never", "Not today.")

    async with Embedded(quiet, tmp_path) as app:
        messaging = app.runtime.require(Messaging)
        sender, recipient = [messaging.directory.get(await app.open(title)) for title in "AB"]
        app.runtime.hooks.register(mounting(SlowPolicy), "rows")
        reloading = asyncio.create_task(app.reload())
        await starting.wait()
        sending = asyncio.create_task(messaging.send(Draft(sender, recipient, "hi")))
        await asyncio.sleep(0.01)
        proceed.set()
        await reloading

        with refused("never"):
            await sending


async def test_a_task_may_write_as_a_reload_ends_it(tmp_path):
    written = []

    class Lease:
        def __init__(self, context, config):
            context.spawn(self.hold(context.store))

        async def hold(self, store):
            try:
                await asyncio.Event().wait()
            finally:
                await store.write(written.append, "released")

    rows = []
    async with Embedded(quiet, tmp_path, patches=[rows], plugins=[mounting(Lease)]) as app:
        await app.idle()
        rows.append({"id": "session-messaging", "config": {"maxHops": 3}})
        await app.reload()

        assert written == ["released"]


async def test_a_task_that_swallows_its_cancellation_is_ended_all_the_same(tmp_path):
    tasks = []

    class Stubborn:
        def __init__(self, context, config):
            tasks.append(context.spawn(self.run()))

        async def run(self):
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()
            await asyncio.Event().wait()

    async with Embedded(quiet, tmp_path, plugins=[mounting(Stubborn)]) as app:
        await app.idle()

    assert tasks[0].cancelled()
