import pytest

from tests.together.support import ALL


@pytest.fixture
def rig(start_embedded):
    return start_embedded(ALL)
