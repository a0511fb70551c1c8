from chaos import local
from chaos.tally import tally


def test_a_short_fault_run_loses_nothing(tmp_path):
    found = local.run(seed=7, messages=100, faults=10)
    assert found.clean, found
    assert found.accepted >= 100


def test_the_tally_sees_each_kind_of_breach():
    found = tally("", 0, {"s": ["1", "2", "3", "4"]}, {"s": ["2", "1", "4", "4", "cut short"]})
    assert (found.lost, found.duplicated, found.out_of_order, found.clean) == (1, 1, 1, False)
