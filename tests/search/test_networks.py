import pytest
import torch
from safetensors.torch import save_file
from torchvision.models import resnet50

from dprime.errors import DprimeError
from dprime.observers.convnet import DilatedConv
from dprime.observers.mask_rcnn import MaskRCNNObserver
from dprime.observers.search_networks import ConvNet, MaskRCNN
from dprime.observers.trials import run_trials
from dprime.statistics.roc import roc

TRAINING = {
    "images": 2000,
    "validation_images": 16,
    "gains": (1, 1.5),
    "cosine_decay": True,
    "validate_every": 1000,
    "patience": 2,
}


def auc(trials):
    return roc(trials.labels, trials.scores[:, 0]).auc


def test_the_convnet_learns_to_search_and_bfloat16_does_not_move_it(noise, scanner, monkeypatch):
    version = noise("calcification", (48, 48), margin=8)
    training = TRAINING | {"patch": 48, "batch": 16, "steps": 300, "learning_rate": 0.01}
    network = ConvNet(mixed_precision=True, training=training).fit(version).model
    ideal = auc(run_trials(scanner("ideal", version), version, "test", 2000, [0.9]))
    monkeypatch.setattr("dprime.core.devices.has_bfloat16", lambda device: True)
    low = auc(run_trials(network, version, "test", 2000, [0.9]))
    network.mixed_precision = False
    assert low == pytest.approx(auc(run_trials(network, version, "test", 2000, [0.9])), abs=0.003)
    assert ideal - 0.06 < low < ideal + 0.01


@pytest.mark.slow
def test_mask_rcnn_learns_to_find_a_plain_signal_from_random_weights(noise):
    version = noise("mass", (64, 64), margin=12, lesions={"mass": {"shape": "disc", "diameter": 14, "amplitude": 30}})
    stages = [
        {"layers": "heads", "steps": 30, "learning_rate": 5e-4},
        {"layers": "all", "steps": 90, "learning_rate": 2e-4},
    ]
    training = TRAINING | {"patch": None, "batch": 4, "stages": stages, "optimiser": "adam"}
    observer = MaskRCNN(backbone="random", regions=16, mixed_precision=True, training=training).fit(version)
    network, curves = observer.model, observer.record["curves"]
    assert [each for each in curves if each["kept"]][-1]["validation_error"] < 0.5 * curves[0]["validation_error"]
    trials = run_trials(network, version, "test", 60, [1.0])
    assert auc(trials) > 0.95 and trials.hits[trials.labels == 1].mean() > 0.9
    weak = trials.scores[(trials.scores > 0) & (trials.scores < 0.05)]
    assert len(set(weak)) == len(weak) > 5  # torchvision's default would drop these, and tie their images


def test_mask_rcnn_takes_a_local_backbone_and_its_first_stage_leaves_it_alone(noise, tmp_path, monkeypatch):
    weights = resnet50(zero_init_residual=True).state_dict()
    save_file(weights, tmp_path / "resnet50.safetensors")
    network = MaskRCNNObserver(backbone=str(tmp_path / "resnet50.safetensors"), regions=4)
    monkeypatch.setattr(MaskRCNN, "network", lambda _: network)
    detector, seen = network.detector, []

    def note_weights(*_):
        """Before each batch, since training ends by going back to its best weights, which may be its first."""
        untouched = all(
            torch.equal(value, weights[name]) for name, value in detector.backbone.body.state_dict().items()
        )
        seen.append((untouched, detector.rpn.head.cls_logits.weight.clone()))

    detector.backbone.register_forward_pre_hook(note_weights)
    training = {"patch": None, "batch": 2, "validation_images": 4, "optimiser": "sgd", "cosine_decay": False}
    training |= {"stages": [{"layers": "heads", "steps": 2, "learning_rate": 1e-4}]}
    MaskRCNN(backbone=network.backbone, regions=4, training=TRAINING | training).fit(noise("mass", (64, 64)))
    assert all(untouched for untouched, _ in seen)
    assert not torch.equal(seen[0][1], seen[-1][1])


def test_a_backbone_that_cannot_be_had_is_an_error_and_never_random_weights(tmp_path):
    save_file({"weight": torch.ones(1)}, tmp_path / "other.safetensors")
    (tmp_path / "broken.safetensors").write_text("no")
    network = MaskRCNNObserver(backbone="unused", regions=4)
    for name, message in (("other", "not a ResNet-50"), ("broken", "or to 'random'")):
        network.backbone = str(tmp_path / f"{name}.safetensors")
        with pytest.raises(DprimeError, match=message):
            network.start()


@pytest.mark.parametrize("step", [2, 8])
def test_the_dilated_convolution_trains_as_torchs_own(step):
    layer, features = DilatedConv(3, step), torch.randn(2, 3, 16, 24, requires_grad=True)
    plain = torch.nn.functional.conv2d(features, layer.weight, layer.bias, padding=step, dilation=step)
    inputs = [features, layer.weight]
    results = [(each, *torch.autograd.grad(each.square().sum(), inputs)) for each in (layer(features), plain)]
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)
