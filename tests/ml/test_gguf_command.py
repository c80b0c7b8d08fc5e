"""`tare quant` on GGUF files, which the `gguf` package writes."""

import struct

import gguf
import numpy as np
import pytest

from tests.ml.test_quant_command import QUICK, normal

TYPES = gguf.GGMLQuantizationType
TENSORS = {
    "token_embd.weight": ("Q8_0", 512),
    "blk.0.attn_q.weight": ("Q4_0", 64),
    "blk.0.attn_k.weight": ("Q4_K", 64),
    "blk.0.attn_v.weight": ("Q4_K", 32),
    "blk.0.ffn_up.weight": ("F16", 16),
}


def write_gguf(path, tensors, describe=None, **options):
    writer = gguf.GGUFWriter(path, "llama", **options)
    writer.add_token_list(["a", "é"])
    writer.add_array("nested", [[1, 2], [3]])
    if describe:
        describe(writer)
    writer.add_tensor("output_norm.weight", normal(256))
    for name, (kind, rows) in tensors.items():
        shape = gguf.quant_shape_to_byte_shape((rows, 256), TYPES[kind])
        try:
            data = gguf.quantize(normal(rows, 256), TYPES[kind])
        except NotImplementedError:
            data = np.ones(shape, np.uint8)
        writer.add_tensor(name, data, raw_dtype=TYPES[kind])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def sizes(run):
    return {
        point["tags"]["scheme"]: point["metrics"]["weight_bytes"]["value"]
        for point in run["points"]
    }


def test_each_tensor_is_timed_in_its_stored_type(cli):
    path = write_gguf(
        cli.folder / "m.gguf", TENSORS, lambda writer: writer.add_custom_alignment(64)
    )
    run = cli.json("quant", path, *QUICK)
    stored = {
        "q8_0": 512 * 8 * 34,
        "q4_0": 64 * 8 * 18,
        "q4_k": 96 * 144,
        "mixed_precision": 16 * 512,
    }
    assert sizes(run) == {"fp32": 688 * 1024, "stored": sum(stored.values()), **stored}
    times = [point["metrics"]["time"]["value"] for point in run["points"]]
    assert times[1] == pytest.approx(sum(times[2:]))
    assert "original weights" in run["points"][1]["unavailable"]["relative_error"]
    text = cli("quant", ".", "--per-layer", *QUICK).stdout
    assert "tied to token_embd.weight" in text
    assert "stored as q4_k" in text


def test_an_output_layer_of_its_own_or_none_is_not_tied(cli):
    own = write_gguf(cli.folder / "a", TENSORS | {"output.weight": ("Q6_K", 512)})
    none = write_gguf(
        cli.folder / "b", TENSORS, lambda writer: writer.add_pooling_type(gguf.PoolingType.MEAN)
    )
    assert "q8_0" not in sizes(cli.json("quant", own, *QUICK)) | sizes(
        cli.json("quant", none, *QUICK)
    )


def test_every_other_type_is_named(cli):
    timed = {"F32", "F16", "Q8_0", "Q5_0", "Q4_0", "Q4_K", "Q6_K", "MXFP4"}
    # Q8_1 is never stored, and the package and ggml differ on its size.
    others = {each.name: (each.name, 16) for each in TYPES if each.name not in {*timed, "Q8_1"}}
    text = cli("quant", write_gguf(cli.folder / "m", TENSORS | others), *QUICK).stdout
    assert f"cannot time {', '.join(others)}." in text
    assert (
        "cannot time Q2_K"
        in cli("quant", write_gguf(cli.folder / "m", {"a": ("Q2_K", 4)}), status=2).stderr
    )


def test_weights_in_floats_get_the_ten_and_stored_ones_can_be_rounded_again(cli):
    assert (
        len(sizes(cli.json("quant", write_gguf(cli.folder / "m", {"a": ("BF16", 16)}), *QUICK)))
        == 11
    )
    path = write_gguf(cli.folder / "m", {"a": ("Q4_0", 64)})
    points = cli.json("quant", path, "--scheme", "q4_0", "--scheme", "MXFP4", *QUICK)["points"]
    same, other = (point["metrics"]["relative_error"]["value"] for point in points[1:3])
    assert same < 0.007 < 0.05 < other  # only the inputs are rounded


def test_a_model_in_parts(cli):
    write_gguf(cli.folder / "m.gguf", TENSORS, split_max_tensors=2)
    whole = sizes(cli.json("quant", write_gguf(cli.folder / "whole", TENSORS), *QUICK))
    assert sizes(cli.json("quant", ".", *QUICK)) == whole
    (cli.folder / "m-00003-of-00003.gguf").unlink()
    assert "00003-of-00003.gguf: cannot open" in cli("quant", ".", status=2).stderr


def text(value):
    return struct.pack("<Q", len(value)) + value


def header(tensors=0, keys=0, version=3):
    return b"GGUF" + struct.pack("<IQQ", version, tensors, keys)


def tensor(name=b"a", sides=(32, 1), kind=2, offset=0):
    return text(name) + struct.pack(f"<I{len(sides)}QIQ", len(sides), *sides, kind, offset)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (header(version=1), "version 1"),
        (header(version=3 << 24), "big-endian"),
        (header(tensors=2**60), "the limit is 1000000"),
        (header(keys=1) + struct.pack("<Q", 2**63), "key number 1: the name at byte 32"),
        (header(keys=1) + text(b"k") + struct.pack("<IIQ", 9, 8, 2**62), "key 'k': from byte"),
        (
            header(keys=1) + text(b"k") + struct.pack("<I", 9) + struct.pack("<IQ", 9, 1) * 20,
            "nested",
        ),
        (header(keys=1) + text(b"general.alignment") + struct.pack("<II", 4, 0), "power of two"),
        (header(1) + tensor(sides=(1,) * 5), "5 dimensions"),
        (header(1) + tensor(sides=(2**40, 2**40)), "too many elements"),
        (header(1) + tensor(sides=(33, 2)), "tensor 'a': its 33 columns"),
        (header(1) + tensor(sides=(32, 999)), "cut short"),
        (header(1) + tensor(offset=2**64 - 32), "cut short"),
        (header(1) + tensor(offset=1), "not a multiple of 32"),
        (header(1) + tensor(sides=(32, 2), kind=77), "cannot time type 77"),
        (header(2) + tensor() + tensor(b"b"), "overlap"),
        (header(2) + tensor() + tensor(offset=32), "too"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_cause(cli, content, message):
    (cli.folder / "m.gguf").write_bytes(content + bytes(128))
    error = cli("quant", "m.gguf", status=2).stderr
    assert message in error
    assert "m.gguf" in error
