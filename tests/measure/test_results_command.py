"""`--results`: commands that print their own results, run in pairs."""

import pytest

GO = "goos: linux\nBenchmarkParse-2 100 {} ns/op {} B/op\nBenchmarkWrite-2 100 500 ns/op\n{}\n"


@pytest.fixture
def compare(cli):
    def run(old, new, *arguments, status=0, ending=""):
        (cli.folder / "old").write_text(old)
        (cli.folder / "new").write_text(new)
        sides = "cat old", f"cat new{ending}"
        found = cli.json("compare", "--results", *sides, *arguments, status=status)
        return {(each["name"], each["metric"]): each for each in found["comparisons"]}

    return run


def verdicts(found):
    return {key: each["verdict"] for key, each in found.items()}


def test_each_benchmark_and_metric_is_judged(compare):
    found = compare(GO.format(1000, 64, "PASS"), GO.format(1030, 32, "PASS"), status=1)
    assert verdicts(found) == {
        ("BenchmarkParse-2", "time"): "worse",
        ("BenchmarkParse-2", "allocated_bytes"): "better",
        ("BenchmarkWrite-2", "time"): "same",
    }
    assert found["BenchmarkParse-2", "time"]["ratio"] == pytest.approx(1.03, abs=1e-4)
    assert found["BenchmarkParse-2", "time"]["baseline_value"] == pytest.approx(1e-6)


def test_a_table_needs_no_time_and_keeps_its_scenarios_apart(cli):
    table = "printf 'name,scenario,rate (items/s)\\nrun,small,100\\nrun,large,%s\\n' "
    found = cli.json("compare", "--results", table + "50", table + "40", status=1)["comparisons"]
    assert [(each["scenario"], each["verdict"]) for each in found] == [
        ("small", "same"),
        ("large", "worse"),
    ]


def test_a_metric_without_a_direction_is_no_pass(compare):
    found = compare("name,score\na,1\n", "name,score\na,2\n", status=3)["a", "score"]
    assert "higher or lower" in found["reason"]


def test_drift_falls_on_both_sides(cli):
    line = "echo >> n; echo BenchmarkDrift 1 $((1000 + 50 * $(wc -l < n))) ns/op"
    (found,) = cli.json("compare", "--results", line, line, "-r", 24, "--seed", 1)["comparisons"]
    assert found["lower"] < 1 < found["upper"]
    assert len((cli.folder / "n").read_text()) == 2 + 2 * 24


def test_a_failed_benchmark_leaves_the_rest_of_a_failed_command(compare):
    broken = GO.format(1000, 64, "--- FAIL: BenchmarkOther\nFAIL")
    whole = GO.format(1000, 64, "BenchmarkOther 1 5 ns/op\nPASS")
    found = verdicts(compare(whole, broken, ending="; false", status=3))
    assert (found["BenchmarkOther", "time"], found["BenchmarkWrite-2", "time"]) == (
        "failed",
        "same",
    )


def test_a_command_that_fails_later_fails_its_benchmarks(compare):
    output = GO.format(1000, 64, "PASS")
    found = compare(output, output, ending="; mkdir once", status=3)
    assert all("exists" in each["reason"] for each in found.values())


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("true", "printed nothing"),
        ("echo oops >&2; false", "oops"),
        ("echo '{\"a\": 1}'", "output"),
    ],
)
def test_a_command_without_results_is_named(cli, command, complaint):
    error = cli("compare", "--results", "echo BenchmarkA 1 1 ns/op", command, status=2).stderr
    assert f"'{command}' gave no results" in error
    assert complaint in error


def test_one_command_s_runs_are_pooled(cli):
    line = "echo >> n; echo BenchmarkA 1 $(wc -l < n) ns/op"
    (point,) = cli.json("run", "--results", line, "-r", 3)["points"]
    assert point["metrics"]["time"]["samples"] == pytest.approx([2e-9, 3e-9, 4e-9])


def test_it_is_bisected(cli, repository):
    commits = repository.commit_costs([100, 100, 110, 110])
    line = "echo BenchmarkA 1 5 ns/op $(cat cost) B/op"
    found = cli.json("bisect", commits[0], "main", "--results", line)
    assert (found["culprit"], found["effect"]["metric"]) == (commits[2], "allocated_bytes")
