"""A pretend GPU, on which code that mixes devices fails as it would on a real one.

Tensors stay on the CPU with real values, so training and `.item()` work, unlike on torch's meta device. A tensor that
is meant to be on the GPU has a mark on its storage, and every torch function is held to CUDA's rules on devices. It
shows nothing of speed, memory or rounding.
"""

import threading
from contextlib import contextmanager, nullcontext

import pytest
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from dprime.core import devices

CUDA, CPU = torch.device("cuda", 0), torch.device("cpu")
RealGenerator = torch.Generator
# These take tensors from two devices, and their result is where the first one is.
MAY_MIX = {"copy_", "view_as", "expand_as", "reshape_as", "backward", "__set__", "_has_compatible_shallow_copy_type"}


class Generator(RealGenerator):
    def __new__(cls, device="cpu"):
        return super().__new__(cls)

    def __init__(self, device="cpu"):
        self.is_on_gpu = is_gpu(device)

    @property
    def device(self):
        return CUDA if self.is_on_gpu else CPU


def is_gpu(device):
    return torch.device(device).type == "cuda"


def on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "is_on_gpu", False)


def placed(result, is_on_gpu):
    for tensor in tensors_in(list(result) if isinstance(result, tuple) else result):
        tensor.untyped_storage().is_on_gpu = is_on_gpu
    return result


def tensors_in(values):
    return [each for each in tree_leaves(values) if isinstance(each, Tensor)]


class PretendCuda(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), getattr(function, "__name__", "")
        if name == "__get__":
            return read_attribute(function, args[0])
        if name in ("numpy", "__array__") and on_gpu(args[0]):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if name == "_parse_to":
            return function(*args, **kwargs)
        if function in (Tensor.to, Tensor.cpu, Tensor.cuda, Tensor.type_as):
            return convert(function, args[0], list(args[1:]), kwargs)
        if "_assert_tensor_metadata" in name:  # which an exported program calls
            if kwargs.get("device") is not None and is_gpu(kwargs["device"]) != on_gpu(args[0]):
                raise RuntimeError("Tensor device mismatch")
            return None

        is_on_gpu = check_devices(name, args, kwargs)
        if kwargs.get("device") is not None:
            is_on_gpu, kwargs["device"] = is_gpu(kwargs["device"]), CPU
            if name == "as_tensor" and isinstance(args[0], Tensor) and on_gpu(args[0]) != is_on_gpu:
                args = (args[0].clone(), *args[1:])
        for each in (*args, *kwargs.values()):
            if isinstance(each, RealGenerator) and getattr(each, "is_on_gpu", False) != is_on_gpu:
                raise RuntimeError(f"{name}: the generator is on another device")
        return placed(function(*args, **kwargs), is_on_gpu)


def read_attribute(getter, tensor):
    answers = {"device": CUDA, "is_cuda": True, "is_cpu": False}
    if on_gpu(tensor) and getter.__self__.__name__ in answers:
        return answers[getter.__self__.__name__]
    return placed(getter(tensor), on_gpu(tensor))


def convert(function, tensor, args, kwargs):
    to_gpu = {Tensor.cpu: False, Tensor.cuda: True}.get(function, on_gpu(tensor))
    for place, each in enumerate(args):
        if isinstance(each, Tensor):
            to_gpu = on_gpu(each)
        elif isinstance(each, str | torch.device):
            to_gpu, args[place] = is_gpu(each), CPU
    if kwargs.get("device") is not None:
        to_gpu, kwargs["device"] = is_gpu(kwargs["device"]), CPU
    result = tensor if function is Tensor.cuda else function(tensor, *args, **kwargs)
    if to_gpu != on_gpu(tensor) and result.untyped_storage() is tensor.untyped_storage():
        result = result.clone()
    return placed(result, to_gpu)


def check_devices(name, args, kwargs):
    """Whether the result is on the GPU. A CPU tensor of one number may join any operation, and may index."""
    if name in MAY_MIX:
        return on_gpu(args[0])
    if name in ("__getitem__", "__setitem__"):
        indices, is_on_gpu = tensors_in(args[1]), on_gpu(args[0])
        if not is_on_gpu and any(each.ndim and on_gpu(each) for each in indices):
            raise RuntimeError("indices should be either on cpu or on the same device as the indexed tensor")
        if indices and any(each.ndim and on_gpu(each) != is_on_gpu for each in tensors_in(args[2:])):
            raise RuntimeError("index_put_: expected all tensors to be on the same device")
        return is_on_gpu
    tensors = tensors_in((args, kwargs))
    if not any(map(on_gpu, tensors)):
        return False
    is_in_place = name.endswith("_") and not name.endswith("__")
    if any(each.ndim and not on_gpu(each) for each in tensors) or (is_in_place and not on_gpu(tensors[0])):
        raise RuntimeError(f"{name}: expected all tensors to be on the same device")
    return True


@contextmanager
def pretend_cuda():
    """In here `best_device` gives the pretend GPU, in every thread."""
    run = threading.Thread.run

    def run_pretending(thread):  # a mode belongs to one thread
        with PretendCuda():
            run(thread)

    with pytest.MonkeyPatch.context() as patch, PretendCuda():
        patch.setattr(torch, "Generator", Generator)
        patch.setattr(threading.Thread, "run", run_pretending)
        patch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
        patch.setattr(torch.cuda, "get_device_name", lambda: "a pretend GPU")
        patch.setattr(devices, "has_bfloat16", lambda _: False)
        # Only `best_device` is deceived. Other modules have the real function, and leave CUDA's generators alone.
        patch.setattr(devices, "gpu_problem", lambda: None)
        yield
