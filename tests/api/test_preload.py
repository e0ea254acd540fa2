"""Other people's programs, with libweft.so preloaded over Debian's reference BLAS and LAPACK."""

import os
import pathlib
import platform
import re
import subprocess
import sys
import sysconfig
import tempfile
import unittest

LIBRARY = os.environ["WEFT_LIBRARY"]
SYSTEM = pathlib.Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")


def preloaded(command, stdin=None):
    """Returns all that the command printed or wrote, and the names that it took from weft."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {
            "LD_PRELOAD": LIBRARY,
            "LD_LIBRARY_PATH": f"{SYSTEM}/blas:{SYSTEM}/lapack",
            "LD_DEBUG": "bindings",
            "LD_DEBUG_OUTPUT": f"{folder}/bindings",
        }
        text = stdin.read_text() if stdin else ""
        done = subprocess.run(command, input=text, cwd=folder, env=environment, capture_output=True, text=True, check=True)
        written = "".join(file.read_text() for file in pathlib.Path(folder).glob("*.out"))
        bindings = "".join(file.read_text() for file in pathlib.Path(folder).glob("bindings*"))
    return done.stdout + written, set(re.findall(r"to \S*libweft\S* .*symbol `(\w+)'", bindings))


def level_3(x):
    return [x + name for name in "gemm symm syrk syr2k trmm trsm".split() + ("hemm herk her2k".split() if x in "cz" else [])]


def level_2(x):
    return [f"{x}gemv", f"{x}hemv" if x in "cz" else f"{x}symv"]


TESTED = [(x, level, routines(x)) for x in "sdcz" for level, routines in ((2, level_2), (3, level_3))]


class Preloaded(unittest.TestCase):
    def test_netlibs_fortran_testers(self):
        for x, level, routines in TESTED:
            report, names = preloaded([SYSTEM / f"blas/xblat{level}{x}"], SYSTEM / f"blas/{x}blat{level}.in")
            for routine in routines:
                self.assertIn(f"{routine}_", names)
                self.assertRegex(report, f"{routine.upper()} +PASSED THE TESTS OF ERROR-EXITS")
                self.assertRegex(report, f"{routine.upper()} +PASSED THE COMPUTATIONAL TESTS")
            self.assertNotRegex(report, r"FAILED|SUSPECT|\*\*\*\*")

    def test_netlibs_c_testers(self):
        for x, level, routines in TESTED:
            report, names = preloaded([SYSTEM / f"blas/x{x}cblat{level}"], SYSTEM / f"blas/{x}in{level}")
            for routine in routines:
                self.assertIn(f"cblas_{routine}", names)
                self.assertRegex(report, f"cblas_{routine} +PASSED THE TESTS OF ERROR-EXITS")
                layouts = re.findall(f"cblas_{routine} +PASSED THE (COLUMN-MAJOR +|ROW-MAJOR +)?COMPUTATIONAL TESTS", report)
                self.assertEqual(len(layouts), 2, routine)
            self.assertNotRegex(report, r"FAILED|SUSPECT|\*\*\*\*")

    def test_lapacks_linear_equation_testers(self):
        for x in "sdcz":
            report, names = preloaded([SYSTEM / f"lapack/xlintst{x}"], SYSTEM / f"lapack/{x}test.in")
            self.assertLessEqual({f"{x}gemm_", f"{x}trsm_", f"{x}trmm_"}, names)
            self.assertIn("End of tests", report)
            self.assertNotRegex(report, "(?i)failed")

    def test_numpy(self):
        script = """if True:
            import numpy as np
            a = np.arange(90000).reshape(300, 300) % 7
            print(all(((a.astype(t) @ a[::-1].astype(t).T) == a @ a[::-1].T).all() for t in "fdFD"))"""
        report, names = preloaded([sys.executable, "-c", script])
        self.assertEqual(report, "True\n")
        self.assertLessEqual({f"cblas_{x}gemm" for x in "sdcz"}, names)

    def test_numpy_keeps_its_own_error_handler(self):
        script = """if True:
            import numpy as np
            from numpy.linalg import lapack_lite
            a = np.zeros(1)
            try:
                lapack_lite.dorgqr(1, 1, 1, a, 0, a, a, 0, 0)
            except ValueError as error:
                print(error)"""
        self.assertIn("DORGQR parameter number 5", preloaded([sys.executable, "-c", script])[0])


class Library(unittest.TestCase):
    def test_exports_only_the_documented_names(self):
        listing = subprocess.check_output(["nm", "-DC", "--defined-only", LIBRARY], text=True)
        names = {line.split(maxsplit=2)[2].split("(")[0] for line in listing.splitlines()}
        routines = [routine for x in "sdcz" for routine in level_3(x) + [f"{x}gemmt"]]
        unbatched = [routine for x in "sdcz" for routine in level_2(x) + [f"{x}gemmtr"]]
        forms = ("{}_", "{}_64_", "cblas_{}", "cblas_{}_64", "cblas_{}64_")
        expected = {form.format(routine) for form in forms for routine in routines + unbatched}
        expected |= {f"cblas_{x}gemm_batch{form}" for x in "sdcz" for form in ("", "_64", "_strided", "_strided_64")}
        solvers = [x + name for x in "sdcz" for name in ("potrf", "potrs", "getrf", "getrs")]
        expected |= {f"weft_{routine}_batch" for routine in routines + solvers + ["hgemm", "bgemm", "qgemm"]}
        expected |= {f"weft_{x}gemm_interleaved" for x in "sdcz"} | {f"weft_{x}gemm" for x in "hbq"}
        expected |= {"xerbla_", "xerbla_64_", "cblas_xerbla", "cblas_xerbla_64"}
        expected |= {f"weft::{name}" for name in ("gemm", "pack_a", "pack_b", "batch::run", "detail::run_one")}
        expected |= {f"weft::{name}" for name in ("gemv", "symv", "hemv", "spmv", "detail::analyse")}
        self.assertEqual(names, expected)

    def test_loads_no_other_blas_and_no_simulator(self):
        self.assertNotRegex(subprocess.check_output(["ldd", LIBRARY], text=True), "blis|blas|systemc")

    @unittest.skipUnless(platform.machine() == "x86_64", "emulates older x86 CPUs")
    def test_runs_on_older_cpus(self):
        for cpu in ("qemu64", "Nehalem", "Haswell"):
            subprocess.run(["qemu-x86_64", "-cpu", cpu, os.environ["WEFT_HOST_PROGRAM"], "any_team"], capture_output=True, check=True)
