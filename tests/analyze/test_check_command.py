import json
import os
import shlex
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

DEFS = {
    "time": {"unit": "s", "direction": "lower"},
    "rate": {"unit": "items/s", "direction": "higher"},
    "workers": {"unit": "", "direction": "info"},
}


def point(name, time=None, **more):
    metrics = {"time": time} if time is not None else {}
    metrics |= {key: more.pop(key) for key in ("rate", "workers", "score") if key in more}
    for key, value in metrics.items():
        if isinstance(value, list):
            metrics[key] = {"value": float(np.mean(value)), "samples": value}
        elif not isinstance(value, dict):
            metrics[key] = {"value": value}
    return {"name": name, "scenario": "", "metrics": metrics, **more}


@pytest.fixture
def save(tmp_path):
    """Writes a Run, each a minute after the last."""
    minutes = iter(range(60))

    def save(name, *points, **more):
        run = {"id": name, "timestamp": f"2026-03-01T09:{next(minutes):02}:00+00:00"}
        run |= {"metric_defs": DEFS, "points": points, **more}
        (tmp_path / f"{name}.json").write_text(json.dumps(run))
        return f"{name}.json"

    return save


def verdicts(result, key="name"):
    return {each[key]: each["verdict"] for each in result["comparisons"]}


def configure(cli, **rules):
    (cli.folder / "rules.json").write_text(json.dumps(rules))
    return "--config", "rules.json"


def test_each_metric_fails_only_in_its_bad_direction(cli, save):
    old = save("old", point("a", 1, rate=100, workers=2, score=1))
    up = cli.json("check", old, save("up", point("a", 2, rate=200, workers=9, score=5)), status=1)
    assert verdicts(up, "metric") == {"time": "worse", "rate": "better", "score": "incomparable"}
    down = save("down", point("a", 0.5, rate=50, workers=1, score=0.5))
    assert verdicts(cli.json("check", old, down, status=1), "metric")["rate"] == "worse"
    assert "lower is better: workers" in cli("check", old, down, status=1).stdout

    directed = configure(cli, metric_defs={"score": {"unit": "", "direction": "higher"}})
    assert verdicts(cli.json("check", *directed, old, down, status=1), "metric")["score"] == "worse"


def test_samples_are_tested_as_welch_would(cli, save):
    a, b = [1.0, 1.2, 0.9, 1.1, 0.8, 1.0], [1.3, 0.9, 1.2, 1.0, 1.2]
    files = save("old", point("a", a)), save("new", point("a", b))
    (found,) = cli.json("check", *files)["comparisons"]
    relative = [np.std(each, ddof=1) / np.mean(each) for each in (a, b)]
    oracle = stats.ttest_ind_from_stats(
        np.log(np.mean(a)), relative[0], 6, np.log(np.mean(b)), relative[1], 5, equal_var=False
    )
    assert found["p_value"] == pytest.approx(oracle.pvalue)
    assert (found["verdict"], found["ratio"]) == ("inconclusive", pytest.approx(1.12))
    assert found["lower"] < 1 < found["upper"]
    cli("check", "--strict", *files, status=3)


@pytest.mark.parametrize(("spread", "verdict"), [(0.01, "worse"), (0.3, "inconclusive")])
@pytest.mark.parametrize("form", ["bounds", "summary"])
def test_bounds_and_summaries_stand_in_for_samples(cli, save, form, spread, verdict):
    def metric(value):
        bounds = {"lower": value - spread, "upper": value + spread}
        return {"value": value} | (bounds if form == "bounds" else {"n": 4, "stddev": spread})

    files = save("old", point("a", metric(1))), save("new", point("a", metric(1.1)))
    assert verdicts(cli.json("check", *files, status=verdict == "worse")) == {"a": verdict}


def test_a_certain_loss_within_the_threshold_passes_but_is_pointed_out(cli, save):
    files = (
        save("old", point("a", [1, 1.001, 0.999])),
        save("new", point("a", [1.04, 1.041, 1.039])),
    )
    assert "a real loss, but within the threshold" in cli("check", *files).stdout
    cli("check", "--threshold", "3%", *files, status=1)


def test_units_are_converted_and_unlike_ones_refused(cli, save):
    def in_unit(name, unit, value):
        return save(name, point("a", value), metric_defs={"time": DEFS["time"] | {"unit": unit}})

    old = in_unit("old", "us", 900)
    (found,) = cli.json("check", old, in_unit("ms", "ms", 450), status=1)["comparisons"]
    assert (found["ratio"], found["severity"]) == (pytest.approx(500), "critical")
    assert verdicts(cli.json("check", old, in_unit("b", "B", 1), status=3)) == {"a": "incomparable"}


def test_what_was_not_compared_is_listed_and_does_not_pass(cli, save):
    names = ["kept", "gone", "broke", "skipped", "nan", "cache"]
    old = save("old", *(point(name, 1, conditions={"cache": "warm"}) for name in names))
    new = save(
        "new",
        point("kept", 1),
        point("broke", status="failed", reason="out of memory"),
        point("skipped", status="skipped", reason="no GPU"),
        point("nan", float("nan")),
        point("cache", 1, conditions={"cache": "cold"}),
        point("added", 1, rate=5),
    )
    result = cli.json("check", old, new, status=3)
    assert len(result["comparisons"]) == 7
    assert verdicts(result) == {
        **dict.fromkeys(["gone", "skipped", "nan"], "missing"),
        **{"kept": "same", "broke": "failed", "cache": "incomparable", "added": "new"},
    }
    text = cli("check", old, new, status=3).stdout
    assert all(cause in text for cause in ("out of memory", "no GPU", "was warm, and is now cold"))


def test_nothing_to_compare_and_bad_input_have_statuses_of_their_own(cli, save):
    old, empty = save("old", point("a", 1)), save("empty")
    failed = save("failed", point("a", status="failed"))
    assert "nothing was compared" in cli("check", empty, old, status=3).stdout
    for pair in [(empty, empty), (old, empty), (failed, failed), (failed, old)]:
        cli("check", *pair, status=3)
    cli("check", old, save("more", point("a", 1), point("b", 1)))
    cli("check", old, "absent.json", status=2)
    cli("check", status=3)
    assert not (cli.folder / ".tare").exists()


def test_a_changed_machine_is_named(cli, save):
    old = save("old", point("a", 1), environment={"cpu": "Milan", "load_average": 1})
    new = save("new", point("a", 1), environment={"cpu": "Genoa", "load_average": 2})
    assert "cpu was 'Milan' and is 'Genoa'." in cli("check", old, new).stderr


def test_a_broad_loss_fails_with_a_doubt_and_warnings_come_once(cli, save):
    def suite(name, slowed):
        points = (point(f"b{i}", 2 if i < slowed else 1) for i in range(15))
        return save(name, *points, warnings=["Built for debugging."])

    old = suite("old", 0)
    assert cli.json("check", old, suite("one", 1), status=1)["warnings"] == ["Built for debugging."]
    assert "12 of 15 results are worse" in cli("check", old, suite("most", 12), status=1).stderr


def test_limits_apply_by_name_pattern(cli, save):
    names = ["io[read]", "io[write]", "tiny", "flaky", "startup"]
    old = save("old", *(point(name, 0.1) for name in names))
    new = save("new", *map(point, names, [0.12, 0.12, 0.11, 9, 0.1]))
    limits = [
        {"name": "io[*]", "threshold": "50%"},
        {"name": "*write?", "threshold": 0.1},
        {"name": "tiny", "tolerance": "20ms"},
        {"name": "flaky", "ignore": True, "why": "shared disk"},
        {"name": "startup", "max": "90 ms"},
    ]
    result = cli.json("check", *configure(cli, limits=limits), old, new, status=1)
    assert list(verdicts(result).values()) == ["same", "worse", "same", "worse"]
    assert result["comparisons"][-1]["reason"] == "above its limit of 90.00 ms"
    cli("check", *configure(cli, threshold="10000%"), old, new)
    cli("check", *configure(cli, threshold="10000%"), "--threshold", "5%", old, new, status=1)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"limits": [{"name": "b*", "threshold": "5%"}]}, "'b*' and metric '*' matches nothing"),
        ({"limits": [{"metric": "tim", "threshold": "5%"}]}, "matches nothing"),
        ({"limits": [{"name": "a", "treshold": "5%"}]}, "rules.json: limits[0].treshold"),
        ({"limits": [{"name": "a", "max": "1GiB"}]}, "is in 'B', but it is in 's'"),
        ({"limits": [{"name": "a"}]}, "a limit needs"),
        ({"limit": []}, "the keys are"),
        ({"threshold": 5}, "ambiguous"),
        ({"aliases": {"a": "b", "b": "a"}}, "circle"),
    ],
)
def test_a_slip_in_the_rules_is_an_error(cli, save, rules, message):
    run = save("run", point("a", 1))
    assert message in cli("check", *configure(cli, **rules), run, run, status=2).stderr


def test_a_renamed_benchmark_is_followed_only_through_an_alias(cli, save):
    files = save("old", point("parse", 1)), save("new", point("decode", 2))
    assert verdicts(cli.json("check", *files, status=3)) == {"parse": "missing", "decode": "new"}
    aliased = cli.json("check", *configure(cli, aliases={"parse": "decode"}), *files, status=1)
    assert verdicts(aliased) == {"decode": "worse"}
    cli("import", *files)
    cli("check", status=3)
    cli("alias", "parse", "decode")
    assert verdicts(cli.json("check", status=1)) == {"decode": "worse"}


@pytest.fixture
def history(cli, save):
    """Twelve runs on main in which `steady` varies by 1% and `noisy` by 15%."""
    wobble = [0.3, -1, 1.2, -0.2, 0.8, -1.4, 0.1, 1, -0.6, -1.1, 1.3, -0.4]
    runs = [
        save(f"run{i}", point("steady", 1 + w / 100), point("noisy", 1 + w * 0.15), branch="main")
        for i, w in enumerate(wobble)
    ]
    cli("import", *runs)


def test_each_benchmark_is_judged_by_its_own_history(cli, save, history):
    slow = save("slow", point("steady", 1.1), point("noisy", 1.1), branch="work")
    expected = {"steady": "worse", "noisy": "inconclusive"}
    assert verdicts(cli.json("check", slow, status=1)) == expected

    cli("import", *(save(f"w{i}", point("steady", 1.1), branch="work") for i in range(5)))
    cli("import", save("other-suite", point("else", 1), branch="main"))
    cli("import", save("last", point("steady", 1.1), point("noisy", 1.1), branch="work"))
    result = cli.json("check", status=1)
    assert (verdicts(result), result["comparisons"][0]["runs"]) == (expected, 12)
    assert verdicts(cli.json("check", "--branch", "work"))["steady"] == "same"


def test_spikes_in_the_times_also_excuse_one_in_a_rate(cli, save):
    random = np.random.default_rng(1)

    def suite(name, spiked):
        times = np.exp(0.01 * random.standard_normal(12))
        times[spiked] *= 1.8
        others = (point(f"b{i}", time) for i, time in enumerate(times[1:], 1))
        return save(name, point("b0", times[0], rate=1 / times[0]), *others)

    cli("import", *(suite(f"r{i}", [i // 2] if i % 2 and i > 1 else []) for i in range(24)))
    found = cli.json("check", suite("now", [0]))["comparisons"]
    assert [each["verdict"] for each in found if each["name"] == "b0"] == ["inconclusive"] * 2


def test_a_run_is_never_its_own_baseline(cli, history):
    cli("baseline", "latest")
    assert "baseline itself" in cli("check", status=3).stderr
    cli("check", "baseline", "latest", status=3)
    cli("check", "--history")
    assert "no earlier run" in cli("check", "--history", "run0", status=3).stderr


def test_a_rerun_clears_what_was_slow_once_and_stays_out_of_the_history(cli, save, history):
    slow = save("slow", point("steady", 1.3), point("noisy", 1))
    fine = save("fine", point("steady", 1), point("noisy", 9))
    stored = cli("export").stdout
    rerun = f'printf %s "$TARE_SUSPECTS $TARE_SUSPECTS_REGEX" > asked; cat {fine}'
    result = cli.json("check", slow, "--rerun", rerun)
    assert (verdicts(result)["steady"], result["comparisons"][0]["first_value"]) == ("same", 1.3)
    assert (cli.folder / "asked").read_text() == "steady ^(steady)$"
    cli("check", slow, "--rerun", f"cat {slow}", status=1)
    assert "no result" in cli("check", slow, "--rerun", f"cat {save('none')}", status=1).stderr
    assert "command failed" in cli("check", slow, "--rerun", "false", status=2).stderr
    assert cli("export").stdout == stored


def test_a_real_command_that_is_slow_once_passes_its_rerun(cli):
    measure = ["run", "--runs", "3", "sh work.sh"]
    (cli.folder / "work.sh").write_text("if [ -e busy ]; then sleep 0.4; else sleep 0.02; fi")
    rules = configure(cli, threshold="500%", limits=[{"metric": "cpu_time", "ignore": True}])
    cli(*measure, "-o", "old.json")
    (cli.folder / "busy").touch()
    cli(*measure, "-o", "new.json")
    again = shlex.join([str(cli.path), *measure, "--json"])
    result = cli.json("check", *rules, "old.json", "new.json", "--rerun", f"rm busy; {again}")
    assert result["comparisons"][0]["first_value"] > 0.4


def test_long_names_that_differ_in_the_middle_stay_apart(cli, save):
    steady, slowed = ("x" * 50 + middle + "y" * 50 for middle in ("/steady/", "/slowed/"))
    old = save("old", point(steady, 1), point(slowed, 1), point("short", 1))
    new = save("new", point(steady, 1), point(slowed, 2), point("short", 1))
    heading, name, figures = cli("check", old, new, status=1).stdout.splitlines()[2:5]
    assert name.split() == ["worse", "(critical)", slowed]
    assert figures.index("time") == heading.index("metric")


def test_names_stay_text_in_every_view(cli, save):
    name = 'a|b <i>&"x" `$(touch pwned)` \x1b[31m \uffff @team'
    files = save("old", point(name, 1), point("b", 1)), save("new", point(name, 2), point("c", 1))
    exports = ["--export-junit", "out.xml", "--export-markdown", "out.md", "-o", "out.json"]
    done = cli("check", *files, *exports, "--rerun", f"cat {files[1]}", status=1)
    assert "\x1b" not in done.stdout
    assert not (cli.folder / "pwned").exists()

    suite = ET.parse(cli.folder / "out.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == list("3111")
    assert suite[0].get("classname").startswith('a|b <i>&"x"')
    page = (cli.folder / "out.md").read_text()
    assert page.startswith("### Performance gate failed: 1 worse, 1 missing, 1 new")
    assert "a\\|b \\<i\\>" in page
    assert "@team" not in page
    assert cli("show", "out.json").stdout == done.stdout


@pytest.mark.skipif("TARE_SAMPLES" not in os.environ, reason="TARE_SAMPLES names no sample folder")
def test_other_tools_files(cli):
    def check(old, new, status, *options):
        folder = Path(os.environ["TARE_SAMPLES"])
        return cli.json("check", *options, folder / old, folder / new, status=status)["comparisons"]

    check("pytest-benchmark/pdfminer-before.json", "pytest-benchmark/pdfminer-after.json", 3)
    check(*["google-benchmark-json/cudnn-truncated-all-failed.json"] * 2, 3)
    mixed = check(*(f"google-benchmark-json/mixed-units-run{i}.json" for i in (1, 2)), 1)
    ratio = next(each["ratio"] for each in mixed if each["name"] == "BM_DifferentTimeUnit")
    assert ratio == pytest.approx(1e-9)
    found = check("calibrax/baseline_run.json", "calibrax/current_run.json", 1, "--threshold", "2%")
    assert [each["tags"]["framework"] for each in found if each["verdict"] == "worse"] == ["alder"]


@pytest.mark.parametrize(
    ("means", "headline"),
    [
        ([1.02, 1.03], "gate passed, but most results are undecided: 2 inconclusive"),
        ([1, 1.4], "gate passed, but b1 looks far worse (time +40.0%): 2 inconclusive"),
    ],
)
def test_a_pass_that_showed_little_says_so(cli, run_file, means, headline):
    def noisy(name, values):
        metrics = [{"time": {"value": value, "stddev": 0.5, "n": 4}} for value in values]
        points = [
            {"name": f"b{at}", "scenario": "", "metrics": each} for at, each in enumerate(metrics)
        ]
        defs = {"time": {"unit": "s", "direction": "lower"}}
        return run_file(name, points=points, metric_defs=defs)

    done = cli("check", noisy("old", [1, 1]), noisy("new", means))
    assert done.stdout.splitlines()[-1] == headline
