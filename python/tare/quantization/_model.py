"""Quantizing whole PyTorch models. The `_torch` modules import it, so they load late."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from tare import _native
from tare._text import Printable
from tare.checkpointing._chain import budget_text
from tare.core._point import Metric
from tare.core._run import Run
from tare.quantization._plan import Plan
from tare.quantization._scheme import GGUF_FORMATS

Model = TypeVar("Model")


@dataclass(frozen=True, kw_only=True)
class Evaluation(Printable):
    """`evaluation["q8_0"]` has that row's metrics, by name."""

    run: Run = field(repr=False)
    # For each scheme, an estimate of the damage of each layer, the worst first.
    layers: dict[str, dict[str, float]] = field(repr=False)
    _plan: Plan | str = field(repr=False)  # or why there is none

    @property
    def plan(self) -> Plan:
        if isinstance(self._plan, str):
            raise ValueError(f"there is no plan: {self._plan}")
        return self._plan

    def __getitem__(self, scheme: str) -> dict[str, Metric]:
        return {point.tags["scheme"]: point.metrics for point in self.run.points}[scheme]

    def to_run(self) -> Run:
        return self.run

    def __str__(self) -> str:
        return str(self.run)


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `evaluate`."""

    schemes: tuple[str, ...]
    variants: Mapping[str, Any]
    max_damage: float | None
    max_size: str | None
    outputs: str | None
    workload: Callable[[Any], object] | None
    layers: bool
    max_time: float
    progress: bool
    name: str

    @property
    def wants_plan(self) -> bool:
        return self.max_damage is not None or self.max_size is not None


def quantize(model: Model, scheme: str | Mapping[str, str]) -> Model:
    """Runs the linear layers of a model on the CPU with tare's kernels, and frees their weights.

    It changes the model in place, and returns it. `scheme` is a name, or a `Plan`.
    """
    from tare.quantization._torch_layers import quantize_layers

    quantize_layers(model, scheme)
    return model


def evaluate(
    model: Any,
    batches: Any,
    schemes: Iterable[str] = GGUF_FORMATS,
    *,
    variants: Mapping[str, Any] | None = None,
    max_damage: float | None = None,
    max_size: int | float | str | None = None,
    outputs: Literal["logits", "embeddings"] | None = None,
    workload: Callable[[Any], object] | None = None,
    layers: bool = True,
    max_time: float = 4,
    progress: bool = True,
    name: str | None = None,
) -> Evaluation:
    """The size, time and damage of each scheme on these inputs. The model is left as it was.

    A batch is a tensor, or a tuple or a dict of arguments. Each of `variants` is another model, or
    a function that makes one from a copy of this one. With `max_damage` or `max_size` it also
    chooses a scheme for each layer. See docs/ml/quantized-models.md.
    """
    from tare.quantization._torch_evaluation import Evaluator

    names = map(_native.scheme_name, [schemes] if isinstance(schemes, str) else schemes)
    request = Request(
        schemes=tuple(each for each in dict.fromkeys(names) if each != "fp32"),
        variants=variants or {},
        max_damage=max_damage,
        max_size=None if max_size is None else budget_text(max_size),
        outputs=outputs,
        workload=workload,
        layers=layers,
        max_time=max_time,
        progress=progress,
        name=name or getattr(model, "name_or_path", "") or type(model).__name__,
    )
    _check(request)
    return Evaluator(model, batches, request).run()


def _check(request: Request) -> None:
    if request.outputs not in (None, "logits", "embeddings"):
        raise ValueError(f"outputs is {request.outputs!r}: it must be 'logits' or 'embeddings'")
    if not request.max_time > 0 or not (request.max_damage is None or request.max_damage > 0):
        raise ValueError("max_time and max_damage must be above zero")
    if request.wants_plan and not (request.schemes and request.layers):
        raise ValueError("a plan needs schemes to choose from, and layers=True")
    if taken := {*request.schemes, "fp32", "plan"} & request.variants.keys():
        raise ValueError(f"the variant {taken.pop()!r} needs a name that no other row has")
