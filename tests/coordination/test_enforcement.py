import itertools
import os
import sys

import psutil

from session_messaging import Refusal, hookimpl, patch_path
from session_messaging.errors import StoreError
from session_messaging.testing import Call, until
from tests.coordination.support import ON, check, claim, report, told
from tests.support import refused


class Spy:
    """Hears of each time that the host asks."""

    def __init__(self):
        self.asked = []

    @hookimpl(tryfirst=True)
    def before_host_tool(self, name):
        self.asked.append(name)


def denied(attempt):
    try:
        attempt()
    except Refusal as refusal:
        return refusal.code == "claimed"
    return False


def test_only_the_holder_and_its_sub_agents_may_write(start_embedded):
    rig = start_embedded(ON)
    a, b, main = rig.session("甲"), rig.session("乙"), rig.workspace("main")

    def sub_agent(parent):
        return rig.run(lambda: rig.app.open("子", main, parent=parent))

    claim(rig, a, "api")
    for writer in (a, child := sub_agent(a), sub_agent(child)):
        check(rig, writer, "write", file_path="api/x.py")
    for writer in (b, sub_agent(sub_agent(b))):
        with refused("claimed", "甲"):
            check(rig, writer, "write", file_path="api/x.py")
    with refused("claimed"):
        check(rig, b, "edit", file_path="docs/../api/x.py")
    with refused("claimed"):
        check(rig, b, "str_replace_editor", command="insert", path=str(main / "api/x.py"))
    check(rig, b, "str_replace_editor", command="view", path=str(main / "api/x.py"))
    check(rig, b, "read", file_path="api/x.py")
    for other in ("apis/x.py", None, 7, "api/\0", "api/\udc80"):
        check(rig, b, "write", file_path=other)

    rig.idle()
    claim(rig, a, "api", release=True)
    assert len(told(rig, b)) == 1
    assert report(rig)["collisions"] == 1


def test_the_host_asks_only_while_a_path_is_claimed(start_embedded):
    spy = Spy()
    rig = start_embedded(ON, plugins=[spy])
    a = rig.session("甲")

    def asks():
        spy.asked.clear()
        check(rig, a, "write", file_path="x")
        return bool(spy.asked)

    claim(rig, a, "议题", topic=True, minutes=600)
    assert not asks()
    claim(rig, a, "api")
    assert asks()
    rig.restart()
    assert asks()
    rig.clock.advance(30 * 60)
    until(lambda: not asks())
    claim(rig, a, "api")
    rig.configure({"coordination": None})
    assert not asks()


def test_a_claim_holds_in_another_process(start_embedded):
    first, second = start_embedded(ON), start_embedded()
    a, b = first.session("甲"), second.session("乙")
    claim(first, a, "api")
    until(lambda: denied(lambda: check(second, b, "write", file_path="api/x.py")))
    second.idle()
    first.archive(a)
    check(second, b, "write", file_path="api/x.py")
    until(lambda: second.notices(b))


def test_without_enforcement_claims_only_refuse_claims(start_embedded):
    rig = start_embedded({"coordination": {"enforceClaims": False}})
    a, b = rig.session("甲"), rig.session("乙")
    claim(rig, a, "api")
    check(rig, b, "write", file_path="api/x.py")
    with refused("claimed"):
        claim(rig, b, "api")
    rig.configure(ON)
    assert denied(lambda: check(rig, b, "write", file_path="api/x.py"))


def test_a_store_fault_never_blocks_an_edit(start_embedded, monkeypatch, caplog):
    rig = start_embedded(ON)
    a, b = rig.session("甲"), rig.session("乙")
    claim(rig, a, "api")
    store = rig.app.runtime.store
    read = store.all

    def damaged(sql, *parameters):
        if "FROM claims" in sql:
            raise StoreError("store_corrupt", "The store is damaged.")
        return read(sql, *parameters)

    monkeypatch.setattr(store, "all", damaged)
    check(rig, b, "write", file_path="api/x.py")
    assert "A write was not checked" in caplog.text


def test_dsh_file_tools_respect_claims(start_dsh, tmp_path):
    editor = tmp_path / "editor.yml"
    editor.write_text("- insert: [{id: editor, name: '@deepseek-ai/dsh-tool-str-replace-editor'}]")
    rig = start_dsh(ON, patches=[patch_path(), editor])
    a, b, main = rig.session("后端"), rig.session("前端"), rig.workspace("main")
    (main / "api").mkdir()
    file = main / "api/x.py"
    claim(rig, a, "api")
    rig.call(a, "write", file_path="api/x.py", content="one")

    rig.call(b, "read", file_path="api/x.py")
    rig.call(b, "str_replace_editor", command="view", path=str(file))
    with refused("claimed", "后端"):
        rig.call(b, "write", file_path="api/x.py", content="长" * 1_000_000)
    with refused("claimed"):
        rig.call(b, "edit", file_path=str(file), old_string="one", new_string="two")
    with refused("claimed"):
        rig.call(b, "str_replace_editor", command="str_replace", path=str(file), old_str="one", new_str="two")

    rig.call(b, "working_directory", cd="api")
    with refused("claimed"):
        rig.call(b, "write", file_path="x.py", content="two")
    with refused("claimed", '"api/x.py"'):
        claim(rig, b, "x.py")
    rig.call(b, "write", file_path="../free.py", content="two")
    assert (file.read_text(), (main / "free.py").read_text()) == ("one", "two")

    results = {}

    def script(step):
        if step.result is not None:
            results.setdefault(step.session, step.result)
        elif "DELEGATE" in step.text:
            return Call("subagent", description="write", prompt=f"WRITE {step.session}")
        elif "WRITE" in step.text:
            return Call("write", file_path=str(main / "api" / ("a" if a in step.text else "b")), content="sub")
        return None

    rig.model.script = script
    rig.prompt(a, "DELEGATE")
    rig.prompt(b, "DELEGATE")
    until(lambda: len(results) == 4)
    assert sorted(path.name for path in (main / "api").iterdir()) == ["a", "x.py"]
    assert sum("[claimed]" in result for result in results.values()) == 1


def test_dsh_edits_go_on_while_the_python_child_is_hung_or_dead(start_dsh, tmp_path):
    broken = tmp_path / "broken"
    (tmp_path / "sitecustomize.py").write_text(f"import os\nif os.path.exists({str(broken)!r}): os._exit(1)")
    rig = start_dsh(ON, env={"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])})
    a, b, names = rig.session("后端"), rig.session("前端"), itertools.count()
    claim(rig, a, "api")

    def write():
        rig.call(b, "write", file_path=f"api/{next(names)}", content="text")

    assert denied(write)
    [child] = [each for each in psutil.Process(rig.dsh.process.pid).children() if "utf8" in each.cmdline()]
    child.suspend()
    try:
        write()
    finally:
        broken.touch()
        child.kill()
    write()
    assert sorted(path.name for path in rig.workspace("main/api").iterdir()) == ["1", "2"]

    broken.unlink()
    until(lambda: denied(write), 60)
