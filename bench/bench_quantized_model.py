"""SmolLM2-135M as downloaded: the damage, the speed of decoding, plans, and `evaluate` itself."""

import copy
import resource
import time
import warnings
from functools import partial
from pydoc_data.topics import topics
from typing import Any

import torch
import transformers
from harness import QUICK, print_headings, print_row
from tare import compare_calls
from tare.quantization import evaluate, quantize

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
LIMITS = (0.1,) if QUICK else (0.01, 0.1)
NEW_TOKENS = 16


def windows(names: list[str], count: int, length: int = 256) -> list[Any]:
    """English prose, from the reference manual that comes with Python."""
    text = " ".join(" ".join(topics[name] for name in names).split())
    tokens = transformers.AutoTokenizer.from_pretrained(NAME)(text, return_tensors="pt").input_ids
    return list(tokens.split(length, 1)[:count])


def peak_bytes() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def dynamic_int8(model: Any) -> Any:
    return torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear}, inplace=True)


def print_evaluation(model: Any, imports_bytes: int) -> None:
    """First, so that the process's peak is its own."""
    began = time.perf_counter()
    found = evaluate(model, windows(["objects"], 1, 512))
    seconds, size = time.perf_counter() - began, found["fp32"]["weight_bytes"].value
    print(f"```text\n{found}\n```\n")
    print(
        f"That took {seconds:.0f} s. With the model, it peaked at "
        f"{(peak_bytes() - imports_bytes) / size:.2f}× the model's size. "
        f"Importing PyTorch and transformers took {imports_bytes / size:.2f}× more.\n"
    )


def print_decoding(model: Any) -> None:
    prompt = windows(["objects"], 1, 1)[0]
    lengths = {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS}
    ours, peer = quantize(copy.deepcopy(model), "q8_0"), dynamic_int8(copy.deepcopy(model))
    print_headings("Decoding with q8_0, over", "Threads", "Tokens/s", "Theirs", "Speed-up")
    for threads in 1, 2:
        torch.set_num_threads(threads)
        for name, other in ("fp32", model), ("PyTorch's dynamic int8", peer):
            calls = (
                partial(each.generate, prompt, do_sample=False, **lengths) for each in (other, ours)
            )
            found = compare_calls(*calls, rounds=6 if QUICK else 16, calls_per_arm=1, warmup=1)
            medians = found.candidate_median_sec, found.baseline_median_sec
            interval = (
                f" ({1 / found.upper:.2f} to {1 / found.lower:.2f})"
                if found.lower and found.upper
                else ""
            )
            print_row(
                name,
                str(threads),
                *(f"{NEW_TOKENS / each:.1f}" for each in medians),
                f"{1 / found.ratio:.2f}×{interval}",
            )
    print()


def print_plans(model: Any) -> None:
    seen, unseen = (
        windows(["objects", "execmodel"], 6),
        windows(["exceptions", "numbers", "customization"], 4),
    )
    print_headings("Limit on KL", "Plan", "On unseen text", "Best single scheme", "Its size")
    for limit in LIMITS:
        found = evaluate(model, seen, max_damage=limit, max_time=0.1)
        check = evaluate(
            model, unseen, (), variants={"mix": partial(quantize, scheme=found.plan)}, max_time=0.1
        )
        rows = {point.tags["scheme"]: point.metrics for point in found.run.points}
        sizes = {name: row["weight_bytes"].value / 2**20 for name, row in rows.items()}
        best = min(
            (
                name
                for name in rows
                if name != "plan" and rows[name]["kl_divergence"].value <= limit
            ),
            key=sizes.__getitem__,
        )
        print_row(
            str(limit),
            f"{sizes['plan']:.1f} MiB",
            f"{check['mix']['kl_divergence'].value:.4f}",
            best,
            f"{sizes[best]:.1f} MiB",
        )


def main() -> None:
    warnings.simplefilter("ignore")  # that dynamic int8 is deprecated
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model_class, imports_bytes = transformers.LlamaForCausalLM, peak_bytes()
    model = model_class.from_pretrained(NAME, dtype=torch.float32)
    print_evaluation(model, imports_bytes)
    print_decoding(model)
    print_plans(model)


if __name__ == "__main__":
    main()
