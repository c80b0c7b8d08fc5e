"""Python's dataclasses have the fields of the library's schema."""

import dataclasses
import re

import pytest
from tare.core import _point, _run

# What a record holds besides its own fields, which the writer adds by hand.
PARTS = {
    "run_info": "kind environment metadata metric_defs points comparisons job warnings "
    "attribution explanations",
    "point_info": "tags conditions metrics unavailable series events warnings",
}
CLASSES = {
    "run_info": _run.Run,
    "job": _run.Job,
    "metric_def": _run.MetricDef,
    "comparison": _run.Comparison,
    "attribution": _run.Attribution,
    "explanation": _run.Explanation,
    "point_info": _point.Point,
    "metric": _point.Metric,
    "series": _point.Series,
    "event": _point.Event,
}


@pytest.fixture
def schema(root):
    source = (root / "src/core/model/schema.c").read_text()
    tables = re.findall(r"tare_field (\w+)_fields\[\] = \{(.*?)\n\};", source, re.DOTALL)
    row = r'(?:(?:FIELD|CHOICE)\(\w+, |\{")(\w+).*?(OPTIONAL|WRITTEN|REQUIRED)'
    return {name: dict(re.findall(row, rows)) for name, rows in tables if name != "limit"}


def test_every_record_has_a_class(schema):
    assert set(schema) == set(CLASSES)


@pytest.mark.parametrize("record", CLASSES)
def test_the_fields_and_what_is_left_out_agree(schema, record):
    fields = {each.name: each for each in dataclasses.fields(CLASSES[record])}
    assert set(fields) == {*schema[record], *PARTS.get(record, "").split()}
    for name, presence in schema[record].items():
        assert ("absent" in fields[name].metadata) == (presence == "OPTIONAL"), name
