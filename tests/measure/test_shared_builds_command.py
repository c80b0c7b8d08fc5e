"""Builds that write outside their checkouts, so that both sides would run one of them."""

import os

import pytest

LIBRARY = "cc -shared -fPIC -DCOST=$(cat cost) lib.c -o {0}/libcost.so"


@pytest.fixture
def outside(repository, monkeypatch):
    """The cost is 1 at HEAD~ and 3 at HEAD."""
    folder = repository.temporary.with_name("prefix")
    folder.mkdir()
    monkeypatch.setenv("TARGET", str(folder))
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    (repository.folder / "lib.c").write_text("int cost(void) { return COST; }\n")
    (repository.folder / "main.c").write_text(
        "int cost(void); int main(void) { return !cost(); }\n"
    )
    (repository.folder / "wrapper.sh").write_text('exec sh "${TARGET}/job"\n')
    repository.commit_costs(["1 ", "3 "])
    return folder


@pytest.mark.parametrize(
    ("step", "command"),
    [
        ("cp -p cost {0}/job", "cat {0}/job"),
        ("cp cost {0}/job", "cat $TARGET/job"),
        ("install cost {0}/job", "job"),
        ("cp cost {0}/job", "sh wrapper.sh"),
        ("cp cost {0}/job && ln -s {0} build", "cat build/job"),
        ("cp cost {0}/job.py", "PYTHONPATH={0} true"),
        (LIBRARY + " && cc main.c -L{0} -lcost -Wl,-rpath,{0}", "./a.out"),
    ],
)
def test_an_overwritten_build_is_refused(cli, outside, step, command):
    words = "compare", "-g", "HEAD~", "-b", step.format(outside), command.format(outside)
    assert f"in the working copy overwrote {outside}/" in cli(*words, status=2).stderr


def test_a_build_that_finds_the_other_s_up_to_date_is_refused(cli, outside):
    build = f"test -e {outside}/job || install cost {outside}/job"
    assert "left as it was" in cli("compare", "-g", "HEAD~", "-b", build, "job", status=2).stderr


def test_a_bisection_stops_and_skips_nothing(cli, outside):
    words = "bisect", "HEAD~", "HEAD", "-b", f"cp cost {outside}/job", "--suite", f"{outside}/job"
    assert "overwrote" in cli(*words, status=2).stderr


@pytest.mark.parametrize(
    ("step", "command"),
    [
        ("cp lib.c {0}/data", "cat {0}/data"),
        ("test -e {0}/data || cp cost {0}/data", "cat {0}/data"),
        ("cat cost >> {0}/log", "cat cost >> {0}/log"),
        ("cp cost {0}/cache", "cat cost"),
    ],
)
def test_shared_data_logs_and_caches_are_no_fault(cli, outside, step, command):
    cli("compare", "-g", "HEAD~", "-r", 1, "-b", step.format(outside), command.format(outside))
