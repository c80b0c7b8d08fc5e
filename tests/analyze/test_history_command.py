import json
import os
from pathlib import Path

import pytest


def commit_of(number):
    return f"{number + 1:02}" * 20


def write_series(path, values):
    path.write_text("index,value\n" + "".join(f"{i},{value}\n" for i, value in enumerate(values)))


def write_runs(folder, name="decode", count=12):
    """From the eighth run on, `name` takes 20% longer and its rate doubles."""
    for number in range(count):
        later = number >= 7
        metrics = {"time": {"value": 0.012 if later else 0.010}, "rate": {"value": 50 + 50 * later}}
        run = {
            "id": f"run{number:02}",
            "timestamp": f"2026-03-{number + 1:02}T09:30:00+00:00",
            "commit": commit_of(number),
            "branch": "main" if number else "old",
            "metric_defs": {
                "time": {"name": "time", "unit": "s", "direction": "lower"},
                "rate": {"name": "rate", "unit": "items/s", "direction": "higher"},
            },
            "points": [
                {"name": name, "scenario": "function", "tags": {}, "metrics": metrics},
                {"name": "load", "scenario": "function", "metrics": {"time": {"value": 2.0}}},
            ],
        }
        (folder / f"run{number:02}.json").write_text(json.dumps(run))
    return [f"run{number:02}.json" for number in range(count)]


def indexes(series):
    return [change["index"] for change in series["changes"]]


def row_with(text, part):
    return " ".join(next(line for line in text.splitlines() if part in line).split())


@pytest.fixture
def stored(cli, tmp_path):
    cli("import", *write_runs(tmp_path))


def test_a_csv_is_one_series(cli, tmp_path):
    values = [100] * 7 + [120] * 13
    values[15] = 5
    write_series(tmp_path / "series.csv", values)
    (series,) = cli.json("history", "series.csv")["series"]
    assert series["values"] == values
    assert (indexes(series), series["outliers"]) == ([7], [15])
    assert series["changes"][0]["verdict"] is None
    text = cli("history", "series.csv").stdout
    assert "▁" * 7 + "█" * 8 + "▁" + "█" * 4 in text
    assert row_with(text, "%").endswith("7 100 120 +20.0%")


@pytest.mark.parametrize(("count", "words"), [(30, "No changes found"), (5, "Too few values")])
def test_a_constant_series_has_no_change_and_no_nan(cli, tmp_path, count, words):
    write_series(tmp_path / "flat.csv", [0] * count)
    (series,) = cli.json("history", "flat.csv")["series"]
    assert (series["changes"], series["outliers"], series["searched"]) == ([], [], count > 5)
    text = cli("history", "flat.csv").stdout
    assert words in text
    assert "nan" not in text.lower()


def test_min_size_decides_what_is_an_outlier(cli, tmp_path):
    write_series(tmp_path / "series.csv", [1] * 10 + [2] * 2)
    assert "2 outliers (the latest too)" in cli("history", "series.csv").stdout
    assert indexes(cli.json("history", "--min-size", 2, "series.csv")["series"][0]) == [10]


def test_the_store_gives_runs_trends_and_the_commits_of_changes(cli, stored):
    cli("baseline", "run09")
    text = cli("history").stdout
    assert "The latest 5 of 12 runs" in text
    assert row_with(text, "run09") == "run09 2026-03-10 09:30 1010101010 main main"
    assert row_with(text, "worse") == (
        "decode time 7 10.00 ms 12.00 ms +20.0% worse run07 2026-03-08 09:30 0707070707..0808080808"
    )
    assert "+100.0% better" in row_with(text, "better")
    assert "run00" not in text
    assert "run00" in cli("history", "--runs").stdout


def test_options_choose_runs_and_trends(cli, stored):
    history = cli.json("history", "--branch", "main", "--name", "de*", "--metric", "time")
    (series,) = history["series"]
    (change,) = series["changes"]
    assert (change["index"], change["run_id"], change["verdict"]) == (6, "run07", "worse")
    assert (change["previous_commit"], change["commit"]) == (commit_of(6), commit_of(7))
    assert change["relative_shift"] == pytest.approx(0.2)
    assert history["runs"][series["runs"][6]]["id"] == "run07"


def test_result_files_give_what_the_store_does(cli, stored, tmp_path):
    files = sorted(path.name for path in tmp_path.glob("run*.json"))
    options = ["--last", 9, "--name", "decode", "--metric", "rate"]
    history = cli.json("history", *options, *files)
    assert history == cli.json("history", *options)
    assert indexes(history["series"][0]) == [4]


def test_a_series_among_several_files_brings_a_warning(cli, tmp_path):
    write_series(tmp_path / "a.csv", range(9))
    write_series(tmp_path / "b.csv", range(8))
    assert "name this file alone" in cli("history", "a.csv", "b.csv").stderr


def test_names_stay_text(cli, tmp_path):
    files = write_runs(tmp_path, name="a|b\x1b[2J")
    assert "\x1b" not in cli("history", *files).stdout
    assert "| a\\|b" in cli("history", "--markdown", *files).stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--name", "nothing*"], "no benchmark matches 'nothing*'"),
        (["--metric", "heat", "run00.json"], "has the metric 'heat'"),
        (["--branch", "gone"], "no stored run matches"),
        (["--branch", "main", "run00.json"], "import the files first"),
        (["--json", "--markdown"], "choose one"),
        (["--store", "nowhere"], "nowhere"),
        (["missing.csv"], "missing.csv"),
        (["run00.json", "missing.json"], "missing.json"),
    ],
)
def test_mistakes_are_named(cli, stored, arguments, complaint):
    done = cli("history", *arguments, status=2)
    assert complaint in done.stderr
    assert done.stdout == ""


@pytest.mark.skipif("TARE_SAMPLES" not in os.environ, reason="TARE_SAMPLES is not set")
def test_tigerbeetles_dip_is_only_an_outlier(cli):
    path = Path(os.environ["TARE_SAMPLES"], "history/tigerbeetle.csv").resolve()
    (series,) = cli.json("history", path)["series"]
    assert indexes(series)[0] == 15
    assert 71 in indexes(series)
    assert 10 in series["outliers"]
