"""A network's layers in words, read off the network itself, for its diagram."""

from itertools import groupby
from typing import Any

from torch import nn

WORDS = {
    "BatchNorm2d": "batch norm",
    "LeakyReLU": "leaky ReLU",
    "AdaptiveAvgPool2d": "mean",
    "SplitLocalMean": "local mean, and the rest",
}


def architecture(module: nn.Module) -> list[dict[str, Any]]:
    """Layers as {text, role}, and residual blocks as {block, times}."""
    layers: list[dict[str, Any]] = []
    for child in module.children():
        name = type(child).__name__
        if isinstance(child, nn.Conv2d):
            stride = f", stride {child.stride[0]}" if child.stride[0] > 1 else ""
            size = "×".join(map(str, child.kernel_size))
            layers.append({"text": f"conv {size}, {child.out_channels}{stride}", "role": "weights"})
        elif isinstance(child, nn.Linear):
            layers.append({"text": f"dense, {child.out_features}", "role": "weights"})
        elif isinstance(child, nn.Sequential):
            layers += architecture(child) if name == "Sequential" else [{"block": architecture(child)}]
        elif name != "Flatten":
            layers.append({"text": WORDS.get(name, name), "role": "activation" if "ReLU" in name else "other"})
    return [layer | {"times": len(list(run))} for layer, run in groupby(layers)]
