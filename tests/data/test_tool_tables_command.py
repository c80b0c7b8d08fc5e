"""The tables of known tools, and those that tare exports."""

import json
import sys

import pytest


@pytest.fixture
def read(cli):
    return lambda text: cli.json("show", "-", input=text)


@pytest.mark.parametrize("kind", ["csv", "markdown", "asciidoc", "orgmode"])
@pytest.mark.parametrize("tool", ["hyperfine", "tare"])
def test_hyperfine_s_tables(cli, conda, tool, kind):
    commands = "sleep 0.02 | cat", "sleep 0.01 # a_b *c*", "sleep 0.02 | cat"
    if tool == "tare":
        cli("run", "-r", 3, *commands[:2], f"--export-{kind}=table", "--export-json=all.json")
    else:
        hyperfine = type(cli)(conda / "bin/hyperfine", cli.folder)
        hyperfine("-r", 3, *commands, f"--export-{kind}=table", "--export-json=all.json")
    points, exact = (cli.json("show", file)["points"] for file in ("table", "all.json"))
    assert [(p["name"], p["scenario"]) for p in points] == [(p["name"], "command") for p in exact]
    for point, wanted in zip(points, exact, strict=True):
        for key in ("value", "stddev"):
            time = wanted["metrics"]["time"][key]
            assert point["metrics"]["time"][key] == pytest.approx(time, abs=1e-4)


def test_the_console_output_of_early_google_benchmark(read):
    (point,) = read(
        "Benchmark   Time(ns)  CPU(ns) Iterations\n" + "-" * 40 + "\n"
        "fill<int, 8>/64   2000   1900   5000  1.5MiB/s   2.5k items/s\n"
    )["points"]
    assert point["name"] == "fill<int, 8>/64"
    assert [m["value"] for m in point["metrics"].values()] == pytest.approx(
        [2e-6, 1.9e-6, 1.5 * 2**20, 2500]
    )


LLAMA = """ggml_cuda_init: found 1 CUDA devices:
  Device 0: Example GPU, compute capability 8.9, VMM: yes
| model       |     size | params | backend | ngl |{}            test |           t/s |
| ----------- | -------: | -----: | ------- | --: |{} --------------: | ------------: |
| toy 1B Q4_0 | 0.70 GiB | 1.24 B | CUDA    |  99 |{}           pp512 |  81.50 ± 0.40 |
load_backend: a line of its log
| toy 1B Q4_0 | 0.70 GiB | 1.24 B | CUDA    |  99 |{} pp8+tg16 @ d512 | 120.25 ± 0.00 |

build: abc1234 (77)
"""


def test_llama_bench_s_markdown(cli, read):
    plain = LLAMA.format("", "", "", "")
    run = read(plain + LLAMA.format(" fa |", " -: |", " 1 |", " 1 |"))
    tags = {"model": "toy 1B Q4_0", "backend": "CUDA", "n_gpu_layers": "99"}
    assert [(p["name"], p["tags"]) for p in run["points"]] == [
        (name, tags | more)
        for more in ({}, {"flash_attn": "1"})
        for name in ("pp512", "pp8+tg16 @ d512")
    ]
    assert run["points"][0]["metrics"] == {"tokens_per_second": {"value": 81.5, "stddev": 0.4}}
    assert run["commit"] == "abc1234"
    assert len(read(plain * 2)["points"]) == 2
    assert len(read(plain.replace("pp8+tg16 @ d512", "pp 512"))["points"]) == 2
    assert "2 Runs" in cli("show", "-", input=plain + plain.replace("abc", "def"), status=2).stderr


def test_pytest_benchmark_s_csv_reads_as_its_json_does(cli):
    (cli.folder / "test_a.py").write_text(
        "import pytest\ndef test_plain(benchmark): benchmark(int)\nclass TestA:\n"
        "    @pytest.mark.parametrize('text', ['a::b', '1;2'])\n"
        "    def test_len(self, benchmark, text): benchmark(len, text)\n"
    )
    python = type(cli)(sys.executable, cli.folder)
    python("-m", "pytest", "--benchmark-max-time=0.001", "--benchmark-json=saved.json")
    python("-m", "pytest_benchmark", "compare", "saved.json", "--csv=table.csv")
    ours, exact = (
        {
            (p["name"], p["tags"]["path"]): [
                p["metrics"]["time"][k] for k in ("value", "stddev", "n")
            ]
            for p in cli.json("show", file)["points"]
        }
        for file in ("table.csv", "saved.json")
    )
    assert ours == {key: pytest.approx(values, rel=1e-6) for key, values in exact.items()}
    twice = (cli.folder / "table.csv").read_text() * 2
    assert "saved JSON" in cli("show", "-", input=twice, status=2).stderr


def test_a_log_of_nvidia_smi(cli, read):
    log = "timestamp, index, name, pstate, power.draw [W], fan.speed [%], temperature.gpu\n"
    for second in range(10):
        for gpu in (0, 1):
            log += f"2026/02/01 10:00:0{second}.10{gpu}, {gpu}, Toy, P{second % 2}, "
            log += f"{100 * gpu + second}.50 W, [N/A], 4{second}\n"
    run = read(log)
    assert [(p["tags"], p["metrics"]["power.draw"]["value"]) for p in run["points"]] == [
        ({"index": "0"}, 5),
        ({"index": "1"}, 105),
    ]
    assert [d["unit"] for d in run["metric_defs"].values()] == ["W", "°C"]
    assert "warnings" not in run
    (cli.folder / "log").write_text(log)
    assert [len(each["values"]) for each in cli.json("history", "log")["series"]] == [10] * 4


@pytest.mark.parametrize(
    ("text", "providers", "factor"),
    [
        ("M,N,cuBLAS,Triton\n256.0,64.0,4.0,3.5\n512.0,64.0,90.0,80.0\n", ["cuBLAS", "Triton"], 1),
        (
            "M,N,a (fp8) (TFLOPS),b (TFLOPS)\n256.000000,64.000000,4.000000,3.500000\n"
            "512.000000,64.000000,90.000000,80.000000\n",
            ["a (fp8)", "b"],
            1e12,
        ),
        (
            "ok\nmatmul:\n       M     N  Torch JIT (ms)  b (ms)\n0  256.0  64.0             4.0"
            "     3.5\n1  512.0  64.0            90.0    80.0\ndone\n",
            ["Torch JIT", "b"],
            1e-3,
        ),
    ],
)
def test_a_sweep_of_triton_is_a_benchmark_for_each_size(read, text, providers, factor):
    points = read(text)["points"]
    assert [p["tags"] for p in points] == [{"M": "256", "N": "64"}, {"M": "512", "N": "64"}]
    assert list(points[0]["metrics"]) == providers
    assert [m["value"] / factor for m in points[1]["metrics"].values()] == pytest.approx([90, 80])


NAMES = ["a|b|c|d|e", "x;y;z;w", 'say "hi", `twice`', "=1+1", "**#1** @all_", "Total", "12.5 ± 1"]


@pytest.mark.parametrize("kind", ["json", "csv", "markdown"])
def test_tare_reads_what_it_exports(cli, kind):
    units = {
        "time": "s",
        "rate": "items/s",
        "size": "B",
        "work": "FLOP/s",
        "score": "",
        "tps": "t/s",
    }
    metrics = {name: {"value": 2048.0, "lower": 1024.0, "upper": 4096.0, "n": 7} for name in units}
    points = [
        {"name": n, "scenario": "benchmark", "tags": {"k": "v"}, "metrics": metrics} for n in NAMES
    ]
    points.append({"name": "broken", "scenario": "benchmark", "status": "failed", "metrics": {}})
    defs = {name: {"name": name, "unit": unit, "direction": "info"} for name, unit in units.items()}
    for day in 1, 2:
        run = {"id": f"r{day}", "timestamp": f"2026-01-0{day}T00:00:00", "commit": f"c{day}"}
        run |= {"branch": "a_b/c", "points": points, "metric_defs": defs}
        (cli.folder / "run").write_text(json.dumps(run))
        cli("import", "run")
    (cli.folder / "exported").write_text(cli("export", "--format", kind).stdout)
    cli("import", "exported", "--store", "other")

    def content(store):
        runs = map(json.loads, cli("export", "--store", store).stdout.splitlines())
        keys = "timestamp", "commit", "branch", "points"
        return [
            ([r[k] for k in keys], [d["unit"] for d in r["metric_defs"].values()]) for r in runs
        ]

    assert content("other") == content(".tare")


def test_brackets_in_a_provider_s_name_are_no_unit_and_left_out_rows_are_told(read):
    run = read(
        "norm:\n      N  Ours  Torch (eager)  Torch (jit)\n0   8.0   1.5   2.5   3.5\n"
        "..  ...   ...   ...   ...\n90  64.0   4.5   5.5   6.5\n"
    )
    assert [p["tags"] for p in run["points"]] == [{"N": "8"}, {"N": "64"}]
    assert list(run["points"][1]["metrics"]) == ["Ours", "Torch (eager)", "Torch (jit)"]
    assert "leaves out rows" in run["warnings"][0]


def test_a_table_copied_from_a_web_page(read):
    plain = LLAMA.format("", "", "", "")
    copied = plain.replace("  ", "\xa0 ").replace(" |", "\xa0|")
    assert read(copied)["points"] == read(plain)["points"]
