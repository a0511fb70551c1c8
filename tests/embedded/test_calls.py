"""Every public method gives a result or a clear refusal, wherever, whenever and with whatever it is called."""

import asyncio
import contextvars
import inspect
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from session_messaging import Embedded, Refusal, Rights, Turn
from session_messaging.hosts.embedded import home_loop
from tests.support import refused

HOLDING = [[{"id": "session-messaging", "config": {"inbound": "hold"}}]]


async def echo(turn):
    return turn.text


def app_calls(session, message="msg-1"):
    """Good arguments for every method, in an order that works."""
    return {
        "reload": {},
        "open": {"title": "New", "workspace": ".", "rights": Rights.READ_ONLY, "model": "small", "parent": session},
        "adopt": {"session": session},
        "sessions": {"workspace": "."},
        "follow": {"session": session, "workspace": "."},
        "prompt": {"session": session, "text": "hi"},
        "history": {"session": session},
        "call": {"session": session, "name": "session_list"},
        "held": {},
        "decide": {"message": message, "allow": False, "always": False},
        "remove": {"message": message},
        "pause": {},
        "resume": {},
        "idle": {},
        "stop": {"session": session},
        "update": {"session": session, "title": "B", "rights": Rights.AUTO, "model": "large", "archived": False},
        "archive": {"session": session},
        "delete": {"session": session},
    }


async def use(app, name, arguments):
    method = getattr(app, name)
    result = method(*arguments.values()) if name == "call" else method(**arguments)
    return await result if inspect.isawaitable(result) else result


async def on_another_loop(work):
    return await asyncio.to_thread(asyncio.run, work)


async def with_held_message(app):
    session = await app.open("A")
    await app.call(session, "session_send_message", session_id=await app.open("Other"), message="hi")
    await app.idle()
    return app_calls(session, app.held()[0].id)


def test_these_tests_know_every_method():
    assert set(app_calls("")) == {name for name in vars(Embedded) if not name.startswith("_")}


async def test_every_method_works_from_another_thread_and_loop(tmp_path):
    async with Embedded(echo, tmp_path, patches=HOLDING) as app:
        calls = await with_held_message(app)
        results = {name: await on_another_loop(use(app, name, arguments)) for name, arguments in calls.items()}

        assert (results["prompt"], len(results["history"]), len(results["held"])) == ("hi", 2, 1)
        assert {each.title for each in app.sessions()} == {"New", "Other"}
        with refused("not_found"):
            await on_another_loop(app.prompt("nobody", "hi"))


async def test_every_method_is_refused_before_the_start_and_after_the_close(tmp_path):
    app = Embedded(echo, tmp_path)
    for name, arguments in app_calls("session-1").items():
        if name != "follow":
            with refused("not_started", "async with"):
                await use(app, name, arguments)
    async with app:
        calls = app_calls(await app.open("A"))
        with refused("already_started"):
            await app.__aenter__()
    for name, arguments in (calls | {"__aenter__": {}}).items():
        with refused("closed"):
            await use(app, name, arguments)
        with refused("closed"):
            await on_another_loop(use(app, name, arguments))


@pytest.mark.parametrize("bad", [object(), b"bytes", ["list"], 7.5, "\ud83d"], ids=lambda bad: type(bad).__name__)
async def test_every_argument_is_checked(tmp_path, bad):
    async with Embedded(echo, tmp_path, patches=HOLDING) as app:
        calls = await with_held_message(app)
        before = app.sessions()
        for name, arguments in calls.items():
            for argument in arguments:
                with refused("bad_arguments"):
                    await use(app, name, arguments | {argument: bad})
        with refused("bad_arguments", "JSON"):
            await app.open("A", settings={"database": object()})
        with refused("bad_arguments", "The prompt must be text"):
            await app.prompt(before[0].id, None)
        with refused("bad_arguments", "Session.id"):
            app.history(before[0])

        assert (app.sessions(), len(app.held())) == (before, 1)


@pytest.mark.parametrize("arguments", [{"turn": "run"}, {"models": "small"}, {"models": [object()]}, {"name": 1}])
def test_the_constructor_checks_its_arguments(tmp_path, arguments):
    with pytest.raises(TypeError, match=f"^{next(iter(arguments))} is"):
        Embedded(**{"turn": echo, "home": tmp_path} | arguments)


async def test_a_turn_works_from_another_thread_and_loop(tmp_path):
    async def elsewhere(turn):
        await turn.save("saved")
        async with turn.waiting():
            [session] = app.sessions()
        turn.check("write", file_path="a.txt")
        listing = await turn.call("session_list")
        values = {name: getattr(turn, name) for name, member in vars(Turn).items() if isinstance(member, property)}
        return values | {"status": session.status, "listed": listing.value["sessions"], "read": await turn.read()}

    async def turn(turn):
        turn.output = await on_another_loop(elsewhere(turn))

    async with Embedded(turn, tmp_path) as app:
        seen = await app.prompt(await app.open("A", settings={"user": 1}, model="small"), "hi")

    expected = {"state": "saved", "settings": {"user": 1}, "model": "small", "status": "waiting", "listed": []}
    assert {name: seen[name] for name in expected} == expected


@pytest.mark.parametrize(
    "misuse",
    [
        lambda turn: setattr(turn, "next_state", {"step": 1}),
        lambda turn: setattr(turn, "tokens", "many"),
        lambda turn: turn.save(None),
        lambda turn: turn.call(["session_list"]),
        lambda turn: turn.check(["write"]),
        lambda turn: turn.show_text(None),
        lambda turn: turn.show_call("search", None),
    ],
)
async def test_a_bad_argument_in_a_turn_fails_that_turn_alone(tmp_path, misuse):
    async def turn(turn):
        await misuse(turn)

    async with Embedded(turn, tmp_path) as app:
        with refused("bad_arguments"):
            await app.prompt(await app.open("A"), "hi")

        assert app.sessions()[0].status == "idle"


@pytest.mark.parametrize(
    ("turn", "advice"), [(lambda turn: "words", "async def"), (lambda turn: asyncio.sleep(0, {"a": 1}), "turn.output")]
)
async def test_a_turn_function_of_the_wrong_shape_is_explained(tmp_path, turn, advice):
    async with Embedded(turn, tmp_path) as app:
        with refused("bad_turn", advice):
            await app.prompt(await app.open("A"), "hi")

        assert app.sessions()[0].status == "idle"


async def test_a_turn_that_is_over_takes_no_mail_and_changes_nothing(tmp_path):
    async def keep(turn):
        turn.output = turn

    async with Embedded(keep, tmp_path) as app:
        turn = await app.prompt(await app.open("A"), "hi")
        for late in (turn.read(), turn.save("late"), turn.waiting().__aenter__()):
            with refused("turn_over"):
                await late
        assert (turn.state, app.sessions()[0].status) == (None, "idle")
    with refused("closed"):
        await turn.call("session_list")


@pytest.mark.parametrize("wait", [lambda app, session: app.prompt(session, "again"), lambda app, session: app.idle()])
async def test_a_turn_cannot_wait_for_itself(tmp_path, wait):
    async def turn(turn):
        await wait(app, turn.session.id)

    async with Embedded(turn, tmp_path) as app:
        with refused("own_turn"):
            await app.prompt(await app.open("A"), "hi")


async def test_a_call_from_elsewhere_is_refused_if_the_application_closes_under_it(tmp_path):
    began = asyncio.Event()

    async def hang(turn):
        began.set()
        await asyncio.Event().wait()

    async with Embedded(hang, tmp_path) as app:
        prompt = asyncio.create_task(on_another_loop(app.prompt(await app.open("A"), "hi")))
        await began.wait()

    with pytest.raises(Refusal, match=r"stopped|closed"):
        await prompt


async def test_cancelling_a_call_from_another_loop_cancels_its_work(tmp_path):
    began, cancelled, home = threading.Event(), asyncio.Event(), home_loop.HomeLoop()

    async def work():
        began.set()
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    async def give_up():
        call = asyncio.create_task(home.visit(work))
        await asyncio.to_thread(began.wait)
        call.cancel()
        await asyncio.wait([call])
        return call.cancelled()

    with home.opening():
        pass

    assert await on_another_loop(give_up())
    await cancelled.wait()


async def test_a_thread_that_the_loop_is_waiting_for_is_refused_and_nothing_is_done(tmp_path, monkeypatch):
    monkeypatch.setattr(home_loop, "PICK_UP_SECONDS", 0.01)
    async with Embedded(echo, tmp_path) as app:
        with ThreadPoolExecutor() as threads:
            with refused("loop_blocked", "asyncio.to_thread"):
                threads.submit(app.sessions).result()
            with refused("loop_blocked"):
                threads.submit(asyncio.run, app.open("A")).result()
        await app.idle()

        assert app.sessions() == []


def test_a_loop_that_has_stopped_or_moved_is_explained():
    home = home_loop.HomeLoop()

    async def start():
        with home.opening():
            pass

    with asyncio.Runner() as runner, ThreadPoolExecutor() as threads:
        runner.run(start())
        assert home.call(lambda: "read") == "read"
        with refused("loop_stopped"):
            threads.submit(asyncio.run, home.visit(start)).result()
        with refused("loop_moved"):
            threads.submit(runner.get_loop().run_until_complete, home.visit(start)).result()


async def test_a_turn_has_the_context_of_its_prompt_and_never_that_of_a_sender(tmp_path):
    user, seen = contextvars.ContextVar("user"), {}

    async def turn(turn):
        seen.setdefault(turn.session.title, user.get())
        if turn.text == "begin":
            await turn.call("session_create", title="Opened", message="go")

    user.set("the application")
    async with Embedded(turn, tmp_path) as app:
        user.set("a request")
        await app.prompt(await app.open("Prompted"), "begin")
        await app.idle()

    assert seen == {"Prompted": "a request", "Opened": "the application"}
