"""`session_close`: what needs a person's yes, and what is never touched."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from session_messaging.testing import until
from tests.support import refused
from tests.team.support import ROWS, Person, archived, opened

#: Stands where DSH's page would, and picks `a.label` at every question.
ANSWER = """globalThis.person ??= ctx.on('user-questions/request', ({ questions }) => {
    asked.push(questions[0].question)
    return Promise.resolve({ answers: [{ id: questions[0].id, selected: [label] }] })
}, { prepend: true })
globalThis.asked ??= []
globalThis.label = a.label"""


def test_on_dsh_a_person_answers_through_its_question_prompt(start_dsh):
    rig = start_dsh(ROWS)
    lead, stranger = rig.session("Lead"), rig.session("同事", "other")
    worker, folder = opened(rig, lead, "Worker"), rig.workspace("other")
    (folder / "notes.txt").write_text("keep")
    rig.js(ANSWER, label="Refuse / 拒绝")

    assert rig.call(lead, "session_close", session_id="Worker").text == (
        f'Archived "Worker" ({worker}). Its files are untouched, and the user can restore it.'
    )
    with refused("refused"):
        rig.call(lead, "session_close", session_id=stranger)
    with refused("workspace_in_use", stranger):
        rig.call(lead, "session_close", workspace=str(folder))
    assert rig.js("return ctx.get('workspaceRegistry').archivedSessionIds") == [worker]
    assert rig.js("return asked") == [
        f'Let session "Lead" stop and archive "同事" in {folder}? Files are not touched.'
        f' / 是否允许会话 "Lead" 停止并归档 {folder} 中的 "同事"？不会改动文件。'
    ]

    rig.js(ANSWER, label="Allow / 允许")
    rig.busy(stranger)
    rig.call(lead, "session_close", session_id=stranger)
    rig.idle()
    rig.call(lead, "session_close", workspace=f"{folder}/")
    assert rig.js("return ctx.get('workspaceRegistry').list().map(({ path }) => path)") == [str(rig.workspace("main"))]
    assert len(rig.js("return asked")) == 3
    assert (folder / "notes.txt").read_text() == "keep"
    rig.restart()
    assert rig.call(lead, "session_list", all_workspaces=True).value["sessions"] == []


def test_with_nobody_to_ask_only_an_idle_session_of_ones_own_closes(start):
    rig = start(ROWS | {"session-messaging": {"approvalTimeoutSeconds": 1}})
    lead, stranger = rig.session("Lead"), rig.session("Stranger")
    stored, running = opened(rig, lead, "Stored"), opened(rig, lead, "Running")
    rig.restart()
    rig.busy(running)
    until(lambda: rig.query("SELECT 1 FROM sessions WHERE id = ? AND attended", running))
    for session, code in ((stranger, "not_approved"), (running, "in_use")):
        with refused(code):
            rig.call(lead, "session_close", session_id=session)
    rig.call(lead, "session_close", session_id=stored)
    assert archived(rig) == {stored}


@pytest.mark.parametrize("cause", ["timeout", "reload"])
def test_an_unanswered_question_is_withdrawn(start_embedded, cause):
    person = Person()
    rig = start_embedded(ROWS, plugins=[person])
    lead, stranger = rig.session("Lead"), rig.session("Stranger")
    with ThreadPoolExecutor() as pool, refused("not_approved"):
        closing = pool.submit(rig.call, lead, "session_close", session_id=stranger)
        until(lambda: person.questions)
        rig.clock.advance(301) if cause == "timeout" else rig.configure({"team": {"maxFanout": 2}})
        closing.result()
    until(lambda: person.withdrawn)
    assert person.questions[0].session.id == lead and not archived(rig)


def test_a_workspace_must_be_empty_before_and_after_the_yes(start_embedded):
    person = Person()
    rig = start_embedded(ROWS, plugins=[person])
    lead, folder = rig.session("Lead"), str(rig.workspace("other"))
    rig.archive(rig.session("Old", "other"))
    with ThreadPoolExecutor() as pool, refused("workspace_in_use"):
        closing = pool.submit(rig.call, lead, "session_close", workspace=folder)
        until(lambda: person.questions)
        newcomer = rig.session("New", "other")
        person.answer = [True]
        closing.result()

    rig.call(lead, "session_close", session_id=newcomer)
    assert rig.call(lead, "session_close", workspace=folder).value == {"workspace": folder, "outcome": "unregistered"}
    with refused("not_found"):
        rig.call(lead, "session_close", workspace=folder)


def test_what_cannot_be_closed_is_refused_without_a_question(start_embedded):
    person = Person(True)
    rig = start_embedded(ROWS, plugins=[person])
    lead, far = rig.session("Lead"), rig.session("Far", "other")
    elsewhere = start_embedded().session("Elsewhere")
    rig.configure(ROWS | {"session-messaging": {"crossWorkspace": False}})
    for code, arguments in (
        ("bad_arguments", {}),
        ("bad_arguments", {"session_id": far, "workspace": "/x"}),
        ("self", {"session_id": lead}),
        ("not_local", {"session_id": elsewhere}),
        ("out_of_scope", {"session_id": far}),
        ("out_of_scope", {"workspace": str(rig.workspace("other"))}),
        ("bad_workspace", {"workspace": "other"}),
        ("workspace_in_use", {"workspace": str(rig.workspace("main"))}),
    ):
        with refused(code):
            rig.call(lead, "session_close", **arguments)
    assert not person.questions and not archived(rig)


def test_only_its_creator_withdraws_a_session_that_waits_for_approval_to_open(start_embedded):
    rig = start_embedded(ROWS)
    lead, other = rig.session("Lead"), rig.session("Other")
    new = opened(rig, lead, "New", workspace=str(rig.workspace("unknown")))
    with refused("not_open"):
        rig.call(other, "session_close", session_id=new)

    assert rig.call(lead, "session_close", session_id=new).value["outcome"] == "withdrawn"

    rig.idle()
    assert rig.query("SELECT kind, state FROM messages") == [("create", "failed")]
    with refused("not_found"):
        rig.send(lead, new, "hello")
