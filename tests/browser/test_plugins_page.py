"""The Plugins page: names, switches and settings forms."""

import json
import re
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


def save(form):
    form.get_by_role("button", name="Save").click()
    expect(form.get_by_role("status")).to_have_text("Saved")


def answer(rig, session, tool, **arguments):
    """None while the tool is away."""
    with suppress(Refusal):
        return rig.call(session, tool, **arguments)


def test_a_setting_is_checked_then_saved_then_takes_effect(start_dsh, open_page, patch):
    patch.write_text("# mine\n- id: session-messaging\n  config:\n    maxHops: !!js 3 + 4\n    listLimt: 5\n")
    written = patch.read_text()
    rig = start_dsh(patches=[])
    here, there = rig.session("Here"), rig.session("There", "elsewhere", Rights.READ_ONLY)
    view = open_page(rig, here)
    page, form = view.page, view.page.locator(".sm-form")

    expect(view.open_sidebar().get_by_role("alert")).to_contain_text('Did you mean "listLimit"?')
    view.open_plugins()
    expect(page.locator(".sm-alert:visible")).to_contain_text("listLimt")
    view.configure("Session messaging")
    expect(form).to_contain_text("Saving removes what is not a setting: listLimt")
    expect(page.get_by_label("maxHops")).to_be_disabled()

    page.get_by_label("listLimit").fill("500")
    page.get_by_label(re.compile(r"maxUnread\b")).fill("many")
    page.get_by_label(re.compile(r"maxUnread\b")).press("Enter")
    expect(form.locator('[data-setting="listLimit"]').get_by_role("alert")).to_contain_text("at most 100")
    expect(form.locator('[data-setting="maxUnread"]').get_by_role("alert")).to_contain_text("a whole number")
    form.get_by_role("button", name="Discard").click()
    page.get_by_label("approvalWorkspaces").fill("/(/i")
    form.get_by_role("button", name="Save").click()
    expect(form.locator('[data-setting="approvalWorkspaces"]')).to_contain_text("bad regular expression")
    assert patch.read_text() == written

    page.get_by_label("approvalWorkspaces").fill("")
    page.get_by_label("crossWorkspace").press("Space")
    save(form)
    expect(page.locator(".sm-alert:visible")).to_have_count(0)
    assert patch.read_text() == written.replace("listLimt: 5", "crossWorkspace: false")
    until(lambda: answer(rig, here, "session_list"))
    with refused("out_of_scope"):
        rig.send(here, there, "hello")

    form.get_by_role("button", name="Reset to default").click()
    save(form)
    assert "crossWorkspace" not in patch.read_text()
    until(lambda: answer(rig, here, "session_send_message", session_id=there, message="hello"))

    # The home's patch file outranks the profile's, so saving could have no effect.
    rig.configure({"session-messaging": {"listLimit": 3}})
    expect(page.get_by_label("listLimit")).to_have_value("3")
    page.get_by_label("listLimit").fill("4")
    form.get_by_role("button", name="Save").click()
    expect(form.get_by_role("alert")).to_contain_text("overridden by a home patch")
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
    expect(page.get_by_text("已开启的组件均已启动")).to_be_visible()

    assert not answer(rig, api, "session_inspect", session_id=web)
    view.flip("交接", on=True)
    until(lambda: answer(rig, api, "session_inspect", session_id=web))
    view.flip("交接", on=False)
    until(lambda: not answer(rig, api, "session_inspect", session_id=web))
    view.configure("交接")
    expect(page.get_by_text("开启这个组件后才能修改设置")).to_be_visible()
    expect(page.get_by_label("inspectAcrossWorkspaces")).to_be_disabled()
    page.get_by_role("button", name=re.compile("会话消息$")).click()
    view.configure("会话消息")
    expect(page.get_by_text("允许会话联系其他工作区的会话")).to_be_visible()
    page.get_by_label("listLimit").fill("0")
    page.get_by_role("button", name="保存").click()
    expect(page.get_by_role("alert")).to_have_text("必须是整数，最小 1，最大 100。")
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
    form.get_by_label("name").fill("123")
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
