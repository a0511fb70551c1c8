"""What the coordination tests share."""

import json
import re

from click.testing import CliRunner

from session_messaging import Messaging, Session, Turn
from session_messaging.cli import main

ON = {"coordination": {}}
HOUR = 3600


def claim(rig, session, resource, **more):
    return rig.call(session, "session_claim", resource=str(resource), **more)


def status(rig, session, state, blocked_on=None, summary="进行中"):
    return rig.call(session, "session_status", state=state, summary=summary, blocked_on=blocked_on)


def decide(rig, session, statement, **more):
    return rig.call(session, "session_decide", statement=statement, **more)


def decisions(rig, session, **more):
    """The statements found, newest first."""
    return [each["statement"] for each in rig.call(session, "session_decisions", **more).value["decisions"]]


def listed(rig, viewer, session):
    rows = rig.call(viewer, "session_list", all_workspaces=True).value["sessions"]
    return next(row for row in rows if row["session_id"] == session)


def told(rig, session):
    """The notices that a session has read, once all is quiet."""
    rig.idle()
    return rig.notices(session)


def report(rig, *options):
    result = CliRunner().invoke(main, ["report", "--home", str(rig.home), "--json", *options])
    return json.loads(result.output)


def steady(text):
    """Text with its ages made constant."""
    return re.sub(r"\b\d+[sm] ago", "0s ago", text)


def entry(rig, session):
    """Embedded only, as are those below: the session's directory entry."""
    return rig.look(lambda: rig.app.runtime.require(Messaging).directory.get(session))


def check(rig, session, tool, **arguments):
    """What an application does before one of its own tools runs."""
    found = entry(rig, session)
    rig.look(lambda: Turn(rig.app._host.inbox(session), found, []).check(tool, **arguments))


def add_remote(rig, title):
    directory = rig.app.runtime.require(Messaging).directory
    remote = Session("session-remote", "nats", title, str(rig.workspace("main")), machine="far")
    rig.run(lambda: rig.app.runtime.store.write(directory.add, remote))


def sidebar(rig, session):
    """The items of each section."""
    found = entry(rig, session)
    return {each.id: each.items for each in rig.look(lambda: rig.app.runtime.hooks.sidebar_sections(found))}
