import json
import os
from pathlib import Path

import pytest

samples = pytest.mark.skipif(
    "TARE_SAMPLES" not in os.environ, reason="TARE_SAMPLES names no sample folder"
)


@pytest.fixture
def save(tmp_path):
    def write(path, rows, unit="s"):
        points = [
            {
                "name": name,
                "scenario": "s",
                "tags": tags,
                "metrics": {k: {"value": v} for k, v in values.items()},
            }
            for name, tags, values in rows
        ]
        defs = {"time": {"name": "time", "unit": unit, "direction": "lower"}}
        run = {"id": "r", "timestamp": "2026-01-01T00:00:00", "metric_defs": defs, "points": points}
        (tmp_path / path).write_text(json.dumps(run))
        return path

    return write


@pytest.fixture
def trio(save):
    rows = [("a", 1, 0.5), ("b|\x1b", 2, 0.9), ("c", 4, 0.8)]
    return save("trio.json", [("f", {"impl": i}, {"time": t, "recall": r}) for i, t, r in rows])


def labels(ranking):
    return [entry["label"] for entry in ranking["entries"]]


def test_a_tag_names_the_contenders(cli, trio):
    (ranking,) = cli.json("rank", trio, "--by", "impl")["rankings"]
    assert (ranking["name"], ranking["metric"], ranking["significant"]) == ("f", "time", None)
    assert labels(ranking) == ["a", "b|\x1b", "c"]
    assert labels(cli.json("rank", trio)["rankings"][0])[0] == "f [impl=a]"
    assert "no point has the tag 'imp'" in cli("rank", trio, "--by", "imp").stderr


def test_labels_stay_text(cli, trio):
    assert "b|\\x1b" in cli("rank", trio, "--by", "impl").stdout
    assert (
        "| 2 | b\\|\\\\x1b | 2 s | 2.00" in cli("rank", trio, "--by", "impl", "--markdown").stdout
    )


def test_weights_and_fronts(cli, trio):
    common = [trio, "--by", "impl", "--higher", "recall"]
    score = cli.json("rank", *common, "--weights", "time=1,recall=3")["score"]
    assert {entry["label"]: entry["value"] for entry in score["entries"]} == pytest.approx(
        {"a": (5 / 9) ** 0.75, "b|\x1b": 0.5**0.25, "c": 0.25**0.25 * (8 / 9) ** 0.75}
    )
    (front,) = cli.json("rank", *common, "--pareto", "time,recall")["pareto"]
    assert (front["front"], front["dominated"]) == (["a", "b|\x1b"], ["c"])
    assert cli("rank", *common, "--pareto", "time,recall").stdout.endswith("dominated\n")


def test_scaling(cli, save):
    path = save("sort.json", [(f"sort/{n}", {}, {"time": n * n}) for n in (8, 64, 512)])
    (curve,) = cli.json("rank", path, "--scaling")["scaling"]
    assert (curve["name"], curve["complexity"]) == ("sort/{n}", "O(n^2)")
    assert "8 to 512  O(n^2)" in cli("rank", path, "--scaling").stdout


def test_several_runs_are_ranked_in_one_unit(cli, save):
    old = save("old.json", [("f", {}, {"time": 2000})], "ns")
    new = save("new.json", [("f", {}, {"time": 1})], "ms")
    (ranking,) = cli.json("rank", old, new)["rankings"]
    assert labels(ranking) == [old, new]
    assert ranking["entries"][1]["ratio"] == pytest.approx(500)
    assert "cannot be compared" in cli("rank", old, save(new, [], "bytes"), status=2).stderr


def test_nothing_to_rank_is_not_success(cli, save):
    path = save("empty.json", [("f", {}, {"time": float("nan")})])
    (ranking,) = cli.json("rank", path, status=3)["rankings"]
    assert (ranking["entries"], ranking["unranked"][0]["label"]) == ([], "f")
    assert "nothing to rank" in cli("rank", save(path, []), status=3).stdout


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--metric recall", "--lower NAME or --higher NAME"),
        ("--metric speed", "they have time, recall"),
        ("--weights time", "pairs such as"),
        ("--weights time=-1", "not negative"),
        ("--pareto time", "at least two"),
        ("--scaling", "three sizes"),
        ("--scoring best", "geometric or min-max"),
        ("--label a --label b", "for each of the 1"),
        ("trio.json", "both called"),
    ],
)
def test_refusals(cli, trio, arguments, complaint):
    assert complaint in cli("rank", trio, *arguments.split(), status=2).stderr


@samples
def test_samples_with_mixed_units_and_failures(cli):
    folder = Path(os.environ["TARE_SAMPLES"], "google-benchmark-json")
    rankings = cli.json("rank", *sorted(folder.glob("mixed-units-*.json")))["rankings"]
    ranking = next(each for each in rankings if each["name"] == "BM_DifferentTimeUnit")
    assert ranking["entries"][1]["ratio"] == pytest.approx(1e9)
    failed = cli.json("rank", folder / "cudnn-truncated-all-failed.json", status=3)["rankings"]
    assert failed
    assert all(each["unranked"] and not each["entries"] for each in failed)
