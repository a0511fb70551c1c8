"""Run the benchmark and print it as Markdown tables. Exits non-zero if a target is missed."""

from importlib import import_module

import click

PARTS = ("floor", "conversation", "child", "throughput", "scale", "page", "search", "remote")


def number(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS, "soak"]))
def main(parts):
    missed = []
    for part in parts or PARTS:
        module = import_module(f"bench.{part}")
        click.echo(f"\n{module.__doc__.splitlines()[0]}\n\n| Work | Ours | Against | Ratio | Target | |\n{'|---' * 6}|")
        for figure in module.measure():
            sign, bound = ("≥", figure.at_least) if figure.at_least else ("≤", figure.at_most)
            cells = [
                figure.name,
                f"{number(figure.value)} {figure.unit}",
                number(figure.floor),
                f"{figure.score:.3g}x" if figure.floor else "",
                f"{sign} {bound:,}{'x' * bool(figure.floor)}" if bound else "",
                {True: "met", False: "**missed**", None: ""}[figure.met],
            ]
            click.echo(f"| {' | '.join(cells)} |")
            missed += [figure.name] * (figure.met is False)
    if missed:
        raise click.ClickException(f"Missed: {'; '.join(missed)}")


main()
