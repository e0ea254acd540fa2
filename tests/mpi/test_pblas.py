"""Debian's ScaLAPACK testers, with libweft_mpi.so preloaded on 4 ranks."""

import os
import pathlib
import re
import subprocess
import sysconfig
import tempfile
import unittest

LIBRARY = os.environ["WEFT_MPI_LIBRARY"]
TESTERS = pathlib.Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH") / "scalapack/openmpi-tests"


def preloaded(tester, data):
    """Returns what the tester printed, and which library gave it each p?gemm_."""
    with tempfile.TemporaryDirectory() as folder:
        (pathlib.Path(folder) / data).symlink_to(tester.with_name(data))
        settings = [f"LD_PRELOAD={LIBRARY}", "LD_DEBUG=bindings", f"LD_DEBUG_OUTPUT={folder}/bindings"]
        done = subprocess.run([os.environ["MPIRUN"], "-np", "4", "env", *settings, tester], cwd=folder, capture_output=True, text=True, check=True)
        bindings = "".join(file.read_text() for file in pathlib.Path(folder).glob("bindings*"))
    return done.stdout, set(re.findall(r"to \S*/(lib\w+)\S* .*symbol `(p.gemm_)'", bindings))


class Preloaded(unittest.TestCase):
    def test_pblas_level_3_testers(self):
        for x in "sdcz":
            report, bound = preloaded(TESTERS / f"PBLAS/{x}pb3tst", f"P{x.upper()}BLAS3TST.dat")
            self.assertEqual(bound, {("libweft_mpi", f"p{x}gemm_")})
            self.assertIn("Error-exit tests completed", report)
            self.assertRegex(report, rf"P{x.upper()}GEMM +16 +16 +0 +0")
            self.assertNotRegex(report, r"\*\*\* ERROR|FAILED \*|ERROR \*")

    def test_scalapacks_lu_tester(self):
        report, bound = preloaded(TESTERS / "xdlu", "LU.dat")
        self.assertIn(("libweft_mpi", "pdgemm_"), bound)
        self.assertRegex(report, r"[1-9]\d* tests completed and passed")
        self.assertRegex(report, r" 0 tests completed and failed")

    def test_exports_only_its_own_names(self):
        listing = subprocess.run(["nm", "-DC", "--defined-only", LIBRARY], capture_output=True, text=True, check=True).stdout
        names = {line.split(maxsplit=2)[2].split("(")[0] for line in listing.splitlines()}
        cpp = {f"weft::mpi::{name}" for name in ("gemm", "Grid::Grid", "Grid::own_rows", "Grid::own_cols")}
        self.assertEqual(names, cpp | {f"p{x}gemm_" for x in "sdcz"})
