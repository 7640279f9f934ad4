"""The libraries that each import loads. `make lint` checks the layers between modules."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow


def list_loaded_modules(script):
    script += "; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_science_packages_load_no_widget_or_plotting_library():
    modules = list_loaded_modules(
        "from explorer import signed, strauss;"
        "signed.compare(signed.load('toy'), samples=5); strauss.coexistence(strauss.Model())"
    )
    assert "numba" in modules
    assert not modules & {"ipywidgets", "bqplot", "matplotlib", "anywidget", "voila"}


def test_network_type_does_not_load_numba():
    modules = list_loaded_modules("from explorer.signed import SignedNetwork")
    assert "explorer.signed.network" in modules
    assert not modules & {"numba", "llvmlite"}


def test_command_line_parser_loads_no_numerical_library():
    modules = list_loaded_modules("from explorer.cli.entry_point import *; build_parser()")
    assert "argparse" in modules
    assert not modules & {"numpy", "pandas", "numba"}
