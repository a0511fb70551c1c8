from session_messaging.testing import EmbeddedRig

ALL = {row: {} for row in ("handoff", "team", "tasks", "coordination")}


def held(rig):
    return [key for (key,) in rig.query("SELECT id FROM messages WHERE state = 'held' ORDER BY seq")]


def second(rig, rows):
    """Another process of the same home, with a patch file of its own."""
    other = EmbeddedRig(rig.home, None, rig.model, clock=rig.clock)
    other.patch = rig.home / "other.yml"
    other._write_rows(rows)
    return other
