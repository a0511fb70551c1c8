from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from session_messaging import Refusal
from session_messaging.messaging.directory import fold


def test_any_address_gives_the_session_that_it_names_or_a_refusal(start_embedded):
    rig = start_embedded()
    me = rig.session("Me")
    titles = {rig.session(title): title for title in ("研究员", "Ａ b", "%", "a'; DROP TABLE sessions; --")}
    names = st.sampled_from([*titles, *titles.values()])

    @settings(max_examples=200, suppress_health_check=list(HealthCheck))
    @given(
        st.text() | st.builds(lambda name, cut, more: name[:cut] + more, names, st.integers(0, 50), st.text(max_size=1))
    )
    def check(address):
        try:
            found = rig.send(me, address, "hi", "context")["session_id"]
        except Refusal as refusal:
            assert refusal.code in ("not_found", "bad_arguments")
        else:
            by_id = address.strip() in found and len(address.strip()) >= 4
            assert by_id or fold(address) == fold(titles[found])

    check()
