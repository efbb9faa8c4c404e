"""The `dprime` command."""

import gc
import io
import sys

import typer

from dprime.cli.evaluate import evaluate
from dprime.cli.export import export
from dprime.cli.mrmc import mrmc
from dprime.cli.plan import clean, plan
from dprime.cli.read import read
from dprime.cli.redraw import redraw
from dprime.cli.roc import roc
from dprime.cli.run import init, run
from dprime.errors import DprimeError

app = typer.Typer(
    help="Does a restoration network help or hurt a detection task?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (run, plan, clean, export):  # they take Snakemake's options
    app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(command)
app.command()(init)
app.command()(roc)
app.command()(evaluate)
app.command()(read)
app.command()(mrmc)
app.command()(redraw)


def main() -> None:
    gc.set_threshold(200_000)  # otherwise half of the time to read a large table goes into collecting
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name in a user's table may be beyond the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (DprimeError, OSError) as error:
        sys.exit(f"Error: {error}")
