"""What `--git` and `bisect` put in a checkout, in repositories as people have them."""

import os
import shutil
import subprocess

import pytest


@pytest.fixture
def inner(repository):
    """A submodule at `lib`, whose file `cost` holds 7."""
    made = type(repository)(repository.temporary.with_name("inner"), repository.temporary)
    made.commit_costs([7])
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", made.folder, "lib")
    return made


def built(cli, revision, build, *arguments):
    """The lines that each side's build printed."""
    words = "compare", "--git", revision, "--build", build, "--show-output", "-r", 1, *arguments
    return [line for line in cli(*words, "true").stderr.splitlines() if "warning" not in line]


@pytest.mark.usefixtures("inner")
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_hook_s_variables_do_not_reach_the_checkouts(cli, repository, is_linked):
    commits = repository.commit_costs([1, 2])
    log = repository.temporary.with_name("log")
    say = f"git rev-parse HEAD >> {log}"
    hook = repository.folder / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec {cli.path} compare -g HEAD~ -b '{say}' -r 1 -w 0 '{say}'\n")
    hook.chmod(0o755)
    if is_linked:
        repository.git("worktree", "add", repository.temporary.with_name("linked"))
        repository.folder = repository.temporary.with_name("linked")
    repository.git("commit", "--allow-empty", "-m", "Run the hook")
    assert sorted(log.read_text().split()) == sorted(commits * 2)


def test_a_repository_that_only_git_dir_leads_to(cli, repository, monkeypatch):
    repository.commit_costs([1, 2])
    elsewhere = (repository.folder / ".git").rename(repository.temporary.with_name("elsewhere"))
    monkeypatch.setenv("GIT_DIR", str(elsewhere))
    assert built(cli, "HEAD~", "git log -1 --format=%s") == ["Cost 1", "Cost 2"]


def test_a_repository_that_git_refuses_to_read_is_a_warning(cli, repository, monkeypatch):
    repository.commit_costs([1])
    assert cli("run", "-r", 1, "true").stderr == ""
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    complaint = cli("run", "-r", 1, "--save", "true").stderr
    assert "The commit and the branch are unknown" in complaint
    assert "safe.directory" in complaint


@pytest.mark.usefixtures("inner")
@pytest.mark.parametrize("change", [("mv", "lib", "moved"), ("rm", "lib")])
def test_a_submodule_that_has_moved_or_gone_is_there_at_the_old_commit(cli, repository, change):
    repository.commit_costs([1])
    repository.git(*change)
    assert built(cli, "HEAD", "echo $(cat lib/cost 2> /dev/null).") == ["7.", "."]


@pytest.mark.usefixtures("inner")
def test_a_submodule_that_cannot_be_had_is_named(cli, repository):
    repository.commit_costs([1])
    repository.git("rm", "lib")
    shutil.rmtree(repository.folder / ".git/modules")
    assert "submodule lib is empty" in cli("compare", "-g", "HEAD", "-r", 1, "true").stderr
    failed = cli("compare", "-g", "HEAD", "-b", "cat lib/cost", "true", status=2)
    assert "submodule lib is empty" in failed.stderr


def test_a_clone_s_real_lack_is_named(cli, repository):
    repository.commit_costs([1, 2, 3])
    repository.git("tag", "v1", "HEAD~2")
    assert "shallow" not in cli("compare", "-g", "absent", "true", status=2).stderr
    clone = repository.temporary.with_name("clone")
    repository.git("clone", "--depth=1", f"file://{repository.folder}", clone)
    cli.folder = repository.folder = clone
    repository.git("checkout", "--detach")
    repository.git("branch", "-D", "main")
    repository.git("fetch", "--depth=1", "origin", "tag", "v1")
    detached = cli("compare", "-g", "main", "true", status=2).stderr
    assert "Name 'origin/main'" in detached
    assert "shallow" not in detached
    assert "--unshallow" in cli("compare", "-g", "HEAD~", "true", status=2).stderr
    assert "--unshallow" in cli("bisect", "v1", "HEAD", "true", status=2).stderr


@pytest.fixture
def forked(repository):
    """main has the costs 1 and 2, a branch from the first has 3, and the working copy 4."""
    repository.commit_costs([1, 2])
    repository.git("checkout", "-b", "topic", "main~")
    (tip,) = repository.commit_costs([3])
    (repository.folder / "cost").write_text("4")
    return tip


@pytest.mark.usefixtures("forked")
@pytest.mark.parametrize(
    ("revisions", "costs"),
    [
        ("main", "24"),
        ("main..topic", "23"),
        ("main...topic", "13"),
        ("main...", "14"),
        ("HEAD@{0}..main@{0}", "32"),
        ("main^{/C..t 1}", "14"),
    ],
)
def test_a_range_chooses_both_sides(cli, revisions, costs):
    assert built(cli, revisions, "echo $(cat cost)") == list(costs)


def test_two_commits_are_named_in_the_result(cli, forked):
    run = cli.json("compare", "-g", "main...topic", "--results", "echo BenchmarkA 1 5 ns/op")
    assert run["commit"] == forked
    assert run["metadata"]["suite"].endswith(" at topic")
    assert run["metadata"]["baseline_suite"].endswith(" at the merge base with main")


@pytest.mark.usefixtures("forked")
@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["-g", "main", "-g", "topic", "true"], "--git main..topic"),
        (["-g", "..topic", "true"], "names no revision"),
        (["-g", "main", "grep -q 4 cost"], "at main: the command"),
        (["-g", "main", "grep -q 2 cost"], "in the working copy: the command"),
        (["-g", "main..topic", "-p", "grep -q 2 cost", "true"], "at topic: the prepare"),
        (["-g", "main", "--suite", "./absent"], "at main: './absent'"),
        (
            ["-g", "main", "--results", "grep -q 2 cost && echo BenchmarkA 1 5 ns/op"],
            "working copy:",
        ),
    ],
)
def test_an_error_names_its_side(cli, arguments, complaint):
    assert complaint in cli("compare", *arguments, status=2).stderr


def test_the_working_copy_s_benchmarks_are_laid_over_an_old_commit(cli, repository):
    bench = repository.folder / "bench"
    bench.mkdir()
    (bench / "gone").write_text("old")
    (bench / "kept").write_text("old")
    repository.commit_costs([1])
    (bench / "gone").unlink()
    repository.commit_costs([2])
    (bench / "kept").write_text("new")
    (bench / "untracked").touch()
    cli.folder = bench
    seen = built(cli, "HEAD~", "echo $(ls) $(cat kept) $(cat ../cost)", "--overlay", ".")
    assert seen == ["kept untracked new 1", "kept untracked new 2"]


def test_a_bisection_takes_a_benchmark_that_no_commit_has(cli, repository):
    commits = repository.commit_costs([5, 5, 9])
    (repository.folder / "job").write_text("echo BenchmarkA 1 $(cat cost) ns/op")
    found = cli.json("bisect", commits[0], "main", "--overlay", "job", "--results", "sh job")
    assert found["culprit"] == commits[2]


def test_ignored_data_is_linked_in_and_survives(cli, repository):
    for name in ("data/tracked", "data/big.bin", "models/a/weights.bin"):
        (repository.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (repository.folder / name).write_text(name[0])
    (repository.folder / ".gitignore").write_text("*.bin\n")
    repository.commit_costs([1])
    before = repository.contents()
    links = "--link", "data", "--link", "models/a/"
    assert built(cli, "HEAD", "echo $(cat data/* models/a/*)", *links) == ["ddm", "ddm"]
    assert repository.contents() == before


@pytest.mark.parametrize(
    ("option", "path", "complaint"),
    [
        ("--overlay", "absent", "no such files"),
        ("--link", "absent", "No such file"),
        ("--link", "a/../..", "within the repository"),
        ("--link", "/tmp", "within the repository"),
    ],
)
def test_a_path_that_cannot_be_taken_is_named(cli, repository, option, path, complaint):
    repository.commit_costs([1])
    assert complaint in cli("compare", "-g", "HEAD", option, path, "true", status=2).stderr


def test_kept_builds_redo_only_what_has_changed(cli, repository):
    rules = "all: a.out b.out\n%.out: %.in\n\t@cp $< $@ && echo made $$(cat $@)\n"
    for name, text in {"Makefile": rules, "a.in": "a1", "b.in": "b1", "gone": ""}.items():
        (repository.folder / name).write_text(text)
    repository.commit_costs([1])

    def again(build="make -s; ls gone 2> /dev/null; true"):
        return built(cli, "HEAD", build, "--keep-builds", "kept")

    assert again() == ["made a1", "made b1", "gone"] * 2
    assert again() == ["gone"] * 2
    (repository.folder / "b.in").write_text("b2")
    os.utime(repository.folder / "b.in", (0, 0))
    (repository.folder / "gone").unlink()
    assert again() == ["gone", "made b2"]
    repository.commit_costs([1])
    assert again() == ["made b2"]
    assert again("make -s") == ["made a1", "made b2"] * 2
    assert len(list((repository.folder / "kept").iterdir())) == 2
    assert repository.git("status", "--short") == ""
    assert not any(repository.temporary.iterdir())


def test_a_kept_link_that_becomes_a_folder_is_not_written_through(cli, repository):
    outside = repository.temporary.with_name("data")
    outside.mkdir()
    (repository.folder / "data").symlink_to(outside)
    repository.commit_costs([1])
    built(cli, "HEAD", "true", "--keep-builds", "kept")
    (repository.folder / "data").unlink()
    (repository.folder / "data").mkdir()
    (repository.folder / "data/file").touch()
    repository.commit_costs([1])
    built(cli, "HEAD", "true", "--keep-builds", "kept")
    assert not any(outside.iterdir())


def test_a_bisection_with_kept_builds(cli, repository):
    (repository.folder / "Makefile").write_text("built: cost\n\tcp cost built\n")
    commits = repository.commit_costs([5] * 11 + [9] * 9)
    line, kept = "echo BenchmarkA 1 $(cat built) ns/op", repository.temporary.with_name("kept")
    options = "--results", line, "-b", "make", "--keep-builds", kept
    assert cli.json("bisect", commits[0], "main", *options)["culprit"] == commits[11]
    assert len(list(kept.iterdir())) <= 4


def test_the_second_side_s_build_hits_ccache(cli, repository, monkeypatch):
    monkeypatch.setenv("CCACHE_DIR", str(repository.temporary.with_name("cache")))
    (repository.folder / "a.c").write_text("int main(void) { return 0; }\n")
    repository.commit_costs([1])
    built(cli, "HEAD", "ccache cc -g -I$PWD -c $PWD/a.c")
    assert "direct_cache_hit\t1\n" in subprocess.check_output(
        ["ccache", "--print-stats"], text=True
    )
