"""Finding a model's linear layers, converting them, and counting its bytes."""

import copy
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import Tensor, nn

from tare import _native
from tare.quantization._torch_linear import PackedWeights, QuantizedLinear


def _is_transposed(layer: nn.Module) -> bool:
    """GPT-2's Conv1D is a linear layer whose weight is inputs x outputs."""
    return type(layer).__name__ == "Conv1D" and hasattr(layer, "nf")


def _is_plain(layer: nn.Module) -> bool:
    """Its weight is an ordinary one, which only an ordinary forward uses."""
    weight = layer._parameters.get("weight")
    return (
        (type(layer).forward is nn.Linear.forward or _is_transposed(layer))
        and "forward" not in vars(layer)
        and not isinstance(layer, nn.modules.linear.NonDynamicallyQuantizableLinear)
        and type(weight) is nn.Parameter
        and weight.is_floating_point()
        and weight.ndim == 2
        and weight.numel() > 0
    )


def linear_layers(model: Any) -> dict[str, Any]:
    """Those that can be converted, by name."""
    if not isinstance(model, nn.Module):
        raise TypeError(f"expected a torch.nn.Module, not {type(model).__name__}")
    layers: dict[str, Any] = {name: each for name, each in model.named_modules() if _is_plain(each)}
    for name, layer in layers.items():
        if not layer.weight.is_cpu:
            raise ValueError(
                f"{name} is on {layer.weight.device}, but tare's kernels run on the CPU"
            )
    return layers


def why_no_layers(model: nn.Module) -> str:
    if any(isinstance(each, QuantizedLinear) for each in model.modules()):
        return f"this {type(model).__name__} is quantized already"
    return f"this {type(model).__name__} has no plain linear layers"


def doubts_about_coverage(model: nn.Module, layers: Mapping[str, Any]) -> Iterator[str]:
    others = [
        name
        for name, each in model.named_modules()
        if isinstance(each, nn.Linear) and name not in layers
    ]
    if others:
        yield (
            f"Some linear layers stay as they are ({len(others)}, such as {others[0]}): "
            "a subclass, a wrapper or nn.MultiheadAttention uses their weights in its own way."
        )
    covered = sum(each.numel() for each in {layer.weight for layer in layers.values()})
    if (share := covered / sum(each.numel() for each in model.parameters())) < 0.25:
        yield f"Linear layers are a small part of this model, with {share:.1%} of its weights."


def pack_layers(layers: Mapping[str, Any], schemes: Mapping[str, str]) -> dict[str, PackedWeights]:
    def pack(name: str) -> PackedWeights:
        layer = layers[name]
        try:
            return PackedWeights(
                layer.weight.T if _is_transposed(layer) else layer.weight, schemes[name]
            )
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None

    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        return dict(zip(schemes, pool.map(pack, schemes), strict=True))


def convert_layers(model: nn.Module, packed: Mapping[str, PackedWeights]) -> None:
    for name, weights in packed.items():
        layer = model.get_submodule(name)
        QuantizedLinear.convert(layer, weights, _is_transposed(layer))


def quantize_layers(model: Any, scheme: str | Mapping[str, str]) -> None:
    """All are packed before any is converted, so that a failure leaves the model as it was."""
    layers = linear_layers(model)
    if not isinstance(scheme, str | Mapping):
        raise TypeError(f"the scheme must be a name or a plan, not {type(scheme).__name__}")
    schemes = (
        dict.fromkeys(layers, _native.scheme_name(scheme)) if isinstance(scheme, str) else scheme
    )
    if not layers:
        raise ValueError(f"there is nothing to quantize: {why_no_layers(model)}")
    if unknown := [name for name in schemes if name not in layers]:
        raise ValueError(
            f"the plan names {unknown[0]!r}, which is no plain linear layer of this model"
        )
    for doubt in doubts_about_coverage(model, layers) if isinstance(scheme, str) else ():
        warnings.warn(doubt, stacklevel=3)
    if not schemes:
        warnings.warn("the plan names no layer, so nothing was quantized", stacklevel=3)
    convert_layers(model, pack_layers(layers, schemes))


def frozen_view(model: nn.Module) -> nn.Module:
    """A copy in evaluation mode, whose modules are its own and whose weights are shared."""
    shared: dict[int, object] = {
        id(each): nn.Parameter(each.detach(), requires_grad=False) for each in model.parameters()
    }
    for module in model.modules():  # such as the weight of weight_norm, which cannot be copied
        shared |= {
            id(each): each.detach() for each in vars(module).values() if isinstance(each, Tensor)
        }
    return copy.deepcopy(model, shared).eval()


def _plain_tensors(value: Any) -> Iterator[Tensor]:
    """Within what torchao and torch.ao keep in a state_dict."""
    if hasattr(value, "__tensor_flatten__"):
        value = [getattr(value, name) for name in value.__tensor_flatten__()[0]]
    if isinstance(value, Tensor):
        yield value
    for each in value if isinstance(value, list | tuple) else ():
        yield from _plain_tensors(each)


def bytes_of(model: nn.Module) -> int:
    """Of its weights and saved buffers. What is tied counts once."""
    state: dict[str, Any] = {}
    packed = 0
    for name, module in model.named_modules():
        if isinstance(module, QuantizedLinear):
            packed += module.packed.nbytes
            state[name] = module.bias
        else:
            module._save_to_state_dict(state, name + ".", True)
    tensors = list(_plain_tensors(list(state.values())))
    return packed + sum(
        {each.data_ptr(): each.numel() * each.element_size() for each in tensors}.values()
    )


def own_bytes(model: nn.Module, layers: Mapping[str, Any]) -> dict[str, int]:
    """What converting each layer frees: nothing, if its weight is tied to another."""
    users: dict[int, int] = {}
    for module in model.modules():
        for each in module.parameters(recurse=False):
            users[each.data_ptr()] = users.get(each.data_ptr(), 0) + 1
    return {
        name: layer.weight.nbytes if users[layer.weight.data_ptr()] == 1 else 0
        for name, layer in layers.items()
    }
