# Signals, blur and noise: the hr and lr images.
use rule draw_backgrounds as degrade_images with:
    wildcard_constraints:
        stage="measured",
    message:
        "Simulate {params.title}"
