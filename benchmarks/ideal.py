"""The sampled ideal observer beside the values of an independent sampler, and how near a long-trained ResNet comes.

python benchmarks/ideal.py [sampler] [resnet]
"""

import time

import torch
from timing import run

import dprime as dp

TASK = dp.Task(dp.Lumpy(), dp.Gaussian(diameter=7.064, contrast=8))
INDEPENDENT = {20: (0.805, 0.904), 30: (0.731, 0.807)}  # by the noise's SD: the AUC of Hotelling, and of the ideal


def images(noise_sd, **sizes):
    return dp.simulate(TASK, dp.ImagingSystem(blur_sd=0.5, sigma_p=0, sigma_g=noise_sd), device="cpu", **sizes)


def sampler():
    torch.set_num_threads(1)
    for noise_sd, (_, theirs) in INDEPENDENT.items():
        cases, start = images(noise_sd, test_images=10_000), time.process_time()
        ideal = dp.Ideal().fit(cases)
        ideal.score(cases)
        found, each = ideal.record, 1000 * (time.process_time() - start) / cases.count("test")
        print(
            f"Noise SD {noise_sd}: AUC {found['auc_from_nothing']:.4f} from nothing and {found['auc_from_truth']:.4f} "
            f"from the truth ({theirs}); they agree at {found['agreement']:.3f}; {each:.1f} ms an image for both"
        )
        assert max(abs(found[f"auc_from_{start}"] - theirs) for start in ("nothing", "truth")) < 0.01


def resnet(steps=12_000):
    training = {"images": 64 * steps, "batch": 62, "steps": steps, "learning_rate": 0.005, "validate_every": 2000}
    network = dp.ResNet(
        blocks=4, filters=16, stride=4, mixed_precision=True, training=training | {"validation_images": 4000}
    )
    cases, start = (
        images(20, training_images=64 * steps, validation_images=4000, test_images=10_000).crop(48),
        time.process_time(),
    )
    scores = network.fit(cases).score(cases)
    auc, (hotelling, ideal) = dp.roc(scores.label, scores.score).auc, INDEPENDENT[20]
    closed, seconds = (auc - hotelling) / (ideal - hotelling), time.process_time() - start
    print(f"ResNet: AUC {auc:.4f}, which closes {closed:.0%} of the gap, in {seconds:.0f} core-seconds")


if __name__ == "__main__":
    run(sampler, resnet)
