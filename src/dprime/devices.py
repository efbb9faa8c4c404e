"""Where work runs, and in what precision."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
_CORES = ContextVar("cores", default=1)  # that `ahead` has on a CPU


def best_device() -> torch.device:
    """The GPU if there is one. It is named in the job's log."""
    if not torch.cuda.is_available():
        print(f"Device: CPU, {torch.get_num_threads() * _CORES.get()} thread(s)")
        return torch.device("cpu")
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False  # for good: threads would race on `exact_convolutions`
    print(f"Device: {torch.cuda.get_device_name()}")
    return torch.device("cuda")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def low_precision(device: torch.device, enabled: bool) -> AbstractContextManager[object]:
    """bfloat16 for the inside of a network, whose input must already be centred."""
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and has_bfloat16(device))


def exact_convolutions() -> AbstractContextManager[object]:
    """cuDNN's default, TF32, rounds a pixel near 50 by more than some tasks' noise."""
    return torch.backends.cudnn.flags(enabled=True, benchmark=torch.backends.cudnn.benchmark, allow_tf32=False)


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


def ahead(function: Callable[[Item], Result], items: Iterable[Item], device: torch.device) -> Iterator[Result]:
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


def across_cores(function: Callable[[Item], None], items: Sequence[Item], device: torch.device) -> None:
    """Call `function` on each item, a core to an item. Many small operations scale poorly within torch."""
    if device.type != "cpu" or min(torch.get_num_threads(), len(items)) < 2:
        for item in items:
            function(item)
        return
    with a_core_to_an_item():
        deque(ahead(function, items, device), maxlen=0)


def in_batches(function: Callable[..., torch.Tensor], *images: torch.Tensor) -> torch.Tensor:
    """Apply `function` to as many images at a time as suit a CPU's cache, or a GPU's memory."""
    pixels = 2**21 if images[0].is_cuda else 2**16
    batch = max(1, pixels // images[0].shape[1:].numel())
    return torch.cat([function(*part) for part in zip(*(each.split(batch) for each in images), strict=True)])
