import json
import os
from pathlib import Path

import pytest


def test_a_saved_comparison_reads_as_it_did_when_measured(cli, tmp_path):
    measured = cli("compare", "-r", 9, "-o", "run.json", "true", "sleep 0.01").stdout
    saved = (tmp_path / "run.json").read_text()
    assert cli("show", "run.json").stdout.endswith(measured[measured.index("\n\n") :])
    assert cli("show", "--json", "-", input=saved).stdout == saved


def test_an_export_follows_a_link_and_keeps_the_mode(cli, root, tmp_path):
    target = tmp_path / "target.json"
    target.touch(mode=0o600)
    (tmp_path / "link.json").symlink_to(target)
    cli("show", "-o", "link.json", root / "tests/fixtures/run-v1.json")
    assert json.loads(target.read_text())["id"] == "5f3a9c01d2e4"
    assert target.stat().st_mode & 0o777 == 0o600
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("content", "complaint"),
    [(None, "cannot open"), ('{"id": }', "line 1, column 8"), ("[" * 10**6, "limit of 100 levels")],
    ids=["missing", "malformed", "deep"],
)
def test_a_bad_file_is_named(cli, tmp_path, content, complaint):
    if content:
        (tmp_path / "bad.json").write_text(content)
    error = cli("show", "bad.json", status=2).stderr
    assert "bad.json: " in error
    assert complaint in error


def test_an_oversized_file_is_refused_unread(cli, tmp_path):
    with (tmp_path / "huge.json").open("w") as file:
        file.truncate(1 << 33)
    assert "limit of 512 MiB" in cli("show", "huge.json", status=2).stderr


@pytest.mark.skipif("TARE_SAMPLES" not in os.environ, reason="TARE_SAMPLES names no sample folder")
@pytest.mark.parametrize("name", ["baseline_run.json", "current_run.json"])
def test_calibrax_runs_open_whole(cli, name):
    path = Path(os.environ["TARE_SAMPLES"], "calibrax", name)
    ours, theirs = cli.json("show", path), json.loads(path.read_text())
    for point in ours["points"]:
        del point["unavailable"], point["warnings"]
    assert ours == {"format_version": 1, **theirs}
