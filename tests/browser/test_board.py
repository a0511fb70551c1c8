"""The task board in DSH's own page."""

from playwright.sync_api import expect

from session_messaging import Rights
from tests.tasks.team import Team


def fill_board(rig):
    """A task in every state."""
    team = Team(rig, ("后端", "Frontend"))
    backend, frontend = team.workers
    team.reach(team.give("Design the schema", backend), "done")
    team.reach(team.give("Legacy import fails", backend), "failed")
    rig.idle()
    team.begin("实现登录接口", backend, message="实现 POST /login，跑通测试。")
    team.give("<b>Login</b> page", frontend, after=["t3"], message="Build the form, and show the server's errors.")
    team.begin("Pick the colours", frontend)
    team.report("blocked", "Is there a brand palette?", frontend)
    team.cancel(team.give("Old idea", backend))
    for title, task in (("Production", "Deploy to production"), ("Database", "Drop the old tables")):
        team.give(task, rig.session(title, rights=Rights.FULL_ACCESS), message="Run it once the tests pass.")
    return team


def test_a_person_follows_filters_and_steers_the_board(start_dsh, open_page):
    team = fill_board(start_dsh({"tasks": {}}))
    page = open_page(team.rig, team.lead)
    page.open_sidebar()
    board = page.section("tasks")
    rows = board.get_by_role("listitem")
    expect(rows.locator(".sm-state")).to_have_text(
        ["Awaiting approval", "Awaiting approval", "Blocked", "Running", "Queued", "Cancelled", "Failed", "Done"]
    )
    expect(page.item("tasks", "<b>Login</b> page")).to_contain_text("t3 实现登录接口 · Running")
    expect(page.item("tasks", "Pick the colours")).to_contain_text("Is there a brand palette?")

    board.get_by_role("button", name="Awaiting approval 2").click()
    expect(rows).to_have_count(2)
    board.get_by_role("button", name="All 8").click()

    for title, button, state in [
        ("Deploy to production", "Allow", "Done"),
        ("Drop the old tables", "Refuse", "Cancelled"),
        ("Pick the colours", "Cancel", "Cancelled"),
    ]:
        page.item("tasks", title).get_by_role("button", name=button, exact=True).click()
        expect(page.item("tasks", title).locator(".sm-state")).to_have_text(state)
    assert [team.state(task) for task in ("t7", "t8", "t5")] == ["done", "cancelled", "cancelled"]

    team.report("done", "登录接口已完成。")
    expect(board.locator("[data-item=t3]")).to_contain_text("登录接口已完成。")
    expect(page.item("task-timeline", "实现登录接口").first).to_contain_text("Done")
    board.get_by_role("button", name="Tasks 8").click()
    expect(rows).to_have_count(0)

    chinese = open_page(team.rig, team.workers[1], language="zh", scheme="dark")
    chinese.open_sidebar()
    expect(chinese.item("tasks", "Pick the colours")).to_contain_text("来自「Lead」 · 已手动取消")
    assert page.errors == chinese.errors == []
