from chaos import local, work


def test_a_short_fault_run_loses_nothing(tmp_path):
    found = local.run(seed=7, messages=100, faults=10)
    assert found.clean, found
    assert found.accepted >= 100


def test_a_short_fault_run_loses_no_task_question_or_new_session():
    found = work.run(seed=7, messages=30, faults=5)
    assert found.clean, found
    assert found.accepted >= 30
