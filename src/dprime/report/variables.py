"""The short names by which studies vary settings, and tables name them, each with its setting."""

VARIABLES = {
    "signal_length": "tasks.{task}.signal.length",
    "signal": "tasks.{task}.signal",
    "dose": "tasks.{task}.degradation.dose",
    "insert": "tasks.{task}.signal.diameter",
    "acceleration": "tasks.{task}.degradation.acceleration",
    "layers": "restorers.srcnn.layers",
    "blocks": "observers.resnet.blocks",
    "training_images": "observers.resnet.training.images",
    "detection_weight": "restorers.srcnn.detection.weight",
    "trained_on": "observers_trained_on",
}
