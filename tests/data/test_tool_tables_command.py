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
