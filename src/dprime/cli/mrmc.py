"""`dprime mrmc`: multi-reader, multi-case analysis of ratings."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dprime.cli.options import AsJson, Column, Positive
from dprime.cli.printing import print_json, print_notes
from dprime.errors import DprimeError

SIZING = "The size of the next study, with this one as its pilot"


def mrmc(
    file: Annotated[
        Path,
        Argument(
            help="A table with the columns reader, treatment, case, truth and rating, or in forced choice with correct "
            "for the last two; an iMRMC file; or a study of 'dprime read', by its folder or its name."
        ),
    ],
    margin: Annotated[
        float | None, Option(help="Test non-inferiority: the loss of AUC that counts as none, such as 0.05.")
    ] = None,
    column: Column = None,
    positive: Positive = None,
    as_json: AsJson = False,
    threshold: Annotated[
        float | None, Option(help="A rating of this or more is a yes, for sensitivity and specificity.")
    ] = None,
    standalone: Annotated[
        str | None, Option(metavar="READER", help="This reader is a model: compare the others with it.")
    ] = None,
    effect: Annotated[float | None, Option(help="The difference in AUC to be shown.", rich_help_panel=SIZING)] = None,
    power: Annotated[float, Option(help="The chance of showing it.", rich_help_panel=SIZING)] = 0.8,
    readers: Annotated[
        list[int] | None, Option(min=2, max=1000, help="How many. Default: 3 to 20.", rich_help_panel=SIZING)
    ] = None,
) -> None:
    """Do treatments differ in AUC, over readers and cases? Obuchowski-Rockette, with Hillis's degrees of freedom."""
    from dprime.cli.mrmc_tables import print_analysis
    from dprime.humans.analysis import analysis, sizing
    from dprime.humans.marks import rated
    from dprime.humans.study import one_folder_named
    from dprime.io.columns import Columns
    from dprime.io.ratings import read_ratings

    for option, value in (("--margin", margin), ("--effect", effect)):
        if value is not None and not 0 < value < 0.5:
            raise DprimeError(f"{option} is in AUC, and must lie between 0 and 0.5, not {value:g}.")
    if not 0.5 <= power < 1:
        raise DprimeError(f"--power is a share, from 0.5 to under 1, not {power:g}.")
    if effect is None and (readers or power != 0.8):
        raise DprimeError("--readers and --power size a study, which needs the --effect that it is to show.")
    if file.is_file():
        found = read_ratings(file, Columns.from_options(column, positive), threshold=threshold, standalone=standalone)
    elif column or positive or standalone or threshold is not None:
        raise DprimeError(
            f"There is no file {file}. --column, --positive, --threshold and --standalone are for a table."
        )
    else:
        found = rated(file if file.is_dir() else one_folder_named(str(file)))
    result = analysis(found, margin)
    if effect:
        result["sizing"], notes = sizing(found, effect, power, readers)
        result["notes"] += notes
    print_notes(result["notes"])
    if as_json:
        print_json(result)
    else:
        print_analysis(result)
