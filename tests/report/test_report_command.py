"""What pages hold. test_browser.py looks at them in a browser."""

import json
import math
import random
import re
from html.parser import HTMLParser

import pytest

SECONDS = {"time": {"name": "time", "unit": "s", "direction": "lower"}}


class Page(HTMLParser):
    """Fails unless every element is closed in order, and every coordinate is a number."""

    def __init__(self, source):
        super().__init__()
        self.open, self.elements = [], []
        self.feed(source)
        assert not self.open

    def handle_starttag(self, tag, attributes):
        self.elements.append({**dict(attributes), "tag": tag, "text": ""})
        assert not re.search(
            r"nan|inf", " ".join(value for name, value in attributes if name != "aria-label")
        )
        if tag not in ("meta", "link"):
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()["tag"] == tag

    def handle_data(self, data):
        for element in self.open[-2:]:
            element["text"] += data

    def texts(self, tag):
        return [each["text"] for each in self.elements if each["tag"] == tag]


@pytest.fixture
def report(cli):
    return lambda *words: Page(cli("report", *words, "-o", "-").stdout)


@pytest.fixture
def page_of(cli):
    def measure(verb, *words):
        cli(verb, "--html", "page.html", *words)
        return Page((cli.folder / "page.html").read_text())

    return measure


def point(name, value, **fields):
    return {"name": name, "scenario": "", "metrics": {"time": {"value": value}}, **fields}


def test_two_runs_lead_with_the_gate_and_plot_ratios_worst_first(report, run_file):
    runs = [
        run_file(
            name,
            points=[point(*each) for each in zip("abc", times, strict=True)],
            metric_defs=SECONDS,
        )
        for name, times in (("old", (1, 1, 1)), ("new", (0.5, 2, 4)))
    ]
    page = report(*runs)
    assert page.texts("h1") == ["Gate failed: 2 worse, 1 better"]
    places = [float(each["cx"][:-1]) for each in page.elements if each["tag"] == "circle"]
    origin = next(float(each["x1"][:-1]) for each in page.elements if each.get("class") == "zero")
    assert [(place - origin) / (places[1] - origin) for place in places] == pytest.approx(
        [2, 1, -1], abs=0.02
    )


def test_every_field_of_the_format_and_every_imported_format_draws(report, root):
    fixtures = root / "tests/fixtures"
    for path in [fixtures / "run-v1.json", *fixtures.glob("formats/*")]:
        if path.name not in ("series.csv", "long.csv", "wide.csv"):
            assert {"Results", "Conditions"} <= set(report(path).texts("h2")), path


@pytest.mark.parametrize("values", [[0, 0], [-1, 1], [1e-300, 1e300], [1.7e308, -1.7e308], [5, 5]])
def test_extreme_values_have_places(report, run_file, values):
    metrics = {"time": {"value": values[0], "samples": values}}
    series = {"s": {"unit": "B", "times": values, "values": values}}
    points = [point("a", 0) | {"metrics": metrics, "series": series}, point("b", values[1])]
    assert "Samples" in report(run_file("a", points=points, metric_defs=SECONDS)).texts("h2")


def test_a_comparison_says_its_verdict_and_overlays_its_samples(page_of):
    page = page_of("compare", "-r", 12, "true", "sleep 0.03")
    assert "slower than true" in page.texts("h1")[0]
    assert page.texts("li") == ["true", "sleep 0.03"]
    assert any(text.endswith(" ms") for text in page.texts("text"))


def test_a_pipeline_shows_its_parts_and_its_warm_up(report, run_file):
    samples = {
        "time": [4, 4, 4],
        "fetch_time": [1, 1, 1],
        "process_time": [3, 3, 3],
        "warmup_time": [9, 6],
    }
    metrics = {name: {"value": row[0], "samples": row} for name, row in samples.items()}
    page = report(
        run_file(
            "a",
            points=[point("train", 0) | {"metrics": metrics | {"warmup_batches": {"value": 2}}}],
        )
    )
    assert {"waiting for data", "25.0%", "75.0%"} <= set(page.texts("td"))
    assert "← warm-up, left out" in page.texts("text")


def test_a_thinned_timeline_keeps_its_spike_and_its_alert(report, run_file):
    memory = {
        "unit": "B",
        "times": list(range(20_000)),
        "values": [1e6 * (1 + 9 * (at == 12_345)) for at in range(20_000)],
    }
    alert = {"kind": "alert", "name": "memory", "time_s": 12_345, "message": "too much"}
    page = report(
        run_file("a", points=[point("job", 1, series={"memory_bytes": memory}, events=[alert])])
    )
    numbers = [
        int(each)
        for each in re.findall(r"\d+", next(each["d"] for each in page.elements if "d" in each))
    ]
    assert len(numbers) < 2000
    assert min(numbers[1::2]) < 50
    assert "too much" in page.texts("td")
    assert "too much" in page.texts("title")
    assert "1 alert" in page.texts("h1")[0]


def test_contenders_get_rankings_fronts_and_fits(report, run_file, page_of):
    defs = SECONDS | {"size": {"name": "size", "unit": "B", "direction": "lower"}}
    points = [
        point("sort", 0, tags={"framework": name, "n": str(n)})
        | {"metrics": {"time": {"value": speed * n**2}, "size": {"value": size}}}
        for name, speed, size in (("quick", 1, 9), ("small", 2, 1), ("neither", 3, 10))
        for n in (1, 10, 100)
    ]
    path = run_file("a", points=points, metric_defs=defs)
    page = report(path)
    assert "exponent 2.00 (2.00 to 2.00)" in page.texts("li")
    dominated = {
        each["text"].partition(":")[0] for each in page.elements if each.get("class") == "hollow s5"
    }
    assert dominated == {"neither", ""}
    assert page_of("rank", path).texts("h1") == ["quick ranks first"]


def test_quantization_and_checkpointing(page_of, root):
    quant = page_of("quant", "--shape", "64x64", "--cache", "hot", "-t", "50ms")
    assert len(quant.texts("tspan")) == 11
    assert "is the fastest" in quant.texts("h1")[0]
    plan = page_of("checkpoint", root / "tests/fixtures/chain.json", "--budget", "4GiB")
    assert plan.texts("h1") == [
        "Activations fit in 3.306 GiB instead of 7.125 GiB, for 15% more time"
    ]
    assert {"Memory against time", "Over time"} <= set(plan.texts("h2"))


def test_a_store_of_1000_runs_of_100_benchmarks(cli):
    draw = random.Random(1)
    with (cli.folder / "all.jsonl").open("w") as file:
        for at in range(1000):
            points = [
                point(f"b{n}", math.exp(draw.gauss(0, 0.02)) * (1 + (n == 42 and at >= 600)))
                for n in range(100)
            ]
            run = {
                "id": f"r{at}",
                "timestamp": "2026-01-01T00:00:00Z",
                "commit": f"c{at:07}",
                "metric_defs": SECONDS,
                "points": points,
            }
            print(json.dumps(run), file=file)
    cli("import", "all.jsonl")
    cli("report")
    page = (cli.folder / "tare-report.html").read_text()
    assert len(page.encode()) < 2_000_000
    assert {"b42", "worse", "c0000599..c0000600"} <= set(Page(page).texts("td")[:9])


def test_a_run_without_any_metric_has_no_empty_table(cli, run_file):
    points = [{"name": name, "scenario": "", "status": "failed", "reason": "no"} for name in "ab"]
    for count in (1, 2):
        page = cli("report", run_file("a", points=points[:count]), "-o", "-").stdout
        Page(page)
        assert page.count("<table>") == page.count("<tbody>")


def test_a_change_between_tags_names_them_whole(cli, run_file):
    for at in range(12):
        points = [point("b", 1 + (at >= 6) + at % 2 / 100)]
        fields = {"commit": f"release-1.{at}", "timestamp": f"2026-01-{at + 1:02}T00:00:00Z"}
        cli("import", run_file(f"r{at}", points=points, metric_defs=SECONDS, **fields))
    assert "release-1.5..release-1.6" in Page(cli("report", "-o", "-").stdout).texts("td")


def test_a_page_and_a_terminal_place_a_change_at_the_same_index(cli, page_of):
    rows = (f"{at},{100 + 20 * (at >= 7) + at * at % 11 / 10}\n" for at in range(20))
    (cli.folder / "series.csv").write_text("index,value\n" + "".join(rows))
    page = page_of("history", "series.csv")
    assert re.search(r"^value +7 +100", cli("history", "series.csv").stdout, re.MULTILINE)
    assert page.texts("td")[:2] == ["value", "7"]
    assert "+20.0% at index 7" in page.texts("title")
