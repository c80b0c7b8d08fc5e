"""The verbs that fill, read and tidy a store."""

import csv
import io
import json
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

HOSTILE = "../x'); DROP TABLE runs;--\"%_\\\n\x1b[2J=é"


def test_save_keeps_a_measurement_under_every_name(cli, tmp_path):
    done = cli("run", "--json", "--save", "-r", 2, "true")
    run = json.loads(done.stdout)
    assert f"Saved as {run['id']}." in done.stderr
    cli("baseline", "latest")
    cli("baseline", run["id"], "--name", "v1")
    compared = cli.json("compare", "--save", "-r", 9, "true", "sleep 0.01")

    for word in (run["id"], run["id"][:9], "baseline", "main", "v1"):
        assert cli.json("show", word) == run
    assert cli.json("show", "latest") == compared
    assert [path.name for path in (tmp_path / ".tare").iterdir()] == ["tare.db"]


@pytest.mark.parametrize(
    "words",
    [
        "show latest",
        "show 0123abcd",
        "baseline",
        "baseline latest",
        "alias a b",
        "export",
        "prune --keep 1",
        "import absent.json",
    ],
)
def test_only_an_import_or_save_creates_a_store(cli, tmp_path, words):
    cli(*words.split(), status=2)
    assert list(tmp_path.iterdir()) == []


def test_the_option_wins_over_the_environment(cli, run_file, tmp_path):
    environment = {**os.environ, "TARE_STORE": "from/environment"}
    cli("import", run_file("a"), env=environment)
    cli("import", run_file("b"), "--store", ":memory:", env=environment)
    assert cli.json("show", "latest", env=environment)["id"] == "a"
    assert cli.json("show", "latest", "--store", ":memory:/tare.db")["id"] == "b"
    assert not (tmp_path / ".tare").exists()


@pytest.mark.parametrize(
    "verb", ["show latest --store", "run -r 1 --save true --store", "show", "run", "--store"]
)
@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter2@%2Fabsent/x",
        "postgresql://%2Fabsent/x?password=hunter2",
        "postgresql://ann:a@hunter2@%2Fabsent/x",
        "postgresql://ann:hunter2/b@%2Fabsent/x",
        "postgresql://ann:hunter2%zz@%2Fabsent/x",
    ],
)
def test_a_password_is_never_shown_or_kept(cli, tmp_path, verb, url):
    """The host is a folder of sockets that does not exist."""
    done = cli(*verb.split(), url, status=2)
    assert "error" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr + "".join(
        map(Path.read_text, tmp_path.iterdir())
    )


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("postgresql://ann:a@hunter2@%2Fabsent/x", "URL is ambiguous"),
        ("postgresql://ann:hunter2/b@%2Fabsent/x", "URL is ambiguous"),
        ("mysql://ann@%2Fabsent/x", "URL must begin with postgresql://"),
    ],
)
def test_a_doubtful_url_is_refused_before_it_is_tried(cli, url, complaint):
    assert complaint in cli("show", "latest", "--store", url, status=2).stderr


def test_a_measured_command_loses_its_password(cli):
    assert (
        cli.json("run", "-r", 1, "true postgres://a:hunter2@b")["points"][0]["name"]
        == "true postgres://a:*@b"
    )
    assert (
        "must begin with postgresql" in cli("history", "--store", "mysql://a:b@c", status=2).stderr
    )


def test_a_copy_adds_only_what_is_new(cli, run_file):
    cli("import", *(run_file(f"r{at}") for at in range(70)), "--baseline")
    assert cli.json("copy", ".tare", "other", "--last", 3) == {"added": 3}
    assert cli.json("copy", ".tare", "other") == {"added": 67}
    assert cli.json("show", "baseline", "--store", "other")["id"] == "r69"
    cli("import", run_file("r5", value=2), "--replace")
    assert "different run" in cli("copy", ".tare", "other", status=2).stderr


def test_a_file_is_stored_once_even_as_a_later_copy(cli, tmp_path):
    (tmp_path / "a.csv").write_text("name,size (B)\nlibtare,100\n")
    shutil.copy(tmp_path / "a.csv", tmp_path / "b.csv")
    os.utime(tmp_path / "b.csv", (0, 10**9))
    runs = cli.json("import", "a.csv", "a.csv", "b.csv")["runs"]
    assert [run["outcome"] for run in runs] == ["new", "unchanged", "unchanged"]
    assert len(cli.json("export")) == 1


def test_equal_results_of_two_commits_are_two_runs(cli, tmp_path):
    (tmp_path / "a.csv").write_text("name,size (B)\nlibtare,100\n")
    for commit in ("1111", "2222", "1111", "2222"):
        cli("import", "a.csv", "--commit", commit, "--branch", "main")
    assert [run["commit"] for run in cli.json("export", "--branch", "main")] == ["1111", "2222"]


def test_other_content_under_a_stored_id_needs_replace(cli, run_file):
    cli("import", run_file("a", value=1))
    done = cli("import", run_file("a", value=2), run_file("b"), status=2)
    assert "a.json: not stored" in done.stderr
    assert [run["points"][0]["metrics"]["time"]["value"] for run in cli.json("export")] == [1, 1]
    assert cli.json("import", "--replace", "a.json")["runs"][0]["outcome"] == "replaced"
    assert cli.json("show", "a")["points"][0]["metrics"]["time"]["value"] == 2


def test_merging_stores_one_run_or_none(cli, run_file):
    files = [run_file("a", value=1), run_file("b", value=3)]
    cli("import", "--merge", *files, "absent.json", status=2)
    for _ in range(2):
        cli("import", "--merge", "--baseline", *files)
    assert [run["id"] for run in cli.json("export")] == [cli.json("show", "baseline")["id"]]
    assert cli.json("show", "latest")["points"][0]["metrics"]["time"]["samples"] == [1, 3]


def test_the_reader_s_options_settle_a_table(cli, tmp_path):
    (tmp_path / "a.csv").write_text("name;wait\nx;1,250\n")
    words = ["a.csv", "--decimal-mark", ".", "--column", "wait (s, lower)"]
    cli("import", *words)
    run = cli.json("show", "latest")
    assert cli.json("show", *words) == run
    assert run["points"][0]["metrics"]["wait"]["value"] == 1250
    assert run["metric_defs"]["wait"]["direction"] == "lower"


def test_a_calibrax_store_is_taken_over_and_never_looks_empty(cli, run_file, tmp_path):
    for folder in ("old/runs", "old/baselines"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(run_file("a"), tmp_path / "old/baselines/main.json")
    for name in "ab":
        shutil.copy(run_file(name), tmp_path / "old/runs")

    assert "tare import old --store old" in cli("export", "--store", "old", status=2).stderr
    for store in ("new", "old"):
        cli("import", "old", "--store", store)
        assert [run["id"] for run in cli.json("export", "--store", store)] == ["a", "b"]
        assert cli.json("baseline", "--store", store) == {"baselines": {"main": "a"}}

    shutil.copy(run_file("c"), tmp_path / "old/runs")
    os.utime(tmp_path / "old/tare.db", (0, 0))
    assert "old/runs has changed" in cli("export", "--store", "old").stderr


def test_baselines_are_set_listed_and_deleted(cli, run_file):
    cli("import", "--baseline", run_file("a"))
    assert cli("baseline", run_file("b"), "--name", "v2").stdout.startswith("v2: b (2026-01-01")
    assert cli.json("baseline") == {"baselines": {"main": "a", "v2": "b"}}
    cli("baseline", "--delete")
    assert "set one with" in cli("show", "baseline", status=2).stderr
    assert len(cli.json("export")) == 2


def test_an_alias_of_an_unknown_name_is_doubted(cli, run_file):
    cli("import", run_file("a"))
    assert cli("alias", "sort0", "order").stderr == ""
    assert "no stored run has a benchmark named 'srot'" in cli("alias", "srot", "order").stderr
    cli("alias", "order", "sort0", status=2)
    assert cli.json("alias", "--delete", "srot") == {"aliases": {"sort0": "order"}}


def test_hostile_text_stays_text_through_an_export_and_back(cli, run_file, tmp_path):
    point = {"name": HOSTILE, "scenario": "", "tags": {"k": HOSTILE}, "metrics": {}}
    shown = cli("import", run_file("x", id=HOSTILE, branch=HOSTILE, points=[point])).stdout
    shown += cli("baseline", HOSTILE, "--name", HOSTILE + "!").stdout
    shown += cli("alias", HOSTILE, HOSTILE + "?").stdout
    assert "\x1b" not in shown
    assert shown.count("\n") == 3

    cli("import", run_file("y"))
    exported = cli("export").stdout
    cli("import", "-", "--store", "copy", input=exported)
    assert cli("export", "--store", "copy").stdout == exported
    assert cli.json("baseline", "--store", "copy") == {"baselines": {HOSTILE + "!": HOSTILE}}
    assert cli.json("alias", "--store", "copy") == {"aliases": {HOSTILE: HOSTILE + "?"}}
    for choice in (["--branch", HOSTILE], ["--tag", f"k={HOSTILE}"]):
        assert [run["id"] for run in cli.json("export", *choice)] == [HOSTILE]
    assert cli.json("export", "--branch", "%") == []


def test_tables_hold_the_chosen_runs(cli, run_file):
    cli("import", *(run_file(name, value=value) for value, name in enumerate("abc")))
    rows = csv.DictReader(io.StringIO(cli("export", "-f", "csv", "--last", 2).stdout))
    assert [(row["run"], float(row["value"])) for row in rows] == [("b", 1), ("c", 2)]
    assert cli("export", "-f", "markdown").stdout.count("sort0") == 3
    assert cli("export", "-f", "markdown", "a").stdout.count("sort0") == 1
    assert cli.json("export", "a") == cli.json("show", "a")


def test_pruning_gives_the_space_back(cli, run_file, tmp_path):
    now = datetime.now(timezone.utc)
    for days in (400, 100, 50, 10, 0):
        cli("import", run_file(f"d{days}", size=500, timestamp=(now - timedelta(days)).isoformat()))
    cli("baseline", "d400")
    size = (tmp_path / ".tare/tare.db").stat().st_size

    assert "12h, 90d or 8w" in cli("prune", "--older-than", "30", status=2).stderr
    assert [run["id"] for run in cli.json("prune", "-n", "--older-than", "8w")["runs"]] == ["d100"]
    assert cli("prune", "--keep", 1).stdout.endswith("Deleted 3 runs.\n")
    assert [run["id"] for run in cli.json("export")] == ["d400", "d0"]
    assert (tmp_path / ".tare/tare.db").stat().st_size < 0.8 * size


def test_a_store_of_schema_version_1_opens(cli, root, run_file, tmp_path):
    (tmp_path / ".tare").mkdir()
    with closing(sqlite3.connect(tmp_path / ".tare/tare.db")) as database:
        database.executescript((root / "tests/fixtures/store-v1.sql").read_text())

    assert cli.json("show", "v1")["id"] == "first"
    assert cli.json("alias") == {"aliases": {"sort": "order"}}
    cli("import", run_file("third", timestamp="2026-02-01T00:00:00Z", branch="main"))
    assert [run["id"] for run in cli.json("export", "--branch", "main")] == ["first", "third"]
    chosen = cli.json("export", "--machine", "north", "--tag", "lib=jax")
    assert [run["id"] for run in chosen] == ["first", "second"]
