"""`session-messaging doctor`."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import attrs
import click

from session_messaging.cli.checks import check_dsh, check_rows, check_store
from session_messaging.cli.profile import Setup
from session_messaging.commands import home_option, json_option, print_json, profile_option
from session_messaging.errors import Problem
from session_messaging.terminal import plain
from session_messaging.values import Finding


@click.command()
@profile_option
@click.option(
    "--patch",
    "patches",
    type=click.Path(dir_okay=False, path_type=Path),
    multiple=True,
    help="A patch file that you give to DSH. Repeatable.",
)
@json_option
@home_option
def doctor(profile: str, patches: tuple[Path, ...], as_json: bool, home: Path) -> None:
    """Check DSH, the profile, its config, the Python child and the store. Exits with 1 if any is broken."""
    setup, findings = Setup(home, profile, patches), []
    for finding in _run(
        lambda: [check_dsh(home, profile)],
        setup.check_profile,
        lambda: check_rows(setup.layers(), other_plugins=setup.has_private_plugins),
        setup.check_child,
        lambda: check_store(home),
    ):
        if finding not in findings:
            findings.append(finding)
            if not as_json:
                _show(finding)
    ok = all(finding.ok for finding in findings)
    if as_json:
        print_json({"ok": ok, "findings": [attrs.asdict(finding) for finding in findings]})
    raise SystemExit(0 if ok else 1)


def _run(*checks: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    """A check that cannot finish is a finding, and the others still run."""
    for check in checks:
        try:
            yield from check()
        except Problem as problem:
            yield Finding.of(problem)


def _show(finding: Finding) -> None:
    mark = click.style("ok     ", fg="green") if finding.ok else click.style("PROBLEM", fg="red", bold=True)
    click.echo(f"{mark} {plain(finding.text)}")
    if finding.cure:
        click.echo(f"        → {plain(finding.cure)}")
