"""hyperfine's flags, checked against hyperfine itself."""

import csv
import json
import re
import statistics

import pytest


@pytest.fixture
def hyperfine(conda, cli):
    folder = cli.folder / "theirs"
    folder.mkdir()
    return type(cli)(conda / "bin/hyperfine", folder)


def files_of(tool):
    return {path.name: path.read_text() for path in tool.folder.iterdir() if path.is_file()}


OUTPUTS = "-w", 2, "-r", 3, "--output", "./a", "--output", "./b"
LINES = "echo $HYPERFINE_ITERATION | tee -a log", "echo b"


def test_output_files_and_the_iteration(cli):
    cli("run", *OUTPUTS, *LINES)
    assert files_of(cli) == {"a": "2\n", "b": "b\n", "log": "warmup-0\nwarmup-1\n0\n1\n2\n"}
    assert "./nul" in cli("run", "--output", "nul", "true", status=2).stderr
    assert "cannot open the output" in cli("run", "--output", "no/such", "true", status=2).stderr


def test_hyperfine_writes_the_same_files(cli, hyperfine):
    cli("run", *OUTPUTS, *LINES)
    hyperfine(*OUTPUTS, *LINES)
    assert files_of(cli) == files_of(hyperfine)


def test_the_exit_codes_of_ignored_failures_are_kept(cli):
    line = "test $HYPERFINE_ITERATION = 2 && kill $$; exit $HYPERFINE_ITERATION"
    (point,) = cli.json("run", "-i", "-r", 3, line)["points"]
    assert point["metrics"]["exit_code"]["samples"] == [0, 1, 143]


FORMATS = "csv", "markdown", "asciidoc", "orgmode"
EXPORTS = [word for name in FORMATS for word in (f"--export-{name}", name)]


def shape(text):
    """Keeps the decimals of tables, and the numbers in names."""
    return re.sub(r"(?<!sleep )\b\d+\.(\d+)(?= )", lambda found: "#." + "#" * len(found[1]), text)


@pytest.mark.parametrize("options", [[], ["-u", "second", "--sort", "mean-time"]])
def test_the_tables_have_hyperfine_s_layout(cli, hyperfine, options):
    sweep = "-r", 3, "-L", "n", "0.09,0.01", "--style", "none", "sleep {n}"
    assert cli("run", *sweep, *EXPORTS, *options).stdout == ""
    hyperfine(*sweep, *EXPORTS, *options)
    for name in FORMATS[1:]:
        assert shape(files_of(cli)[name]) == shape(files_of(hyperfine)[name])
    ours, theirs = (csv.reader(files_of(tool)["csv"].splitlines()) for tool in (cli, hyperfine))
    assert next(ours) == next(theirs)
    assert [(row[0], row[-1]) for row in ours] == [(row[0], row[-1]) for row in theirs]


@pytest.mark.parametrize("runs", [1, 3])
def test_the_json_has_hyperfine_s_keys_and_types(cli, hyperfine, runs):
    def outline(done):
        def kind(value):
            return [*map(kind, value)] if isinstance(value, list) else type(value)

        exact = "command", "exit_codes", "parameters"
        return [
            [(key, value if key in exact else kind(value)) for key, value in result.items()]
            for result in json.loads(done.stdout)["results"]
        ]

    words = "-i", "-r", runs, "--style", "none", "--reference", "true", "-L", "n", "0,3", "exit {n}"
    ours = cli("run", *words, "--export-hyperfine-json", "-")
    assert outline(ours) == outline(hyperfine(*words, "--export-json", "-"))


def test_the_exported_figures_are_the_run_s(cli):
    exports = *EXPORTS, "--export-hyperfine-json", "json", "-u", "microsecond"
    run = cli.json("run", "-r", 4, "-L", "n", "0.05,0", "-L", "a", "-1", "sleep {n}", *exports)
    slow, fast = (point["metrics"]["time"]["samples"] for point in run["points"])
    mean, deviation = statistics.mean(slow), statistics.stdev(slow)
    figures = {
        "mean": mean,
        "stddev": deviation,
        "median": statistics.median(slow),
        "max": max(slow),
    }
    result = json.loads(files_of(cli)["json"])["results"][0]
    row = next(csv.DictReader(files_of(cli)["csv"].splitlines()))
    assert (result["times"], row["parameter_a"]) == (slow, "-1")
    for found in (result, row):
        assert {name: float(found[name]) for name in figures} == pytest.approx(figures)
    cells = files_of(cli)["markdown"].splitlines()[2].split(" | ")
    assert cells[1] == f"{mean * 1e6:.1f} ± {deviation * 1e6:.1f}"
    assert cells[4].startswith(f"{mean / statistics.mean(fast):.2f} ± ")
    assert cli.json("show", "json")["points"][0]["metrics"]["time"]["samples"] == slow


def test_a_name_stays_text_in_every_table(cli):
    cli("run", "-r", 1, "-n", "=a|`b` +++<i>+++ c= d\n", "true", *EXPORTS)
    files = files_of(cli)
    assert "\n\"'=a|" in files["csv"]
    assert r"| `` =a\|`b` +++<i>+++ c= d\n `` |" in files["markdown"]
    assert not re.search(r"\+|<i|`b|a\|", files["asciidoc"])
    assert files["orgmode"].splitlines()[2].count("|") == 6


def test_the_reference_goes_first_and_takes_the_first_hook(cli):
    hooks = "-p", "echo r >> log", "-p", "echo c >> log"
    words = "-r", 1, "--reference", "sleep 0.2", "--reference-name", "old", *hooks, "true"
    summary = cli("run", *words).stdout.partition("Relative mean times\n")[2].splitlines()
    assert [line.split()[1] for line in summary] == ["true", "old"]
    assert summary[1].split()[0] == "1.00"
    assert files_of(cli)["log"] == "r\nc\n"
    assert cli("run", *words, "--sort", "command").stdout.endswith(" true\n")
    assert cli.json("compare", *words)["comparisons"][0]["baseline"] == "old"


def test_the_unit_and_the_style_of_the_report(cli):
    shown = cli("run", "-r", 2, "-u", "microsecond", "--style", "color", "sleep 0.01").stdout
    assert (" ms" in shown, " µs" in shown, "\033[1m" in shown) == (False, True, True)
    assert "auto, full, color" in cli("run", "--style", "loud", "true", status=2).stderr
