"""The Plugins page: names, switches and settings forms."""

import json
import re
import socket
from contextlib import suppress

import pytest
import yaml
from playwright.sync_api import expect

from session_messaging import Refusal, Rights
from session_messaging.hosts.dsh.bundle import ASSETS
from session_messaging.hosts.dsh.installer import install
from session_messaging.testing.rig import until
from tests.support import refused


@pytest.fixture
def patch(tmp_path):
    """The patch file of a profile that has the bundle."""
    return install(tmp_path / "home", "web") / "cordis.patch.yml"


WATCH_FOR_ALERTS = """globalThis.alerts = []
const note = () => alerts.push(...[...document.querySelectorAll('.sm-alert[role=alert]')].map(each => each.textContent))
new MutationObserver(note).observe(document.body, { subtree: true, childList: true, attributes: true })"""


def is_save(route):
    return route.request.post_data_json["request"] == "save"


def save(form):
    form.get_by_role("button", name="Save").click()
    expect(form.get_by_role("status")).to_have_text("Saved")


def answer(rig, session, tool, **arguments):
    """None while the tool is away."""
    with suppress(Refusal):
        return rig.call(session, tool, **arguments)


def test_a_setting_is_checked_then_saved_then_takes_effect(start_dsh, open_page, patch):
    patch.write_text("# mine\n- id: session-messaging\n  config:\n    maxHops: !!js 3 + 4\n    crossWorkspce: false\n")
    written = patch.read_text()
    rig = start_dsh(patches=[])
    here, there = rig.session("Here"), rig.session("There", "elsewhere", Rights.READ_ONLY)
    view = open_page(rig, here)
    page, form = view.page, view.page.locator(".sm-form")

    expect(view.entry).to_contain_text("1")
    expect(view.open_teamwork().get_by_role("alert")).to_contain_text('Did you mean "crossWorkspace"?')
    page.get_by_role("button", name="Open settings").click()
    view.configure("Session messaging")
    expect(view.setting("maxHops")).to_be_disabled()
    expect(form.get_by_role("button", name="Save")).to_be_in_viewport()

    page.get_by_label("Sessions in a listing").fill("500")
    view.setting("approvalWorkspaces").fill("/(/i")
    view.setting("maxUnread").fill("many")
    view.setting("maxUnread").press("Enter")
    marked = ["not a setting", "at most 100", "a whole number", "bad regular expression"]
    expect(form.get_by_role("alert")).to_contain_text(marked)
    expect(view.setting("crossWorkspce")).to_be_focused()
    assert patch.read_text() == written

    form.get_by_role("button", name="Discard").click()
    view.setting("crossWorkspce").select_option(label="Use it as “Reach other workspaces”")
    save(form)
    expect(page.locator(".sm-alert:visible")).to_have_count(0)
    assert patch.read_text() == written.replace("crossWorkspce", "crossWorkspace")
    until(lambda: answer(rig, here, "session_list"))
    with refused("out_of_scope"):
        rig.send(here, there, "hello")

    # What is typed during a save is kept, and saving the main row shows no fault.
    form.get_by_role("button", name="Reset to default").click()
    page.evaluate(WATCH_FOR_ALERTS)
    saves = []
    page.route("**/session-messaging/page", lambda route: saves.append(route) if is_save(route) else route.continue_())
    form.get_by_role("button", name="Save").click()
    expect(form.get_by_role("status")).to_have_text("Saving…")
    view.setting("listLimit").fill("１０")
    until(lambda: page.evaluate("1") and saves)[0].continue_()
    expect(form.get_by_role("status")).to_have_text("Not saved yet")
    page.unroute_all(behavior="ignoreErrors")
    expect(view.setting("listLimit")).to_have_value("１０")
    assert "crossWorkspace" not in patch.read_text()
    until(lambda: answer(rig, here, "session_send_message", session_id=there, message="hello"))
    assert page.evaluate("alerts") == []

    view.open_session(here)
    warning = page.locator(".sm-unsaved")
    expect(warning).to_contain_text("Your changes to “Session messaging” are not saved")
    warning.get_by_role("button", name="Save").click()
    expect(warning).to_have_count(0)
    assert "listLimit: 10" in patch.read_text()
    view.open_plugins("Session messaging")

    # The home's patch file outranks the profile's, so saving could have no effect.
    rig.configure({"session-messaging": {"listLimit": 3}})
    expect(view.setting("listLimit")).to_have_value("3")
    view.setting("listLimit").fill("4")
    form.get_by_role("button", name="Save").click()
    expect(form.get_by_role("alert")).to_contain_text("which outranks this form")
    assert view.errors == []


def test_rows_have_names_icons_and_live_switches(start_dsh, open_page, patch):
    rig = start_dsh(patches=[])
    api, web = rig.session("API"), rig.session("Web")
    view = open_page(rig, language="zh")
    page = view.page
    view.open_plugins()
    titles = [json.loads(path.read_bytes())["meta"]["title"] for path in ASSETS.glob("locale/**/zh.json")]
    for title in titles:
        row = page.get_by_role("listitem").filter(has=view.switch(title))
        expect(row.locator("img")).to_have_js_property("complete", True)
        expect(view.switch(title)).to_be_checked(checked=title == "会话消息")
    expect(page.get_by_text("已开启的组件均在正常工作")).to_be_visible()

    assert not answer(rig, api, "session_inspect", session_id=web)
    view.flip("交接", on=True)
    until(lambda: answer(rig, api, "session_inspect", session_id=web))
    view.flip("交接", on=False)
    until(lambda: not answer(rig, api, "session_inspect", session_id=web))
    view.configure("交接")
    expect(page.get_by_label("跨工作区读取对话")).to_be_enabled()
    page.get_by_role("button", name=re.compile("会话消息$")).click()
    view.configure("会话消息")
    expect(page.get_by_text("允许会话联系其他工作区的会话")).to_be_visible()
    view.setting("listLimit").fill("0")
    page.get_by_role("button", name="保存").click()
    expect(page.get_by_role("alert")).to_have_text("必须是整数，最小 1，最大 100。")
    assert view.errors == []


def test_a_row_is_set_up_before_it_is_on_and_says_what_it_lacks(start_dsh, open_page, patch):
    patch.write_text("# mine\n[]\n")
    rig = start_dsh(patches=[])
    rig.session("API")
    view = open_page(rig, language="zh")
    page, form, row = view.page, view.page.locator(".sm-form"), "跨机器（NATS）"
    said = page.locator(".sm-alert:visible")
    view.open_plugins()
    view.flip(row, on=True)
    expect(said).to_contain_text(f"请填写「{row}」的设置")
    view.flip(row, on=False)

    view.configure(row)
    with socket.socket() as closed:  # Bound and not listening, so that nothing else can answer there.
        closed.bind(("127.0.0.1", 0))
        server = f"nats://127.0.0.1:{closed.getsockname()[1]}"
        view.setting("servers").fill(server)
        view.setting("machine").fill("我的电脑")
        view.setting("credentialsFile").fill("bob:hunter2")
        form.get_by_role("button", name="保存").click()
        expect(form.get_by_role("alert")).to_contain_text(["1 到 40 个", "不要直接填写密码"])
        view.setting("machine").fill("desk")
        view.setting("credentialsFile").fill("")
        form.get_by_role("button", name="保存").click()
        expect(form.get_by_role("status")).to_have_text("已保存")
        expect(view.setting("machine")).to_have_value("desk")
        assert yaml.safe_load(patch.read_text())[-1]["config"] == {"servers": [server], "machine": "desk"}
        assert "# mine" in patch.read_text() and "hunter2" not in patch.read_text()

        page.get_by_role("button", name=re.compile("会话消息$")).click()
        view.flip(row, on=True)
        expect(said).to_contain_text(f"「{row}」已开启，但无法工作NATS 服务器没有响应")
        expect(view.entry).to_contain_text("1")
    assert view.errors == []


def test_a_third_party_row_gets_a_form_and_off_and_on_loads_its_edited_code(start_dsh, open_page, patch, gadget):
    module, env = gadget
    config = {"servers": ["nats://bob:hunter2@one"], "apiToken": "hunter3"}
    patch.write_text(
        json.dumps([{"insert": [{"id": "gadget", "name": "dsh-session-messaging-py/plugin", "config": config}]}])
    )
    rig = start_dsh(patches=[], env=env)
    api, web = rig.session("API"), rig.session("Web")
    view = open_page(rig)
    page, form = view.page, view.page.locator(".sm-form")
    view.open_plugins()
    with page.expect_response(lambda response: '"form"' in (response.request.post_data or "")) as sent:
        page.get_by_text("Settings of “gadget”").click()
    assert "hunter" not in sent.value.text()
    expect(form.get_by_label("servers")).to_have_value("nats://••••••@one")

    form.get_by_label("servers").fill("nats://••••••@one\nnats://two")
    form.get_by_label("Name", exact=True).fill("123")
    form.get_by_label("ports").fill("80\n\n443\n")
    form.get_by_label("colour").select_option("green")
    form.get_by_label("loud").click()
    form.get_by_label("size").fill("9")
    form.get_by_label("ratio").fill("0.25")
    save(form)
    assert yaml.safe_load(patch.read_text())[-1]["config"] == {
        "apiToken": "hunter3",
        "servers": ["nats://bob:hunter2@one", "nats://two"],
        "name": "123",
        "ports": [80, 443],
        "colour": "green",
        "loud": True,
        "size": 9,
        "ratio": 0.25,
    }
    until(lambda: (found := answer(rig, api, "gadget")) and "ports=(80, 443)" in found.value["config"])

    module.write_text(module.read_text().replace("first edition", "second edition"))
    assert rig.call(api, "gadget").text == "first edition"
    view.flip("Session messaging", on=False)
    until(lambda: not answer(rig, api, "session_list"))
    expect(form).to_have_count(0)
    expect(page.locator("style[data-plugin=dsh-session-messaging-py]")).to_have_count(0)
    view.flip("Session messaging", on=True)
    assert until(lambda: answer(rig, api, "gadget")).text == "second edition"
    rig.send(web, api, "back again")
    view.open_session(api)
    expect(view.bubbles).to_contain_text(["back again"])
    assert view.errors == []
