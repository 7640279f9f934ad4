"""`python -m benchmarks [PART ...]` prints Markdown tables. Run it on an otherwise idle machine."""

import argparse
import importlib
import os
import platform
import tempfile

import joblib

DEFAULT_PARTS = [
    "peers",
    "direction",
    "factions",
    "fitting",
    "browser",
    "drawing",
    "startup",
    "wide",
    "robustness",
]
PARTS_WITH_OPTIONS = ["classroom", "visitor"]
PARTS = [*DEFAULT_PARTS, *PARTS_WITH_OPTIONS, "soak"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=DEFAULT_PARTS, help=f"some of {', '.join(PARTS)}")
parser.add_argument(
    "--command", help="for classroom and visitor: another installation's triad-explorer executable"
)
group = parser.add_argument_group("classroom")
group.add_argument("--visitors", type=int, default=40, help="the number of students (40)")
group.add_argument("--pages", type=int, default=3, help="how many of them use Chromium (3)")
group.add_argument(
    "--scenarios",
    nargs="+",
    choices=["plain", "heavy"],
    default=["plain", "heavy"],
    help="in heavy, one student runs Epinions with rewiring and one N = 500 (both)",
)
group.add_argument(
    "--drag-steps", type=int, default=1, help="the values in one move of σ, 50 ms apart (1)"
)
group.add_argument("--timeout", type=float, default=600, help="seconds for each phase (600)")
options = parser.parse_args()
min_visitor_count = max(1, options.pages + 2 * ("heavy" in options.scenarios))
if options.visitors < min_visitor_count:
    parser.error(f"--visitors must be at least {min_visitor_count}; got {options.visitors}")
print(f"{platform.platform()}, {joblib.cpu_count()} cores, Python {platform.python_version()}")

for part in options.parts:
    if part not in PARTS:
        parser.error(f"no such part: {part}")
    from explorer.signed.datasets.remote_file import get_data_directory

    # Reuse downloads, but no cached batch from an earlier run.
    os.environ.setdefault("TRIAD_EXPLORER_DATA", str(get_data_directory()))
    with tempfile.TemporaryDirectory() as cache_directory:
        os.environ["TRIAD_EXPLORER_CACHE"] = cache_directory
        arguments = [options] if part in PARTS_WITH_OPTIONS else []
        importlib.import_module(f"benchmarks.{part}").main(*arguments)
