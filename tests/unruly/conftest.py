import pytest

from evaluation.running import Runner
from evaluation.scene import Limits


@pytest.fixture
def runner(start_embedded):
    return Runner(start_embedded(), Limits())
