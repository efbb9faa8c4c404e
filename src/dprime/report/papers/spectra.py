"""Singular values of covariances, against a restorer's depth."""

import seaborn as sns
from matplotlib.figure import Figure

from dprime.core.figure_style import colour, panels, version_label
from dprime.core.words import name_of
from dprime.report.figures.source import Source


def _spectra(source: Source, kind: str, title: str) -> Figure:
    figure, ((axes,),) = panels(1, 1, size=(5.6, 3.4))
    rows = source.table("spectra")
    rows = rows[rows["observer"] == source.observer(kind)]
    depths = sorted(rows["layers"].dropna().unique())
    for (images, layers), part in rows.groupby(["images", "layers"], sort=False, dropna=False):
        style = version_label(images, source.versions)
        if layers in depths:  # shades of the version's own colour, darker with depth
            base = colour(images, source.versions)
            shades = sns.blend_palette(
                [sns.set_hls_values(base, l=0.75), base, sns.set_hls_values(base, l=0.15)], len(depths)
            )
            style = {"color": shades[depths.index(layers)], "label": f"{name_of(images)}, {layers:.0f} layers"}
        sns.lineplot(
            x=part["index"], y=part["singular_value"] / part["singular_value"].max(), legend=False, ax=axes, **style
        )
    axes.set(yscale="log", xlabel="Index", ylabel="Singular value / largest", title=title)
    axes.grid(axis="y", color="0.92")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def image_spectra(source: Source) -> Figure:
    return _spectra(source, "regularised_hotelling", "Covariance of the images")


def channel_spectra(source: Source) -> Figure:
    return _spectra(source, "gabor_cho", "Covariance of the Gabor channels")
