"""Claims, waits and decisions in the sidebar of real DSH."""

from playwright.sync_api import expect

from session_messaging.testing import until
from tests.coordination.support import ON, claim, decide, status
from tests.support import refused

MARKUP = '<img src="x" onerror="alert(1)">'


def test_a_person_sees_the_teams_state_and_releases_a_claim(start_dsh, open_page):
    rig = start_dsh(ON)
    api, web, qa = rig.session("支付接口"), rig.session("结账前端"), rig.session("回归测试")
    english = open_page(rig, web)
    english.open_sidebar()
    expect(english.section("claims")).to_contain_text("Nothing is claimed.")
    expect(english.section("decisions")).to_contain_text("No decisions yet.")
    expect(english.section("waits")).to_have_count(0)

    claim(rig, api, "api", intent="给 ChargeRequest 加上必填的 tenant_id")
    claim(rig, web, "错误码", topic=True, minutes=600, intent=MARKUP)
    with refused("claimed"):
        claim(rig, web, "api/charges.py")
    status(rig, api, "blocked", qa, "等回归用例通过")
    status(rig, qa, "blocked", web, "等前端传入新字段")
    status(rig, web, "blocked", api, "等接口定稿")
    decide(rig, api, "tenant_id 可以省略", about="api/charges.py")
    statement = "tenant_id 必填；缺少时返回 422，不再回退到默认租户，旧客户端须在下个版本之前完成迁移"
    decide(rig, api, statement, rationale="默认租户会把账单记到别人名下", supersedes="d1")

    expect(english.item("decisions", statement)).to_contain_text("默认租户会把账单记到别人名下")
    expect(english.section("decisions").get_by_role("listitem")).to_have_count(1)
    expect(english.item("deadlocks", "回归测试")).to_contain_text("Each waits for the next")
    expect(english.item("waits", "回归测试 waits for 结账前端")).to_contain_text("等前端传入新字段")
    expect(english.item("claims", "错误码")).to_contain_text(MARKUP)
    expect(english.sidebar.locator("img")).to_have_count(0)

    chinese = open_page(rig, web, language="zh", scheme="dark")
    chinese.open_sidebar()
    expect(chinese.section("deadlocks")).to_contain_text("彼此等待")
    chinese.item("claims", "支付接口").get_by_role("button", name="释放").click()
    expect(english.item("claims", "支付接口")).to_have_count(0)
    assert "No longer claimed" in until(lambda: rig.notices(web))[0]
    rig.call(web, "write", file_path="api/charges.py", content="")

    status(rig, web, "working")
    expect(english.section("deadlocks")).to_have_count(0)
    assert english.errors == chinese.errors == []
