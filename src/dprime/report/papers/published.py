"""Values printed in the two papers, to show beside ours and to test claims against."""

# Zhang et al. (2021). (study, images, measure): (value, SD if printed, where)
PUBLISHED = {
    ("observer_capacity", "lr", "mse"): (0.1580, 0.0104, "table 2"),
    ("observer_capacity", "lr", "psnr"): (50.1925, 0.5390, "table 2"),
    ("observer_capacity", "lr", "ssim"): (0.9942, 0.0006, "table 2"),
    ("observer_capacity", "srcnn", "mse"): (0.0486, 0.0021, "table 2"),
    ("observer_capacity", "srcnn", "psnr"): (55.2895, 0.3546, "table 2"),
    ("observer_capacity", "srcnn", "ssim"): (0.9973, 0.0002, "table 2"),
    ("network_depth", "lr", "mse"): (0.4369, None, "figure 10"),
}
PAPER_TRAINING_IMAGES = 50_000  # of the observers in its figure 14

# Jonnalagadda et al. (2020), by (signal, observer). Its CNN is a Mask R-CNN, and its ideal observer our `ideal_max`.
PUBLISHED_SEARCH = {
    "search_noise": {  # amplitude ratios, which its text calls efficiencies
        ("calcification", "cho"): 0.16,
        ("calcification", "npwe"): 0.09,
        ("calcification", "mask_rcnn"): 0.88,
        ("mass", "cho"): 0.9,
        ("mass", "npwe"): 1.0,
        ("mass", "mask_rcnn"): 0.9,
    },
    "search_breast": {  # proportions correct, on its own phantoms and lesions
        ("calcification", "cho"): 0.84,
        ("calcification", "mask_rcnn"): 0.96,
        ("calcification", "humans"): 0.98,
        ("mass", "cho"): 0.51,
        ("mass", "mask_rcnn"): 0.98,
        ("mass", "humans"): 0.83,
    },
}
PUBLISHED_EFFICIENCY = {"calcification": 0.77, "mass": 0.78}  # of its CNN
