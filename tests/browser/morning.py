"""What a person finds after a team has worked overnight."""

from session_messaging import Rights
from session_messaging.testing import Call, until
from tests.coordination.support import claim, decide, status
from tests.support import refused
from tests.tasks.team import Team

ROWS = {"tasks": {}, "coordination": {}}


def morning(rig):
    """One of everything that needs a person, among work that went well."""
    team = Team(rig, ("支付接口", "Checkout page", "Regression tests"))
    api, web, tests = team.workers
    schema = team.begin("Add tenant_id to the schema", api, message="Make tenant_id required on every charge.")
    team.report("done", "tenant_id is required now. 41 tests pass, and it is committed.", api)
    team.finish_turn(api)
    migration = team.begin("Migrate the old charges", tests, after=[schema], message="Fill in tenant_id everywhere.")
    team.report("failed", "312 charges from 2019 have no account, so I cannot tell their tenant.", tests)
    team.finish_turn(tests)
    team.begin("结账页传入 tenant_id", web, after=[schema], message="结账时带上 tenant_id，并显示 422 错误。")

    claim(rig, api, "api/charges.py", intent="给 ChargeRequest 加上必填的 tenant_id")
    with refused("claimed"):
        claim(rig, web, "api/charges.py")
    status(rig, api, "blocked", web, "等前端传入新字段")
    decide(rig, api, "缺少 tenant_id 时返回 422", rationale="默认租户会把账单记到别人名下", about="api")

    deploy = rig.session("Deploy", rights=Rights.FULL_ACCESS)
    rig.send(team.lead, deploy, "Run scripts/__migrate__.py on staging.\nDo not touch production.")
    question = {"id": "date", "question": "Which release date goes in the notes?"}
    rig.model.scripts[team.lead] = lambda step: None
    rig.model.script = lambda step: step.relays and Call("ask_user_question", questions=[question])
    rig.call(team.lead, "session_create", title="Release notes", message="Write the notes.", reply=False)
    until(lambda: rig.query("SELECT 1 FROM sessions WHERE status = 'waiting'"))
    return team, migration
