"""The tables of known tools, and those that tare exports."""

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
