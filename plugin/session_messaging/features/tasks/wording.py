"""States and their causes in words. A model reads the English, and a person reads either."""

from session_messaging.api import Text
from session_messaging.features.tasks.records import Task, TaskState

STATES: dict[TaskState, Text] = {
    "awaiting-approval": Text("Awaiting approval", "待批准"),
    "queued": Text("Queued", "排队中"),
    "running": Text("Running", "进行中"),
    "blocked": Text("Blocked", "受阻"),
    "done": Text("Done", "已完成"),
    "failed": Text("Failed", "失败"),
    "cancelled": Text("Cancelled", "已取消"),
}

CAUSES = {
    "": Text("", ""),
    "held": Text("{}", "须经人工批准"),
    "refused": Text("a person refused it", "已被拒绝"),
    "expired": Text("nobody approved it in time", "批准超时"),
    "removed": Text("a person removed its message", "任务消息已被移除"),
    "undelivered": Text("it could not be delivered: {}", "无法送达"),
    "needs": Text("it needs {}, which will never be done", "前置任务 {} 未能完成"),
    "stopped": Text("a person stopped its assignee", "执行方已被手动停止"),
    "outage": Text("paused, because its assignee's turns keep failing", "执行方的对话轮次持续出错，已暂停"),
    "completed": Text("its assignee did not report, even when reminded", "提醒后仍未汇报"),
    "failed": Text("its assignee's turn failed, even after a reminder", "提醒后执行仍然出错"),
    "interrupted": Text("it was interrupted again and again", "多次被中断"),
    "no_assignee": Text("its assignee was archived", "执行方已归档"),
    "no_dispatcher": Text("its dispatcher was archived", "派发方已归档"),
    "by_dispatcher": Text("its dispatcher cancelled it", "由派发方取消"),
    "by_assignee": Text("its assignee cancelled it", "由执行方取消"),
    "by_person": Text("a person cancelled it", "已手动取消"),
    # These say why an open task stands still, and are never stored.
    "after": Text("after {}", "等待 {}"),
    "behind": Text("behind {}", "排在 {} 之后"),
    "behind_blocked": Text("behind {}, which is blocked", "排在受阻的 {} 之后"),
    "retry": Text("its assignee's turn failed, and is tried again in {}", "执行方的上一轮出错，{} 后重试"),
    "allowance": Text("it waits for a person to allow more turns", "等待批准更多轮次"),
    "all_paused": Text("a person has paused all work between sessions", "会话之间的所有工作已暂停"),
    "paused": Text("paused, because it was untouched for a day", "超过一天无人处理，已暂停"),
}


def cause_text(cause: str, detail: str = "") -> Text:
    text = CAUSES[cause]
    return Text(text.en.format(detail), text.zh.format(detail))


def shown_headline(task: Task) -> Text:
    """For a person."""
    why = cause_text(task.cause, task.detail)
    line = Text("Task {id} “{title}”: {state}.", "任务 {id}「{title}」：{state}。")
    state = Text("{state} ({why})", "{state}（{why}）") if why.en else Text.of("{state}")
    return line.format(id=task.id, title=task.title, state=state.format(state=STATES[task.state], why=why))


def headline(task: Task) -> str:
    """Holds nothing that an agent wrote but the quoted title."""
    why = cause_text(task.cause, task.detail).en
    line = f"Task {task.label} {task.state}"
    return f"{line} ({why})" if why else line
