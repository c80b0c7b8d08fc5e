import json
import struct

import numpy as np
import pytest

QUICK = ["-t", "10ms"]
GENERATOR = np.random.default_rng(1)


def normal(*shape):
    return GENERATOR.standard_normal(shape, np.float32)


def write_model(path, tensors, dtype="F32", edit=None):
    encode = {
        "F32": lambda values: values,
        "F16": lambda values: values.astype(np.float16),
        "BF16": lambda values: (values.view(np.uint32) >> 16).astype(np.uint16),
    }[dtype]
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tensors.items():
        packed = encode(np.ascontiguousarray(values)).tobytes()
        offsets = [len(data), len(data) + len(packed)]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": offsets}
        data += packed
    if edit:
        edit(header)
    text = json.dumps(header).encode()
    text += b" " * (1 - len(text) % 2)  # leaves the data unaligned
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


def table(run, metric, layer=None):
    points = (point for point in run["points"] if point["tags"].get("layer") == layer)
    return {point["tags"]["scheme"]: point["metrics"][metric]["value"] for point in points}


def test_a_shape_has_a_point_for_each_scheme(cli):
    run = cli.json(
        "quant", "--shape", "256x512", "--batch", "3", "--threads", "2", "--cache", "hot", *QUICK
    )
    times, errors, sizes = (table(run, name) for name in ("time", "relative_error", "weight_bytes"))
    assert len(times) == len(run["points"]) == 11
    assert table(run, "speedup") == pytest.approx(
        {name: times["fp32"] / times[name] for name in times}
    )
    assert (sizes["fp32"], sizes["binary"]) == (4 * 256 * 512, 256 * 512 / 8 + 80)
    front = table(run, "on_pareto_front")
    assert front["fp32"] == 1  # since none is more accurate
    assert set(front.values()) <= {0, 1}
    # The errors of the best one-bit code for a Gaussian, and of rounding to 11 bits.
    assert errors["binary"] == pytest.approx((1 - 2 / np.pi) ** 0.5, rel=0.05)
    assert errors["fp32"] < 1e-5 < errors["mixed_precision"] < 2**-11
    assert errors["group_wise"] < errors["per_channel_affine"] < errors["per_tensor_affine"] < 0.02
    assert table(cli.json("quant", "-s", "256x512", *QUICK), "relative_error") == pytest.approx(
        errors
    )


def test_the_text_says_what_it_does_not_cover_and_survives_the_store(cli):
    text = cli("quant", "-s", "33x65", "--save", *QUICK).stdout
    for caveat in (
        "Pareto",
        "only the matrix products",
        "nothing about a GPU",
        "not task accuracy",
        "lower-quality estimate",
    ):
        assert caveat in text
    assert text.splitlines()[2] in cli("show", "latest").stdout


@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
def test_each_layer_gets_a_scheme_within_the_error_and_they_sum_to_the_total(cli, dtype):
    signs = np.sign(normal(40, 64))
    tensors = {"signs.weight": signs, "noise.weight": normal(40, 64), "noise.bias": normal(40)}
    tensors |= {"embed.weight": normal(9, 64), "conv.weight": normal(4, 3, 3, 3)}
    path = write_model(cli.folder / "m.safetensors", tensors, dtype)
    run = cli.json("quant", path, "--per-layer", "--max-error", "5%", *QUICK)

    layers = ["noise.weight", "signs.weight"]
    assert table(run, "relative_error", layers[1])["binary"] < 0.01
    assert table(run, "relative_error", layers[0])["binary"] > 0.5
    assert table(run, "worst_relative_error")["recommended"] <= 0.05
    for metric in ("time", "weight_bytes"):
        first, second = (table(run, metric, layer) for layer in layers)
        assert table(run, metric) == pytest.approx(
            {name: first[name] + second[name] for name in first}
        )
    notes = " ".join(run["metadata"].values())
    assert "embed.weight" in notes
    assert "conv.weight" in notes


def test_biases_show_which_way_matrices_are_stored(cli):
    scales = np.logspace(0, 3, 48, dtype=np.float32)[:, None]
    weights = {"wide.weight": normal(48, 80) * scales, "square.weight": normal(48, 48) * scales}
    biases = {"wide.bias": normal(48), "square.bias": normal(48)}
    turned = {name: values.T for name, values in weights.items()}

    def errors(tensors, *options):
        path = write_model(cli.folder / "m.safetensors", tensors)
        return table(cli.json("quant", path, *options, *QUICK), "relative_error")

    assert (
        errors(weights | biases) == errors(turned | biases) == errors(turned, "--transposed", "*")
    )
    assert errors(turned) != errors(weights)


def test_shards_are_found_through_their_index(cli):
    shards = {"a.weight": "1.safetensors", "b.weight": "2.safetensors"}
    for name, file in shards.items():
        write_model(cli.folder / file, {name: normal(16, 32)})
    index = cli.folder / "model.safetensors.index.json"

    index.write_text(json.dumps({"weight_map": shards}))
    assert table(cli.json("quant", ".", *QUICK), "weight_bytes")["fp32"] == 2 * 4 * 16 * 32
    for shard, message in (
        ("3.safetensors", "3.safetensors: cannot open"),
        ("1.safetensors", "no tensor 'c'"),
        ("../1.safetensors", "beside the index"),
    ):
        index.write_text(json.dumps({"weight_map": shards | {"c": shard}}))
        assert message in cli("quant", index, status=2).stderr


def test_the_one_file_comes_before_a_stale_index(cli):
    write_model(cli.folder / "model.safetensors", {"a.weight": normal(16, 32)})
    (cli.folder / "model.safetensors.index.json").write_text('{"weight_map": {"a.weight": "gone"}}')
    assert table(cli.json("quant", ".", *QUICK), "weight_bytes")["fp32"] == 4 * 16 * 32


@pytest.mark.parametrize(
    ("config", "more", "rows"),
    [
        ({"architectures": ["GPT2LMHeadModel"]}, {}, 16 + 160),
        ({"architectures": ["LlamaForCausalLM"], "tie_word_embeddings": True}, {}, 16 + 160),
        ({"architectures": ["LlamaForCausalLM"]}, {"lm_head.weight": normal(160, 32)}, 16 + 160),
        ({"architectures": ["LlamaForCausalLM"], "tie_word_embeddings": False}, {}, 16),
        ({"architectures": ["BertModel"], "tie_word_embeddings": True}, {}, 16),
    ],
)
def test_a_tied_output_layer_counts_once(cli, config, more, rows):
    tensors = {"wte.weight": normal(160, 32), "wpe.weight": normal(176, 32), "a": normal(16, 32)}
    write_model(cli.folder / "model.safetensors", tensors | more)
    (cli.folder / "config.json").write_text(json.dumps(config))
    assert table(cli.json("quant", ".", *QUICK), "weight_bytes")["fp32"] == 4 * rows * 32


def test_a_cached_model_has_its_name_and_few_matrices_get_a_warning(cli):
    folder = cli.folder / "models--timm--resnet18/snapshots/491b427b"
    folder.mkdir(parents=True)
    path = write_model(
        folder / "model.safetensors", {"fc": normal(4, 8), "conv": normal(8, 4, 3, 3)}
    )
    for each in folder, path:
        point = cli.json("quant", each, *QUICK)["points"][0]
        assert point["name"] == "timm/resnet18"
        assert "small part of the model, with 10%" in point["warnings"][-1]


def test_schemes_can_be_chosen(cli):
    run = cli.json(
        "quant", "-s", "64x256", "--scheme", "q8_0", "--scheme", "binary", "-e", "2%", *QUICK
    )
    assert list(table(run, "time")) == ["fp32", "binary", "q8_0", "recommended"]
    assert "q6_k" in cli("quant", "-s", "4x4", "--scheme", "q3", status=2).stderr


def test_a_noisy_ranking_is_no_recommendation(cli):
    run = cli.json("quant", "-s", "64x256", "-e", "2%", *QUICK)
    for width, is_firm in (1.1, True), (1.2, False):
        for point in run["points"]:
            speedup = point["metrics"]["speedup"]
            speedup |= {"lower": speedup["value"] / width, "upper": speedup["value"] * width}
        assert ("Too noisy" not in cli("show", "-", input=json.dumps(run)).stdout) == is_firm


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"data_offsets": [0, 999]}, "ends at byte 999, but the file has 48"),
        ({"data_offsets": [8, 0]}, "before its start"),
        ({"data_offsets": [-1, 23]}, "data_offsets[0] is not a size"),
        ({"data_offsets": [8, 32]}, "overlap"),
        ({"shape": [2, 4]}, "needs 32 bytes of F32, but it has 24"),
        ({"shape": [2**40, 2**40]}, "too many elements"),
        ({"shape": "2x3"}, "no shape"),
        ({"dtype": None}, "no dtype"),
    ],
)
def test_a_bad_header_names_the_file_and_the_tensor(cli, fields, message):
    tensors = {"a": normal(2, 3), "b": normal(2, 3)}
    path = write_model(cli.folder / "m", tensors, edit=lambda header: header["a"].update(fields))
    error = cli("quant", path, status=2).stderr
    assert message in error
    assert str(path) in error
    assert "'a'" in error


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "too few"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (struct.pack("<Q", 99) + b"{}", "cut short"),
        (struct.pack("<Q", 2) + b"{,", "in the header"),
        (struct.pack("<Q", 2) + b"{}", "none of its 0 tensors"),
    ],
)
def test_other_files_are_refused(cli, content, message):
    (cli.folder / "m").write_bytes(content)
    assert message in cli("quant", "m", status=2).stderr


def test_a_weight_that_is_nan_is_named_and_names_stay_text(cli):
    weights = normal(4, 5)
    path = write_model(cli.folder / "m", {"\x1b[2J": weights})
    assert "\\x1b[2J" in cli("quant", path, "--per-layer", "-e", "1%", *QUICK).stdout
    weights[2, 3] = np.nan
    path = write_model(cli.folder / "m", {"fc": weights}, "F16")
    assert "'fc': the weight at row 2, column 3 is NaN" in cli("quant", path, status=2).stderr


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["-s", "4096"],
        ["-s", "0x4"],
        ["-s", "4x4x4"],
        ["-s", "4x99999999"],
        ["-s", "4x4", "--cache", "warm"],
        ["-s", "4x4", "m"],
        ["-s", "4x4", "--max-damage", "1"],
        ["m", "--text", "t", "--batch", "2"],
    ],
)
def test_bad_usage(cli, options):
    assert "error" in cli("quant", *options, status=2).stderr
