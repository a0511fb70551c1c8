import pytest

from tests.third_party.small_host.rig import SmallRig


@pytest.fixture
def start_small(start_host):
    """`start_small(rows, capabilities=...)` gives a running `SmallRig`."""
    return lambda *rows, **options: start_host(SmallRig, *rows, **options)


@pytest.fixture(params=["embedded", "dsh", "small"])
def start(request):
    """The contract also holds for a host that a third party wrote."""
    return request.getfixturevalue(f"start_{request.param}")
