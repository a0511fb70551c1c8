"""A session's own worktree, with real git, on both hosts."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from session_messaging import FILE_CHANGE, Rights
from session_messaging.testing import Call, until
from tests.support import TRUSTING, listed, main, refused
from tests.workers.support import commit, create, git, repository, traces, worker


def test_the_worker_its_creator_and_the_listing_all_learn_the_branch(on_host):
    rig = on_host()
    top, lead = repository(rig), rig.session("Lead")
    (top / "a.txt").write_text("not committed")
    rig.model.script = lambda step: step.session != lead and "finished"

    receipt = create(rig, lead, "修复 the Parser!")
    key, folder, branch = (receipt.value[name] for name in ("session_id", "folder", "branch"))
    [first] = until(lambda: rig.model.seen(key, "go"))

    assert branch == f"修复-the-parser-{key[-6:]}"
    for text in (receipt.text, first.text):
        assert f'"{folder}" on the git branch {branch}' in text
        assert "uncommitted changes are not in it" in text
    assert f"commits to the git branch {branch}" in until(lambda: rig.model.seen(lead, "finished"))[0].text
    assert (Path(folder, "a.txt").read_text(), git(folder, "branch", "--show-current")) == ("text\n", branch)
    assert git(top, "status", "--porcelain") == "M a.txt"
    row = listed(rig, lead)["修复 the Parser!"]
    assert (row["branch"], row["workspace"]) == (branch, str(top))
    assert rig.query("SELECT cwd FROM sessions WHERE id = ?", key) == [(folder,)]
    assert rig.received(key) == ["go"]


def test_a_tasks_report_and_an_answer_to_anyone_name_the_branch(on_embedded):
    rig = on_embedded({"tasks": {}})
    repository(rig)
    lead, other = rig.session("Lead"), rig.session("Other")
    key, _, branch = worker(rig, lead)
    rig.model.scripts[key] = lambda step: (
        "fix it" in step.text and Call("session_report", status="done", summary="Fixed")
    )

    rig.call(lead, "session_task", to=[key], title="Fix", message="fix it")
    assert f"commits to the git branch {branch}" in until(lambda: rig.model.seen(lead, "Fixed"))[0].text

    answer = Call("session_send_message", session_id=other, message="Nearly")
    rig.model.scripts[key] = lambda step: "how far?" in step.text and answer
    rig.send(other, key, "how far?")
    assert f"commits to the git branch {branch}" in until(lambda: rig.model.seen(other, "Nearly"))[0].text


def test_odd_and_equal_titles_at_once_each_get_a_worktree(on_embedded):
    rig = on_embedded()
    top, lead = repository(rig), rig.session("Lead")
    titles = ["main", "main", "--force", "../../x.lock", "@{ 🙂 }", "$(touch x) 'y'", "字" * 100]

    with ThreadPoolExecutor(len(titles)) as pool:
        receipts = list(pool.map(lambda n: create(rig, lead, titles[n], message=f"job {n}"), range(len(titles))))
    rig.idle()

    folders = {Path(receipt.value["folder"]) for receipt in receipts}
    assert len(folders) == len(titles)
    assert {folder.parent for folder in folders} == {top / ".session-worktrees"}
    assert all((folder / "a.txt").exists() for folder in folders)
    assert git(top, "status", "--porcelain") == ""
    assert not any("uncommitted" in receipt.text for receipt in receipts)


def test_a_repeat_makes_no_second_worktree_and_other_options_are_no_repeat(on_embedded):
    rig = on_embedded()
    top, lead = repository(rig), rig.session("Lead")

    def never_finish(step):
        """Once a worker has answered, the same call is a new one."""
        rig.model.pause(step.session)
        return Call("session_list")

    rig.model.script = never_finish

    first = create(rig, lead).value
    assert create(rig, lead).value == first | {"repeat": True}
    plain = create(rig, lead, worktree=False).value

    assert (plain["repeat"], "branch" in plain) == (False, False)
    assert git(top, "worktree", "list").count("\n") == 1


def test_where_no_worktree_can_be_made_nothing_is_opened(on_host):
    rig = on_host()
    empty, top = repository(rig, "empty", empty=True), repository(rig)

    with refused("no_repository", "not in a git repository"):
        create(rig, rig.session("Plain", "plain"))
    with refused("no_commit"):
        create(rig, rig.session("Empty", "empty"))
    with refused("outside_workspace", "could not commit"):
        create(rig, rig.session("Inner", "main/inner"))
    with refused("read_only"):
        create(rig, rig.session("Reader", rights=Rights.READ_ONLY))
    lead = rig.session("Lead")
    with refused("read_only"):
        create(rig, lead, rights="read-only")
    with refused("too_large"):
        create(rig, lead, message="x" * 70_000)

    assert traces(top) == traces(empty) == []
    assert rig.query("SELECT 1 FROM sessions WHERE creator IS NOT NULL UNION SELECT 1 FROM worktrees") == []


def test_without_git_the_refusal_says_so(on_host, scratch, monkeypatch):
    monkeypatch.setenv("PATH", str(scratch))
    rig = on_host()
    with refused("no_git", "install git"):
        create(rig, rig.session("Lead"))


def test_a_checkout_that_fails_half_way_leaves_nothing(on_host):
    rig = on_host()
    top, lead = repository(rig), rig.session("Lead")
    blob = git(top, "rev-parse", "HEAD:a.txt")
    (top / ".git/objects" / blob[:2] / blob[2:]).unlink()

    with refused("git_failed", "a.txt"):
        create(rig, lead)

    assert traces(top) == []
    until(lambda: not rig.query("SELECT 1 FROM sessions WHERE creator IS NOT NULL UNION SELECT 1 FROM worktrees"))


def test_a_held_create_touches_nothing_until_a_yes_and_then_starts_from_the_latest_commit(on_host):
    rig = on_host(TRUSTING | {"team": {}})
    top, lead = repository(rig, "new"), rig.session("Lead")
    held = [create(rig, lead, title, workspace=str(top)) for title in ("Refused", "Withdrawn", "Allowed")]
    denied, withdrawn, allowed = (receipt.value for receipt in held)
    assert "Its worktree will be" in held[0].text

    rig.decide(lead, denied["message_id"], allow=False)
    rig.call(lead, "session_close", session_id=withdrawn["session_id"])
    until(lambda: rig.query("SELECT session FROM worktrees") == [(allowed["session_id"],)])
    assert traces(top) == []

    commit(top, "later.txt")
    rig.decide(lead, allowed["message_id"], allow=True)
    until(lambda: rig.model.seen(allowed["session_id"]))
    assert Path(allowed["folder"], "later.txt").exists()


@pytest.mark.parametrize("taken", ["branch", "folder"])
def test_a_name_that_was_taken_meanwhile_is_left_alone(on_embedded, taken):
    rig = on_embedded(main(inbound="hold"))
    top, lead = repository(rig), rig.session("Lead")
    held = create(rig, lead).value
    if taken == "branch":
        git(top, "branch", held["branch"])
    else:
        Path(held["folder"]).mkdir(parents=True)
    before = traces(top)

    rig.decide(lead, held["message_id"], allow=True)

    assert "is already called" in until(lambda: rig.notices(lead))[0]
    until(lambda: not rig.query("SELECT 1 FROM worktrees"))
    assert traces(top) == before != []


def test_a_worker_can_have_a_worker_that_starts_from_its_own_branch(on_embedded):
    rig = on_embedded()
    top, lead = repository(rig), rig.session("Lead")
    first, first_folder, _ = worker(rig, lead)
    commit(first_folder, "first.txt")

    _, folder, _ = worker(rig, first, "Second")

    assert (folder.parent, (folder / "first.txt").exists()) == (top / ".session-worktrees", True)


def test_a_repository_inside_the_workspace_and_one_around_it_with_full_access(on_embedded):
    rig = on_embedded()
    inner, outer = repository(rig, "main/inner"), repository(rig, "outer")

    _, inside, _ = worker(rig, rig.session("Lead"), workspace=str(inner))
    _, around, _ = worker(rig, rig.session("Free", "outer/part", Rights.FULL_ACCESS))

    assert [(folder.parent.parent, (folder / "a.txt").exists()) for folder in (inside, around)] == [
        (inner, True),
        (outer, True),
    ]


def test_closing_removes_a_merged_worktree_and_keeps_the_others(on_host):
    rig = on_host({"team": {}})
    top, lead = repository(rig), rig.session("Lead")
    git(top, "config", "status.showUntrackedFiles", "no")
    commit(top, ".gitignore", "*.local\n")

    def close_after(title, work):
        key, folder, branch = worker(rig, lead, title)
        work(folder, branch)
        rig.idle()
        return rig.call(lead, "session_close", session_id=key).text, folder.exists()

    def merge(folder, branch):
        commit(folder, "b.txt")
        git(top, "merge", branch)

    def detach(folder, branch):
        git(folder, "checkout", "--detach")
        commit(folder, "c.txt")

    text, exists = close_after("Merged", merge)
    assert ("worktree is removed" in text, exists, traces(top)) == (True, False, [])
    for number, (reason, work) in enumerate(
        [
            ("commits that are not merged", lambda folder, _: commit(folder, "c.txt")),
            ("commits that are not merged", detach),
            ("uncommitted changes", lambda folder, _: (folder / "new.txt").touch()),
            ("files that git ignores", lambda folder, _: (folder / "notes.local").touch()),
            ("another session works in it", lambda folder, _: create(rig, lead, workspace=str(folder), worktree=False)),
        ]
    ):
        text, exists = close_after(f"Kept {number}", work)
        assert (reason in text, exists) == (True, True), text


def test_closing_keeps_an_unmerged_branch_whose_folder_was_removed_by_hand(on_embedded):
    rig = on_embedded({"team": {}})
    top, lead = repository(rig), rig.session("Lead")
    key, folder, branch = worker(rig, lead)
    commit(folder, "b.txt")
    git(top, "worktree", "remove", str(folder))

    assert "not merged" in rig.call(lead, "session_close", session_id=key).text
    assert branch in traces(top)


def test_worktrees_share_topics_and_decisions_but_not_files(on_embedded):
    rig = on_embedded({"coordination": {}})
    top, lead = repository(rig), rig.session("Lead")
    (one, folder, _), (two, _, _) = worker(rig, lead, "One"), worker(rig, lead, "Two")

    def write(session, path):
        host = rig.app.runtime
        rig.look(lambda: host.hooks.before_host_tool(host.host.sessions.require(session), FILE_CHANGE, {"path": path}))

    rig.call(lead, "session_decide", statement="Keep it short", about="a.txt")
    claimed = rig.call(one, "session_claim", resource="a.txt")
    rig.call(lead, "session_claim", resource=".")
    rig.call(two, "session_claim", resource=".")
    rig.call(one, "session_claim", resource="the API", topic=True)

    assert (claimed.value["resource"], "Keep it short" in claimed.text) == ("a.txt", True)
    for session in (lead, one, two):
        write(session, "a.txt")
    with refused("claimed", "One", folder.name):
        write(lead, str(folder / "a.txt"))
    with refused("claimed", "Lead", str(top / "a.txt")):
        write(one, str(top / "a.txt"))
    with refused("claimed"):
        rig.call(two, "session_claim", resource="the API", topic=True)
