"""What holds for all kernels together, checked in a new process."""

import subprocess
import sys

import pytest

LOAD_KERNELS = """
import importlib, pkgutil, sys
from explorer import precompile, signed, strauss
from explorer.core.jit.decorators import _cached_dispatchers as kernels
for package in signed, strauss:
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
precompile.compile_kernels()
"""

# Prints each kernel's name, and whether its ARM code has a return instruction.
COMPILE_FOR_ARM = r"""
import re
import llvmlite.binding as llvm
llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()
triple = "aarch64-unknown-linux-gnu"
machine = llvm.Target.from_triple(triple).create_target_machine(opt=1)
for kernel in kernels:
    for result in kernel.overloads.values():
        code = str(result.library._get_module_for_linking())
        code = code.replace("llvm.x86.atomic.", "atomic.")  # from numba's reference counts
        module = llvm.parse_assembly(re.sub(r'"target-(cpu|features)"="[^"]*"', "", code))
        module.triple = triple
        module.data_layout = str(machine.target_data)
        print(kernel.__name__, "\tret\n" in machine.emit_assembly(module))
"""


def run_python(script):
    return subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.slow
def test_compile_covers_every_kernel_and_cached_kernels_run_without_compiler():
    run_python(LOAD_KERNELS)
    report = 'print([k for k in kernels if not k.overloads], "numba.np.linalg" in sys.modules)'
    assert run_python(LOAD_KERNELS + report).strip() == "[] False"


@pytest.mark.slow
def test_every_kernel_compiles_for_arm():
    rows = [line.split() for line in run_python(LOAD_KERNELS + COMPILE_FOR_ARM).splitlines()]
    assert {"sum_over_cliques", "_run_swaps", "run_schedule"} <= {name for name, _ in rows}
    assert {has_return for _, has_return in rows} == {"True"}
