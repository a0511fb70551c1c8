"""What the two rows add to every model request."""

import json

import pytest

from session_messaging.features.handoff import Handoff
from session_messaging.features.team import Team
from session_messaging.tools import declared_tools


@pytest.mark.parametrize(("plugin", "budget"), [(Handoff, 1500), (Team, 2000)])
def test_the_tool_schemas_keep_to_their_budget(plugin, budget):
    definitions = [tool.definition for tool in declared_tools(plugin)]
    assert len(json.dumps(definitions, separators=(",", ":"), ensure_ascii=False).encode()) <= budget
