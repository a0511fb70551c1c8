"""Whatever goes wrong on our side is said on the page, and leaves DSH's page working."""

import psutil
from playwright.sync_api import expect

from session_messaging.hosts.dsh.installer import install
from session_messaging.testing.rig import until
from tests.imitations import without

THROWS = "window.__ModuleLoader__.load({{ id: 'dsh-session-messaging-py', chunk: '{}', factory: () => () => ({}) }})"
BROKEN = {
    "kit": "this is not JavaScript",
    "bubbles": THROWS.format("client.bubbles.js", "{ apply() { throw new Error('broken') } }"),
    "settings": THROWS.format("client.settings.js", "{ inject: ['missing'], apply() {} }"),
}


def test_a_fault_in_the_browser_half_leaves_the_page_working(start_dsh, open_page):
    rig = start_dsh()
    api, web = rig.session("API"), rig.session("Web")
    rig.send(web, api, "relay")
    view = open_page(rig, api)
    page = view.page

    def reload_with(*chunks):
        page.unroute_all()
        for chunk in chunks:
            page.route(f"**/client.{chunk}.js*", lambda route, _, body=BROKEN[chunk]: route.fulfill(body=body))
        view.errors.clear()
        view.load(api)
        until(lambda: page.evaluate("1") and view.errors)
        expect(page.locator("[data-turn-trigger]")).to_have_count(1)
        view.composer.fill(f"still here without {chunks[0]}")
        view.composer.press("Enter")
        until(lambda: rig.model.seen(api, f"without {chunks[0]}"))

    reload_with("kit")
    expect(view.opener).to_have_count(0)
    reload_with("bubbles", "settings")
    view.open_sidebar()
    expect(view.item("peers", "Web")).to_be_visible()

    # A relay that the bubble cannot draw costs only its own bubble.
    page.unroute_all()
    view.load(api)
    rig.js(
        """ctx.agents.get(a.id).followup({ id: crypto.randomUUID(), role: 'user',
            content: [{ type: 'text', text: 'odd' }],
            source: { kind: 'agent-message', form: 'relay', senderSessionId: 'x', plugin: 'session-messaging',
                      sender: { toString: 1 } } })""",
        id=api,
    )
    expect(page.get_by_text("could not draw this")).to_be_visible()
    expect(view.bubbles).to_contain_text(["relay"])


def test_python_being_down_is_shown_with_its_cause_and_cure(start_dsh, open_page, gadget, tmp_path):
    module, env = gadget
    install(tmp_path / "home", "web")
    rig = start_dsh(patches=[], env=env)
    api, _ = rig.session("API"), rig.session("Web")
    view = open_page(rig, api)
    view.open_sidebar()
    expect(view.item("peers", "Web")).to_be_visible()

    sabotage = module.with_name("sitecustomize.py")
    sabotage.write_text("import os\nos.write(2, b'no room on the disk')\nos._exit(3)\n")
    children = psutil.Process(rig.dsh.process.pid).children(recursive=True)
    [child] = [each for each in children if "session_messaging.hosts.dsh" in each.cmdline()]
    child.kill()
    said = ["is not running", "no room on the disk", "session-messaging doctor"]
    for words in said:
        expect(view.sidebar.get_by_role("alert")).to_contain_text(words)
    expect(view.opener).to_have_text("!")
    view.open_plugins()
    expect(view.page.locator(".sm-alert:visible")).to_contain_text(said[1])
    view.configure("Session messaging")
    expect(view.page.locator(".sm-alert:visible")).to_contain_text(said[1])

    sabotage.unlink()
    expect(view.setting("listLimit")).to_have_value("20")
    expect(view.page.locator(".sm-alert:visible")).to_have_count(0)


def test_what_the_dsh_release_lacks_is_shown_in_the_pages_language(start_dsh, open_page, tmp_path):
    rig = start_dsh(patches=without(tmp_path, "approval", "overrideOf"))
    api, _ = rig.session("API"), rig.session("Web")
    view = open_page(rig, api, language="zh")

    expect(view.opener).to_have_text("!")
    view.open_sidebar()

    expect(view.sidebar.get_by_role("alert")).to_contain_text("此 DSH 版本缺少 approval.overrideOf，因此无法新建会话")
    expect(view.item("peers", "Web")).to_be_visible()
