"""A linear layer that runs on tare's kernels."""

import ctypes
import threading
import warnings
from functools import cache
from typing import Any, NoReturn

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from tare import _native

_multipliers = threading.local()  # each has scratch memory, so threads cannot share one


@cache
def _torch_threads() -> int | None:
    """PyTorch's OpenMP threads spin between operators, so threads of tare's own would compete."""
    run_parallel = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)
    return ctypes.cast(run_parallel, ctypes.c_void_p).value if run_parallel else None


def _multiplier() -> "_native._Multiplier":
    threads = torch.get_num_threads()
    if getattr(_multipliers, "threads", None) != threads:
        _multipliers.own = _native.open_multiplier(threads, None, _torch_threads())
        _multipliers.threads = threads
    own: _native._Multiplier = _multipliers.own
    return own


class PackedWeights:
    """Never changes, so copies of a model share it."""

    def __init__(self, weights: Tensor, scheme: str) -> None:
        floats = weights.detach().float().contiguous()
        self.scheme, (self.rows, self.columns) = scheme, floats.shape
        self._matrix, self.nbytes = _native.quantize(
            scheme, floats.data_ptr(), self.rows, self.columns, 0
        )

    def decode(self) -> Tensor:
        out = torch.empty(self.rows, self.columns, dtype=torch.float32, device="cpu")
        _native.dequantize(out.data_ptr(), self._matrix)
        return out

    def multiply(self, inputs: Tensor) -> Tensor:
        """In float32. Contiguous inputs in that type are read where they are."""
        shape = inputs.shape
        if not inputs.is_cpu or not shape or shape[-1] != self.columns:
            raise RuntimeError(
                f"a quantized layer takes rows of {self.columns} on the CPU, "
                f"not {tuple(shape)} on {inputs.device}"
            )
        if torch._C._get_tracing_state():
            raise RuntimeError("torch.jit.trace cannot record tare's kernels")
        if inputs.dtype is not torch.float32 or not inputs.is_contiguous():
            inputs = inputs.float().contiguous()
        out = inputs.new_empty((*shape[:-1], self.rows))
        batch = inputs.numel() // self.columns
        _native.multiply(out.data_ptr(), _multiplier(), self._matrix, inputs.data_ptr(), batch)
        return out

    def __deepcopy__(self, memo: object) -> "PackedWeights":
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a quantized model cannot be pickled: save the original and quantize it again"
        )


class _Product(torch.autograd.Function):  # type: ignore[misc]
    """Gradients reach earlier layers, as if the inputs had not been rounded."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, packed: PackedWeights) -> Tensor:
        context.packed = packed
        return packed.multiply(inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient @ context.packed.decode(), None


class _LazyWeight(Tensor):  # type: ignore[misc]
    """Has a weight's shape and type, which models look at. Its values are decoded when used."""

    layer: "QuantizedLinear"

    @staticmethod
    def __new__(cls: Any, layer: "QuantizedLinear") -> Any:
        shape = layer.out_features, layer.in_features
        weight = Tensor._make_wrapper_subclass(
            cls,
            shape[::-1] if layer.is_transposed else shape,
            dtype=layer.weight_dtype,
            device="cpu",
        )
        weight.layer = layer
        return weight

    @classmethod
    def __torch_function__(
        cls, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        """Having this also turns off the fused path of nn.TransformerEncoderLayer."""
        with torch._C.DisableTorchFunctionSubclass():
            return function(*args, **kwargs or {})

    @classmethod
    def __torch_dispatch__(
        cls, operator: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if operator._schema.is_mutable and isinstance(args[0], cls):
            raise RuntimeError("the weight of a quantized layer cannot be changed in place")
        warnings.warn(
            "a quantized weight was used outside its layer, and decoding it for that is slow",
            stacklevel=2,
        )
        args, kwargs = tree_map_only(
            cls, lambda weight: weight.layer.decode(), (args, kwargs or {})
        )
        return operator(*args, **kwargs)


class QuantizedLinear(nn.Module):  # type: ignore[misc]
    """A layer takes this class in place, and so keeps its hooks and every reference to it."""

    packed: PackedWeights
    is_transposed: bool  # its weight was inputs x outputs
    weight_dtype: torch.dtype
    in_features: int
    out_features: int
    bias: Tensor | None

    @staticmethod
    def convert(layer: Any, packed: PackedWeights, is_transposed: bool) -> None:
        layer.weight_dtype = layer.weight.dtype
        del layer.weight
        layer.__class__ = QuantizedLinear
        layer.packed, layer.is_transposed = packed, is_transposed
        layer.out_features, layer.in_features = packed.rows, packed.columns

    @property
    def weight(self) -> Tensor:
        return _LazyWeight(self)

    def decode(self) -> Tensor:
        weights = self.packed.decode().to(self.weight_dtype)
        return weights.T.contiguous() if self.is_transposed else weights

    def forward(self, input: Tensor) -> Tensor:
        if torch.compiler.is_compiling():
            return torch.compiler.disable(self._run)(input)
        return self._run(input)

    def _run(self, inputs: Tensor) -> Tensor:
        if inputs.requires_grad and torch.is_grad_enabled():
            out: Tensor = _Product.apply(inputs, self.packed)
        else:
            out = self.packed.multiply(inputs)
        if (bias := self._parameters.get("bias")) is not None:
            out += bias
        return out if inputs.dtype is torch.float32 else out.to(inputs.dtype)

    def extra_repr(self) -> str:
        return f"{self.in_features}, {self.out_features}, scheme={self.packed.scheme}"

    def _save_to_state_dict(self, destination: Any, prefix: str, keep_vars: bool) -> None:
        destination[prefix + "weight"] = self.decode()
        super()._save_to_state_dict(destination, prefix, keep_vars)

    def _load_from_state_dict(self, state: Any, prefix: str, *rest: Any) -> None:
        _, _, missing, _, errors = rest
        if (weights := state.pop(prefix + "weight", None)) is None:
            missing.append(prefix + "weight")
        elif weights.shape != self.weight.shape:
            errors.append(
                f"size mismatch for {prefix}weight: {weights.shape}, not {self.weight.shape}"
            )
        else:
            weights = weights.cpu()
            self.packed = PackedWeights(
                weights.T if self.is_transposed else weights, self.packed.scheme
            )
        super()._load_from_state_dict(state, prefix, *rest)
