"""Three agents take a breaking change through every tool of the row, with the host killed half way."""

from session_messaging.testing import Call, until
from tests.coordination.support import ON, report


def turn(rig, session, *calls):
    """A person prompts, and the model makes these calls in one turn. Gives what it read back from each."""
    waiting, results = list(calls), []

    def script(step):
        if step.result is not None:
            results.append(step.result)
        return waiting.pop(0) if waiting else None

    rig.idle()
    rig.model.scripts[session] = script
    rig.prompt(session, "继续")
    until(lambda: len(results) == len(calls))
    return results


def test_a_breaking_api_change(start_dsh):
    rig = start_dsh(ON)
    api, web, qa = rig.session("支付接口"), rig.session("结账前端"), rig.session("回归测试")
    file = rig.workspace("main") / "api/charges.py"

    turn(
        rig,
        api,
        Call("session_decide", statement="tenant_id 可以省略", about="api/charges.py"),
        Call("session_claim", resource="api", intent="把 tenant_id 改为必填"),
        Call("write", file_path="api/charges.py", content="tenant_id: str\n"),
        Call("session_decide", statement="tenant_id 必填", rationale="账单会记错租户", supersedes="d1"),
        Call("session_status", state="blocked", summary="等回归用例", blocked_on="回归测试"),
    )
    refusal, _ = turn(
        rig,
        web,
        Call("session_claim", resource=str(file), intent="给 tenant_id 加默认值"),
        Call("session_status", state="blocked", summary="等接口定稿", blocked_on="支付接口"),
    )
    assert (
        f'"支付接口" ({api}) holds "api" for another 30 min, and gave its intent as "把 tenant_id 改为必填"' in refusal
    )
    listing, deadlock = turn(
        rig, qa, Call("session_list"), Call("session_status", state="blocked", summary="等前端", blocked_on="结账前端")
    )
    assert f'等回归用例" | blocked_on: "{qa}" | claims: "api"' in listing
    assert f'DEADLOCK: "回归测试" ({qa}) → "结账前端" ({web}) → "支付接口" ({api}) → "回归测试"' in deadlock

    rig.model.pause(api)
    turn(rig, web, Call("session_verify", session_id="支付接口", claim="tenant_id 仍可省略", evidence="旧文档"))
    until(lambda: rig.model.seen(api, "仍可省略"))
    until(lambda: rig.query("SELECT 1 FROM messages WHERE kind = 'verify' AND state = 'read'"))
    rig.kill()
    rig.model.resume()
    rig.start()

    _, denied = turn(
        rig,
        web,
        Call("read", file_path="api/charges.py"),
        Call("edit", file_path="api/charges.py", old_string="str", new_string="str = ''"),
    )
    assert "[claimed]" in denied and "DEADLOCK" in denied
    assert file.read_text() == "tenant_id: str\n"

    turn(rig, api, Call("session_verdict", verdict="refuted", rationale="已改为必填", evidence="api/charges.py:1"))
    until(lambda: rig.model.seen(web, "Verdict: refuted"))
    turn(rig, qa, Call("session_status", state="done", summary="用例通过"))
    until(lambda: rig.model.seen(api, f'"回归测试" ({qa}) is done'))
    turn(rig, api, Call("session_status", state="done", summary="已上线"))

    claimed, history, _ = turn(
        rig,
        web,
        Call("session_claim", resource="api/charges.py"),
        Call("session_decisions", about="api", history=True),
        Call("edit", file_path="api/charges.py", old_string="str", new_string="TenantId"),
    )
    assert '"tenant_id 必填" | because "账单会记错租户"' in claimed
    assert "可以省略" not in claimed
    assert 'd1 | SUPERSEDED by d2 | about "api/charges.py" | "tenant_id 可以省略"' in history
    assert file.read_text() == "tenant_id: TenantId\n"
    news = "\n".join(rig.notices(web))
    assert news.count('No longer claimed: "api/charges.py"') == news.count(f'"支付接口" ({api}) is done') == 1
    counts = report(rig)
    assert [counts[event] for event in ("collisions", "refutations", "deadlocks", "loops")] == [1, 1, 2, 0]
    assert counts["turns"] >= 4
