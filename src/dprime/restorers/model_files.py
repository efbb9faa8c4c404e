"""A user's model, from Python code, a torch.export file or an ONNX file."""

import inspect
import os
import pickle
import zipfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from dprime.errors import DprimeError
from dprime.restorers.user_model import Axis, Exported, Model
from dprime.restorers.user_restorers import PythonRestorer

PREFIX = "model.function."  # where a restorer holds the user's network
ONNX_TYPES = {"tensor(float)": "float32", "tensor(double)": "float64", "tensor(float16)": "float16"}


def from_python(restorer: PythonRestorer) -> Model:
    """Its `source` names a network, a class or function that makes one from `options`, or a function of images."""
    model = Model(_function_of_images(restorer.source_name, restorer.loaded, restorer.options))
    if restorer.weights:
        load_weights(model, str(restorer.weights), restorer.weights_key)
    if has_short_weights(model):
        model.float()
    return model


def has_short_weights(module: nn.Module) -> bool:
    """In 16 bits, a model's input alone would lose a faint signal."""
    return any(each.dtype in (torch.float16, torch.bfloat16) for each in module.parameters())


def _function_of_images(source: str, named: Any, options: Mapping[str, Any]) -> Any:
    if isinstance(named, nn.Module):
        return named
    try:
        inspect.signature(named).bind(**options)
    except TypeError as error:
        if inspect.isclass(named) or not callable(named):
            raise DprimeError(f"{source} cannot be built from the options {dict(options)}: {error}.") from None
        return partial(named, **options)  # it still lacks an argument: the images
    return named(**options)


def from_export(file: str) -> Model:
    try:
        with zipfile.ZipFile(file) as archive:
            names = [Path(name).name for name in archive.namelist()]
        if "data.pkl" in names:
            raise DprimeError("it was written by torch.save or TorchScript, not by torch.export.save")
        if any(name.startswith(("custom_obj_", "opaque_obj_")) for name in names):
            raise DprimeError("it holds pickled objects, which could run any code")
        # Otherwise torch falls back on unpickling whatever it does not know.
        with patch.dict(os.environ, TORCH_FORCE_WEIGHTS_ONLY_LOAD="1"):
            program = torch.export.load(file)
    except (DprimeError, zipfile.BadZipFile, pickle.UnpicklingError, RuntimeError) as error:
        raise DprimeError(f"{file} cannot be loaded as a torch.export program: {_cause(error)}.") from None
    inputs = [node for node in program.graph.nodes if node.name in program.graph_signature.user_inputs]
    _check_one_input(file, len(inputs))
    return Exported(program.module(), [_axis(size, program.range_constraints) for size in inputs[0].meta["val"].shape])


def _axis(size: Any, constraints: Mapping[Any, Any]) -> Axis:
    if isinstance(size, int) or (bounds := constraints.get(size.node.expr)) is None:
        return Axis.of(size)
    # torch states a least size of 2 where it means any.
    return Axis(int(bounds.lower) if bounds.lower > 2 else 1, int(bounds.upper) if bounds.upper < 2**31 else None)


def from_onnx(file: str) -> Model:
    try:
        import onnxruntime
    except ImportError:
        raise DprimeError("An ONNX model needs onnxruntime: install dprime with its extra 'onnx'.") from None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # TF32 would round a pixel by more than some tasks' noise.
    has_cuda = "CUDAExecutionProvider" in onnxruntime.get_available_providers()
    cuda = [("CUDAExecutionProvider", {"use_tf32": 0})] if has_cuda else []
    try:
        session = onnxruntime.InferenceSession(file, options, providers=[*cuda, "CPUExecutionProvider"])
    except Exception as error:  # its errors share no other base
        raise DprimeError(f"{file} cannot be loaded as an ONNX model: {_cause(error)}.") from None
    _check_one_input(file, len(session.get_inputs()))
    (given,) = session.get_inputs()
    if given.type not in ONNX_TYPES:
        raise DprimeError(f"{file} takes a {given.type}. Whole numbers would round a faint signal away.")

    def run(images: Tensor) -> Any:
        return session.run(None, {given.name: images.cpu().numpy().astype(ONNX_TYPES[given.type])})

    return Model(run, [Axis.of(size) for size in given.shape])


def load_weights(model: Model, file: str, key: str | None) -> None:
    """From a .safetensors file, or the tensors of a torch.save file, whose pickled code is never run."""
    if not isinstance(model.function, nn.Module):
        raise DprimeError(f"{file} cannot be loaded into a plain function. Name a torch.nn.Module as the source.")
    try:
        saved: Any = load_file(file) if file.endswith(".safetensors") else torch.load(file, "cpu", weights_only=True)
    except (pickle.UnpicklingError, SafetensorError, RuntimeError, EOFError):
        raise DprimeError(
            f"{file} is damaged, or holds more than tensors, which could run any code. Save the weights with "
            "torch.save(model.state_dict(), ...), or as .safetensors."
        ) from None
    found = {name: part for name, part in saved.items() if _is_weights(part)} if isinstance(saved, dict) else {}
    if key or not _is_weights(saved):
        if (key not in found) if key else (len(found) != 1):
            raise DprimeError(f"{file} holds weights under {list(found) or 'no key'}. Set weights_key to one of them.")
        saved = found[key or next(iter(found))]
    if not saved.keys() & model.function.state_dict().keys():  # as DataParallel and torch.compile name them
        saved = {name.removeprefix("module.").removeprefix("_orig_mod."): value for name, value in saved.items()}
    if ours := users_weights(saved):  # as format 1 stored the networks that it trained
        saved = ours
    try:
        model.function.load_state_dict(saved)
    except RuntimeError as error:
        raise DprimeError(f"{file} does not fit the network: {' '.join(str(error).split())[:400]}") from None


def users_weights(state: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The part of a restorer's state that is the user's network's, under that network's names."""
    return {name.removeprefix(PREFIX): value for name, value in state.items() if name.startswith(PREFIX)}


def _is_weights(value: object) -> bool:
    return isinstance(value, dict) and bool(value) and all(isinstance(each, Tensor) for each in value.values())


def _check_one_input(file: str, count: int) -> None:
    if count != 1:
        raise DprimeError(f"{file} has {count} inputs. A restorer takes one: the images.")


def _cause(error: Exception) -> str:
    return str(error).strip().splitlines()[0].rstrip(".")
