"""Values printed in Zhang et al. (2021), to show beside ours. They enter no calculation."""

# (study, images, measure): (value, SD if printed, where)
PUBLISHED = {
    ("observer_capacity", "lr", "mse"): (0.1580, 0.0104, "table 2"),
    ("observer_capacity", "lr", "psnr"): (50.1925, 0.5390, "table 2"),
    ("observer_capacity", "lr", "ssim"): (0.9942, 0.0006, "table 2"),
    ("observer_capacity", "srcnn", "mse"): (0.0486, 0.0021, "table 2"),
    ("observer_capacity", "srcnn", "psnr"): (55.2895, 0.3546, "table 2"),
    ("observer_capacity", "srcnn", "ssim"): (0.9973, 0.0002, "table 2"),
    ("network_depth", "lr", "mse"): (0.4369, None, "figure 10"),
}
