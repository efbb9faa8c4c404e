"""What figures and the report call things. A name not listed here stands as it is."""

NAMES = {
    "hr": "HR",
    "lr": "LR",
    "srcnn": "SRCNN",
    "srgan": "SRGAN",
    "rho": "Regularised Hotelling",
    "hotelling": "Hotelling",
    "cho": "Gabor CHO",
    "resnet": "ResNet",
    "ideal": "Ideal",
    "ideal_max": "Ideal (max)",
    "npwe": "NPWE",
    "convnet": "ConvNet",
    "mask_rcnn": "Mask R-CNN",
    "humans": "Humans",
    "signal": "Signal",
    "calcification": "Calcification",
    "mass": "Mass",
    "either": "Either lesion",
    "signal_length": "Signal length (pixels)",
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
    "studies": "Tables",
    "figures": "Figures",
}


def name_of(key: str) -> str:
    return NAMES.get(key, key)
