"""Scripts for the tests of conversations."""

from session_messaging.testing import Call, until


def send(recipient, message, **options):
    return Call("session_send_message", session_id=recipient, message=message, **options)


def react(rig, session, **reactions):
    """On reading a word, `session` takes that word's steps in turn. The last of them is its last words."""
    steps = []

    def script(step):
        for word, reaction in reactions.items():
            if any(word in body for _, body in step.relays) or (not step.relays and word in step.text):
                steps[:] = reaction if isinstance(reaction, list) else [reaction]
        return steps.pop(0) if steps else None

    rig.model.scripts[session] = script


def begin(rig, sender, recipient, message, **options):
    """Send a question, and keep `recipient` in the turn that reads it until `model.resume`."""
    rig.model.pause(recipient)
    key = rig.send(sender, recipient, message, **{"reply": True} | options)["message_id"]
    until(lambda: rig.model.seen(recipient, message))
    return key


def kinds(rig, recipient):
    return [kind for (kind,) in rig.query("SELECT kind FROM messages WHERE recipient = ? ORDER BY seq", recipient)]
