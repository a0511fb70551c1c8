"""Run the fault runs and print their tallies. Exits non-zero if the promise was broken."""

from functools import partial

import click
from attrs import fields
from rich.console import Console
from rich.table import Table

from chaos import hapi, local, nats, work
from chaos.tally import Tally

#: Each with its messages and faults.
RUNS = {
    "local": (local.run, 2000, 100),
    "bare": (partial(local.run, bare=True), 2000, 100),
    "work": (work.run, 500, 50),
    "nats": (nats.run, 1000, 30),
    "cluster": (partial(nats.run, clustered=True), 400, 16),
    "hapi": (hapi.run, 200, 10),
}


def _cell(count):
    """A number, or one for each code."""
    if isinstance(count, int):
        return str(count)
    return "\n".join(f"{number} {code}" for code, number in sorted(count.items())) or "0"


@click.command()
@click.argument("runs", nargs=-1, type=click.Choice(RUNS))
@click.option("--seed", default=1)
def main(runs, seed):
    tallies, broken = [], False
    for name in runs or RUNS:
        run, messages, faults = RUNS[name]
        click.echo(f"Running {name}…", err=True)
        tallies.append(run(seed, messages, faults))
        broken |= name != "bare" and not tallies[-1].clean
    table = Table("", *(found.name for found in tallies))
    for count in fields(Tally)[1:]:
        cells = [_cell(getattr(found, count.name)) for found in tallies]
        table.add_row(count.name.replace("_", " ").capitalize(), *cells)
    Console().print(table)
    raise SystemExit(broken)


main()
