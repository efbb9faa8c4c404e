"""Where work runs, and in what precision."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import torch

_CORES = ContextVar("cores", default=1)  # that `ahead` has on a CPU
_BACKENDS: Any = torch.backends
_PRECISIONS = (_BACKENDS.cuda.matmul, _BACKENDS.cudnn.conv, _BACKENDS.mkldnn.matmul, _BACKENDS.mkldnn.conv)


def default_device() -> torch.device:
    """The GPU if there is one that works."""
    return torch.device("cpu" if gpu_problem() else "cuda")


def best_device() -> torch.device:
    """The same for a job, whose process it also sets up. It is named in the job's log."""
    turn_off_tf32()
    if gpu_problem():
        print(f"Device: CPU, {torch.get_num_threads() * _CORES.get()} thread(s)")
        return torch.device("cpu")
    torch.backends.cudnn.benchmark = True
    print(f"Device: {torch.cuda.get_device_name()}")
    return torch.device("cuda")


@cache
def gpu_problem() -> str | None:
    """Why this torch cannot compute on a GPU, if it cannot. It counts a GPU that is too old for it as available."""
    if not torch.cuda.is_available():
        return "finds no working driver or device" if torch.version.cuda else "was built without CUDA"
    try:
        ones = torch.ones(1, 1, 4, 4, device="cuda")
        torch.nn.functional.conv2d(ones @ ones, ones).item()  # torch's own kernels, cuBLAS's and cuDNN's
    except torch.OutOfMemoryError:  # it works, and the job will say that it is full
        pass
    except RuntimeError as error:
        return f"cannot compute on it ({str(error).strip().splitlines()[0]})"
    return None


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    is_allowed = torch.backends.cpu.get_cpu_capability() == "AVX512"  # ATEN_CPU_CAPABILITY may hold torch to less
    return is_allowed and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def low_precision(device: torch.device, enabled: bool) -> AbstractContextManager[object]:
    """bfloat16 for the inside of a network, whose input must already be centred."""
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and has_bfloat16(device))


def turn_off_tf32() -> None:
    """For the rest of the process. TF32 rounds a pixel near 50 by more than some tasks' noise."""
    for backend in (_BACKENDS, _BACKENDS.cudnn, *_PRECISIONS):
        backend.fp32_precision = "none"
    # torch has these older switches too, and raises if they disagree with the newer ones.
    torch.set_float32_matmul_precision("highest")
    torch.backends.cudnn.allow_tf32 = False


@contextmanager
def full_precision() -> Iterator[None]:
    """Without TF32 in here, and as the caller had it afterwards. In a job it is off already, so threads cannot race."""
    before = products, convolutions, cpu_products, _ = [each.fp32_precision for each in _PRECISIONS]
    if not {"tf32", "bf16"} & {*before}:
        yield
        return
    turn_off_tf32()
    try:
        yield
    finally:
        if products == "tf32":
            torch.set_float32_matmul_precision("medium" if cpu_products == "bf16" else "high")
        torch.backends.cudnn.allow_tf32 = convolutions == "tf32"
        for backend, precision in zip(_PRECISIONS, before, strict=True):
            backend.fp32_precision = precision


@contextmanager
def a_core_to_an_item() -> Iterator[None]:
    """Rounding within torch varies with its threads. In here it has one, and `ahead` spreads items over the cores."""
    cores = torch.get_num_threads()
    token = _CORES.set(cores)
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(cores)
        _CORES.reset(token)


def ahead[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], device: torch.device
) -> Iterator[Result]:
    """`map`, in order. For a GPU, threads work a few items ahead, so that it does not wait on the host."""
    workers = min(8, _CORES.get() if device.type == "cpu" else int(os.environ.get("OMP_NUM_THREADS", 4)))
    if device.type == "cpu" and workers == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(torch.get_num_threads(),)) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def across_cores[Item](function: Callable[[Item], None], items: Sequence[Item], device: torch.device) -> None:
    """Call `function` on each item, a core to an item. Many small operations scale poorly within torch."""
    if device.type != "cpu" or min(torch.get_num_threads(), len(items)) < 2:
        for item in items:
            function(item)
        return
    with a_core_to_an_item():
        deque(ahead(function, items, device), maxlen=0)


def in_batches(function: Callable[..., torch.Tensor], *images: torch.Tensor, light: bool = False) -> torch.Tensor:
    """Apply `function` to as many images at a time as suit a CPU's cache, or a GPU's memory.

    A `light` function holds only a few values for each pixel, so more images fit the cache.
    """
    batch = batch_size(images[0].shape[1:].numel(), images[0].device, light=light)
    return torch.cat([function(*part) for part in zip(*(each.split(batch) for each in images), strict=True)])


def batch_size(pixels: int, device: torch.device, *, light: bool = False) -> int:
    """How many images of that many pixels `in_batches` takes at a time."""
    most = 2**21 if device.type == "cuda" else 2**18 if light else 2**16
    return max(1, most // pixels)
