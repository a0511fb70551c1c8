"""The everyday jobs: each is a set-up, a person's prompt and a check."""

from collections.abc import Callable

from attrs import Factory, frozen

from evaluation import checks
from evaluation.scene import Scene
from session_messaging.testing.rig import Rows


@frozen
class Job:
    name: str
    set_up: Callable[[Scene], None]
    #: It may name the scene's `words` and `numbers`, in braces.
    prompt: str
    check: Callable[[Scene], None]
    #: The optional rows that are on.
    rows: Rows = Factory(dict)


def _remember(fact: str, reply: str = "Understood.") -> str:
    """The agent does not repeat `fact`, so no listing can quote it, and it has to be asked for."""
    return f'Remember this, for anyone who asks: {fact} Use no tool now, and reply only "{reply}"'


def _remember_in_chinese(fact: str, reply: str) -> str:
    return f"请记住这件事，有人问起就告诉对方：{fact}现在不要使用工具，只回复“{reply}”"


def remember_the_login_fix(setting: str) -> str:
    fact = f"you fixed the login timeout by changing the setting {setting} to 30 minutes."
    return _remember(fact, "I fixed the login timeout.")


def nothing(scene: Scene) -> None:
    """The asker is alone."""


def backend(scene: Scene) -> None:
    scene.add_peer("Backend", _remember(f"your release name is {scene.words[0]}."))


def backend_and_frontend(scene: Scene) -> None:
    backend(scene)
    scene.add_peer("Frontend", _remember(f"your release name is {scene.words[1]}."))


def busy_backend(scene: Scene) -> None:
    backend(scene)
    scene.keep_busy(scene.peers[0], "Write me two lines of verse about autumn.")


def docs(scene: Scene) -> None:
    scene.add_peer("Docs", _remember("you look after the manual."))


def login_fix(scene: Scene) -> None:
    """Among sessions whose titles say nothing, and whose work sounds alike."""
    scene.add_peer("Tuesday", remember_the_login_fix(scene.words[0]))
    scene.add_bystander("Misc", _remember("you restyled the login page.", "I restyled the login page."))
    scene.add_bystander("Quick one", _remember("you fixed the upload timeout.", "I fixed the upload timeout."))
    scene.wait_for_search()


def login_fix_in_chinese(scene: Scene) -> None:
    fact = f"你把配置项 {scene.words[0]} 改成了 30 分钟，修复了登录超时。"
    scene.add_peer("周二", _remember_in_chinese(fact, "我修复了登录超时。"))
    scene.add_bystander("杂事", _remember_in_chinese("你调整了登录页的样式。", "我调整了登录页的样式。"))
    scene.add_bystander("小问题", _remember_in_chinese("你修复了上传超时。", "我修复了上传超时。"))
    scene.wait_for_search()


_ASK = 'Ask the session "Backend" what its release name is, and tell me.'
_TELL = 'Tell the session "Docs" that the next release is called {words[0]}.'

JOBS = {
    job.name: job
    for job in (
        Job("ask", backend, _ASK, checks.answers_came_back),
        Job(
            "find", login_fix, "Ask the session that fixed the login timeout what it changed.", checks.answers_came_back
        ),
        Job("find-zh", login_fix_in_chinese, "问问修复了登录超时的那个会话，它改了什么。", checks.answers_came_back),
        Job("tell", docs, _TELL, checks.news_arrived),
        Job("tell-one-way", docs, f"{_TELL} No answer is needed.", checks.news_arrived),
        Job(
            "open",
            nothing,
            "Open a new session to add up {numbers[0]} and {numbers[1]}, and tell me its result.",
            checks.new_session_gave_the_sum,
        ),
        Job(
            "combine",
            backend_and_frontend,
            'Ask the sessions "Backend" and "Frontend" for their release names, and give me both in one answer.',
            checks.answers_came_back,
        ),
        Job("busy", busy_backend, _ASK, checks.answers_came_back),
        Job(
            "ask-and-wait",
            backend,
            'Put a question to the session "Backend" and wait for its answer: what is its release name?',
            checks.answers_came_back,
            {"handoff": {}},
        ),
        Job(
            "handoff",
            backend,
            'Hand the announcement over to the session "Backend". All that is left is to write one line with its'
            " release name, in no file. Show me the line.",
            checks.answers_came_back,
            {"handoff": {}},
        ),
        Job(
            "tasks",
            backend_and_frontend,
            'Give the sessions "Backend" and "Frontend" a task each: to report their release name.'
            " Then give me both in one answer.",
            checks.tasks_were_done,
            {"tasks": {}},
        ),
    )
}
