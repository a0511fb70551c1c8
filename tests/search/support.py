"""Conversations to search, and ways to look at the result."""

from session_messaging.testing import until


def talk(rig, session, request, conclusion):
    """One turn, until its end is recorded."""
    rig.model.scripts[session] = lambda step: conclusion
    rig.prompt(session, request)
    until(lambda: rig.model.seen(session, request))
    until(lambda: rig.history(session)[-1].text == conclusion)
    rig.idle()


def worked(rig, title, request, conclusion, workspace="main"):
    session = rig.session(title, workspace)
    talk(rig, session, request, conclusion)
    return session


def search(rig, caller, query, **arguments):
    """The listing, once the index has caught up."""

    def complete():
        result = rig.call(caller, "session_list", query=query, **arguments)
        return None if result.value["unindexed"] else result

    return until(complete)


def found(rig, caller, query, **arguments):
    """The ids of the sessions that match every word, in order."""
    value = search(rig, caller, query, **arguments).value
    return [] if value["nearest"] else [row["session_id"] for row in value["sessions"]]


def indexed(rig):
    """The ids of the sessions that the index has. Looking does not set it to work."""
    return {key for (key,) in rig.query("SELECT id FROM sessions WHERE conversation IS NOT NULL")}
