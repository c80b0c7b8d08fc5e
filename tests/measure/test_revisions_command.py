"""`tare compare --git` and `tare bisect`, on real repositories."""

import re
import signal
import time
from pathlib import Path

import pytest


@pytest.fixture
def suite(cli):
    """Its `steady` takes as many scripted milliseconds as the file `cost` says."""
    program = Path(cli.path).parent / "tests/suites/scripted_suite"
    return ["--suite", "-f", "steady", f"STEADY=$(cat built) {program}", "--build", "cp cost built"]


def test_the_working_copy_is_compared_with_its_edits_and_is_not_touched(cli, repository, suite):
    (first,) = repository.commit_costs([1])
    (repository.folder / "cost").write_text("1.5")
    before = repository.contents()
    run = cli.json("compare", "--git", "main", *suite, status=1)
    assert run["comparisons"][0]["ratio"] == pytest.approx(1.5, abs=1e-4)
    assert run["metadata"]["baseline_commit"] == first
    assert repository.contents() == before
    assert not any(repository.temporary.iterdir())


def test_a_plain_command_runs_in_each_tree(cli, repository):
    repository.commit_costs([1])
    repository.git("tag", "v1")
    repository.commit_costs([2])
    log = repository.temporary.with_name("log")
    hook = f"echo $(cat cost) $(git describe --tags --abbrev=0) $(git status --short) >> {log}"
    run = cli.json("compare", "--git", "v1", "--setup", hook, "-r", 2, f"sh -c 'cat cost >> {log}'")
    assert log.read_text().startswith("1 v1\n2 v1\n12")
    assert run["comparisons"][0]["baseline"].endswith(" at v1")


def test_the_copy_has_what_git_would_add_with_links_and_submodules(cli, repository):
    inner = type(repository)(repository.temporary.with_name("inner"), repository.temporary)
    inner.commit_costs([7])
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", inner.folder, "a b/lib")
    (repository.folder / ".gitignore").write_text("ignored\n")
    (repository.folder / "a b/deleted").touch()
    repository.commit_costs([1])
    (repository.folder / "a b/deleted").unlink()
    (repository.folder / "a b/ignored").touch()
    (repository.folder / "a b/link").symlink_to("lib/cost")
    (repository.folder / "a b/lib/cost").write_text("8")
    cli.folder /= "a b"
    build = "echo $(ls -F) $(cat lib/cost)"
    shown = cli("compare", "--git", "HEAD", "--build", build, "--show-output", "-r", 1, "true")
    assert shown.stderr.startswith("deleted lib/ 7\nlib/ link@ 8\n")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["compare", "--git", "absent", "true"], "'absent' is not a commit"),
        (["compare", "--git=--all", "true"], "'--all' is not a commit"),
        (["compare", "--git", "main", "-b", "echo no rule; false", "true"], "status 1: no rule"),
        (["compare", "--git", "main", "true", "true"], "one command"),
        (["bisect", "main", "main~", "true"], "not an ancestor"),
        (["bisect", "main~", "main", "-b", "false", "true"], "the build of"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(cli, repository, arguments, complaint):
    repository.commit_costs([1, 2])
    assert complaint in cli(*arguments, status=2).stderr
    assert not any(repository.temporary.iterdir())


def test_outside_a_repository(cli):
    assert "git working copy" in cli("compare", "--git", "main", "true", status=2).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("verb", [["compare", "--git", "main"], ["bisect", "main~", "main"]])
def test_an_interruption_leaves_nothing(cli, repository, verb, number):
    repository.commit_costs([1, 2])
    before = repository.contents()
    with cli.start(*verb, "--show-output", "--build", "echo on; sleep 600", "true") as tare:
        assert tare.stderr.readline() == "on\n"
        tare.send_signal(number)
        tare.communicate(timeout=60)  # the build holds the pipe for as long as it lives
    deadline = time.monotonic() + (60 if number == signal.SIGKILL else 0)
    while any(repository.temporary.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(repository.temporary.iterdir())
    assert repository.contents() == before


def test_bisection_names_the_commit_and_its_effect_past_broken_ones(cli, repository, suite):
    commits = repository.commit_costs(
        [1, 1, 1.002, 1.032, 1.032, None, None, 1.032, 1.033, 1.033, 1.033]
    )
    before = repository.contents()
    found = cli.json("bisect", commits[0], "main", *suite)
    assert (found["outcome"], found["culprit"]) == ("found", commits[3])
    assert found["effect"]["ratio"] == pytest.approx(1.032 / 1.002, abs=1e-4)
    assert found["total"]["ratio"] == pytest.approx(1.033, abs=1e-4)
    assert found["steps"][2]["state"] == "skipped"
    assert repository.contents() == before
    assert not any(repository.temporary.iterdir())


def test_a_bisection_is_drawn_in_the_order_of_history(cli, repository, suite):
    commits = repository.commit_costs([1, 1, None, 1, 2, 2])
    repository.git("commit", "--amend", "--allow-empty", "-m", "</td><b>last")
    cli("bisect", commits[0], "main", *suite, "--html", "page.html")
    page = (cli.folder / "page.html").read_text()
    assert f">The first bad commit is {commits[4][:10]}: " in page
    assert "<b>last" not in page
    states = re.findall(r">(good|bad|skipped)</td>", page)
    assert "skipped" in states
    assert [state for state in states if state != "skipped"][-3:] == ["good", "bad", "bad"]
    assert "cannot write" in cli("bisect", "a", "b", "c", "--html", "no/page", status=2).stderr


def test_a_gradual_loss_has_no_culprit(cli, repository, suite):
    commits = repository.commit_costs([1, 1.01, 1.02, 1.03, 1.04, 1.05])
    assert cli("bisect", commits[0], "main", *suite).stdout.startswith("gradual: ")


def test_a_broken_commit_beside_the_loss_leaves_two_candidates(cli, repository, suite):
    commits = repository.commit_costs([1, None, 2])
    found = cli.json("bisect", commits[0], "main", *suite)
    assert (found["outcome"], found["culprit"], found["candidates"]) == (
        "ambiguous",
        None,
        commits[1:],
    )


def test_ends_that_do_not_differ_name_no_commit(cli, repository, suite):
    commits = repository.commit_costs([1, 2, 1])
    assert "no loss" in cli("bisect", commits[0], "main", *suite, "--html", "page", status=3).stdout
    assert "so no commit is named</h1>" in (cli.folder / "page").read_text()


def test_a_plain_command_is_bisected(cli, repository):
    commits = repository.commit_costs([0, 0.04, 0.04])
    found = cli.json("bisect", commits[0], "main", "sleep $(cat cost)", "--max-runs", 20)
    assert found["culprit"] == commits[1]


def test_ends_that_could_not_be_told_apart_are_not_called_free_of_loss(cli, repository):
    commits = repository.commit_costs([0, 0.04])
    found = cli.json("bisect", commits[0], "main", "sleep $(cat cost)", "--runs", 3, status=3)
    assert (found["outcome"], found["candidates"]) == ("unsure", [])


COST = "--read-metric", "cost", "lower", "(.+)", "--threshold", "cost=1%"


def test_noisy_commits_give_a_range_and_no_culprit(cli, repository):
    """A cost such as `1 9` alternates between the two from run to run."""
    commits = repository.commit_costs([4, 4, 4, "1 19", "1 19", "1 19", "1 19", 5, 5])
    job = "set -- $(cat cost); echo $1; echo $2 $1 > cost"
    found = cli.json("bisect", commits[0], "main", job, *COST, "--runs", 12, status=3)
    assert (found["outcome"], found["culprit"]) == ("unsure", None)
    assert set(commits[3:8]) <= set(found["candidates"])
    assert [step["state"] for step in found["steps"]].count("unsure") == 2


def test_an_unclear_commit_is_sampled_further(cli, repository):
    """The middle commit is noisy for as long as the first comparison lasts."""
    commits = repository.commit_costs([4, "4 noisy", 5])
    job = (
        "set -- $(cat cost); echo >> runs; n=$(wc -l < runs);"
        "[ $2 ] && [ $n -le 12 ] && echo $((n % 2 * 18 + 1)) || echo $1"
    )
    limits = "--warmup", 0, "--min-runs", 12, "--max-time", "1ms"
    assert cli.json("bisect", commits[0], "main", job, *COST, *limits)["culprit"] == commits[2]


def test_a_step_that_later_evidence_contradicts_is_revisited(cli, repository):
    """The middle commit looks bad throughout its first comparison, and never again."""
    commits = repository.commit_costs([4, 4, 4, 4, "4 unlucky", 4, 5, 5, 5])
    job = "set -- $(cat cost); echo >> n; [ $2 ] && [ $(wc -l < n) -le 12 ] && echo 5 || echo $1"
    found = cli.json("bisect", commits[0], "main", job, *COST, "--warmup", 0, "--runs", 12)
    assert (found["outcome"], found["culprit"]) == ("found", commits[6])
    unlucky = [step["state"] for step in found["steps"] if step["commit"] == commits[4]]
    assert unlucky == ["bad", "good"]


def test_a_command_is_bisected_together(cli, repository):
    commits = repository.commit_costs([0.01, 0.01, 0.1, 0.1])
    found = cli.json("bisect", commits[0], "main", "sleep $(cat cost)", "--together", "-M", 20)
    assert found["culprit"] == commits[2]
