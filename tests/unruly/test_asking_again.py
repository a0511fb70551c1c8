"""A model that is told "No answer" may send its question again, in the same words."""

from session_messaging.testing import until


def test_the_older_of_two_unanswered_messages_is_no_repeat(start_embedded):
    rig = start_embedded()
    asker, reader = rig.session("Asker"), rig.session("Reader")
    rig.busy(reader)
    rig.send(asker, reader, "Which port?", reply=True)
    rig.send(asker, reader, "Any news?", reply=True)
    rig.model.resume(reader)
    until(lambda: rig.notices(asker))
    rig.idle()

    assert not rig.send(asker, reader, "Which port?", reply=True)["repeat"]
