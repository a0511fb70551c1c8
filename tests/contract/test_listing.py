from session_messaging import Capability
from session_messaging.testing import until
from tests.search.support import found, search, worked
from tests.support import listed, main, refused


def test_lists_peers_most_recent_first_with_status_and_unread(start):
    rig = start()
    stored, me = rig.session("归档之前"), rig.session("Me")
    rig.restart()
    researcher, engineer = rig.session("研究员"), rig.session("工程师")
    rig.session("Elsewhere", "other")
    rig.archive(rig.session("Archived"))
    rig.busy(researcher)
    rig.send(me, engineer, "for later", "context")

    result = rig.call(me, "session_list")

    rows = [(row["session_id"], row["status"], row["unread"]) for row in result.value["sessions"]]
    assert rows == [(engineer, "idle", 1), (researcher, "running", 0), (stored, "stored", 0)]
    header, first, *_ = result.text.splitlines()
    assert header == f"In {rig.workspace('main')}:"
    assert first.startswith(f'{engineer} | idle | "工程师" | ')
    assert first.endswith("s ago | 1 of yours unread")
    assert listed(rig, me, all_workspaces=True)["Elsewhere"]["workspace"] == str(rig.workspace("other"))


def test_query_limit_and_renaming(start):
    rig = start(main(listLimit=2))
    me = rig.session("登录 me")
    sessions = [rig.session(title) for title in ("修复登录超时", "登录页 ＡＢＣ", "100% done_", "Docs")]

    assert set(listed(rig, me, query="登录")) == {"修复登录超时", "登录页 ＡＢＣ"}
    assert set(listed(rig, me, query="abc")) == {"登录页 ＡＢＣ"}
    assert set(listed(rig, me, query="%")) == {"100% done_"}
    assert rig.call(me, "session_list").text.endswith("2 more matched: narrow the query or raise limit.")
    assert rig.call(me, "session_list", query="登录", limit=1).value["more"] == 1
    assert rig.call(me, "session_list", limit=100).value["more"] == 0
    assert "Try all_workspaces" in rig.call(me, "session_list", query="nothing").text
    rig.rename(sessions[3], "手册")
    assert until(lambda: listed(rig, me, query="手册"))["手册"]["session_id"] == sessions[3]


def test_a_link_to_a_workspace_is_that_workspace(start):
    rig = start(main(crossWorkspace=False))
    (rig.home / "work").mkdir()
    (rig.home / "work" / "link").symlink_to(rig.workspace("main"))
    me, _ = rig.session("Me"), rig.session("Through the link", "link")

    assert list(listed(rig, me)) == ["Through the link"]


def test_cross_workspace_false_bounds_every_tool(start):
    rig = start(main(crossWorkspace=False))
    me, secret = rig.session("Me"), rig.session("Secret plan", "other")

    assert listed(rig, me, all_workspaces=True) == {}
    with refused("out_of_scope", "crossWorkspace") as caught:
        rig.send(me, secret, "hello")
    assert "Secret" not in caught.value.text
    with refused("not_found"):
        rig.send(me, "Secret plan", "hello")
    with refused("out_of_scope"):
        rig.call(me, "session_create", title="New", message="go", workspace=str(rig.workspace("other")))
    assert rig.query("SELECT count(*) FROM messages") == [(0,)]


def test_a_session_is_found_by_what_it_did(start):
    rig = start()
    english = worked(rig, "Tuesday", "Users get logged out", "I fixed the timeout on login.")
    chinese = worked(rig, "新会话", "用户总是掉线", "已修复登录的超时问题。")
    worked(rig, "Styles", "Restyle the login page", "登录页已改好。")
    me = rig.session("Me")

    for query in ("fixed the login timeout", "login timeout fix", "logged out users"):
        assert found(rig, me, query) == [english]
    for query in ("登录超时", "修复登录超时的会话", "掉线"):
        assert found(rig, me, query) == [chinese]
    assert search(rig, me, "timeout").text.endswith(' ago | its agent said: "I fixed the timeout on login."')


def test_a_host_that_shows_no_transcripts_is_searched_by_title(start_small):
    rig = start_small(capabilities=Capability.ALL & ~Capability.TRANSCRIPT)
    me, worker = rig.session("Me"), worked(rig, "Timeout of the login", "Go", "Fed the quokka.")

    assert found(rig, me, "login timeout") == [worker]
    assert found(rig, me, "quokka") == []
