"""A pretend GPU. Numbers stay in the CPU's memory, and a set remembers which storages are meant to be on "cuda".

It fails where CUDA would: on an operation that mixes devices, on NumPy's reading a device tensor, and on a CPU
generator for one. Its ``index_add`` adds in any order, as atomic sums do. It says nothing of speed.
"""

import weakref
from contextlib import contextmanager
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from zeroc.io import models

CUDA = torch.device("cuda", 0)


class PretendGpu(TorchFunctionMode):
    def __init__(self, seed):
        super().__init__()
        self.held, self.operations, self.transfers = weakref.WeakSet(), 0, 0
        self.generator = torch.Generator().manual_seed(seed)

    def has(self, value):
        return isinstance(value, torch.Tensor) and value.untyped_storage() in self.held

    def keep(self, result):
        self.held.update(each.untyped_storage() for each in tree_leaves(result) if isinstance(each, torch.Tensor))
        return result

    def placed(self, tensor, on_gpu):
        if on_gpu != self.has(tensor):
            self.transfers, tensor = self.transfers + 1, tensor.clone()
        return self.keep(tensor) if on_gpu else tensor

    def converted(self, tensor, *where, **options):
        """Do what ``Tensor.to`` does."""
        if where and isinstance(where[0], torch.Tensor):
            return self.placed(tensor.to(where[0].dtype), self.has(where[0]))
        device, dtype, *_ = torch._C._nn._parse_to(*where, **options)
        on_gpu = self.has(tensor) if device is None else device.type == "cuda"
        result = tensor.to(dtype or tensor.dtype)
        return self.placed(self.keep(result) if self.has(tensor) else result, on_gpu)

    def __torch_function__(self, function, types, arguments=(), options=None):
        options, name = dict(options or {}), getattr(function, "__name__", "")
        if name == "__get__" and self.has(arguments[0]):
            answers = {"device": CUDA, "is_cuda": True, "is_cpu": False}
            return (
                answers[asked] if (asked := function.__self__.__name__) in answers else self.keep(function(*arguments))
            )
        if name == "to":
            return self.converted(*arguments, **options)
        if name in ("cpu", "cuda"):
            return self.placed(arguments[0], name == "cuda")
        tensors = [each for each in tree_leaves((arguments, options)) if isinstance(each, torch.Tensor)]
        there = list(map(self.has, tensors))
        if name != "_parse_to" and options.get("device") is not None:
            on_gpu, options["device"] = torch.device(options["device"]).type == "cuda", "cpu"
            assert not (on_gpu and options.get("generator")), "a CPU generator for a GPU tensor"
            made = function(*arguments, **options)
            sent = name in ("tensor", "as_tensor", "asarray", "new_tensor")  # Other factories fill it where it lies.
            return self.placed(made, on_gpu) if sent or not on_gpu else self.keep(made)
        if not any(there) or name in ("__set__", "_has_compatible_shallow_copy_type", "copy_", "backward"):
            return function(*arguments, **options)
        assert name not in ("numpy", "__array__"), "NumPy cannot read a GPU tensor"
        if name in ("__getitem__", "__setitem__"):
            assert there[0], "a GPU index into a CPU tensor"
        else:
            assert all(on or not each.ndim for on, each in zip(there, tensors, strict=True)), f"{name} mixes devices"
        if name == "index_add":
            base, axis, index, values = arguments
            assert values.element_size() >= 4, "an atomic sum in half precision"
            order = torch.randperm(len(index), generator=self.generator)
            arguments = base, axis, index[order], values.index_select(axis, order)
        self.operations += 1
        return self.keep(function(*arguments, **options))


class HostWaits(TorchDispatchMode):
    """Lists the operations that would make the host wait for a GPU: to read a value or a size, or to send Python's."""

    NAMES = frozenset(
        {"_local_scalar_dense", "nonzero", "masked_select", "_unique2", "bincount", "lift_fresh", "equal"}
    )

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        name, options = function.overloadpacket.__name__, options or {}
        indices = arguments[1] if name in ("index", "index_put", "index_put_") else ()
        by_mask = any(each is not None and each.dtype == torch.bool for each in indices)
        unsized = name == "repeat_interleave" and options.get("output_size") is None
        if name in self.NAMES or name == "_linalg_check_errors" or by_mask or unsized:
            self.seen.append(name)
        return function(*arguments, **options)


@contextmanager
def pretend_gpu(seed=0):
    answers = {"is_available": lambda: True, "device_count": lambda: 1}
    models._load.cache_clear()
    try:
        with mock.patch.multiple(torch.cuda, **answers), PretendGpu(seed) as gpu:
            yield gpu
    finally:
        models._load.cache_clear()
