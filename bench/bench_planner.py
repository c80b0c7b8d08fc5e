"""The planner beside a plain loop over the recurrence, and its cost on long chains."""

import json
import random
import tempfile
from pathlib import Path

from harness import output_of, print_headings, print_row, program


def write_chain(path: Path, count: int) -> None:
    draw = random.Random(count)
    layers = [
        {
            "forward_seconds": (seconds := draw.uniform(0.001, 0.01)),
            "backward_seconds": 2 * seconds,
            "output_bytes": draw.randrange(10**7, 10**8),
            "saved_bytes": draw.randrange(10**9),
        }
        for _ in range(count)
    ]
    path.write_text(json.dumps({"input_bytes": 10**8, "layers": layers}))


def main() -> None:
    print_headings(
        "200 layers, 500 slots", "Plain loop", "tare", "Speed-up", "Recomputation over the loop's"
    )
    for budget in ("10%", "25%", "50%", "75%"):
        plain_s, ours_s, plain, ours = map(
            float, output_of(program("planner"), 200, budget).split()
        )
        times = (f"{seconds * 1e3:.0f} ms" for seconds in (plain_s, ours_s))
        print_row(budget, *times, f"{plain_s / ours_s:.1f}×", f"{ours / plain:.2f}")
    print()
    print_headings("Layers, at 25%", "Peak memory", "Time", "Layers in a group")
    with tempfile.TemporaryDirectory() as folder:
        chain = Path(folder) / "chain.json"
        for count in (200, 1000, 10000):
            write_chain(chain, count)
            command = [program("tare"), "checkpoint", str(chain), "--budget", "25%", "--json"]
            run = json.loads(output_of(program("tare"), "watch", "--json", "--", *command))
            metrics = run["points"][0]["metrics"]
            print_row(
                f"{count:,}",
                f"{metrics['peak_memory_bytes']['value'] / 2**20:.0f} MiB",
                f"{metrics['time']['value']:.1f} s",
                str(json.loads(output_of(*command)).get("layers_per_group", 1)),
            )


if __name__ == "__main__":
    main()
