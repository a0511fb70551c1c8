"""The story of `demo --team`: a lead gives three new sessions a task each, and reads their reports together."""

import threading

from session_messaging.cli.narrator import Narrator
from session_messaging.testing import Call, Rig, Step
from session_messaging.testing.rig import Rows

ROWS: Rows = {"tasks": {}}
_LEAD = "Release"
_REQUEST = "Get the release ready: split the work among three new sessions."
_DONE = "The release is ready: the tests pass, and the changelog and the Chinese manual are up to date."
#: By title: each task, and its report.
_TASKS = {
    "Run the tests": ("Run the whole suite, and say what fails.", "All 412 tests pass."),
    "Write the changelog": ("List what changed since the last release.", "The changelog has nine new lines."),
    "更新中文手册": ("把新功能写进中文手册。", "手册已更新，新增两节。"),
}


def play(rig: Rig, host: str) -> None:
    narrator, script = Narrator(rig, host), _Script()
    narrator.remark("The tasks row is on.\n")
    narrator.play(rig.session(_LEAD), _REQUEST, script.decide, _DONE)
    turns = sum(step.result is None for step, _ in narrator.answers)
    narrator.remark(f"\nThat took {turns} turns: one for each worker, and the lead's.")


class _Script:
    def __init__(self) -> None:
        self._to_give, self._reports = list(_TASKS), 0
        self._all_given = threading.Event()

    def decide(self, title: str, step: Step) -> str | Call:
        return self._lead(step) if title == _LEAD else self._worker(title, step)

    def _lead(self, step: Step) -> str | Call:
        self._reports += len(step.relays)
        if self._to_give:
            title = self._to_give.pop(0)
            return Call("session_task", title=title, message=_TASKS[title][0], wake="all")
        self._all_given.set()
        return _DONE if self._reports == len(_TASKS) else "Three sessions are at work."

    def _worker(self, title: str, step: Step) -> str | Call:
        if step.result is not None:
            return "Reported."
        self._all_given.wait(60)  # Real work takes longer than giving it out.
        return Call("session_report", status="done", summary=_TASKS[title][1])
