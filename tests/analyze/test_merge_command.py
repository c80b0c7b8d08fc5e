"""Ranks: how they are learnt, named and merged."""

import json
import os
import random
import statistics

import pytest
from helpers import values


@pytest.fixture
def write_job(cli):
    """`times` has each rank's steps, of 10 items each. Hosts' clocks are hours apart."""

    def write(times, job="j", size=None, skipped=None, **parts):
        lines = []
        for rank, steps in (times if isinstance(times, dict) else dict(enumerate(times))).items():
            first = skipped[rank] if skipped else 0
            columns = {"time": steps, **{name: rows[rank] for name, rows in parts.items()}}
            metrics = {
                name: {"value": statistics.fmean(row[first:]), "samples": row[first:]}
                for name, row in columns.items()
            }
            metrics["items_per_second"] = {"value": 10 / metrics["time"]["value"]}
            metrics["warmup_batches"] = {"value": first}
            run = {
                "id": f"{job}{rank}",
                "timestamp": f"2026-01-01T{rank * 7 % 24:02}:00:00Z",
                "job": {"id": job, "rank": rank, "size": size or len(times)},
                "environment": {"machine": f"host{rank}"},
                "points": [{"name": "train", "scenario": "pipeline", "metrics": metrics}],
            }
            lines.append(json.dumps(run) + "\n")
        random.Random(0).shuffle(lines)
        (cli.folder / f"{job}.jsonl").write_text("".join(lines))
        return f"{job}.jsonl"

    return write


def noisy(ranks, steps, slow=None):
    draw = random.Random(ranks)
    return [
        [draw.uniform(1, 1.2) + 0.3 * (rank == slow) for _ in range(steps)] for rank in range(ranks)
    ]


def test_1024_ranks_against_brute_force(cli, write_job):
    times = noisy(1024, 30, slow=700)
    run = cli.json("merge", write_job(times))
    slowest, found = [max(step) for step in zip(*times, strict=True)], values(run["points"][0])
    assert run["points"][0]["metrics"]["time"]["samples"] == slowest
    assert found["items_per_second"] == pytest.approx(10240 / statistics.mean(slowest))
    assert found["imbalance"] == pytest.approx(
        1 - statistics.mean(map(statistics.fmean, times)) / statistics.mean(slowest)
    )
    assert (found["straggler_rank"], found["straggler_share"], found["straggler_persists"]) == (
        700,
        1,
        1,
    )
    assert "host700" in run["points"][0]["warnings"][0]


@pytest.mark.parametrize("ranks", [2, 3, 16])
def test_equal_ranks_have_no_straggler(cli, write_job, ranks):
    assert (
        "no rank is shown to be a steady straggler"
        in cli("merge", write_job(noisy(ranks, 40))).stdout
    )


def test_steps_line_up_past_unequal_warm_ups_and_ends(cli, write_job):
    run = cli.json("merge", write_job([[9, 1, 2, 3, 1], [9, 9, 1, 5]], skipped=[1, 2]))
    assert run["points"][0]["metrics"]["time"]["samples"] == [2, 5]
    assert "from 4 to 5 steps" in run["points"][0]["warnings"][0]


def test_a_straggler_that_all_wait_for_shows_in_the_parts(cli, write_job):
    lockstep, parts = [[3] * 20] * 2, [[0.5] * 20, [1.5] * 20]
    assert (
        values(cli.json("merge", write_job(lockstep, wait_time=parts))["points"][0])[
            "straggler_rank"
        ]
        == 0
    )
    assert (
        values(cli.json("merge", write_job(lockstep, fetch_time=parts))["points"][0])[
            "straggler_rank"
        ]
        == 1
    )
    assert "hides a straggler" in cli("merge", write_job(lockstep)).stderr


def test_scaling_efficiency(cli, write_job):
    sizes = {8: 2, 2: 1, 4: 1.25}
    run = cli.json(
        "merge", *(write_job([[time] * 5] * size, f"j{size}") for size, time in sizes.items())
    )
    assert [point["tags"]["ranks"] for point in run["points"]] == ["2", "4", "8"]
    assert [values(run["points"][at])["scaling_efficiency"] for at in range(3)] == pytest.approx(
        [1, 0.8, 0.5]
    )


def test_a_page_names_the_straggler_and_draws_the_scaling(cli, write_job):
    jobs = write_job([[1] * 20] * 2, "two"), write_job([[1] * 20] * 3 + [[2] * 20], "four")
    cli("merge", *jobs, "--html", "page.html")
    page = (cli.folder / "page.html").read_text()
    assert "rank 3" in page.partition("<h1")[2].partition("</h1>")[0].lower()
    assert "Scaling efficiency, against the smallest job" in page


def test_missing_ranks_are_named_and_nothing_is_averaged(cli, write_job):
    (point,) = cli.json("merge", write_job({1: [1], 5: [1]}, size=7), status=3)["points"]
    assert (point["status"], point["metrics"]) == ("failed", {})
    assert point["reason"] == "no result from ranks 0, 2 to 4, 6 of 7, in job j"


def test_a_file_twice_counts_once_but_two_runs_of_a_rank_are_refused(cli, write_job, run_file):
    name = write_job([[1], [2]])
    assert values(cli.json("merge", name, name)["points"][0])["time"] == 2
    (cli.folder / "again.jsonl").write_text((cli.folder / name).read_text().replace('"j0"', '"x"'))
    assert "both have 'train' for rank 0" in cli("merge", name, "again.jsonl", status=2).stderr
    assert "no run belongs to a distributed job" in cli("merge", run_file("a"), status=2).stderr
    assert "limit" in cli("merge", write_job([[1]], size=10**12), status=2).stderr


SRUN = {
    "SLURM_PROCID": "3",
    "SLURM_STEP_NUM_TASKS": "4",
    "SLURM_JOB_ID": "77",
    "SLURM_STEP_ID": "0",
}


@pytest.mark.parametrize(
    ("variables", "place", "file"),
    [
        (SRUN, (3, 4), "a.rank3.json"),
        (SRUN | {"RANK": "13", "WORLD_SIZE": "16"}, (13, 16), "a.rank13.json"),
        (SRUN | {"RANK": "0", "WORLD_SIZE": "1"}, (3, 4), "a.rank3.json"),
        (SRUN | {"PMI_RANK": "6", "PMI_SIZE": "8"}, (6, 8), "a.rank6.json"),
        ({"PMI_RANK": "0", "PMI_SIZE": "1"}, (0, 1), "a.json"),
        ({"SLURM_PROCID": "0", "SLURM_NTASKS": "4"}, None, "a.json"),
        ({"RANK": "-1", "WORLD_SIZE": "4"}, None, "a.json"),
    ],
)
def test_the_rank_is_learnt_and_names_the_output(cli, variables, place, file):
    job = cli.json("run", "-r", 1, "-o", "a.json", "true", env=os.environ | variables).get("job")
    assert (job and (job["rank"], job["size"])) == place
    assert [path.name for path in cli.folder.iterdir()] == [file]


def test_a_job_has_one_id_and_the_next_step_another(cli):
    def id_with(**changes):
        return cli.json(
            "run", "-r", 1, "--html", "{rank}.html", "true", env=os.environ | SRUN | changes
        )["job"]["id"]

    assert id_with() == id_with(SLURM_PROCID="1") != id_with(SLURM_STEP_ID="1")
    assert id_with(TARE_JOB_ID="mine") == "mine"
    assert sorted(path.name for path in cli.folder.iterdir()) == ["1.html", "3.html"]


@pytest.mark.parametrize("line", [1, 3])
def test_a_malformed_rank_is_found_by_its_line(cli, write_job, line):
    path = cli.folder / write_job(noisy(3, 8))
    lines = path.read_text().splitlines()
    lines[line - 1] = lines[line - 1].replace('"size": 3', '"size": "3"')
    path.write_text("\n".join(lines))
    assert f"the record at line {line}: job.size" in cli("merge", path, status=2).stderr


@pytest.mark.parametrize(("on_this_host", "ids"), [("2", 1), ("4", 2)])
def test_only_one_host_s_count_of_restarts_is_the_job_s(cli, on_this_host, ids):
    job = os.environ | {"RANK": "0", "WORLD_SIZE": "4", "LOCAL_WORLD_SIZE": on_this_host}
    runs = (
        cli.json("run", "-r", 1, "true", env=job | {"TORCHELASTIC_RESTART_COUNT": n}) for n in "01"
    )
    assert len({run["job"]["id"] for run in runs}) == ids
