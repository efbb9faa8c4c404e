"""The gradient of a batch's loss, which a GPU computes by replaying a recording of its kernels where it can."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

Loss = Callable[[Tensor, Tensor], Tensor]  # of inputs and targets
RECORDED_STEP = 2  # by its end, cuDNN has chosen its kernels, which it cannot do in a recording


class Gradients:
    """A call gives a batch's loss, and leaves the gradient in the model's parameters.

    A step of a small network is hundreds of kernels, and Python takes longer to launch each than a GPU to run it. A
    CUDA graph launches them all at once. That is right only if every step runs the same kernels, with no choice made in
    Python. The caller says so of its loss by `replay`, and a network says so of itself by `is_replayable`.
    """

    def __init__(self, model: nn.Module, loss: Loss, *, replay: bool) -> None:
        self.model, self.loss, self.steps = model, loss, 0
        # A user's subclass would inherit a promise that its author never made.
        is_ours = all(type(each).__module__.startswith(("dprime.", "torch.nn.")) for each in model.modules())
        self.may_record = replay and is_ours and getattr(model, "is_replayable", False)
        self.recording: Recording | None = None

    def __call__(self, inputs: Tensor, targets: Tensor) -> Tensor:
        if self.recording and self.recording.takes(inputs, targets):
            return self.recording.replay(inputs, targets)
        value = _differentiate(self.loss, inputs, targets)
        self.steps += 1
        if self.steps == RECORDED_STEP and inputs.is_cuda and self.may_record:
            self.recording = Recording(self.model, self.loss, inputs, targets)
        return value


class Recording:
    """A CUDA graph of one step, with the tensors that it reads and writes. Making it changes nothing in the model."""

    def __init__(self, model: nn.Module, loss: Loss, inputs: Tensor, targets: Tensor) -> None:
        self.inputs, self.targets, self.graph = inputs.clone(), targets.clone(), torch.cuda.CUDAGraph()
        self.parameters = list(model.parameters())
        present = self._swap_gradients([None] * len(self.parameters))
        # Other threads may be simulating images on the GPU meanwhile.
        with (
            torch.cuda.device(inputs.device),
            torch.cuda.graph(self.graph, stream=torch.cuda.Stream(), capture_error_mode="thread_local"),
        ):
            self.value = _differentiate(loss, self.inputs, self.targets)
        self.gradients = self._swap_gradients(present)

    def takes(self, inputs: Tensor, targets: Tensor) -> bool:
        return inputs.shape == self.inputs.shape and targets.shape == self.targets.shape

    def replay(self, inputs: Tensor, targets: Tensor) -> Tensor:
        self.inputs.copy_(inputs)
        self.targets.copy_(targets)
        self.graph.replay()
        self._swap_gradients(self.gradients)
        return self.value

    def _swap_gradients(self, gradients: list[Tensor | None]) -> list[Tensor | None]:
        before = [parameter.grad for parameter in self.parameters]
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            parameter.grad = gradient
        return before


def _differentiate(loss: Loss, inputs: Tensor, targets: Tensor) -> Tensor:
    value = loss(inputs, targets)
    value.backward()
    return value.detach()
