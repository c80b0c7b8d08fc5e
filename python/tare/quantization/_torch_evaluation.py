"""Runs each variant of a model beside the original. One variant exists at a time."""

import copy
import ctypes
import math
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import torch

from tare import _native
from tare._arrays import pack
from tare._progress import Progress
from tare._text import quantity
from tare.core._run import Run, run_from_json
from tare.profiling._calls import compare_calls
from tare.quantization import _torch_layers as layers
from tare.quantization._mix import Damage, SchemeCosts, Search
from tare.quantization._model import Evaluation, Request
from tare.quantization._plan import Plan
from tare.quantization._torch_linear import PackedWeights
from tare.quantization._torch_outputs import Outputs, batches_of
from tare.quantization._torch_sensitivity import Sensitivity

_FEWEST_ROUNDS, _MOST_ROUNDS = 4, 100
_SPARE_BYTES = 64 << 20  # that may be used beside the smallest model
_STEPS_OF_A_PLAN = 6  # about


@dataclass
class _Row:
    scheme: str
    size: int
    damage: "_native._Damage"
    times: tuple[float, ...] = ()
    original_times: tuple[float, ...] | None = None
    layers: dict[str, float] = field(default_factory=dict)


@contextmanager
def _evaluating(model: torch.nn.Module) -> Iterator[None]:
    modes = [(each, each.training) for each in model.modules()]
    try:
        for each, _ in modes:  # an exported model refuses eval()
            each.training = False
        yield
    finally:
        for each, was_training in modes:
            each.training = was_training


class Evaluator:
    def __init__(self, model: Any, batches: Any, request: Request) -> None:
        found = layers.linear_layers(model)
        if request.schemes and not found:
            raise ValueError(f"there is nothing to quantize: {layers.why_no_layers(model)}")
        self._given, self._model, self._request = model, layers.frozen_view(model), request
        self._layers = {name: self._model.get_submodule(name) for name in found}
        self._bytes, self._batches = layers.bytes_of(model), batches_of(batches)
        self._max_bytes = (
            _native.parse_size(request.max_size, self._bytes) if request.max_size else math.inf
        )
        self._timed = request.workload or self._batches[0].call
        if request.wants_plan and len(self._batches) == 1:
            self._batches = self._batches[0].halves()
        if request.wants_plan and len(self._batches) == 1:
            raise ValueError(
                "a plan needs two inputs or more: some to choose on, and some to confirm on"
            )
        self._spare_bytes = max(self._bytes // 2, _SPARE_BYTES)
        self._kept: dict[int, Outputs] = {}
        self._warnings = list(layers.doubts_about_coverage(model, found)) if request.schemes else []
        self._notes: dict[str, str] = {}
        steps = (
            2
            + 3 * len(request.schemes)
            + 2 * len(request.variants)
            + _STEPS_OF_A_PLAN * request.wants_plan
        )
        self._progress = Progress(steps, request.progress)

    def run(self) -> Evaluation:
        with closing(self._progress), torch.no_grad(), torch.random.fork_rng([]):
            sensitivity = self._find_sensitivity()
            self._step("the original")
            original = _Row(
                self._precision(), self._bytes, self._damage_of(None, range(len(self._batches)))
            )
            costs: dict[str, SchemeCosts] = {}
            rows = [self._try_scheme(each, sensitivity, costs) for each in self._request.schemes]
            del sensitivity
            rows += [self._try_variant(*each) for each in self._request.variants.items()]
            plan = self._find_plan(costs, rows)
            timed = rows or [self._time(replace(original), self._model)]
        original.times = tuple(each for row in timed for each in row.original_times or ())
        by_damage = {
            row.scheme: dict(sorted(row.layers.items(), key=lambda each: -each[1]))
            for row in rows
            if row.layers
        }
        return Evaluation(run=self._to_run([original, *rows]), layers=by_damage, _plan=plan)

    def _step(self, name: str) -> None:
        """glibc keeps what a step freed, of which the next step reuses little."""
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
        self._progress.step(name)

    def _precision(self) -> str:
        names = {torch.bfloat16: "bf16", torch.float16: "fp16", torch.float64: "fp64"}
        largest = max(self._model.parameters(), key=torch.numel, default=torch.empty(0))
        return names.get(largest.dtype, "fp32")

    def _find_sensitivity(self) -> Sensitivity | None:
        self._step("following gradients")
        if not (self._request.layers and self._request.schemes):
            return None
        batches = self._batches[:: 2 if self._request.wants_plan else 1]
        try:
            return Sensitivity(
                self._model, self._layers, batches, self._request.outputs, self._spare_bytes
            )
        except RuntimeError as error:
            self._reference(0)  # which raises if the model cannot run at all
            cause = str(error).partition("\n")[0]
            self._warnings.append(
                f"The layers' shares are unknown, since the model gave no gradients: {cause}"
            )
            return None

    def _reference(self, index: int) -> Outputs:
        """The original's outputs are kept as far as memory allows."""
        outputs = self._kept.get(index) or Outputs(
            self._model, self._batches[index], self._request.outputs
        )
        if sum(each.values.nbytes for each in (outputs, *self._kept.values())) <= self._spare_bytes:
            self._kept[index] = outputs
        return outputs

    def _damage_of(self, variant: Any, indices: Iterable[int]) -> "_native._Damage":
        """None is the original."""
        damage = _native.new_damage()
        for index in indices:
            reference = self._reference(index)
            reference.add_to(
                damage,
                reference
                if variant is None
                else Outputs(variant, self._batches[index], self._request.outputs),
            )
        return damage

    def _time(self, row: _Row, variant: Any) -> _Row:
        self._step(f"timing {row.scheme}")
        calls = partial(self._timed, self._model), partial(self._timed, variant)
        began = time.perf_counter()
        calls[1]()
        each_sec = time.perf_counter() - began
        rounds = min(
            max(2 * round(self._request.max_time / (4 * each_sec)), _FEWEST_ROUNDS), _MOST_ROUNDS
        )
        found = compare_calls(
            *calls, rounds=rounds, calls_per_arm=1, warmup=int(rounds > _FEWEST_ROUNDS)
        )
        row.times, row.original_times = found.candidate_samples_sec, found.baseline_samples_sec
        return row

    def _measure(self, name: str, variant: Any) -> _Row:
        damage = self._damage_of(variant, range(len(self._batches)))
        return self._time(_Row(name, layers.bytes_of(variant), damage), variant)

    def _with(self, packed: Mapping[str, PackedWeights]) -> Any:
        layers.convert_layers(variant := layers.frozen_view(self._model), packed)
        return variant

    def _try_scheme(
        self, scheme: str, sensitivity: Sensitivity | None, costs: dict[str, SchemeCosts]
    ) -> _Row:
        self._step(f"quantizing to {scheme}")
        packed = layers.pack_layers(self._layers, dict.fromkeys(self._layers, scheme))
        damages = sensitivity.of(packed) if sensitivity else {}
        self._step(f"running {scheme}")
        row = self._measure(scheme, self._with(packed))
        row.layers = damages
        if sensitivity:
            sizes = {name: each.nbytes for name, each in packed.items()}
            costs[scheme] = SchemeCosts(sizes, damages, Damage.of(row.damage).estimate)
        return row

    def _try_variant(self, name: str, given: Any) -> _Row:
        self._step(f"running {name}")
        variant = given
        if not isinstance(given, torch.nn.Module):
            made = given(variant := copy.deepcopy(self._given).eval())
            variant = made if isinstance(made, torch.nn.Module) else variant
        try:
            with _evaluating(variant):
                return self._measure(name, variant)
        except ValueError as error:
            raise ValueError(f"the variant {name!r}: {error}") from error

    def _find_plan(self, costs: Mapping[str, SchemeCosts], rows: list[_Row]) -> Plan | str:
        """It is chosen on every other batch. Its row, which joins `rows`, is of the rest."""
        if not self._request.wants_plan:
            return "give max_damage or max_size"
        trials = _Trials(self)
        own_bytes = layers.own_bytes(self._model, self._layers)
        search = Search(
            costs,
            own_bytes,
            self._bytes,
            lambda plan: Damage.of(trials.damage(plan, 0)),
            lambda plan: Damage.of(trials.damage(plan, 1)),
        )
        plan = (
            search.find(self._max_bytes, self._request.max_damage)
            if costs
            else "the layers' shares are unknown"
        )
        if isinstance(plan, str):
            self._warnings.append(f"There is no plan: {plan}.")
            return plan
        variant, damage = trials.variant(plan), trials.damage(plan, 1)
        rows.append(self._time(_Row("plan", layers.bytes_of(variant), damage), variant))
        self._notes["plan"] = (
            f"The plan has {plan}, of {len(own_bytes)} layers. "
            "Its damage is on the half of the inputs that it was not chosen on."
        )
        if Damage.of(damage).upper > (self._request.max_damage or math.inf):
            self._warnings.append(
                "The plan is within its limit, but its interval is not: give more inputs."
            )
        return plan

    def _to_run(self, rows: Iterable[_Row]) -> Run:
        text = _native.new_run()
        for row in rows:
            original_times = None if row.original_times is None else pack(row.original_times)
            text = _native.add_variant(
                self._request.name,
                row.scheme,
                row.damage,
                row.size,
                pack(row.times),
                original_times,
                list(row.layers),
                pack(row.layers.values()),
                text,
            )
        run, threads = run_from_json(text), torch.get_num_threads()
        work = "the workload" if self._request.workload else "the first batch"
        rest = self._bytes - sum(layers.own_bytes(self._model, self._layers).values())
        notes = {
            "time": f"Times are of {work}, on {threads} thread{'s' * (threads > 1)} of this CPU, "
            "in turns with the original.",
            "size": f"Sizes are of the whole model. {quantity(rest, 'B')} of it stays as it is, "
            "such as embeddings.",
            **self._notes,
        }
        first, *others = (
            replace(each, conditions=each.conditions | {"threads": str(threads)})
            for each in run.points
        )
        return replace(
            run,
            points=(replace(first, warnings=tuple(self._warnings)), *others),
            metadata=run.metadata | {f"note/{key}": note for key, note in notes.items()},
        )


class _Trials:
    """Measures each plan once, and packs only what differs from the last."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._packed: dict[str, PackedWeights] = {}
        self._damages: dict[object, _native._Damage] = {}

    def variant(self, plan: Plan) -> Any:
        self._packed = {
            name: each for name, each in self._packed.items() if each.scheme == plan.get(name)
        }
        changed = {name: scheme for name, scheme in plan.items() if name not in self._packed}
        self._packed |= layers.pack_layers(self._evaluator._layers, changed)
        return self._evaluator._with(self._packed)

    def damage(self, plan: Plan, half: int) -> "_native._Damage":
        if (key := (half, *plan.items())) not in self._damages:
            self._evaluator._step("confirming a plan" if half else "trying a plan")
            indices = range(half, len(self._evaluator._batches), 2)
            self._damages[key] = self._evaluator._damage_of(self.variant(plan), indices)
        return self._damages[key]
