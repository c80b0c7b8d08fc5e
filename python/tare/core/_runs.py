import warnings
from collections.abc import Iterable

from tare import _native
from tare._files import StrPath
from tare._reading import read_request
from tare.core._run import Run, run_from_json, run_to_json


def load_runs(
    path: StrPath,
    *,
    format: str | None = None,
    decimal_mark: str | None = None,
    columns: Iterable[str] = (),
) -> list[Run]:
    """Every Run of a file, a calibrax store or a folder of results. The options are Run.load's.

    A folder's unreadable file is passed over with a warning.
    """
    runs = []
    for text, error, _ in _native.load_runs(*read_request(path, format, decimal_mark, columns)):
        if text is not None:
            runs.append(run_from_json(text))
        elif error is not None:
            warnings.warn(error.decode(errors="replace"), stacklevel=2)
    return runs


def merge_runs(runs: Iterable[Run]) -> Run:
    """Pools Runs as repetitions. A sample's block is its Run's index in metadata["merged_from"]."""
    return run_from_json(_native.merge_runs(*map(run_to_json, runs)))


def merge_ranks(runs: Iterable[Run]) -> Run:
    """Lines up the ranks of distributed jobs step by step, as `tare merge` does."""
    return run_from_json(_native.merge_ranks(*map(run_to_json, runs)))


def extract_framework_metrics(run: Run, metric_names: Iterable[str]) -> dict[str, dict[str, float]]:
    """Those metrics' values under each point's `framework` tag, or else its name.

    Two points of one framework that both have a metric are a ValueError: either would be arbitrary.
    """
    wanted = dict.fromkeys(metric_names)
    table: dict[str, dict[str, float]] = {}
    for point in run.points:
        label = point.tags.get("framework", point.name)
        row = table.setdefault(label, {})
        values = {name: point.metrics[name].value for name in wanted if name in point.metrics}
        if repeated := row.keys() & values.keys():
            raise ValueError(f"several points of {label!r} have {min(repeated)}: keep one of them")
        row.update(values)
    return table
