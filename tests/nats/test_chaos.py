import pytest

from chaos import nats
from tests.support import need


@pytest.mark.parametrize(("clustered", "faults"), [(False, 10), (True, 3)], ids=["server", "cluster"])
def test_a_short_fault_run_between_dsh_and_an_embedded_host(clustered, faults):
    need("nats-server")
    result = nats.run(seed=1, messages=80, faults=faults, clustered=clustered)
    assert result.clean, result
    assert result.accepted + result.refused["too_large"] == 80
    assert result.failed + result.refused["too_large"] == 7, "only the long messages do not arrive"
