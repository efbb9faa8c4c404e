# A super-resolution network.
use rule draw_backgrounds as train_restorer with:
    wildcard_constraints:
        stage="restorers",
    message:
        "Train {params.title}"


# The lr images, through a trained network.
use rule draw_backgrounds as restore_images with:
    wildcard_constraints:
        stage="restored",
    message:
        "Restore {params.title}"
