"""`tare ci`, in clones as GitHub Actions, GitLab CI and people make them."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hosting import RESULTS, Hosted


@pytest.fixture
def hosted(repository, cli, monkeypatch):
    return Hosted(repository, cli, monkeypatch)


def costs(cli, *arguments):
    """Of the baseline and the candidate, whatever the verdict."""
    with cli.start("ci", "--json", "-r", "1", *arguments) as tare:
        output, errors = tare.communicate()
    assert tare.returncode != 2, errors
    (found,) = json.loads(output)["comparisons"]
    return round(found["baseline_value"] * 1e9), round(found["value"] * 1e9)


@pytest.mark.parametrize(("branch", "expected"), [("merged", (300, 220)), ("topic", (200, 220))])
def test_a_pull_request_on_github(cli, hosted, branch, expected):
    hosted.check_out(branch)
    hosted.in_a_pull_request()
    assert costs(cli) == expected


def test_a_pull_request_s_job_that_has_the_base_checked_out_is_no_pass(cli, hosted):
    hosted.check_out("main")
    hosted.in_a_pull_request()
    assert "Check out the pull request" in cli("ci", status=2).stderr


@pytest.mark.parametrize(
    ("branch", "before", "expected"),
    [("main", 0, (100, 300)), ("main", None, (200, 300)), ("topic", 0, (200, 220))],
)
@pytest.mark.parametrize("service", ["github", "gitlab"])
def test_a_push(cli, hosted, service, branch, before, expected):
    hosted.check_out(branch)
    before = "0" * 40 if before is None else hosted.main[before]
    if service == "github":
        hosted.on_github({"before": before}, GITHUB_REF_NAME=branch)
    else:
        hosted.set(GITLAB_CI="true", CI_DEFAULT_BRANCH="main")
        hosted.set(CI_COMMIT_BRANCH=branch, CI_COMMIT_BEFORE_SHA=before)
    assert costs(cli) == expected


def test_a_merge_queue_on_github(cli, hosted):
    hosted.check_out("merged")
    hosted.on_github({"merge_group": {"base_sha": hosted.main[2]}})
    assert costs(cli) == (300, 220)


@pytest.mark.parametrize(("branch", "expected"), [("merged", (300, 220)), ("topic", (200, 220))])
def test_a_merge_request_on_gitlab(cli, hosted, branch, expected):
    hosted.check_out(branch)
    hosted.set(
        GITLAB_CI="true",
        CI_MERGE_REQUEST_TARGET_BRANCH_NAME="main",
        CI_MERGE_REQUEST_DIFF_BASE_SHA=hosted.main[1],
        CI_MERGE_REQUEST_TARGET_BRANCH_SHA=hosted.main[2] if branch == "merged" else "",
    )
    assert costs(cli) == expected


def test_plain_git(cli, hosted):
    assert costs(cli) == (200, 300)
    (cli.folder / "cost").write_text("310")
    assert costs(cli) == (300, 310)
    hosted.origin.git("checkout", "-f", "topic")
    cli.folder /= "inner"
    cli.folder.mkdir()
    assert costs(cli) == (200, 220)
    assert costs(cli, "--base", "topic~") == (210, 220)
    assert hosted.origin.git("status", "--short") == ""


def test_outside_ci_nothing_is_fetched(cli, hosted):
    hosted.check_out("topic")
    assert "--base" in cli("ci", status=2).stderr


def test_the_reports_of_a_failed_gate(cli, hosted):
    hosted.check_out("topic")
    hosted.in_a_pull_request()
    hosted.summary.write_text("Earlier\n")
    assert cli("ci", status=1).stdout.endswith("gate failed: 1 worse\n")
    reports = cli.folder / "tare-reports"
    markdown = (reports / "summary.md").read_text()
    assert markdown.startswith("### Performance gate failed")
    assert "at the merge base with main" in markdown
    assert hosted.summary.read_text() == "Earlier\n" + markdown
    assert ElementTree.parse(reports / "junit.xml").find(".//failure") is not None
    assert cli.json("show", reports / "run.json")["metadata"]["baseline_commit"] == hosted.main[1]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"results": RESULTS, "build": "echo one; echo '<b>two'; false"}, r"one<br>\<b\>two"),
        ({"suites": "./absent"}, "did not start"),
        ({"results": RESULTS, "suite": "x"}, "the keys are"),
        ({"results": RESULTS, "max_time": "soon"}, "not a duration"),
        ({"results": [RESULTS, 5]}, "results"),
        ({"build": "make"}, "nothing to run"),
        ({"results": RESULTS, "limits": [{"name": "B", "max": 1}]}, "matches nothing"),
        (None, "there is no"),
    ],
)
def test_there_is_a_summary_when_it_cannot_decide(cli, hosted, config, cause):
    hosted.check_out("topic")
    hosted.in_a_pull_request()
    (cli.folder / "tare.json").write_text(json.dumps(config))
    if not config:
        (cli.folder / "tare.json").unlink()
    cli("ci", status=2)
    assert hosted.summary.read_text().startswith("### Performance gate undecided")
    assert cause in hosted.summary.read_text()
    assert ElementTree.parse(cli.folder / "tare-reports/junit.xml").find(".//error") is not None


def test_several_suites_share_one_set_of_limits(cli, hosted):
    suite = Path(cli.path).parent / "tests/suites/scripted_suite"
    quiet = [{"name": name, "ignore": True} for name in ("sweep", "fragile", "lucky", "tenth")]
    config = {
        "build": "cp cost built",
        "suites": [f"STEADY=$(cat built) {suite}"],
        "results": [RESULTS, "sh job"],
        "overlay": "job",
        "max_time": "10min",
        "limits": [*quiet, {"name": "Benchmark*", "threshold": "60%"}],
    }
    (cli.folder / "job").write_text("echo BenchmarkA 1 5 ns/op")
    (cli.folder / "other.json").write_text(json.dumps(config))
    found = cli.json("ci", "--config", "other.json", status=1)["comparisons"]
    assert [each["name"] for each in found if each["verdict"] != "same"] == ["steady"]
    twins = [each["tags"]["suite"] for each in found if each["name"] == "BenchmarkA"]
    assert twins == [RESULTS, "sh job"]
