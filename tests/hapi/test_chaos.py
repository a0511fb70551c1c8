from chaos.hapi import run
from tests.support import need


def test_hub_kills_and_cut_connections_lose_and_double_nothing():
    need("hapi")
    outcome = run(seed=1, messages=60, faults=10)
    assert outcome.clean, outcome
    assert outcome.accepted == 60
