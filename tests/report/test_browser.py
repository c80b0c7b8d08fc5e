"""Pages in real Chromium, driven through WebDriver on loopback."""

import json
import re
import shutil
import subprocess
import urllib.request

import pytest
from tare.core import Run

pytestmark = pytest.mark.heavy
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
HOSTILE = "</script><b>x</b><img src=x onerror=\"document.title='owned'\">'&amp;{{script}}"


class Browser:
    def __init__(self, port):
        self.base = f"http://127.0.0.1:{port}/session"
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        flags = [
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
        wanted = {"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "ALL"}}
        self.base += "/" + self.send("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def send(self, path, method="POST", **body):
        request = urllib.request.Request(self.base + path, json.dumps(body).encode(), method=method)
        with self.opener.open(request, timeout=120) as reply:
            return json.load(reply)["value"]

    def emulate(self, command, **params):
        self.send("/goog/cdp/execute", cmd=f"Emulation.{command}", params=params)

    def open(self, path, width=1200, scheme="light", scripts=True):
        self.emulate(
            "setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False
        )
        self.emulate(
            "setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}]
        )
        self.emulate("setScriptExecutionDisabled", value=not scripts)
        self.send("/url", url=path.as_uri())
        self.emulate("setScriptExecutionDisabled", value=False)
        assert self.send("/se/log", type="browser") == []

    def ask(self, expression):
        script = f"const all = (css) => [...document.querySelectorAll(css)]; return {expression}"
        return self.send("/execute/sync", script=script, args=[])

    def use(self, css, action, **body):
        element = self.send("/element", using="css selector", value=css)[ELEMENT]
        self.send(f"/element/{element}/{action}", **body)

    def first_column(self):
        return self.ask(
            "[...all('tbody')[0].rows].filter(r => r.offsetHeight).map(r => r.cells[0].textContent)"
        )


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromedriver"):
        pytest.skip("needs Chromium: run scripts/test --all")
    with subprocess.Popen(
        ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True
    ) as driver:
        try:
            started = next(line for line in driver.stdout if "successfully" in line)
            opened = Browser(re.search(r"port (\d+)", started)[1])
            yield opened
            opened.send("", "DELETE")
        finally:
            driver.terminate()


@pytest.fixture
def page(cli, run_file):
    def points(*times):
        return [
            {
                "name": name,
                "scenario": "",
                "metrics": {"time": {"value": time, "samples": [time * 0.999, time, time * 1.001]}},
            }
            for name, time in zip(["steady", HOSTILE, "faster", "slow" * 40], times, strict=True)
        ]

    defs = {"time": {"name": "time", "unit": "s", "direction": "lower"}}
    runs = [
        run_file(name, points=points(*times), metric_defs=defs)
        for name, times in (("a", (0.9, 0.002, 30, 1)), ("b", (0.9, 0.003, 10, 4)))
    ]
    cli("report", *runs, "--title", HOSTILE, "-o", "page.html")
    return cli.folder / "page.html"


def test_names_stay_text_and_nothing_is_fetched(browser, page):
    browser.open(page)
    assert browser.ask("document.title") == HOSTILE
    assert browser.ask("all('b, img, script').map(each => each.localName)") == ["script"]
    assert browser.ask("performance.getEntriesByType('resource')") == []
    assert browser.first_column() == ["slow" * 40, HOSTILE, "faster", "steady"]


def test_tables_sort_by_value_and_filter(browser, page):
    browser.open(page)
    browser.use("th:nth-child(8) button", "click")  # 3 ms, 900 ms, 4 s, 10 s
    assert browser.first_column() == [HOSTILE, "steady", "slow" * 40, "faster"]
    browser.use("th:nth-child(8) button", "click")
    assert browser.first_column()[0] == "faster"
    browser.use("input", "value", text="WORSE slow")
    assert browser.first_column() == ["slow" * 40]


def test_it_is_whole_without_scripts_and_fits_a_phone(browser, page):
    browser.open(page, width=360, scripts=False)
    assert browser.ask("all('button, input').length") == 0
    assert len(browser.first_column()) == 4
    assert (
        browser.ask("all('figure path').filter(p => p.getBoundingClientRect().width > 20).length")
        >= 8
    )
    assert browser.ask("document.documentElement.scrollWidth") <= 360
    heights = browser.ask("all('figure text').map(each => each.getBoundingClientRect().height)")
    assert min(heights) >= 12


def luminance(color):
    shares = [int(each) / 255 for each in re.findall(r"\d+", color)[:3]]
    linear = [
        each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in shares
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks(browser, page, scheme):
    browser.open(page, scheme=scheme)
    paper = luminance(browser.ask("getComputedStyle(all('.tare')[0]).backgroundColor"))
    assert (paper > 0.5) == (scheme == "light")
    for color in set(browser.ask("all('h1, p, td, th').map(each => getComputedStyle(each).color)")):
        darker, lighter = sorted([paper, luminance(color)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5


def test_two_results_share_a_notebooks_page(browser, page):
    fragment = Run.load(page.with_name("a.json"))._repr_html_()
    page.write_text(
        f"<!DOCTYPE html><meta charset=utf-8><table id=own><tr><th>a</table>{fragment}{fragment}"
    )
    browser.open(page)
    assert browser.ask("all('#own button, button button').length") == 0
    assert browser.ask("getComputedStyle(all('#own th')[0]).position") == "static"
    assert (
        len(set(browser.ask("all('.tare').map(each => each.querySelectorAll('input').length)")))
        == 1
    )


def test_worse_and_inconclusive_differ_by_more_than_colour(browser, cli, run_file):
    change = {"scenario": "", "metric": "time", "ratio": 1.2, "lower": 0.9, "upper": 1.4}
    verdicts = [change | {"name": word, "verdict": word} for word in ("worse", "inconclusive")]
    cli("report", run_file("a", comparisons=verdicts), "-o", "page.html")
    browser.open(cli.folder / "page.html")
    worse, inconclusive = (
        browser.ask(
            f"[getComputedStyle(all('td.word.{word}')[0], '::before').content,"
            f" getComputedStyle(all('line.{word}')[0]).strokeDasharray,"
            f" (dot => dot.fill == dot.stroke)(getComputedStyle(all('circle.{word}')[0]))]"
        )
        for word in ("worse", "inconclusive")
    )
    assert [a == b for a, b in zip(worse, inconclusive, strict=True)] == [False] * 3


def width_of(browser, name):
    boxes = f"all('.flame div').filter(e => e.textContent == {name!r})"
    return browser.ask(f"{boxes}[0].offsetWidth / all('.flame')[0].clientWidth")


def test_a_flame_graph_zooms_and_searches(browser, cli, programs, tmp_path):
    hostile = f"exec(compile('for _ in range(3000000): pass', {HOSTILE!r}, 'exec'))"
    (tmp_path / "hostile.py").write_text(hostile)
    cli(
        "profile",
        "--html",
        "page.html",
        "--",
        f"{programs}/parts load 300 other 300; python3 hostile.py",
    )
    browser.open(tmp_path / "page.html", scripts=False)
    before = width_of(browser, "load")
    assert 0 < before < 0.6

    browser.open(tmp_path / "page.html")
    assert browser.ask("all('.tare b, .tare img').length") == 0
    browser.use(".tools input", "value", text="PARSE_")
    assert browser.ask("all('.flame .match').map(e => e.textContent)") == ["parse_row"]
    assert float(browser.ask("all('.tools output')[0].textContent").split("%")[0]) == pytest.approx(
        100 * before, abs=3
    )
    browser.use(".flame div[title^=load]", "click")
    assert (width_of(browser, "load"), width_of(browser, "main")) == (
        pytest.approx(1, abs=0.01),
    ) * 2
    assert width_of(browser, "other") == 0
    browser.use(".tools button", "click")
    assert width_of(browser, "load") == pytest.approx(before, abs=0.01)


def test_only_what_differs_is_coloured(browser, cli, programs, tmp_path):
    sides = [f"{programs}/parts other 40 load {ms}" for ms in (10, 60)]
    found = cli.json("compare", "--explain", "-r", 10, "--html", "page.html", *sides)
    browser.open(tmp_path / "page.html")
    coloured = browser.ask("all('.flame div').filter(e => e.className).map(e => e.textContent)")
    assert "parse_row" in coloured
    assert set(coloured) <= {each["name"] for each in found["attribution"]}
    assert width_of(browser, "other") > 0.2
