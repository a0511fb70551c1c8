"""A scripted model that does what its plans say, and does it badly in ways that a seed chooses."""

from session_messaging.testing.unruly.habits import Habit
from session_messaging.testing.unruly.model import Unruly
from session_messaging.testing.unruly.plans import Plan, Steps, Wait

__all__ = ["Habit", "Plan", "Steps", "Unruly", "Wait"]
