"""The demo's story. The script only chooses what each agent says; every tool call and delivery is real."""

import re
from textwrap import indent

from rich.console import Console
from rich.text import Text

from session_messaging.errors import Refusal
from session_messaging.testing import Call, Rig, Step, until

LEAD, EXPERT, WRITER = "Release notes", "修复登录超时", "Write the changelog"
_REQUEST = "Find out whether the login timeout is fixed, and get it into the changelog."
_QUESTION = "登录超时修好了吗？改了什么？"
_ANSWER = "修好了：令牌现在会在过期前 60 秒自动刷新。"
_JOB = "Draft one changelog line for this fix: "
_REPORT = "Draft: Fixed the login timeout by refreshing tokens 60 seconds early."
_DONE = "The fix is confirmed, and its changelog line is drafted."
_COLOURS = {LEAD: "cyan", EXPERT: "magenta", WRITER: "green"}


class Story:
    def __init__(self, rig: Rig) -> None:
        self._rig, self._console = rig, Console(highlight=False, soft_wrap=True)
        self._titles: dict[str, str] = {}
        self._answers: list[tuple[Step, str | Call]] = []

    def play(self, host: str) -> str:
        """Returns the id of the session that leads."""
        rig = self._rig
        self._console.print(f"[bold]session-messaging on {host}.[/] The model is scripted; everything else is real.")
        lead = rig.session(LEAD)
        self._titles = {lead: LEAD, rig.session(EXPERT): EXPERT}
        rig.restart()
        self._console.print("Two sessions were opened, and the host restarted, so both are stored.\n")
        rig.model.script = self._answer
        rig.prompt(lead, _REQUEST)
        try:
            until(lambda: any(entry.text == _DONE for entry in rig.history(lead)), 60)
            rig.idle()
        except TimeoutError as error:
            raise Refusal("demo_failed", "The report never arrived.", "Run `session-messaging doctor`.") from error
        finally:
            self._show("You", f"→ {LEAD}", _REQUEST)
            for step, answer in self._answers:
                self._print(step, answer)
        return lead

    def _answer(self, step: Step) -> str | Call:
        answer = self._decide(self._titles.get(step.session, WRITER), step)
        self._answers.append((step, answer))
        return answer

    def _decide(self, title: str, step: Step) -> str | Call:
        if title != LEAD:
            return _ANSWER if title == EXPERT else _REPORT
        body = step.relays[-1][1] if step.relays else ""
        if _REQUEST in step.text:
            return Call("session_list")
        if body == _ANSWER:
            return Call("session_create", title=WRITER, message=_JOB + body)
        if body == _REPORT:
            return _DONE
        if listed := re.search(rf'^(\S+) \| stored \| "{EXPERT}"', step.result or "", re.MULTILINE):
            return Call("session_send_message", session_id=listed[1], message=_QUESTION)
        return "Waiting for the answer."

    def _print(self, step: Step, answer: str | Call) -> None:
        title = self._titles.get(step.session, WRITER)
        if step.result:
            self._show(title, "gets the result", step.result)
        for sender, body in step.relays:
            self._show(title, f"reads a message from {self._titles.get(sender, WRITER)}", body)
        if isinstance(answer, Call):
            self._show(title, f"calls {answer.name}", "\n".join(f"{k}: {v}" for k, v in answer.arguments.items()))
        else:
            self._show(title, "says", answer)

    def _show(self, who: str, what: str, text: str) -> None:
        self._console.print(Text.assemble((who, f"bold {_COLOURS.get(who, 'yellow')}"), " ", (what, "dim")))
        if text:
            self._console.print(Text(indent(text, "    ")))
