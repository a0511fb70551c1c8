from chaos import nats
from tests.support import need


def test_a_short_fault_run_between_dsh_and_an_embedded_host():
    need("nats-server")
    result = nats.run(seed=1, messages=80, faults=10)
    assert (result.accepted, result.clean) == (80, True), result
