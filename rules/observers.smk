# Moments of the training images, and the Hotelling templates from them.
use rule draw_backgrounds as train_linear_observers with:
    wildcard_constraints:
        stage="linear_observers",
    message:
        "Fit {params.title}"


# An observer that is a network.
use rule draw_backgrounds as train_network_observer with:
    wildcard_constraints:
        stage="network_observers",
    message:
        "Train {params.title}"


# One score for each test case, from each observer.
use rule draw_backgrounds as score_images with:
    wildcard_constraints:
        stage="scores",
    message:
        "Score {params.title}"
