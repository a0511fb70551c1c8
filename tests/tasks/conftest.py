import pytest

from tests.tasks.team import Team


@pytest.fixture
def form(start_embedded):
    """`form(config, main)` gives a team of two workers on the embedded host."""

    def make(config=None, main=None, **options):
        rig = start_embedded({"tasks": config or {}, "session-messaging": main or {}}, **options)
        return Team(rig, ("研究员", "Builder"))

    return make


@pytest.fixture
def team(form):
    return form()


@pytest.fixture(autouse=True)
def no_logged_errors(caplog):
    """A failing observer is only logged, so a test would otherwise pass over it."""
    yield
    assert not [each.message for each in caplog.get_records("call") if "of the plugin" in each.message]
