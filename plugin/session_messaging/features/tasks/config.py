"""The settings of the `session-messaging-tasks` row."""

from typing import Annotated, ClassVar, Literal

from attrs import frozen

from session_messaging.api import About, Text


@frozen
class Config:
    labels: ClassVar = {
        "completionNotify": Text("Report success", "完成时通知"),
        "deliverReports": Text("Where reports go", "汇报去向"),
        "deliverReports.chat": Text("The conversation", "对话"),
        "deliverReports.board": Text("The task board", "任务板"),
        "quietMode": Text("Reports on one line", "汇报压成一行"),
        "noticeTextLimit": Text("Longest report", "汇报字数上限"),
        "maxTasksPerDay": Text("Tasks in a day", "每天任务数"),
    }

    completion_notify: Annotated[
        bool,
        About(
            "Tell the dispatcher when a task is done. Failed and blocked tasks are always reported.",
            zh="任务完成时通知派发方。失败和受阻的任务总会通知。",
        ),
    ] = True
    deliver_reports: Annotated[
        Literal["chat", "board"],
        About(
            "Send reports into the dispatcher's conversation, or keep them for session_inbox and wake no one.",
            zh="把汇报送入派发方的对话，或留在任务板上、不唤醒会话。",
        ),
    ] = "chat"
    quiet_mode: Annotated[
        bool,
        About(
            "Put each report on one line. Otherwise it keeps its layout, and counts the tasks still open.",
            zh="把每条汇报压成一行。关闭后保留原有排版，并附上未结任务数。",
        ),
    ] = True
    notice_text_limit: Annotated[
        int,
        About(
            "Characters of a summary that a report carries. A longer one loses its middle, and the board keeps all.",
            1,
            zh="汇报中摘要的字数上限。超出时省略中间部分，全文保留在任务板上。",
        ),
    ] = 4000
    max_tasks_per_day: Annotated[
        int, About("Tasks that one session may dispatch in 24 hours.", 0, zh="一个会话 24 小时内最多派发的任务数。")
    ] = 200
