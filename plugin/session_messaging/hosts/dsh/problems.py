"""A problem as the page shows it: in both languages, with no code, no credentials and no order meant for a model."""

import json
from functools import cache

from attrs import asdict

from session_messaging.errors import NotReady, NotSetUp, Problem
from session_messaging.hosts.dsh.bundle import ASSETS
from session_messaging.hosts.dsh.masking import scrub
from session_messaging.runtime import MAIN_ROW
from session_messaging.sidebar import Trouble
from session_messaging.values import Json, Text

#: For a problem that has no Chinese of its own. Its English is then offered as a detail.
_CHINESE = {
    "invalid_config": "补丁文件中的设置有误。请在本组件的设置页改正标出的项，或直接修改该文件。",
    "plugin_failed": "这个组件无法加载。请重新安装它，或把它关闭。",
    "policy_failed": "有插件在处理时出错，因此没有做任何更改。",
    "switched_off": "会话消息已关闭。请在「插件」页开启。",
    "store_locked": "消息库正被另一个程序锁定。请关闭那个程序后重试。",
    "store_corrupt": "消息库已损坏，未作任何改动。请恢复它，或把它移走以重新开始。",
    "store_full": "磁盘已满，消息库无法写入。请腾出空间后重试。",
    "store_unwritable": "消息库无法写入。请检查它的权限和磁盘剩余空间。",
    "store_newer": "消息库由更新的版本写入。请升级 session-messaging。",
    "store_closed": "消息库已关闭。",
    "old_sqlite": "Python 自带的 SQLite 版本过旧。请改用 python.org 或 uv 提供的 Python。",
    "out_of_scope": "按当前设置，这两个会话不能互相联系。",
    "inbound_refused": "已设为拒收消息。",
    "too_large": "消息太长。",
}
_TITLES = {
    "fault": Text("“{row}” is switched on but not working", "「{row}」已开启，但无法工作"),
    "setup": Text("Fill in the settings of “{row}”", "请填写「{row}」的设置"),
    "progress": Text("“{row}” is getting ready", "「{row}」正在准备"),
}


def words_of(problem: Problem) -> Text:
    english = " ".join(filter(None, (problem.cause, "" if problem.cure == "Tell the user." else problem.cure)))
    return Text(scrub(english), scrub(problem.zh or _CHINESE.get(problem.code, english)))


def drawn_problem(problem: Problem) -> Json:
    words = words_of(problem)
    is_general = not problem.zh and problem.code in _CHINESE
    return {"text": asdict(words), "detail": asdict(Text("", words.en if is_general else ""))}


def drawn_fault(row: str, fault: Problem) -> Json:
    """Why a row has not started."""
    sort = "progress" if isinstance(fault, NotReady) else "setup" if isinstance(fault, NotSetUp) else "fault"
    return _heading(row, sort) | drawn_problem(fault)


def drawn_trouble(trouble: Trouble) -> Json:
    return _heading(trouble.row, "progress" if trouble.passing else "fault") | {"text": asdict(trouble.text)}


@cache
def row_title(row: str) -> Text:
    """As the Plugins page has it. Another package's row has only its id there."""
    folder = ASSETS / "locale" / row.removeprefix(MAIN_ROW).lstrip("-")
    if not (row.startswith(MAIN_ROW) and folder.is_dir()):
        return Text.of(row)
    return Text(*(json.loads((folder / file).read_bytes())["meta"]["title"] for file in ("en.json", "zh.json")))


def _heading(row: str, sort: str) -> Json:
    return {"row": row, "sort": sort, "title": asdict(_TITLES[sort].format(row=row_title(row)))}
