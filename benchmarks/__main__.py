"""`python -m benchmarks [NAME ...]`: run all benchmarks, or those named, and print a Markdown table."""

import importlib
import pkgutil
import sys

import benchmarks

_FOUND = {module.name for module in pkgutil.iter_modules(benchmarks.__path__) if not module.name.startswith("_")}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - _FOUND:
        sys.exit(f"No benchmark {', '.join(sorted(unknown))}. There are: {', '.join(sorted(_FOUND))}.")
    print("| Work | Target | Measured |\n|---|---|---|")
    for name in sys.argv[1:] or sorted(_FOUND):
        for row in importlib.import_module(f"benchmarks.{name}").measure():
            print("|", " | ".join(row), "|", flush=True)
