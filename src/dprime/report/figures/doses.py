"""Detectability and fidelity against the dose, or the acceleration."""

import pandas as pd
from matplotlib.figure import Figure

from dprime.evaluation.curve_plots import plot_curves
from dprime.report.figures.source import Source


def doses(source: Source) -> Figure:
    is_simulated = "region" not in source.variables
    tables = [source.table("detection"), *([source.table("fidelity")] if is_simulated else [])]
    return _plot(source, "dose", *tables, x_label="Dose (%)" if is_simulated else "Dose")


def accelerations(source: Source) -> Figure:
    detection, fidelity = source.table("detection"), source.table("fidelity")
    in_truth = dict(zip(detection["acceleration"], detection["true_acceleration"], strict=True))
    tables = (each.assign(acceleration=each["acceleration"].map(in_truth)) for each in (detection, fidelity))
    return _plot(source, "acceleration", *tables, x_label="Acceleration")


def _plot(
    source: Source, x: str, detection: pd.DataFrame, fidelity: pd.DataFrame | None = None, *, x_label: str
) -> Figure:
    """A column for each setting of the other variables. A row that lacks one of them stands in all its columns."""
    others = [name for name in source.variables if name != x]
    settings = detection[others].dropna().drop_duplicates().to_dict("records") if others else [{}]

    def by_column(table: pd.DataFrame) -> pd.DataFrame:
        parts = []
        for setting in settings:
            shared = {name: value for name, value in setting.items() if name in table}
            fits = (table[list(shared)].isna() | (table[list(shared)] == pd.Series(shared))).all(axis=1)
            parts.append(table[fits].assign(column=source.title(setting)))
        return pd.concat(parts, ignore_index=True)

    return plot_curves(
        by_column(detection), x, "column", () if fidelity is None else by_column(fidelity), x_label=x_label
    )
