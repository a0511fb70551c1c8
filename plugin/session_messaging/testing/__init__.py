"""Drive either host with a scripted model. The demo, the tests and plugin authors all use this."""

from session_messaging.testing.clock import FakeClock
from session_messaging.testing.dsh import DshRig
from session_messaging.testing.embedded import EmbeddedRig
from session_messaging.testing.model import Call, Model, Outage, Step
from session_messaging.testing.rig import Rig, until

__all__ = ["Call", "DshRig", "EmbeddedRig", "FakeClock", "Model", "Outage", "Rig", "Step", "until"]
