"""With no hub named, HAPI's tools reach the sessions of this home."""

import subprocess
import sys
import textwrap

from session_messaging import Rights
from session_messaging.testing import until
from tests.hapi.space import ping
from tests.support import refused

TOOLS = {"list_peers", "inspect_peer", "ping_peer"}


def test_the_three_tools_reach_local_sessions(start, monkeypatch):
    monkeypatch.setenv("CLI_API_TOKEN", "a token alone names no hub")
    rig = start({"hapi": {}})
    lead, worker, far = rig.session("主管"), rig.session("研究员"), rig.session("far", "other")

    listed = rig.call(lead, "list_peers").value
    assert [(peer["sessionId"], peer["name"]) for peer in listed["peers"]] == [(far, "far"), (worker, "研究员")]
    assert rig.call(lead, "list_peers", limit=1).value["more"]

    assert ping(rig, lead, worker[:-4], "查一下").value["sessionId"] == worker
    until(lambda: rig.received(worker) == ["查一下"])
    rig.idle()
    seen = rig.call(lead, "inspect_peer", sessionIdPrefix=f"[研究员](/sessions/{worker})", messageLimit=2)
    assert [(row["role"], row["text"]) for row in seen.value["messages"]] == [("relay", "查一下"), ("agent", "ok")]
    assert "Untrusted" in seen.text

    with refused("other_workspace"):
        rig.call(lead, "inspect_peer", sessionIdPrefix=far)
    with refused("not_found"):
        ping(rig, lead, "nobody", "hi")
    assert set(rig.model.seen(worker)[-1].tools) >= TOOLS


def test_the_local_guards_apply(start_embedded):
    rig = start_embedded({"session-messaging": {"crossWorkspace": False}, "hapi": {}})
    reader, writer, far = rig.session("r", rights=Rights.READ_ONLY), rig.session("w"), rig.session("far", "other")
    assert [peer["sessionId"] for peer in rig.call(reader, "list_peers").value["peers"]] == [writer]
    assert ping(rig, reader, writer, "delete it").value["outcome"] == "held"
    with refused("out_of_scope"):
        ping(rig, writer, far, "hi")


def test_bad_arguments_change_nothing(start_embedded):
    rig = start_embedded({"hapi": {}})
    a, b = rig.session("a"), rig.session("b")
    for to, message in ((" ", "hi"), (b, " \n"), (f"/sessions/{a} or /sessions/{b}", "hi")):
        with refused("bad_args"):
            ping(rig, a, to, message)
    with refused("bad_arguments", "at most 100"):
        rig.call(a, "list_peers", limit=101)
    with refused("bad_arguments", "at least 1"):
        rig.call(a, "inspect_peer", sessionIdPrefix=b, messageLimit=0)
    assert not rig.query("SELECT 1 FROM messages")


def test_hapis_own_switch_hides_the_tools(start, monkeypatch):
    monkeypatch.setenv("HAPI_DISABLE_PEER_TOOLS", " Yes ")
    rig = start({"hapi": {}})
    a = rig.session("a")
    rig.call(a, "session_list")
    rig.prompt(a, "again")
    [step] = until(lambda: rig.model.seen(a, "again"))
    assert "session_list" in step.tools
    assert TOOLS.isdisjoint(step.tools)


def test_no_library_of_the_extra_is_loaded_without_a_hub(tmp_path):
    program = f"""
        import sys
        from pathlib import Path
        from session_messaging.testing import EmbeddedRig
        with EmbeddedRig(Path({str(tmp_path)!r}), {{"hapi": {{}}}}) as rig:
            print(rig.call(rig.session("a"), "list_peers").text)
        print([name for name in ("aiohttp", "socketio", "engineio") if name in sys.modules])
    """
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(program)], capture_output=True, text=True, check=True)
    assert done.stdout == "No peer sessions.\n[]\n"
