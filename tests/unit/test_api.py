"""The public API: what it exports, that it is the only way in, and that a third party can do what a built-in does."""

import ast
import inspect
import re
import typing
from pathlib import Path

import pluggy
import pytest

import session_messaging
from session_messaging import (
    Draft,
    Embedded,
    Kind,
    Messaging,
    Refusal,
    Result,
    StoreError,
    View,
    hookimpl,
    hookspec,
    hookspecs,
    tool,
)
from session_messaging.messaging import tables
from session_messaging.runtime import Hooks
from tests.support import refused
from tests.unit.test_hooks import mounting, quiet, send

SOURCE = Path(session_messaging.__file__).parent
SPECS = {name: spec for name, spec in vars(hookspecs).items() if inspect.isfunction(spec)}
TEAM = [[{"id": "session-messaging-team", "disabled": False}]]


def our_types(annotation):
    """The classes and named types of this package that an annotation mentions."""
    if getattr(annotation, "__module__", "").startswith("session_messaging"):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from our_types(argument)


@pytest.mark.parametrize("name", SPECS)
def test_a_hook_documents_its_parameters_and_mentions_only_exported_types(name):
    spec = SPECS[name]
    hints = typing.get_type_hints(spec)
    mentioned = {each.__name__ for hint in hints.values() for each in our_types(hint)}

    assert mentioned <= set(session_messaging.__all__)
    assert re.findall(r":param (\w+):", spec.__doc__) == list(inspect.signature(spec).parameters)
    assert (":returns:" in spec.__doc__) == (hints["return"] is not type(None))


def test_only_the_core_has_sql_on_its_tables():
    names = re.findall(r"CREATE TABLE (\w+)", str(tables.STEPS))
    private = re.compile(rf"\b(FROM|JOIN|UPDATE|INTO|,)\s+({'|'.join([*names, 'processes'])})\b(?=\s*($|[A-Z()]))")
    assert private.search("SELECT 1 FROM messages WHERE id = ?")

    found = []
    for folder in ("features", "remote", "hosts", "cli"):
        for path in (SOURCE / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
                # Two triggers of a released step, which the next step drops.
                if is_text and private.search(node.value) and not node.value.startswith("CREATE TRIGGER nats_"):
                    found.append((path.name, node.value))
    assert found == []


def test_the_rows_change_things_only_through_a_transaction():
    behind = re.compile(r"messaging\.(directory|outbox|notices|courier|_parts)\b|store\.(run|write|after_commit)\(")
    rows = [path for folder in ("features", "remote") for path in (SOURCE / folder).rglob("*.py")]
    assert len(rows) > 50
    assert [path.name for path in rows if behind.search(path.read_text("utf-8"))] == []


def test_a_misspelt_argument_is_named():
    class Misspelt:
        @hookimpl
        def admit_message(self, admision): ...

    hooks = Hooks()
    before = hooks.manager.get_plugins()
    with pytest.raises(pluggy.PluginValidationError, match="admision"):
        hooks.register(Misspelt(), "bad")
    assert hooks.manager.get_plugins() == before


def wrapping(names, wrapper):
    """A plugin whose `wrapper(name)`, a generator, wraps each of these hooks."""

    def around(name):
        def implementation(self):
            return (yield from wrapper(name))

        return hookimpl(wrapper=True)(implementation)

    return type("Wrapping", (), {name: around(name) for name in names})()


async def test_every_hook_can_be_wrapped(tmp_path):
    wrapped = set()

    def note(name):
        result = yield
        wrapped.add(name)
        return result

    async def work(turn):
        turn.check("write", file_path="a.txt")

    class Watching:
        guards_messages = False

        def __init__(self, context, config):
            context.watch_tools(["write"])

    rows = [[{"id": f"session-messaging-{name}", "disabled": False} for name in ("handoff", "team")]]
    plugins = [wrapping(SPECS, note), mounting(Watching)]
    async with Embedded(work, tmp_path, patches=rows, plugins=plugins) as app:
        a, b = await app.open("A"), await app.open("B")
        await app.call(a, "session_list", query="b")
        assert (await app.call(a, "session_ask", session_id="B", message="Which port?")).value[
            "outcome"
        ] == "unanswered"
        with refused("not_approved"):
            await app.call(a, "session_close", session_id=b)
        await app.idle()
        hooks, store, session = app.runtime.hooks, app.runtime.store, app.sessions()[0]
        hooks.sidebar_sections(session)
        hooks.page_sections("attention", View())
        hooks.row_troubles()
        hooks.mention_candidates(session, "")
        await store.transact(hooks.page_action, "none", "", "")
        hooks.deadlock_found([a, b])
        hooks.store_changed()
        await store.transact(hooks.sidebar_action, session, "none", "", "")
        await store.transact(hooks.report_to_sender, None)
        await store.transact(hooks.request_delayed, None)

    assert wrapped == set(SPECS)


async def test_a_wrapper_changes_gathered_results(tmp_path):
    def rewrite(name):
        results = yield
        if name == "register_tools":
            return [[each for each in tools if each.name != "session_create"] for tools in results]
        return [{key: {"alias": facts["alias"].upper()} for key, facts in result.items()} for result in results]

    plugins = [wrapping(["describe_sessions", "register_tools"], rewrite)]
    async with Embedded(quiet, tmp_path, patches=TEAM, plugins=plugins) as app:
        a, b = await app.open("A"), await app.open("B")
        await app.call(b, "session_card", alias="bee")

        assert (await app.call(a, "session_list")).value["sessions"][0]["alias"] == "@BEE"
        assert "session_create" not in app.runtime.tools


@pytest.mark.parametrize("when", ["before", "after"])
async def test_a_failing_wrapper_leaves_each_observer_called_once(tmp_path, when, caplog):
    states = []

    def broken(name):
        if when == "after":
            yield
        raise ValueError("oops")

    class Observer:
        @hookimpl
        def message_changed(self, message):
            states.append(message.state)

    async with Embedded(quiet, tmp_path, plugins=[Observer(), wrapping(["message_changed"], broken)]) as app:
        await send(app)
        await app.idle()

    assert states == ["queued", "read"]
    assert "oops" in caplog.text


async def test_a_plugin_adds_a_hook_that_an_earlier_one_implements(tmp_path):
    class Specs:
        @hookspec
        def greetings(self, name): ...

    class French:
        def __init__(self, context, config): ...

        @hookimpl(optionalhook=True)
        def greetings(self, name):
            return f"Bonjour, {name}"

    class Greeter:
        hookspecs = Specs

        def __init__(self, context, config):
            self.hooks = context.hooks

        @tool("Greet in every language.")
        async def greet(self, caller):
            return Result(" ".join(self.hooks.call("greetings", name=caller.title)))

    rows = []
    async with Embedded(quiet, tmp_path, patches=[rows], plugins=[mounting(French, Greeter)]) as app:
        rows.append({"id": "session-messaging", "config": {"maxHops": 3}})
        await app.reload()

        assert (await app.call(await app.open("A"), "greet")).text == "Bonjour, A"


async def test_a_third_partys_request_is_reported_until_it_is_closed(tmp_path):
    heard = []

    class Reviews:
        kinds = (Kind("review", request="until_closed"),)

        def __init__(self, context, config): ...

        @hookimpl
        def request_unanswered(self, silence):
            heard.append((silence.request.body, silence.last_words, silence.for_sender))
            return "keep" if len(heard) == 1 else "close"

    async def answer(turn):
        return f"turn {len(turn.history)}"

    async with Embedded(answer, tmp_path, plugins=[mounting(Reviews)]) as app:
        messaging = app.runtime.require(Messaging)
        sender, reader = [messaging.session(await app.open(title)) for title in "AB"]
        await messaging.send(Draft(sender, reader, "look at this", kind="review"))
        await app.idle()
        await app.prompt(reader.id, "something else")
        await app.prompt(reader.id, "and more")

    assert heard == [("look at this", "turn 1", True)] * 2


async def test_the_parts_that_the_manual_names_work_inside_store_write(tmp_path):
    async with Embedded(quiet, tmp_path) as app:
        messaging, store = app.runtime.require(Messaging), app.runtime.store
        sender, recipient = [messaging.directory.get(await app.open(title)) for title in "AB"]

        message, _ = await store.write(messaging.outbox.post, Draft(sender, recipient, "hi"))
        await store.write(messaging.notices.notify, "news", recipient.id, "It rains.", about=sender)
        messaging.courier.kick(recipient.id)
        await app.idle()

        assert messaging.outbox.get(message.id).state == "read"
        assert [entry.body for entry in app.history(recipient.id)] == ["hi", "It rains."]
        with pytest.raises(RuntimeError, match="transaction"):
            messaging.outbox.post(Draft(sender, recipient, "outside"))


async def test_a_fault_of_the_store_is_never_taken_for_a_verdict(tmp_path, monkeypatch):
    async with Embedded(quiet, tmp_path, patches=TEAM) as app:
        session, store = await app.open("A"), app.runtime.store
        query = store.all

        def damaged(sql, *parameters):
            if "WHERE folded = ?" in sql:
                raise StoreError("store_corrupt", "It is damaged.", "Restore it.")
            return query(sql, *parameters)

        monkeypatch.setattr(store, "all", damaged)
        with refused("store_corrupt") as caught:
            await app.call(session, "session_card", alias="ant")

    assert (caught.value.cause, caught.value.cure) == ("It is damaged.", "Restore it.")


def test_a_cure_for_a_person_is_asked_of_the_user():
    assert (
        str(Refusal("off", "It is off.", "Switch it on.", for_user=True))
        == "[off] It is off. Ask the user to switch it on."
    )
