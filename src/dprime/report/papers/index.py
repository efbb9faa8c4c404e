"""Each paper's figures and tables by number, with what stands for each of them in a run."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from dprime.io.records import Settings


class Paper(NamedTuple):
    authors: str
    journal: str
    doi: str
    studies: tuple[str, ...]
    # For each figure or table: its number, what it shows, and our figure's name or our table's file.
    items: tuple[tuple[str, str, str], ...]


PAPERS = (
    Paper(
        "Zhang, Kelkar, Granstedt, Li and Anastasio",
        "J. Med. Imaging 8, 065501 (2021)",
        "10.1117/1.JMI.8.6.065501",
        ("signal_length", "network_depth", "observer_capacity"),
        (
            ("Figure 1", "The super-resolution networks", "restorer_networks"),
            ("Figure 2", "How a case of the Rayleigh task is made", "rayleigh_task"),
            ("Figure 3", "The two signals at each length", "rayleigh_signals"),
            ("Figure 4a", "Example images of the Rayleigh task", "rayleigh_examples"),
            ("Figure 4b", "Example images of the calcification task", "calcification_examples"),
            ("Figure 5", "The Gabor channels", "gabor_channels"),
            ("Figure 6a", "The ResNet observer of the Rayleigh task", "rayleigh_observer"),
            ("Figure 6b", "The ResNet observer of the calcification task", "calcification_observer"),
            ("Figure 7", "Templates of the regularised Hotelling observer", "rho_templates"),
            ("Figure 8", "MSE, PSNR and SSIM against the signal's length", "fidelity_by_length"),
            ("Figure 9", "AUC against the signal's length", "auc_by_length"),
            ("Figure 10", "MSE against the network's depth", "mse_by_depth"),
            ("Figure 11", "AUC against the network's depth", "auc_by_depth"),
            ("Figure 12", "Singular values of the images' covariance", "image_spectra"),
            ("Figure 13", "Singular values of the channels' covariance", "channel_spectra"),
            ("Figure 14", "AUC against the observer's depth", "auc_by_blocks"),
            ("Figure 15", "AUC against the size of the observer's training set", "auc_by_training_set"),
            ("Table 1", "The parameters of the backgrounds", "provenance.json"),
            ("Table 2", "MSE, PSNR and SSIM in the calcification task", "tables/published.csv"),
        ),
    ),
    Paper(
        "Jonnalagadda, Lago, Barufaldi, Bakic, Abbey, Maidment and Eckstein",
        "Proc. SPIE 11316, 1131617 (2020)",
        "10.1117/12.2549362",
        ("search_noise", "search_breast"),
        (
            ("Figure 1", "The search in breast slices. Ours shows the slices alone", "search_breast_stimuli"),
            ("Figure 2", "The amplitude that each observer needs in noise", "search_noise_performance"),
            ("Figure 3", "Proportion correct in breast slices", "search_breast_performance"),
        ),
    ),
)
TABLE_STUDIES = {"provenance.json": PAPERS[0].studies, "tables/published.csv": ("observer_capacity",)}


def number_in_paper(figure: str) -> str:
    """As in `Figure 9`. It is empty for a figure that neither paper has."""
    return next((number for paper in PAPERS for number, _, name in paper.items if name == figure), "")


def paper_indexes(studies: Sequence[Settings]) -> Iterator[dict[str, Any]]:
    """For each paper that the run has a study of: its items, each with our figure or file if the run made it."""
    figures = {figure["name"]: figure for study in studies for figure in study["figures"]}
    ran = {study["name"] for study in studies}
    for paper in PAPERS:
        if ran & {*paper.studies}:
            items = [
                {
                    "number": number,
                    "shows": shows,
                    "figure": figures.get(name),
                    "file": name if ran & {*TABLE_STUDIES.get(name, ())} else None,
                }
                for number, shows, name in paper.items
            ]
            yield {"paper": paper, "entries": items}
