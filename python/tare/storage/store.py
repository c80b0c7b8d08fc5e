import os
import warnings
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from itertools import chain
from pathlib import Path

from tare import _native
from tare._files import StrPath, open_atomically
from tare._record import _read_timestamp
from tare.core._run import DIRECTIONS, MetricDef, Run, run_from_json, run_to_json
from tare.core._trend import TrendPoint, TrendSeries

__all__ = ["Store"]


class Store:
    """The store that the `tare` command uses. Threads and processes may share one.

    `path` is its folder or a postgresql:// URL: by default $TARE_STORE, or else `.tare`. Unless
    `create` is false it is made if need be, and takes in a calibrax store in the same folder.
    A run or a store that does not exist is a FileNotFoundError.
    """

    def __init__(self, path: StrPath | None = None, *, create: bool = True) -> None:
        place = os.environ.get("TARE_STORE") if path is None else os.fsdecode(path)
        name, facts = _native.store_open(None if path is None else os.fsencode(path), create)
        self.metric_defs: dict[str, MetricDef] = _warn_of(run_from_json(facts)).metric_defs
        self.database: Path | str  # for a server, its URL without the password
        self.path: Path | str
        if place and "://" in place:
            self.path = self.database = os.fsdecode(name)
            self._location = os.fsencode(place)
        else:
            self.database = Path(os.fsdecode(name)).absolute()
            self.path = self.database.parent
            self._location = os.fsencode(self.database)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def save(self, run: Run, *, replace: bool = True) -> Path | str:
        """Returns the database's path, once the run is on disk.

        A different run of the same id is replaced with a warning, or without `replace`, is kept
        and raises ValueError.
        """
        if _native.store_save(self._location, replace, run_to_json(run)):
            warnings.warn(f"replaced a different run of the id {run.id!r}", stacklevel=2)
        return self.database

    def ingest(self, path: StrPath, format: str = "auto", *, replace: bool = True) -> Run:
        """Saves all the runs in a folder or a file of any format, or none. Returns the last."""
        Path(path).stat()  # for the usual FileNotFoundError
        named_format = None if format in ("auto", "json") else format
        has_run, report = _native.store_ingest(
            self._location, os.fsencode(path), named_format, replace
        )
        run_id = _warn_of(run_from_json(report)).id
        if not has_run:
            raise ValueError(f"{path} holds no runs")
        return self.load(run_id)

    def load(self, run_id: str) -> Run:
        return run_from_json(_native.store_load(self._location, run_id))

    def find(self, word: str) -> Run:
        """By id, the start of one, "latest", "baseline" or a baseline's name."""
        return run_from_json(_native.store_find(self._location, word))

    def latest(self, branch: str | None = None) -> Run:
        for run in self.list_runs(branch, last=1):
            return run
        raise FileNotFoundError(f"{self.path} has no runs" + (f" on {branch!r}" if branch else ""))

    def list_runs(
        self,
        branch: str | None = None,
        *,
        machine: str | None = None,
        tags: Mapping[str, str] | None = None,
        last: int | None = None,
    ) -> list[Run]:
        """Newest first. `machine` is a host name or a CPU model."""
        query = (branch, machine, last or 0, None, None, _flatten(tags or {}))
        runs = []
        for run_id in reversed(_native.store_list(self._location, query)):
            with suppress(FileNotFoundError):  # pruned meanwhile
                runs.append(self.load(run_id))
        return runs

    def query(self, /, **tags: str) -> list[Run]:
        """The runs in which a single point has all of the tags, newest first."""
        return [run for run in self.list_runs(tags=tags) if run.points]

    def extract_trend(
        self,
        metric: str,
        point_name: str,
        tags: Mapping[str, str],
        *,
        n_runs: int | None = None,
        branch: str | None = None,
        machine: str | None = None,
    ) -> TrendSeries:
        """From each run, the first point with the name, the metric and at least these tags.

        Aliases are followed, and values are converted to the latest run's unit.
        """
        query = (branch, machine, n_runs or 0, point_name, metric, _flatten(tags))
        unit, direction, rows = _native.store_trend(self._location, query)
        points = tuple(
            TrendPoint(
                run_id=run_id,
                timestamp=_read_timestamp(timestamp),
                value=value,
                commit=commit,
                lower=lower,
                upper=upper,
            )
            for run_id, timestamp, value, commit, lower, upper in rows
        )
        return TrendSeries(
            metric=metric,
            point_name=point_name,
            tags=dict(tags),
            points=points,
            unit=unit,
            direction=DIRECTIONS[direction],
        )

    def set_baseline(self, run_id: str, name: str = "main") -> None:
        if not isinstance(run_id, str):  # None would delete it
            raise TypeError(f"run_id must be text, not {type(run_id).__name__}")
        _native.store_set_baseline(self._location, name, run_id)

    def get_baseline(self, name: str = "main") -> Run | None:
        if name not in self.baselines():
            return None
        return run_from_json(_native.store_load_baseline(self._location, name))

    def delete_baseline(self, name: str = "main") -> None:
        _native.store_set_baseline(self._location, name, None)

    def baselines(self) -> dict[str, str]:
        """From name to run id."""
        return dict(_native.store_baselines(self._location))

    def set_alias(self, old_name: str, new_name: str) -> None:
        """Continues the history of a renamed benchmark."""
        _native.store_set_alias(self._location, old_name, new_name)

    def delete_alias(self, old_name: str) -> None:
        _native.store_set_alias(self._location, old_name, None)

    def aliases(self) -> dict[str, str]:
        """From each old name to its newest."""
        return dict(_native.store_aliases(self._location))

    def export(self, path: StrPath) -> None:
        """Writes everything as lines of JSON, from which `ingest` rebuilds the store."""
        with open_atomically(path) as file:
            _native.store_export(self._location, file.write)

    def prune(
        self,
        *,
        keep: int | None = None,
        older_than: timedelta | None = None,
        branch: str | None = None,
        dry_run: bool = False,
    ) -> list[str]:
        """Deletes the runs that meet every condition given, and returns their ids.

        The latest `keep` runs of each branch stay, and so does every baseline.
        """
        if keep is not None and keep < 1:
            raise ValueError(f"keep must be at least 1, not {keep}")
        age_s = older_than.total_seconds() if older_than else 0
        return _native.store_prune(self._location, keep or 0, age_s, branch, dry_run)


def _flatten(tags: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(map(str, chain.from_iterable(tags.items())))


def _warn_of(report: Run) -> Run:
    for warning in report.warnings:
        warnings.warn(warning, stacklevel=3)
    return report
