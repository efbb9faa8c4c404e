"""What figures and the report call things. A name not listed here stands as it is."""

from collections.abc import Iterable

NAMES = {
    "hr": "HR",
    "lr": "LR",
    "lr_wide": "LR, wide crop",
    "srcnn": "SRCNN",
    "srgan": "SRGAN",
    "bicubic": "Bicubic",
    "wiener": "Wiener",
    "gaussian": "Gaussian filter",
    "unet": "U-Net",
    "fbp": "FBP",
    "zero_filled": "Zero filling",
    "sense": "SENSE",
    "dose": "Dose (%)",
    "insert": "Insert (mm)",
    "acceleration": "Acceleration",
    "dprime": "d′",
    "rho": "Regularised Hotelling",
    "hotelling": "Hotelling",
    "cho": "Gabor CHO",
    "lg_cho": "Laguerre-Gauss CHO",
    "dog_cho": "Difference-of-Gaussians CHO",
    "npw": "NPW",
    "region": "Region",
    "resnet": "ResNet",
    "ideal": "Ideal",
    "ideal_max": "Ideal (max)",
    "npwe": "NPWE",
    "convnet": "ConvNet",
    "mask_rcnn": "Mask R-CNN",
    "humans": "Humans",
    "humans_2afc": "Humans (2AFC)",
    "signal": "Signal",
    "calcification": "Calcification",
    "mass": "Mass",
    "either": "Either lesion",
    "signal_length": "Signal length (pixels)",
    "detection_weight": "Weight of the detection loss",
    "trained_on": "Observer trained on",
    "shift": "Test images",
    "layers": "SRCNN layers",
    "blocks": "Residual blocks",
    "training_images": "Training images",
    "mse": "MSE",
    "psnr": "PSNR (dB)",
    "ssim": "SSIM",
    "auc": "AUC",
    "dprime_change": "Change in d′ from LR (%)",
    "backgrounds": "Backgrounds",
    "measured": "Signals, blur and noise",
    "restorers": "Training restorers",
    "restored": "Restoring",
    "linear_observers": "Fitting linear observers",
    "network_observers": "Training network observers",
    "scores": "Scoring",
    "ceilings": "The ideal observer",
    "measurement": "Measurement",
    "studies": "Tables",
    "figures": "Figures",
}


def name_of(key: str) -> str:
    return NAMES.get(key, key)


def list_in_words(items: Iterable[str], mark: str = ",", word: str = "and") -> str:
    """As in `a, b and c`, or `a; b; and c`."""
    *most, last = [*items] or [""]
    if not most:
        return last
    return f"{mark} ".join(most) + (f"; {word} {last}" if mark == ";" else f" {word} {last}")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def in_figures(value: object) -> str:
    """A number, or a list of them, to three figures."""
    if isinstance(value, list):
        return ", ".join(map(in_figures, value))
    return f"{value:.3g}" if isinstance(value, float) else str(value)
