"""A newcomer's first minutes in the page: adding the plugin, and the demo."""

import json
import signal
import sqlite3
from types import SimpleNamespace

import psutil
from playwright.sync_api import expect

from session_messaging.testing import until
from tests.cli.support import running
from tests.install.support import BUILD_SECONDS, PYTHON, UV, commit, copy_of_tree, delivers, machine, offline, parts
from tests.support import gone, need


def test_pasting_a_git_url_into_a_fresh_home_ends_in_a_delivered_message(tmp_path, start_dsh, open_page):
    need("pnpm")
    home, url = tmp_path / "home", commit(copy_of_tree(tmp_path / "source"))
    offline(home, True)
    (root := home / "session-messaging" / "python").mkdir(parents=True)
    other_build = sqlite3.connect(root / "lock.db")
    other_build.execute("BEGIN EXCLUSIVE")
    # Or DSH would time the public npm registries when the dialog opens.
    no_probe = [{"id": "ui-plugin-manager", "config": {"registryProbeEnabled": False}}]
    (patch := tmp_path / "no-probe.yml").write_text(json.dumps(no_probe))
    rig = start_dsh(patches=[patch], env=machine(tmp_path / "bin", system=True, python3=PYTHON, uv=UV))
    lead, expert = rig.session("Lead"), rig.session("专家")
    view = open_page(rig, expert)
    page = view.page

    page.get_by_role("navigation").get_by_role("button", name="Plugins").click()
    page.get_by_role("button", name="Add plugin").click()
    page.get_by_label("Package name or address").fill(url)
    page.get_by_role("button", name="Install", exact=True).click()
    page.get_by_role("button", name="Enable now").click()
    page.get_by_role("button", name="View Session messaging").click()
    trouble = page.locator(".sm-alert:visible")
    expect(trouble).to_contain_text("are being downloaded")
    expect(trouble).to_have_attribute("role", "status")
    other_build.close()
    expect(trouble).to_contain_text("could not be downloaded. Check the network")
    expect(trouble).to_have_attribute("role", "alert")
    assert not parts(home, "core")

    offline(home, False)
    expect(trouble).to_have_count(0, timeout=BUILD_SECONDS * 1000)
    delivers(rig, lead, expert, "你好")
    view.open_session(expert)
    expect(page.get_by_text("From session")).to_contain_text("Lead")
    assert view.errors == []

    [child] = psutil.Process(rig.dsh.process.pid).children()
    view.open_plugins()
    page.get_by_role("button", name="Uninstall Session messaging").click()
    page.get_by_role("dialog").get_by_role("button", name="Uninstall").click()
    until(lambda: gone(child) and not (home / "profiles/web/node_modules/dsh-session-messaging-py").exists())
    assert rig.query("SELECT body FROM messages") == [("你好",)]


def test_the_demo_stays_open_answers_the_person_and_ends_with_ctrl_c(open_page):
    with running("demo", "--web", "--no-open") as demo:
        url = next(line for line in demo.stdout if line.startswith("The demo is open at")).split()[-1]
        started = psutil.Process(demo.pid).children(recursive=True)
        page = open_page(SimpleNamespace(dsh=SimpleNamespace(url=url))).page
        for typed, answer in {
            "what are you?": "I am a script",
            "列出": '"修复登录超时"',
            "tell Release notes: are you there?": "Got it / 收到: are you there?",
            "新建 测试：跑一遍": "Got it / 收到: 跑一遍",
        }.items():
            page.get_by_role("textbox").last.fill(typed)
            page.keyboard.press("Enter")
            expect(page.get_by_text(answer).first).to_be_visible()
        demo.send_signal(signal.SIGINT)
        assert demo.wait() == 0
    assert len(started) >= 2 and until(lambda: all(map(gone, started)))
