"""A pytest plugin for `make test-windows`. It names every test that is left out under Wine, and says why."""

from collections import Counter
from fnmatch import fnmatchcase

import pytest

#: A test that starts DSH is slow under Wine, so only these run.
WITH_DSH = ["tests/contract/*", "tests/install/test_first_run.py::*"]
TOO_SLOW = "Time: it starts DSH, and is neither in the contract suite nor about the first run"

#: Each reason, with patterns of test ids. `fixture:name` stands for the tests that use that fixture.
LEFT_OUT = {
    "Not installed under Wine: nats-server, the HAPI hub, Chromium, git, npm and pnpm": [
        "fixture:server",
        "fixture:hub",
        "*::test_doctor_fails_an_account_that_has_no_room*",
        "tests/contract/test_transports.py::*[[]*nats*",
        "tests/*/test_chaos.py::*",
        "tests/formats/test_dsh_home.py::*",
        "tests/browser/test_install.py::*",
        "tests/install/test_package.py::*",
        "tests/workers/test_worktrees*.py::*",
    ],
    "Time: it plays long scripted or random work, none of which depends on the system": [
        "tests/unruly/*",
        "tests/tasks/test_model.py::*",
        "tests/together/test_allowance.py::*",
    ],
    "No network under Wine: it asks a package index": [
        "*::test_the_pins_are_exactly_what_the_core_and_the_rows_extras_need_on_every_python",
        "*::test_the_core_needs_no_compiler*",
    ],
    "Wine's fault: it says that it made a symbolic link, and makes none": [
        "*::test_a_link_put_in_place_of_a_subfolder_leads_nowhere_unasked",
        "*::test_a_link_to_a_workspace_is_that_workspace*",
        "*::test_a_linked_checkout_is_unlinked_and_never_changed",
        "*::test_an_approval_path_may_start_at_home_or_pass_through_a_link",
        "*::test_path_overlap",
        "*::test_paths_are_canonical_and_nest_and_topics_belong_to_a_workspace*",
    ],
    "Wine's fault: a deleted folder stays while it is watched, so it cannot be made again": [
        "*::test_a_folder_that_is_made_later_or_replaced_is_watched",
    ],
    "Unix only: socket files, file modes, resource limits, or a script that stands in for a program": [
        "*::test_rings_cross_between_containers_that_share_only_the_folder",
        "*::test_state_is_owner_only",
        "*::test_oversized_nested_and_self_multiplying_input_is_refused_under_a_memory_cap",
        "*::test_a_child_that_does_not_work",
        "*::test_two_builds_wait_for_an_interrupted_one_and_make_one_environment",
    ],
}

_counts = Counter()


def reason_to_leave_out(item):
    names = [item.nodeid, *(f"fixture:{name}" for name in item.fixturenames)]

    def matches(patterns):
        return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)

    for reason, patterns in LEFT_OUT.items():
        if matches(patterns):
            return reason
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    on_dsh = any(isinstance(value, str) and value == "dsh" for value in parameters)
    if (on_dsh or "start_dsh" in item.fixturenames) and not matches(WITH_DSH):
        return TOO_SLOW
    return None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    reasons = {item: reason for item in items if (reason := reason_to_leave_out(item))}
    _counts.update(reasons.values())
    config.hook.pytest_deselected(items=list(reasons))
    items[:] = [item for item in items if item not in reasons]


def pytest_terminal_summary(terminalreporter):
    for reason, count in _counts.items():
        terminalreporter.line(f"{count} left out. {reason}.")
