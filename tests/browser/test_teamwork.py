"""The Teamwork page in real DSH."""

import re

from playwright.sync_api import expect

from session_messaging import Rights
from session_messaging.testing import until
from tests.browser.morning import ROWS, morning
from tests.support import UNMETERED

RAW = re.compile(r"session-[0-9a-f]{8}|\[[a-z_]+\]|session_[a-z]+|Tell the user")
OVERFLOWS = "element => element.scrollWidth > element.clientWidth"


def test_the_morning_after_shows_what_needs_a_person_and_each_thing_has_its_action(start_dsh, open_page):
    team, failed = morning(start_dsh(ROWS))
    rig = team.rig
    view = open_page(rig)
    page = view.page

    expect(view.entry).to_contain_text("4")
    view.entry.press("Enter")
    urgent = ["Needs your approval 1", "Waiting for your answer 1", "Tasks that cannot go on 1", "Deadlocks 1"]
    expect(view.teamwork.get_by_role("heading", level=3)).to_contain_text([*urgent, "Tasks 3", "Who talks", "cost"])
    expect(view.item("stuck-tasks", "312 charges")).to_contain_text("t1 Add tenant_id to the schema · Done")
    expect(view.section("picture").locator("[data-sort=waits] path")).to_have_count(2)

    chinese = open_page(rig, language="zh", scheme="dark")
    chinese.page.set_viewport_size({"width": 420, "height": 800})
    expect(chinese.entry.locator(".sm-badge")).to_be_in_viewport()
    for part, section in (("工作", "costs"), ("历史", "decisions")):
        chinese.open_teamwork(part)
        expect(chinese.section(section)).to_be_visible()
        expect(chinese.teamwork).not_to_contain_text(RAW)
        assert not chinese.teamwork.evaluate(OVERFLOWS)
    # DSH's desktop app hides the navigation in a narrow window.
    chinese.page.evaluate("document.documentElement.setAttribute('data-windows-titlebar', '')")
    expect(chinese.page.get_by_role("button", name="协作 · 4 项等你处理")).to_be_in_viewport()
    assert chinese.errors == []
    chinese.page.close()

    view.item("stuck-tasks", "312 charges").get_by_role("button", name="Dismiss").click()
    expect(view.entry).to_contain_text("3")
    view.item("tasks", "312 charges").get_by_role("button", name="Retry").click()
    until(lambda: team.ran(team.workers[2]) == [failed, failed])
    view.item("questions", "Which release date").get_by_role("button", name="Open").click()
    expect(page.get_by_role("heading", name="Which release date goes in the notes?")).to_be_visible()

    view.open_session(team.workers[0])
    view.open_sidebar().get_by_role("button", name="Open in Teamwork").click()
    expect(view.section("tasks").get_by_role("listitem")).to_have_count(1)
    expect(view.section("holds")).to_be_visible()
    page.get_by_role("button", name="Only “支付接口”").click()
    expect(view.section("tasks").get_by_role("listitem")).to_have_count(3)
    assert view.errors == []


def test_a_press_hits_one_item_and_its_error_stays_beside_it(start_dsh, open_page):
    rig = start_dsh()
    root = rig.session("Root", rights=Rights.FULL_ACCESS)
    held = [rig.send(rig.session(f"S{number}"), root, f"text {number}")["message_id"] for number in range(4)]
    view = open_page(rig)
    page = view.page
    view.open_teamwork()
    rows = view.section("holds").get_by_role("listitem")

    # The second click of a slow double click lands on the row that has slid up.
    allow = rows.first.get_by_role("button", name="Allow")
    allow.click()
    expect(rows).to_have_count(3)
    expect(allow).to_be_enabled()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    # So does a single click that comes just as the list moves.
    page.evaluate(CLICK_AS_THE_LIST_MOVES)
    rig.page("press", section="holds", item=held[1], action="refuse")
    expect(rows.first).to_contain_text("The list moved. Press again.")
    assert [rig.state(each) for each in held[1:]] == ["failed", "held", "held"]

    def settle_it_first(route):
        if route.request.post_data_json["request"] == "press":
            rig.page("press", section="holds", item=held[2], action="refuse")
        route.continue_()

    page.route("**/session-messaging/page", settle_it_first)
    allow.click()
    expect(view.section("holds").get_by_role("heading")).to_have_text("Needs your approval 1")
    expect(view.item("holds", "text 2").get_by_role("alert")).to_contain_text("That message is no longer held.")
    expect(view.item("holds", "text 2").get_by_role("alert")).to_be_in_viewport()
    page.unroute_all(behavior="ignoreErrors")
    view.item("holds", "text 2").get_by_role("button", name="Close").click()
    expect(rows).to_have_count(1)

    rig.restart()
    view.load()
    expect(view.entry).to_contain_text("1")


CLICK_AS_THE_LIST_MOVES = """() => {
    const list = document.querySelector('[data-section=holds] ul')
    const event = new MouseEvent('click', { bubbles: true, detail: 1 })
    const click = () => list.querySelector('[data-primary]').dispatchEvent(event)
    const observer = new MutationObserver(() => { observer.disconnect(); click() })
    observer.observe(list, { childList: true })
}"""


def test_history_is_paged_searched_and_filtered_and_stays_as_it_was_left(start_dsh, open_page):
    rig = start_dsh(UNMETERED)
    api, web, root = rig.session("API"), rig.session("Web"), rig.session("Root", rights=Rights.FULL_ACCESS)
    rig.decide(api, rig.send(api, root, "the refused one")["message_id"], allow=False)
    rig.send(web, root, "登录" + "长" * 3000 + "结尾")
    for number in range(25):
        rig.send(api, web, f"note {number}", "context")
    view = open_page(rig)
    page, messages = view.page, view.section("messages")
    rows = messages.get_by_role("listitem")
    view.open_teamwork("History")

    expect(messages.get_by_role("heading")).to_have_text("Messages 28")
    expect(rows).to_have_count(20)
    messages.get_by_role("button", name="Next").click()
    expect(rows).to_have_count(8)
    messages.get_by_role("searchbox").fill("登录")
    expect(rows).to_have_count(1)
    expect(rows).not_to_contain_text("结尾")
    rows.get_by_role("button", name="Show more").click()
    expect(rows).to_contain_text("结尾")
    messages.get_by_role("searchbox").fill("")
    messages.get_by_role("button", name="Failed 1").click()
    expect(rows).to_contain_text(["the refused one"])
    view.section("holds").get_by_role("heading").get_by_role("button").press("Space")

    view.load()
    view.open_teamwork()
    expect(rows).to_contain_text(["the refused one"])
    expect(rows).to_have_count(1)
    expect(view.section("holds").get_by_role("listitem")).to_have_count(0)

    page.get_by_role("button", name="Pause all").dblclick()
    expect(view.teamwork).to_contain_text("All work between sessions is paused")
    waiting = rig.send(web, api, "after the pause")
    assert waiting["outcome"] == "parked"

    # Only the count is asked for while the page is not on show, and nothing while the window is hidden.
    view.open_session(root)
    asked = []
    page.on("request", lambda request: "session-messaging/page" in request.url and asked.append(request.post_data_json))
    until(lambda: page.evaluate("1") and len(asked) >= 3)
    assert {each["request"] for each in asked} == {"attention"}
    page.evaluate("Object.defineProperty(document, 'hidden', { value: true, configurable: true })")
    page.wait_for_timeout(500)
    asked.clear()
    page.wait_for_timeout(4000)
    assert asked == []
    page.evaluate("delete document.hidden")

    view.open_teamwork().get_by_role("button", name="Resume").click()
    until(lambda: rig.state(waiting["message_id"]) == "read")
    assert view.errors == []
