"""Evaluates quantization schemes on a transformers model and a text, for `tare quant --text`."""

import argparse
import contextlib
import importlib.util
import sys
from functools import partial
from pathlib import Path
from typing import Any

from tare import _native
from tare.core._run import run_to_json
from tare.quantization._model import Evaluation, evaluate
from tare.quantization._scheme import GGUF_FORMATS

_WINDOW = 256  # tokens in an input
_CHARACTERS_PER_TOKEN = 32  # more than any text has


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tare.quantization", description=__doc__)
    add = parser.add_argument
    add("model", help="a name on the Hugging Face hub, or a folder")
    add("text", help="a file of text like the model's real inputs")
    add("--scheme", action="append", metavar="NAME", help="may be repeated; default GGUF's six")
    add("--tokens", type=int, default=2048, metavar="N", help="how many to use; default 2048")
    add("--max-damage", type=float, metavar="KL", help="choose a plan within this damage")
    add("--max-size", metavar="SIZE", help="choose a plan within this size, as in 200MB or 40%%")
    add("--plan", metavar="FILE", help="save the plan")
    add("--generate", type=int, metavar="N", help="time generating N tokens, not reading a text")
    add("--threads", type=int, metavar="N", help="default PyTorch's")
    add("--max-time", type=float, default=4, metavar="SECONDS", help="for timing each scheme")
    add("--name", help="of the results")
    add("--json", action="store_true", help="print the Run as JSON")
    options = parser.parse_args()
    if options.plan and options.max_damage is None and options.max_size is None:
        parser.error("--plan needs --max-damage or --max-size")
    if any(
        each is not None and each < 1
        for each in (options.tokens, options.generate, options.threads)
    ):
        parser.error("--tokens, --generate and --threads must be at least 1")
    return options


def _read_text(path: str, tokens: int) -> str:
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(tokens * _CHARACTERS_PER_TOKEN)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path}: the text is not UTF-8, so save it as that: {error}") from None
    if "\0" in text or not text.strip():
        raise ValueError(f"{path}: it is {'not text in UTF-8' if text.strip() else 'empty'}")
    return text


def _load(name: str) -> tuple[Any, Any]:
    """The model with the head that it was saved with, and its tokenizer."""
    import transformers

    transformers.logging.disable_progress_bar()
    if Path(name).is_file():
        raise ValueError(f"{name}: give the model's folder, which has its config and its tokenizer")
    saved_as = transformers.AutoConfig.from_pretrained(name).architectures or [""]
    loader = getattr(transformers, saved_as[0], transformers.AutoModel)
    model = loader.from_pretrained(name).float()
    if model.main_input_name != "input_ids":
        raise ValueError(f"{name} does not take text: use tare.quantization.evaluate on its inputs")
    return model, transformers.AutoTokenizer.from_pretrained(name)


def _batches(model: Any, tokenizer: Any, text: str, tokens: int) -> list[dict[str, Any]]:
    """Windows of the text, each with the special tokens that the model expects."""
    import torch

    longest = min(
        _WINDOW,
        tokenizer.model_max_length,
        getattr(model.config, "max_position_embeddings", _WINDOW),
        max(tokens, 8),
    )
    windows = tokenizer(
        text, truncation=True, max_length=longest, return_overflowing_tokens=True
    ).input_ids
    batches = [{"input_ids": torch.tensor([each])} for each in windows[: -(-tokens // longest)]]
    if model.config.is_encoder_decoder:  # with no task to set, it is to repeat the text
        key = "labels" if model.can_generate() else "decoder_input_ids"
        return [each | {key: each["input_ids"]} for each in batches]
    return batches


def _generate(prompt: Any, count: int, model: Any) -> Any:
    return model.generate(
        prompt,
        attention_mask=prompt.new_ones(prompt.shape),
        min_new_tokens=count,
        max_new_tokens=count,
        do_sample=False,
        pad_token_id=0,
    )


def _evaluate(options: argparse.Namespace) -> Evaluation:
    text = _read_text(options.text, options.tokens)
    schemes = [_native.scheme_name(each) for each in options.scheme or GGUF_FORMATS]
    if missing := [
        each for each in ("torch", "transformers") if not importlib.util.find_spec(each)
    ]:
        command = " ".join([sys.executable, "-m pip install", *missing])
        raise ValueError(f"this needs {' and '.join(missing)}: run '{command}'")
    import torch

    torch.set_num_threads(options.threads or torch.get_num_threads())
    model, tokenizer = _load(options.model)
    batches = _batches(model, tokenizer, text, options.tokens)
    if options.generate and not model.can_generate():
        raise ValueError(f"{options.model} does not generate text")
    workload = partial(_generate, batches[0]["input_ids"][:, :16], options.generate)
    return evaluate(
        model,
        batches,
        schemes,
        max_damage=options.max_damage,
        max_size=options.max_size,
        workload=workload if options.generate else None,
        max_time=options.max_time,
        name=options.name,
    )


def main() -> int:
    options = _parse()
    try:
        with contextlib.redirect_stdout(sys.stderr):  # libraries print
            evaluation = _evaluate(options)
        print(run_to_json(evaluation.run) if options.json else evaluation)
        if options.max_damage is not None or options.max_size is not None:
            plan = evaluation.plan  # raises if there is none
        if options.plan:
            plan.save(options.plan)
    except (OSError, ValueError, ImportError) as error:
        print(f"tare: error: {_native.escape_for_terminal(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
