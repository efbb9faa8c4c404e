"""torchvision's Mask R-CNN as an observer (He, Gkioxari, Dollar and Girshick, ICCV 2017)."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torchvision.models import resnet50
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.backbone_utils import BackboneWithFPN
from torchvision.models.detection.transform import GeneralizedRCNNTransform
from torchvision.ops import FrozenBatchNorm2d

from dprime.core.devices import low_precision
from dprime.errors import DprimeError
from dprime.observers.search_network import SearchNetwork
from dprime.training.preconditioning import SplitLocalMean

ANCHORS = (8, 16, 32, 64, 128)
SMALLEST_MASK = 2.0  # radius in pixels: no anchor would match a lesion of one pixel
NOTHING = -1.0  # under every detection's probability


class Unchanged(GeneralizedRCNNTransform):  # type: ignore[misc]
    """Batches images without resizing them."""

    def resize(self, image: Tensor, target: dict[str, Tensor] | None = None) -> tuple[Tensor, dict[str, Tensor] | None]:
        return image, target


class MaskRCNNObserver(SearchNetwork):
    """A ResNet-50 backbone and two classes. An image's score is its highest detection.

    `backbone` is a model on Hugging Face, a local .safetensors file, or "random".
    """

    pooling = "max"

    def __init__(self, *, backbone: str, regions: int = 512, mixed_precision: bool = False) -> None:
        super().__init__()
        self.backbone, self.mixed_precision = backbone, mixed_precision
        # The heads' batches change size at every step, and tuning cuDNN for each would take most of the time.
        torch.backends.cudnn.benchmark = False
        self.input = SplitLocalMean((0.8, 4.0))  # three channels, in place of colours
        # ImageNet's statistics stay fixed, as batches are small. Random weights have none to fix.
        random = backbone == "random"
        trunk = resnet50(norm_layer=nn.BatchNorm2d if random else FrozenBatchNorm2d)
        for name, layer in trunk.named_modules():
            if random and name.endswith("bn3"):
                nn.init.zeros_(layer.weight)  # each block starts as the identity
        stages = {f"layer{index + 1}": str(index) for index in range(4)}
        self.detector = MaskRCNN(
            BackboneWithFPN(trunk, stages, [256, 512, 1024, 2048], 256),
            num_classes=2,
            rpn_anchor_generator=AnchorGenerator(tuple((size,) for size in ANCHORS), ((1.0,),) * len(ANCHORS)),
            rpn_pre_nms_top_n_train=2 * regions,
            rpn_post_nms_top_n_train=2 * regions,
            rpn_pre_nms_top_n_test=regions,
            rpn_post_nms_top_n_test=regions,
            box_batch_size_per_image=regions,
            box_score_thresh=0.0,  # the default, 0.05, ties all weak images and flattens the ROC curve
        )
        self.detector.transform = Unchanged(1, 1, [0.0] * 3, [1.0] * 3)

    def start(self) -> None:
        if self.backbone != "random":
            weights = {
                name: value for name, value in _read_backbone(self.backbone).items() if not name.startswith("fc.")
            }
            try:
                self.detector.backbone.body.load_state_dict(weights)
            except RuntimeError:
                raise DprimeError(
                    f"The backbone {self.backbone!r} is not a ResNet-50 with torchvision's names."
                ) from None

    def respond(self, images: Tensor) -> Tensor:
        heads = self.detector.roi_heads
        masks, heads.mask_roi_pool = heads.mask_roi_pool, None  # scores need no masks
        try:
            detections = self._detect(images)
        finally:
            heads.mask_roi_pool = masks
        maps, (_, height, width) = torch.full_like(images, NOTHING), images.shape
        for found, plane in zip(detections, maps, strict=True):
            column, row = ((found["boxes"][:, :2] + found["boxes"][:, 2:]) / 2).long().T
            plane.view(-1).scatter_reduce_(
                0, row.clamp(0, height - 1) * width + column.clamp(0, width - 1), found["scores"].float(), "amax"
            )
        return maps[:, None]

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        images = inputs[:, 0]
        y, x = (torch.arange(size, device=images.device) for size in images.shape[1:])
        truths = []
        for radius, row, column in targets.tolist():
            count, radius = int(radius > 0), max(radius, SMALLEST_MASK)
            box = images.new_tensor([[column - radius, row - radius, column + radius + 1, row + radius + 1]])
            disc = ((y[:, None] - row) ** 2 + (x - column) ** 2 <= radius**2).byte()[None]
            truths.append({"boxes": box[:count], "masks": disc[:count], "labels": y.new_ones(count)})
        # The heads give their losses only in training mode. Unlike the backbone, they keep no statistics.
        heads = nn.ModuleList([self.detector.rpn, self.detector.roi_heads]).train()
        try:
            losses = self._detect(images, truths)
        finally:
            heads.train(self.training)
        # The second stage's losses rise as it is sent harder regions, so by them an untrained network would win.
        return torch.stack([*losses.values()]).sum() if self.training else losses["loss_objectness"]

    def _detect(self, images: Tensor, truths: list[dict[str, Tensor]] | None = None) -> Any:
        batch, truths = self.detector.transform(list(self.input(images)), truths)
        # Only the backbone: in bfloat16 the heads would tie scores, and move boxes by whole pixels.
        with low_precision(images.device, self.mixed_precision):
            features = self.detector.backbone(batch.tensors.contiguous(memory_format=torch.channels_last))
        features = {name: values.float() for name, values in features.items()}
        proposals, proposal_losses = self.detector.rpn(batch, features, truths)
        detections, losses = self.detector.roi_heads(features, proposals, batch.image_sizes, truths)
        return detections if truths is None else proposal_losses | losses


def _read_backbone(source: str) -> dict[str, Tensor]:
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    try:
        return load_file(
            source if Path(source).suffix == ".safetensors" else hf_hub_download(source, "model.safetensors")
        )
    except Exception as error:  # the hub's client and the reader each have errors of many unrelated types
        raise DprimeError(
            f"The backbone {source!r} cannot be had ({type(error).__name__}). Set "
            "'search_observers.mask_rcnn.backbone' "
            "to a local .safetensors file of a ResNet-50, or to 'random'."
        ) from error
