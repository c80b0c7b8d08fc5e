"""`tare profile --trace`, on traces made here, on torch.profiler's own, and on real GPUs'."""

import gzip
import json
import os
import random
from collections import Counter
from pathlib import Path

import pytest
from scipy import stats

EPOCH = 1_700_000_000_000_000


def event(category, name, start, length, correlation=0, tid=1):
    pid = 0 if category in ("kernel", "gpu_memcpy") else 99
    fields = {"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid}
    return fields | {"ts": EPOCH + start, "dur": length, "args": {"correlation": correlation}}


def launch(operator, kernel, at, start, length, stream=7, category="kernel"):
    return [
        event("cpu_op", operator, at, 8),
        event("cuda_runtime", "cudaLaunchKernel", at + 1, 4, at + 1),
        event(category, kernel, start, length, at + 1, stream),
    ]


def covered(events):
    """By brute force over the edges."""
    edges = sorted({edge for each in events for edge in (each["ts"], each["ts"] + each["dur"])})
    return 1e-6 * sum(
        after - before
        for before, after in zip(edges, edges[1:], strict=False)  # noqa: RUF007
        if any(each["ts"] <= before < each["ts"] + each["dur"] for each in events)
    )


@pytest.fixture
def write(cli):
    def save(events, name="trace.json"):
        (cli.folder / name).write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))
        return name

    return save


@pytest.fixture
def read(cli, write):
    return lambda events: cli.json("profile", "--trace", write(events))


def test_kernels_count_for_their_launches_and_streams_overlap_once(read):
    found = read(
        launch("aten::mm", "gemm", 0, 10, 100)
        + launch("aten::mm", "gemm", 10, 110, 100)
        + launch("c10d::allreduce_", "ncclKernel_AllReduce", 20, 160, 200, stream=8)
        + launch("aten::copy_", "Memcpy DtoH", 30, 350, 50, category="gpu_memcpy")
        + launch("aten::relu", "clamp", 40, 500, 10)
    )
    assert [
        (each["name"], each["calls"], round(1e6 * each["seconds"])) for each in found["kernels"]
    ] == [
        ("gemm", 2, 200),
        ("ncclKernel_AllReduce", 1, 200),
        ("clamp", 1, 10),
    ]
    totals = {each["name"]: round(1e6 * each["total_seconds"]) for each in found["functions"]}
    assert (totals["aten::mm"], totals["aten::copy_"]) == (200, 50)
    expected = {"gpu_span": 500, "gpu_busy": 360, "gpu_idle": 100, "copy": 50, "exposed_copy": 40}
    expected |= {"communication": 200, "exposed_communication": 150}
    assert {key: round(1e6 * found[f"{key}_seconds"]) for key in expected} == expected
    assert [each["cause"] for each in found["advice"]] == ["exposed_communication"]


def test_a_kernel_is_not_the_operator_of_its_name(read):
    found = read(launch("triton_poi_0", "triton_poi_0", 0, 10, 100))
    assert found["kernels"] == [
        {"name": "triton_poi_0", "calls": 1, "seconds": pytest.approx(1e-4)}
    ]


def test_a_saved_trace_keeps_its_shares(cli, write):
    events = launch("aten::mm", "gemm", 0, 10, 75) + launch("aten::add", "add", 900, 910, 25)
    cli("profile", "--trace", write(events), "-o", "out.json")
    assert "75.0%" in cli("show", "out.json").stdout


def test_busy_time_is_the_union_in_any_order(read):
    luck = random.Random(1)
    events = [
        event("kernel", f"k{i % 7}", luck.randrange(9000), luck.randrange(60), 0, i % 3)
        for i in range(300)
    ]
    assert read(events)["gpu_busy_seconds"] == pytest.approx(covered(events))


def test_launches_are_told_from_a_busy_host_and_from_a_full_queue(read):
    def causes(period, length, extra=()):
        events = [
            each
            for i in range(50)
            for each in launch("aten::add", "add", period * i, 10 + max(period, length) * i, length)
        ]
        return [(each["cause"], each.get("function")) for each in read([*events, *extra])["advice"]]

    loading = [event("user_annotation", "load", 5000 * i + 20, 4900) for i in range(50)]
    assert causes(20, 3) == [("launch_bound", None)]
    assert causes(5000, 100, loading) == [("host_bound", "load")]
    waiting = [event("user_annotation", "backward", 0, 250_000, tid=2)]
    working = [each | {"cat": "cpu_op"} for each in loading]
    assert causes(5000, 100, waiting + working) == [("host_bound", "load")]
    assert causes(20, 500) == []


def steps(seed, gemm, extra=None):
    luck, events, times = random.Random(seed), [], []
    for at in range(0, 120_000, 10_000):
        times.append(round(luck.gauss(gemm, 20)))
        events += [event("user_annotation", f"ProfilerStep#{at}", at, 9000 + times[-1] // 2)]
        events += launch("aten::mm", "gemm", at + 10, at + 20, times[-1])
        events += launch("aten::add", extra or "add", at + 20, at + 3000, 50)
        events += launch("aten::relu", "clamp", at + 30, at + 4000, round(luck.gauss(500, 5)))
    return events, times


def test_two_traces_compare_by_kernel_and_are_not_paired(cli, write):
    (old, before), (new, after) = steps(1, 1000), steps(2, 1300, "fused")
    words = "--trace", write(old, "old.json"), write(new, "new.json")
    found = {
        each["name"]: each for each in cli.json("profile", *words, "-o", "out.json")["comparisons"]
    }
    verdicts = {name: each["verdict"] for name, each in found.items()}
    assert verdicts == {
        "step": "same",
        "gemm": "worse",
        "clamp": "same",
        "add": "missing",
        "fused": "new",
    }
    assert found["gemm"]["ratio"] == pytest.approx(sum(after) / sum(before))
    assert found["gemm"]["p_value"] == pytest.approx(
        stats.ttest_ind(after, before, equal_var=False).pvalue
    )
    for text in cli("profile", *words).stdout, cli("show", "out.json").stdout:
        assert "not paired" in text
        assert text.index("gemm") < text.index("clamp")
    stepless = write(launch("aten::mm", "gemm", 0, 10, 10))
    assert "has no steps" in cli("profile", "--trace", "old.json", stepless, status=2).stderr


def test_a_file_reads_alike_however_it_was_saved(cli, read):
    events = [
        each
        for i in range(3000)
        for each in launch("aten::mm", 'k<"é\\😀>', 20 * i, 20 * i + 9, 7.5)
    ]
    expected, text = read(events)["kernels"], json.dumps({"traceEvents": events}, indent=1)
    assert expected == [{"name": 'k<"é\\😀>', "calls": 3000, "seconds": pytest.approx(0.0225)}]
    for content in (
        gzip.compress(text.encode()),
        b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        json.dumps(events, ensure_ascii=False).encode(),
    ):
        (cli.folder / "other").write_bytes(content)
        assert cli.json("profile", "--trace", "other")["kernels"] == expected
    assert cli.json("profile", "--trace", "-", input=text)["kernels"] == expected


WHOLE = json.dumps({"traceEvents": launch("aten::mm", "gemm", 0, 10, 10)}).encode()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WHOLE[:-1], "Is it truncated?"),
        (WHOLE[:60], "at byte 60: it stops too soon"),
        (gzip.compress(WHOLE)[:-9], "gzipped, and truncated"),
        (WHOLE + WHOLE, "more follows"),
        (WHOLE.replace(b'"dur": 8', b'"dur": "long"'), "numbers as its ts and dur"),
        (b"", "it is empty"),
        (b"name,time\n", "not JSON"),
        (b'{"benchmarks": [{"name": "a"}]}', "not a trace of torch.profiler"),
        (b'{"traceEvents": [{"ph": "X", "cat": "v8", "name": "a"}]}', "not a trace of"),
        (b'{"a": ' + b"[" * 10**6, "Is it truncated?"),
    ],
    ids=range(10),
)
def test_a_cut_or_foreign_file_is_an_error(cli, content, cause):
    (cli.folder / "bad.json").write_bytes(content)
    message = cli("profile", "--trace", "bad.json", status=2).stderr
    assert "bad.json: " in message
    assert cause in message


@pytest.mark.heavy
@pytest.mark.parametrize("with_stack", [False, True])
def test_operators_agree_with_torch_profilers_table(cli, with_stack):
    import torch
    from tare.profiling import read_trace

    model = torch.nn.Sequential(
        torch.nn.Conv2d(3, 16, 3), torch.nn.ReLU(), torch.nn.Conv2d(16, 8, 3)
    )
    optimizer = torch.optim.SGD(model.parameters(), 0.1)
    schedule = torch.profiler.schedule(wait=0, warmup=1, active=5, repeat=1)
    with torch.profiler.profile(schedule=schedule, with_stack=with_stack) as profiler:
        for batch in torch.utils.data.DataLoader(torch.randn(64, 3, 64, 64), 8):
            model(batch).sum().backward()
            optimizer.step()
            profiler.step()
    profiler.export_chrome_trace(str(cli.folder / "trace.json"))

    found = read_trace(cli.folder / "trace.json")
    theirs = {each.key: each for each in profiler.key_averages()}
    for name in "aten::conv2d", "aten::convolution_backward", "aten::relu", "aten::stack":
        assert found[name].calls == theirs[name].count
        assert 1e6 * found[name].self_seconds == pytest.approx(
            theirs[name].self_cpu_time_total, abs=1
        )
        assert 1e6 * found[name].total_seconds == pytest.approx(theirs[name].cpu_time_total, abs=1)
    assert 1e6 * found.phases["optimizer"] == pytest.approx(
        theirs["Optimizer.step#SGD.step"].cpu_time_total, abs=1
    )
    assert found.phases["backward"] > found["aten::convolution_backward"].total_seconds
    assert found.phases["forward"] > found["aten::conv2d"].total_seconds
    assert with_stack == any(each.name == "forward" and each.line for each in found.functions)


def test_traces_of_real_gpus(cli):
    paths = sorted(Path(os.environ.get("TARE_SAMPLES", "none")).glob("traces/*.json.gz"))
    if not paths:
        pytest.skip("needs TARE_SAMPLES, with traces of torch.profiler in traces/")
    for path in paths:
        events = json.loads(gzip.decompress(path.read_bytes()))["traceEvents"]
        kernels = [
            each for each in events if each.get("cat", "").lower() == "kernel" and each["ph"] == "X"
        ]
        found = cli.json("profile", "--trace", path)
        assert {each["name"]: each["calls"] for each in found["kernels"]} == Counter(
            each["name"] for each in kernels
        )
        assert sum(each["seconds"] for each in found["kernels"]) == pytest.approx(
            1e-6 * sum(each["dur"] for each in kernels)
        )
        assert found["gpu_busy_seconds"] == pytest.approx(covered(kernels), rel=1e-3)
