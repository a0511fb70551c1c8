"""`make eval`: run the jobs on real DSH, and print what each cost."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import click

from evaluation.jobs import JOBS
from evaluation.meters import Usage
from evaluation.plans import PLANS
from evaluation.running import Outcome, Runner
from evaluation.scene import Limits
from session_messaging import patch_path
from session_messaging.testing import DshRig
from session_messaging.testing.unruly import Unruly

_KEY, _BASE_URL = "DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL"
#: These rows of DSH spend the key on requests that its logs do not count: titles, and searches of the web.
_UNCOUNTED_ROWS = ("session-title-llm", "web-search-deepseek", "web-deepseek-api")
_COLUMNS = ("Job", "Requests", "Input tokens", "Of those, cached", "Output tokens", "Success")
_LIMITS = Limits()


def users_model(environment: Mapping[str, str]) -> dict[str, str | None]:
    """The variables that make DSH use the user's model. With no base URL, DSH uses its own default."""
    if not environment.get(_KEY, "").strip():
        raise click.ClickException(
            f"{_KEY} is not set, so there is no model to evaluate."
            " Export your key, or pass --scripted to try the jobs with the scripted model."
        )
    return {_KEY: environment[_KEY], _BASE_URL: environment.get(_BASE_URL) or None}


def _write_patch(folder: Path, model: str | None) -> Path:
    rows = [{"id": row, "disabled": True} for row in _UNCOUNTED_ROWS]
    if model:
        rows.append({"id": "agent-default-model", "config": {"provider": "deepseek-official", "model": model}})
    path = folder / "evaluation.yml"
    path.write_text(json.dumps(rows))
    return path


def _print_row(name: str, usage: Usage, success: str = "") -> None:
    counts = (usage.requests, usage.input_tokens, usage.cached_tokens, usage.output_tokens)
    click.echo(f"| {name} | {' | '.join(f'{count:,}' for count in counts)} | {success} |")


def _print_totals(outcomes: list[Outcome]) -> None:
    succeeded = sum(not outcome.failure for outcome in outcomes)
    _print_row("All jobs", sum((each.usage for each in outcomes), Usage()), f"{succeeded} of {len(outcomes)}")
    _print_row("Their set-up", sum((each.set_up_usage for each in outcomes), Usage()))


@click.command()
@click.argument("jobs", nargs=-1, type=click.Choice(JOBS))
@click.option("--model", help="A model's id, as DSH names it. The default is DSH's.")
@click.option("--scripted", is_flag=True, help="Use the unruly scripted model, which needs no key.")
@click.option("--seed", default=1, show_default=True, help="Chooses the code words, and the scripted model's habits.")
@click.option("--requests", default=_LIMITS.requests, type=click.IntRange(1), show_default=True, help="Cap for a job.")
@click.option("--seconds", default=_LIMITS.seconds, type=click.IntRange(1), show_default=True, help="Cap for a job.")
def main(jobs: tuple[str, ...], model: str | None, scripted: bool, seed: int, requests: int, seconds: int) -> None:
    """Run everyday jobs on real DSH with your own model, in a scratch home. Exits non-zero if one fails."""
    environment = {} if scripted else users_model(os.environ)
    environment["DSH_PERMISSION_MODE"] = "workspace-write"
    names, outcomes = list(dict.fromkeys(jobs or JOBS)), []
    with tempfile.TemporaryDirectory(prefix="evaluation-") as scratch:
        patches = [patch_path(), _write_patch(Path(scratch), model)]
        with DshRig(Path(scratch) / "home", patches=patches, env=environment) as rig:
            if scripted:
                rig.model.script = Unruly(seed, PLANS)
                click.echo(f"The model is scripted, with seed {seed}. Its token counts are made up.")
            else:
                click.echo(f"The model is {rig.js('return ctx.get(`agentDefaultModel`).currentSelection().model')}.")
            click.echo(f"Each job stops at {requests} requests or {seconds} seconds.\n")
            click.echo(f"| {' | '.join(_COLUMNS)} |\n{'|---' * len(_COLUMNS)}|")
            runner = Runner(rig, Limits(requests, seconds))
            for name in names:
                outcomes.append(outcome := runner.run(JOBS[name], seed))
                _print_row(name, outcome.usage, f"no: {outcome.failure}" if outcome.failure else "yes")
    _print_totals(outcomes)
    raise SystemExit(any(outcome.failure for outcome in outcomes))
