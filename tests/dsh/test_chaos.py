from chaos import local


def test_a_short_fault_run_loses_nothing(tmp_path):
    found = local.run(seed=7, messages=100, faults=10)
    assert found.clean, found
    assert found.accepted >= 100
