"""Tables of one's own, as people and spreadsheets save them."""

import pytest


def metrics(cli, text):
    run = cli.json("show", "-", input=text)
    return {p["name"]: {k: m["value"] for k, m in p["metrics"].items()} for p in run["points"]}


def test_a_wide_table(cli, root):
    run = cli.json("show", root / "tests/fixtures/formats/wide.csv")
    first = run["points"][0]
    assert [point["name"] for point in run["points"]] == ["prefill", "prefill", "décode"]
    assert first["tags"] == {"backend": "cpu", "batch_size": "1"}
    assert first["metrics"]["time"]["samples"] == pytest.approx([1.2345, 1.2365])
    assert first["metrics"]["memory"]["value"] == 512e6
    assert {name: (d["unit"], d["direction"]) for name, d in run["metric_defs"].items()} == {
        "time": ("s", "lower"),
        "tokens_per_sec": ("tokens/s", "higher"),
        "memory": ("B", "info"),
    }
    assert run["timestamp"] == "2026-01-13T00:00:00"


@pytest.mark.parametrize(
    "text",
    [
        "name,time (ms)\na,1234.5\nb,2\n",
        "Name;Time [MS]\na;1234,5\nb;2\n;\n",
        "sep=;\nname;time_ms\na;1.234,5\nb;2,0",
        "name;time (ms)\na;1\u00a0234,5\nb;2\n",
        'name,time (ms)\na,"1,234.5"\n\n,\nb,2e0\n',
        "Results, March\nRows,2\n\nname\ttime (ms)\na\t1234.5\nb\t2\n",
        "name,time\n,ms\na,1234.5\nb,2\n",
        "name, time\na, 1.2345 s\nb, 2000us\n",
        "name,time,unit\na,1.2345,s\nb,2,ms\n",
        "name,metric,value,unit\na,time,1234.5,ms\nb,time,0.002,s\n",
        "name,value,unit\na,1234.5,ms\nb,2,ms\n",
        "name,mean (ms),stddev (us),n\na,1234.5,7,10\nb,2,1,10\n",
        "kernel,seconds\na,1.2345\nb,0.002\n",
        ",name,time (ms),notes\n0,a,1234.5,slow\n1,b,2,\n",
        "name,run,time (ms)\na,1,1234\nname,run,time (ms)\na,2,1235\nb,1,2\n",
        "name,time (ms)\na,1234.5\nb,2\nTotal,1236.5\n",
        "| name | time (ms) |\n|---|--:|\n| a | 1234.5 |\n| b | 2 |\n",
        "Results:\n\n| name | time (ms) |\n|--|--|\n| `a` | **1234.5** |\n| b | 2 |\n\nBy CI.",
    ],
)
def test_layouts_that_mean_the_same(cli, text):
    assert metrics(cli, text) == {
        "a": {"time": pytest.approx(1.2345)},
        "b": {"time": pytest.approx(0.002)},
    }


@pytest.mark.parametrize(
    ("heading", "name", "unit", "direction"),
    [
        ("latency_us", "latency", "s", "lower"),
        ("Step Time (ms/step)", "step_time", "ms/step", "lower"),
        ("images_s", "images_s", "images/s", "higher"),
        ("bandwidth (GB/s)", "bandwidth", "B/s", "higher"),
        ("link (Mb)", "link", "Mb", "info"),
        ("loss_min", "loss_min", "", "info"),
        ("accuracy (higher)", "accuracy", "", "higher"),
        ("memory (MiB; lower)", "memory", "B", "lower"),
    ],
)
def test_a_direction_is_not_guessed(cli, heading, name, unit, direction):
    definition = cli.json("show", "-", input=f"name,{heading}\na,1\n")["metric_defs"][name]
    assert (definition["unit"], definition["direction"]) == (unit, direction)


@pytest.mark.parametrize("cell", ["", "NaN", "n/a", "#DIV/0!", "-inf", "1e999"])
def test_a_missing_value_is_not_zero(cli, cell):
    assert metrics(cli, f"name,time_s\na,{cell}\nb,1\n") == {"a": {}, "b": {"time": 1}}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("name;time_s\na;2\nb;1,234\n", "line 3: '1,234' under 'time_s' is ambiguous"),
        ("name;time_s\na;1.234\n", "add a 0 after the decimals"),
        ("name,time_s\na,1,5\n", "line 2: 3 cells under the 2 headings"),
        ("name,time_s\na,about 2\n", "line 2: 'about 2' under 'time_s' is not a number"),
        ("name,time\na,2\n", 'head its column like "time (ms)"'),
        ("name,date,time_s\na,01/02/2026,2\n", "the date '01/02/2026' is ambiguous"),
        ("name,time_s,time_ms\na,1,2\n", "both named 'time'"),
        ("name,metric,value,unit\na,x,1,s\nb,x,1,MB\n", "line 3: x is in 'MB' here"),
        ('name,time_s\na,1\n"b,2\nc,3\nd,4\n', "line 3: a quote opens here"),
        ("a,1\nb,2\n", "numbers under a header"),
        ("1\n2\n", "has no header"),
        ("name,commit,time_s\na,x,1\na,y,2\n", "holds 2 Runs"),
    ],
)
def test_an_ambiguity_is_named(cli, text, complaint):
    assert complaint in cli("show", "-", input=text, status=2).stderr


def test_one_clear_number_settles_the_rest(cli):
    assert metrics(cli, "name;time_s\na;1,234\nb;2,5\n")["a"] == {"time": 1.234}
    assert metrics(cli, "name;time_s\na;1.234\nb;2,5\n")["a"] == {"time": 1234}


@pytest.mark.parametrize("date", ["31/01/2026", "1/31/2026", "31.01.26", "31 Jan 2026", "46053"])
def test_dates(cli, date):
    run = cli.json("show", "-", input=f"name,date,time_s\na,{date},1\n")
    assert run["timestamp"] == "2026-01-31T00:00:00"


@pytest.mark.parametrize(
    ("heading", "values", "is_setting"),
    [
        ("tile", (8, 16, 768), True),
        ("rows", (100, 2500, 10000), True),
        ("try", (1, 2, 3), False),
        ("faults", (1043, 1024, 987), False),
        ("iterations", (100, 200, 400), False),
    ],
)
def test_whole_numbers_are_settings_if_they_look_swept(cli, heading, values, is_setting):
    text = f"name,{heading},time_s\n" + "".join(f"a,{value},1\n" for value in values)
    run = cli.json("show", "-", input=text)
    assert len(run["points"]) == (3 if is_setting else 1)
    assert f'"{heading} (tag)"' in run["warnings"][0]
    for word, count in ("tag", 3), ("info", 1):
        run = cli.json("show", "-", input=text.replace(heading, f"{heading} ({word})"))
        assert (len(run["points"]), run.get("warnings")) == (count, None)


@pytest.mark.parametrize(
    ("date", "timestamp"),
    [
        ("Sept. 5, 2026 1:07 pm", "2026-09-05T13:07:00"),
        ("31jan26", "2026-01-31T00:00:00"),
        ("2026/MARCH/01_09", "2026-03-01T09:00:00"),
        ("01.02.2026 09:30:15.123456789 UTC", "2026-02-01T09:30:15.123456+00:00"),
        ("2026-01-31 09:30:15 -0530", "2026-01-31T09:30:15-0530"),
    ],
)
def test_dates_with_times(cli, date, timestamp):
    run = cli.json("show", "-", input=f'name,date,time_s\na,"{date}",1\n')
    assert run["timestamp"] == timestamp


@pytest.mark.parametrize("date", ["2026-02-30", "1.2.3", "Marx 5 2026", "2026-01-31T24:00"])
def test_what_is_no_date_is_refused(cli, date):
    table = f"name,date,time_s\na,2026-01-01,1\na,{date},1\n"
    assert f"'{date}' is not a date" in cli("show", "-", input=table, status=2).stderr


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "name", ["sort a | uniq -c | sort -n | head", "a;b;c;d", "w,x,y,z", "a|8|b|c"]
)
def test_the_header_s_separator_wins(cli, separator, name):
    cell = f'"{name}"' if separator in name else name
    text = f"command{separator}time_s\n{cell}{separator}10\n"
    assert metrics(cli, text) == {name: {"time": 10}}


def test_rows_above_a_wider_header_are_not_dropped(cli):
    text = "name,time_s\na,1\nname,time_s,loss\nb,1,2\n"
    assert "line 4: 3 cells under the 2 headings" in cli("show", "-", input=text, status=2).stderr


def test_markdown_s_escapes_and_code(cli):
    rows = r"`a | b`", r"c \| d\_e", '"f', r"`` `g\|\_ ``"
    text = "| name | time_s |\n|--|--|\n" + "".join(f"| {row} | 1 |\n" for row in rows)
    assert list(metrics(cli, text)) == ["a | b", "c | d_e", '"f', r"`g|\_"]


@pytest.mark.parametrize(
    ("cell", "value", "stddev", "unit"),
    [
        ("81.50 ± 0.40", 81.5, 0.4, ""),
        ("81,5+/-0,4", 81.5, 0.4, ""),
        ("12.5 ± 0.5 ms", 0.0125, 0.0005, "s"),
        ("1.2 s +- 30 ms", 1.2, 0.03, "s"),
        ("50 ±2%", 50, 1, ""),
        ("33 W", 33, None, "W"),
        ("2.5 passes", 2.5, None, "passes"),
        ("1.52x", 1.52, None, "x"),
    ],
)
def test_a_measured_value_is_no_tag(cli, cell, value, stddev, unit):
    run = cli.json("show", "-", input=f"name\tresult\tkind\na\t{cell}\t1.5B\nb\tOOM\t2 layers\n")
    first = run["points"][0]
    found = first["metrics"]["result"]
    assert (found["value"], found.get("stddev")) == pytest.approx((value, stddev))
    assert (first["tags"], run["metric_defs"]["result"]["unit"]) == ({"kind": "1.5B"}, unit)


def test_what_differs_between_runs_is_no_tag(cli):
    text = (
        "name,began,ended,at,outliers,time_s\na,2026-01-31 09:30,2026-01-31T09:31,9:31:07,3;9,1\n"
    )
    run = cli.json("show", "-", input=text)
    assert (run["points"][0].get("tags", {}), run["timestamp"]) == ({}, "2026-01-31T09:30:00")
    assert "the column at," in run["warnings"][0]
    error = cli("show", "-", input="name,loss,time_s\na,0.25 (0.01),1\n", status=2).stderr
    assert "'0.25 (0.01)' under 'loss' is not a number" in error
