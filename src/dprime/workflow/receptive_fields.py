"""How much of an lr image a restorer's crop depends on, from its settings."""

from dprime.io.records import Settings


def reach(restorer: Settings, downsampling: int) -> float:
    """In pixels, each way. Nothing is known of a user's model before it runs, so it may see the whole image."""
    match restorer["kind"]:
        case "srcnn":
            return restorer["first_kernel"] // 2 + (restorer["layers"] - 1) * (restorer["kernel"] // 2)
        case "srgan":
            return 9 + 2 * restorer["blocks"]
        case "wiener":
            return restorer["kernel"] // 2
        case "bicubic":
            return 2 * downsampling
    return float("inf")
