"""Run the fault runs and print their tallies. Exits non-zero if the promise was broken."""

from functools import partial

import click
from rich.console import Console
from rich.table import Table

from chaos import hapi, local, nats

#: Each with its messages and faults.
RUNS = {
    "local": (local.run, 2000, 100),
    "bare": (partial(local.run, bare=True), 2000, 100),
    "nats": (nats.run, 1000, 30),
    "hapi": (hapi.run, 200, 10),
}


@click.command()
@click.argument("runs", nargs=-1, type=click.Choice(RUNS))
@click.option("--seed", default=1)
def main(runs, seed):
    table, broken = Table("Run", "Accepted", "Faults", "Lost", "Duplicated", "Out of order"), False
    for name in runs or RUNS:
        run, messages, faults = RUNS[name]
        click.echo(f"Running {name}…", err=True)
        found = run(seed, messages, faults)
        counts = (found.accepted, found.faults, found.lost, found.duplicated, found.out_of_order)
        table.add_row(found.name, *map(str, counts))
        broken |= name != "bare" and not found.clean
    Console().print(table)
    raise SystemExit(broken)


main()
