"""Patch files are applied again, whatever becomes of their watcher."""

import asyncio
import shutil

import pytest
import watchfiles

from session_messaging import Embedded
from session_messaging.runtime import reloading
from session_messaging.testing import until
from tests.embedded.test_application import echo

TEAM_ON = "- {id: session-messaging-team, disabled: false}"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(reloading, "RETRY_SECONDS", 0.05)


def test_a_watcher_that_fails_is_reported_and_reloading_and_closing_go_on(start_embedded, monkeypatch, caplog):
    def no_watches(*folders, **options):
        raise OSError("the watch limit is reached")

    monkeypatch.setattr(watchfiles, "awatch", no_watches)
    rig = start_embedded()
    until(lambda: "the watch limit is reached" in caplog.text, 10)
    rig.patch.write_text(TEAM_ON)
    until(lambda: "session_card" in rig.app.runtime.tools)
    rig.quit()

    assert rig.query("SELECT * FROM processes") == []
    assert caplog.text.count("the watch limit is reached") == 1


async def test_a_folder_that_is_made_later_or_replaced_is_watched(tmp_path):
    patch = tmp_path / "settings" / "patch.yml"
    async with Embedded(echo, tmp_path, patches=[patch]) as app:
        for text, tools in ((TEAM_ON, 7), ("[]", 3), (TEAM_ON, 7)):
            shutil.rmtree(patch.parent, ignore_errors=True)
            patch.parent.mkdir()
            patch.write_text(text)
            await asyncio.to_thread(until, lambda tools=tools: len(app.runtime.tools) == tools, 10)


async def test_a_start_that_fails_closes_the_host(tmp_path):
    with pytest.raises(asyncio.CancelledError):
        app = Embedded(echo, tmp_path)
        app.reload = cancelled
        await app.__aenter__()

    assert [path.name for path in (tmp_path / "session-messaging").iterdir()] == ["messages.db"]


async def cancelled():
    raise asyncio.CancelledError
