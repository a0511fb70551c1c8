"""What an application's turn function learns of a worker."""

from types import SimpleNamespace

from session_messaging import Embedded, Rights
from tests.support import refused
from tests.workers.support import repository


async def test_the_turn_function_gets_the_model_the_rights_and_the_worktree(scratch):
    top = repository(SimpleNamespace(workspace=lambda _: scratch))
    seen = {}

    async def run_turn(turn):
        seen[turn.session.title] = (turn.model, turn.rights, str(turn.folder), turn.settings)

    async with Embedded(run_turn, scratch / "home", models=["small", "large"]) as app:
        lead = await app.open("Lead", top, rights=Rights.FULL_ACCESS, settings={"user": 1})
        with refused("bad_model", "small", "large"):
            await app.call(lead, "session_create", title="Worker", message="go", model="huge")
        options = {"model": "Small", "rights": "workspace-write", "worktree": True}
        opened = await app.call(lead, "session_create", title="Worker", message="go", **options)
        await app.idle()

    assert seen["Worker"] == ("small", Rights.WORKSPACE_WRITE, opened.value["folder"], {"user": 1})
