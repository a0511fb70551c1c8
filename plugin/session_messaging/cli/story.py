"""The demo's story. The script only chooses what each agent says; every tool call and delivery is real."""

import re

from session_messaging.cli.narrator import Narrator
from session_messaging.testing import Call, Rig, Step

LEAD, EXPERT, WRITER = "Release notes", "修复登录超时", "Write the changelog"
_REQUEST = "Find out whether the login timeout is fixed, and get it into the changelog."
_QUESTION = "登录超时修好了吗？改了什么？"
_ANSWER = "修好了：令牌现在会在过期前 60 秒自动刷新。"
_JOB = "Draft one changelog line for this fix: "
_REPORT = "Draft: Fixed the login timeout by refreshing tokens 60 seconds early."
_DONE = "The fix is confirmed, and its changelog line is drafted."


def play(rig: Rig, host: str) -> None:
    narrator = Narrator(rig, host)
    lead = rig.session(LEAD)
    rig.session(EXPERT)
    rig.restart()
    narrator.remark("Two sessions were opened, and the host restarted, so both are stored.\n")
    narrator.play(lead, _REQUEST, _decide, _DONE)


def _decide(title: str, step: Step) -> str | Call:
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
