"""The fault runs' count sees each way of breaking the promise."""

from chaos.tally import Sends, tally
from session_messaging import Refusal
from session_messaging.values import Entry


def accepted(*bodies):
    sends = Sends()
    for body in bodies:
        sends.attempt("s", body, lambda body=body: {"message_id": f"m{body}"})
    return sends


def refuse(sends, body, code):
    def send():
        raise Refusal(code, "No.")

    assert not sends.attempt("s", body, send)


def test_loss_repeats_and_disorder():
    found = tally("", 0, accepted("1", "2", "3", "4"), {"s": ["2", "1", "4", "4", "cut short"]})
    assert (found.lost, found.duplicated, found.out_of_order, found.clean) == (1, 1, 1, False)


def test_refusals_are_counted_by_code_and_must_not_be_read():
    sends = accepted("1")
    for body, code in (("2", "too_large"), ("3", "too_large"), ("4", "cut_short")):
        refuse(sends, body, code)
    found = tally("", 0, sends, {"s": ["1", "4"]})
    assert (found.refused, found.cut_short_but_read, found.clean) == ({"too_large": 2, "cut_short": 1}, 1, True)
    found = tally("", 0, sends, {"s": ["1", "2"]})
    assert (found.refused_but_read, found.clean) == (1, False)


def test_a_message_whose_sender_was_told_is_not_lost_and_must_not_be_read():
    sends = accepted("1", "2")
    sends.note_failures([Entry("person", "", 0), *(Entry("relay", "", 0, key) for key in ("m1.parked", "m2.failed"))])
    found = tally("", 0, sends, {"s": ["1"]})
    assert (found.failed, found.lost, found.clean) == (1, 0, True)
    found = tally("", 0, sends, {"s": ["2"]})
    assert (found.lost, found.failed_but_read, found.clean) == (1, 1, False)
