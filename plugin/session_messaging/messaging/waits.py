"""The one graph of who waits for whom. Plugins supply its edges through `declare_waits`."""

from session_messaging.runtime import Hooks
from session_messaging.values import SessionId


def find_cycle(hooks: Hooks, waiter: SessionId, awaited: SessionId) -> list[SessionId]:
    """The shortest cycle that `waiter` would close by waiting for `awaited`, from `waiter` on. Empty if none."""
    reached_from = {awaited: waiter}
    frontier = [awaited]
    for session in frontier:
        if session == waiter:
            cycle = []
            while (session := reached_from[session]) != waiter:
                cycle.append(session)
            return [waiter, *reversed(cycle)]
        for following in hooks.declare_waits(session):
            if following not in reached_from:
                reached_from[following] = session
                frontier.append(following)
    return []
