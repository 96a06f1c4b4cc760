"""`python -m benchmarks [NAME...]` runs the named benchmarks, or all, and prints Markdown tables."""

import importlib
import pkgutil
import sys

import benchmarks
from benchmarks.measure import Result


def row(result: Result) -> str:
    peer = ratio = ""
    if result.peer is not None:
        peer = f"{result.peer:.4g} {result.unit} ({result.peer_name})"
        ratio = f"{result.peer / result.ours:.2f}"
    return f"| {result.name} | {result.ours:.4g} {result.unit} | {peer} | {ratio} | {result.goal} |"


def main(names: list[str]) -> None:
    for name in names or [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name[0] != "_"]:
        if run := getattr(importlib.import_module(f"benchmarks.{name}"), "run", None):
            print(f"\n### {name}\n\n| What | Ours | Peer | Peer / ours | Goal |\n|---|---|---|---|---|")
            for result in run():
                print(row(result), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
