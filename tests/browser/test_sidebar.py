"""The right-sidebar tab, and the three ways for a person to answer a hold."""

import json
import re
from urllib.error import HTTPError
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from session_messaging.testing import Call
from session_messaging.testing.rig import until
from session_messaging.values import Rights
from tests.support import TRUSTING


def test_peers_and_messages_show_their_state(start_dsh, open_page):
    rig = start_dsh(TRUSTING)
    api = rig.session("API")
    view = open_page(rig, api, language="zh")
    view.open_sidebar()
    expect(view.section("peers")).to_contain_text("还没有可以联系的其他会话")
    expect(view.section("messages")).to_contain_text("还没有消息")
    expect(view.section("holds")).to_have_count(0)

    web = rig.session("前端", "site")
    expect(view.item("peers", "前端")).to_contain_text(re.compile("空闲.*site"))
    rig.send(web, api, "question")
    rig.busy(web)
    rig.send(api, web, "answer", "queue")
    expect(view.item("peers", "前端")).to_contain_text("运行中")
    expect(view.item("messages", "question")).to_contain_text(re.compile("来自「前端」.*已读"))
    expect(view.item("messages", "answer")).to_contain_text(re.compile("发给「前端」.*已送达"))
    view.sidebar.get_by_role("button", name="已送达").click()
    expect(view.section("messages").get_by_role("listitem")).to_contain_text(["answer"])
    expect(view.item("messages", "question")).to_have_count(0)

    # A session that this one opened stalls on a question.
    ask = Call("ask_user_question", questions=[{"id": "which", "question": "Which one?"}])
    rig.model.script = lambda step: ask if "decide" in step.text else None
    rig.call(api, "session_create", title="助手", message="decide")
    expect(view.section("peers").get_by_role("listitem").first).to_contain_text(re.compile("助手.*等你处理"))
    heading = view.section("messages").get_by_role("heading").get_by_role("button")
    heading.press("Space")
    expect(view.section("messages").get_by_role("listitem")).to_have_count(0)
    view.item("peers", "助手").get_by_role("button").click()
    expect(view.page.get_by_role("heading", name="Which one?")).to_be_visible()
    assert view.errors == []


def test_a_person_answers_a_hold_in_the_sidebar_the_prompt_or_the_command(start_dsh, open_page):
    rig = start_dsh()
    api, root = rig.session("API"), rig.session("Root", rights=Rights.FULL_ACCESS)
    view = open_page(rig, api)
    page, prompt = view.page, view.page.get_by_role("radio", name="Allow")

    first = rig.send(api, root, "first")["message_id"]
    rig.send(api, root, "second")
    expect(view.opener).to_have_text("1")
    expect(prompt).to_be_visible()
    view.opener.press("Enter")
    hold = view.item("holds", 'Let "API" message "Root"?')
    expect(hold).to_contain_text(re.compile("2 messages.*wider permissions.*first.*second", re.DOTALL))

    # Without DSH's sign-in, the same request does nothing.
    press = {"request": "press", "params": {"session": api, "section": "holds", "item": first, "action": "allow"}}
    with pytest.raises(HTTPError, match="401"):
        build_opener(ProxyHandler({})).open(
            urljoin(page.url, "/api/session-messaging/page"), json.dumps(press).encode()
        )
    assert rig.state(first) == "held"

    hold.get_by_role("button", name="Copy").focus()
    page.keyboard.press("Tab")
    expect(hold.get_by_role("button", name="Allow")).to_be_focused()
    expect(hold.get_by_role("button", name="Allow")).to_be_enabled()
    page.keyboard.press("Enter")
    until(lambda: rig.received(root) == ["first", "second"])
    expect(view.section("holds")).to_have_count(0)
    expect(prompt).to_have_count(0)
    expect(view.sidebar.locator(".sm-sections")).to_be_focused()
    expect(view.opener).to_have_text("")

    rig.send(api, root, "third")
    view.item("holds", "third").get_by_role("button", name="Refuse").click()
    expect(view.item("messages", "A person refused it").filter(has_text="To “Root”")).to_contain_text("Failed")
    expect(prompt).to_have_count(0)

    rig.send(api, root, "fourth")
    expect(view.item("holds", "fourth")).to_be_visible()
    prompt.click()
    page.get_by_role("button", name="Submit").click()
    expect(view.section("holds")).to_have_count(0)

    fifth = rig.send(api, root, "fifth")["message_id"]
    expect(view.item("holds", "fifth")).to_be_visible()
    page.get_by_role("button", name="Skip").click()
    expect(prompt).to_have_count(0)
    rig.idle()
    assert rig.state(fifth) == "held"
    view.open_session(root)
    view.composer.fill(f"/messages allow {fifth}")
    view.composer.press("Enter")
    expect(view.bubbles.locator(".sm-text")).to_have_text(["first", "second", "fourth", "fifth"])
    assert view.errors == []


def test_a_person_allows_two_workspaces_for_good_and_revokes_it(start_dsh, open_page):
    rig = start_dsh()
    api, bank = rig.session("API"), rig.session("Bank", "bank")
    view = open_page(rig, api)
    view.open_sidebar()

    rig.send(api, bank, "first")
    expect(view.item("holds", "first")).to_contain_text(str(rig.workspace("bank")))
    view.page.get_by_role("radio", name="Always between these two workspaces").click()
    view.page.get_by_role("button", name="Submit").click()
    until(lambda: rig.received(bank))
    assert rig.send(api, bank, "second")["outcome"] != "held"

    view.item("trusted", "bank").get_by_role("button", name="Revoke").click()
    expect(view.section("trusted")).to_have_count(0)
    rig.send(api, bank, "third")
    view.item("holds", "third").get_by_role("button", name="Always between").click()
    expect(view.item("trusted", "bank")).to_be_visible()
    assert view.errors == []


def test_a_plugin_adds_a_section_and_mentions_through_hooks(start_dsh, open_page, gadget):
    rig = start_dsh({"gadget": {}}, env=gadget[1])
    api = rig.session("API")
    view = open_page(rig, api)
    view.open_sidebar()
    dial = view.item("gadget", "<i>Dial</i>")
    expect(view.sidebar.get_by_role("heading")).to_contain_text(["Gadget", "Sessions", "Messages"])
    expect(view.section("hidden")).to_have_count(0)
    dial.get_by_role("button", name="Turn").click()
    expect(dial).to_contain_text("at 1")
    dial.get_by_role("button", name="Jam").click()
    expect(dial.get_by_role("alert")).to_contain_text("The dial is jammed.")
    dial.get_by_role("button", name="Close").click()
    expect(dial.get_by_role("alert")).to_have_count(0)
    expect(dial.get_by_role("button", name="Show more")).to_be_visible()
    expect(view.sidebar).to_contain_text("could not draw this")

    view.composer.click()
    view.page.keyboard.type("tell @")
    view.page.keyboard.insert_text("小")
    view.page.get_by_role("option").filter(has_text="Reviews the API").click()
    expect(view.composer).to_contain_text("小王")
    view.page.keyboard.type("to look")
    view.composer.press("Enter")
    until(lambda: rig.model.seen(api, "tell session-of-wang to look"))

    expect(view.open_teamwork().locator('[data-section="gadget"]')).to_contain_text("at 1")
    view.item("gadget", "Dial").get_by_role("button", name="Turn").click()
    expect(view.section("gadget")).to_contain_text("at 2")


def test_the_prompt_understands_typing_keeps_its_place_and_speaks_the_pages_language(start_dsh, open_page):
    rig = start_dsh({"team": {}})
    api = rig.session("接口")
    first, second = (rig.session(title, rights=Rights.FULL_ACCESS) for title in ("甲", "乙"))
    view = open_page(rig, api, language="zh")
    page, typed = view.page, view.page.get_by_placeholder("输入你的答案")
    view.open_sidebar()
    expect(view.item("peers", "甲")).to_be_visible()

    rig.send(api, first, "第一条")
    question = page.get_by_role("heading", name='允许 "接口" 给 "甲" 发消息吗？')
    expect(question).to_have_text('允许 "接口" 给 "甲" 发消息吗？')
    typed.fill("也许吧")
    held = rig.send(api, second, "第二条")["message_id"]
    expect(view.item("holds", "第二条")).to_be_visible()
    expect(typed).to_have_value("也许吧")
    typed.press("Enter")
    expect(question).to_contain_text("无法理解这个回答")
    typed.fill(" Allow。")
    typed.press("Enter")
    assert until(lambda: rig.received(first)) == ["第一条"]

    expect(page.get_by_role("heading", name='给 "乙" 发消息吗')).to_be_visible()
    assert rig.command(api, "/messages")["text"].startswith("暂扣 1 条。\n\n允许")
    typed.fill("拒绝")
    typed.press("Enter")
    until(lambda: rig.state(held) == "failed")
    assert rig.command(api, f"/messages allow {held}") == {"kind": "error", "text": "这条消息已不在暂扣中。"}

    rig.call(first, "session_card", alias="研究员")
    view.composer.click()
    page.keyboard.type("ask @")
    page.keyboard.insert_text("研")
    page.get_by_role("option").filter(has_text="研究员").click()
    page.keyboard.type("now")
    view.composer.press("Enter")
    until(lambda: rig.model.seen(api, f'ask "研究员" ({first}) now'))
    expect(page.locator(".sm-mention").last).to_have_text("研究员")
    assert rig.send(api, f'"研究员" ({first})', "as it was mentioned")["session_id"] == first
    assert view.errors == []
