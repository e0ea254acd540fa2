"""`weft run` under mpirun."""

import json
import os
import pathlib
import shlex
import signal
import subprocess
import time

import numpy
from command import WEFT, CommandTest


class UnderMpirun(CommandTest):
    def start(self, ranks, line):
        words = [os.environ["MPIRUN"], "-np", str(ranks), WEFT, *shlex.split(line)]
        return subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def on_ranks(self, ranks, line):
        job = self.start(ranks, line + " --json")
        out, err = job.communicate(timeout=600)
        self.assertEqual(job.returncode, 0, err)
        return json.loads(out)

    def test_a_pinned_product_has_the_checksum_of_one_process(self):
        line = "run --shape 301x203x517 --block kc=40 --trans TN --beta 2"
        for ranks in (1, 2, 6):
            report = self.on_ranks(ranks, line)
            self.assertEqual((report["ranks"], report["verified"], report["checksum"]), (ranks, True, self.report(line)["checksum"]))

    def test_files_through_each_algorithm(self):
        random = numpy.random.default_rng(5)
        a, b, c = (random.integers(-4, 5, shape) + 1j * random.integers(-4, 5, shape) for shape in ((90, 71), (65, 90), (71, 65)))
        for name, matrix in (("a", a), ("b", numpy.asfortranarray(b)), ("c", c)):
            numpy.save(self.folder / name, matrix)
        for algorithm in ("a", "b", "c", "3d"):
            report = self.on_ranks(4, f"run --a a.npy --b b.npy --c c.npy --trans CT --alpha 2 --out {algorithm}-out.npy --algorithm {algorithm}")
            self.assertEqual((report["algorithm"], report["verified"]), (algorithm, True))
            numpy.testing.assert_array_equal(numpy.load(self.folder / f"{algorithm}-out.npy"), 2 * a.conj().T @ b.T + c)

    def test_a_deep_product_is_split_along_k_within_the_workspace(self):
        report = self.on_ranks(4, "run --shape 16x16x400000 --explain")
        self.assertTrue(report["verified"])
        self.assertFalse(report["algorithm"] == "c" and report["layers"] == 1)
        self.assertLess(report["workspace_bytes"], 64 << 20)
        self.assertGreater(len(report["candidates"]), 4)

    def test_bad_input_is_said_once(self):
        for line, words in (("--shape 4x4", "MxNxK"), ("--shape 4x4x4 --grid 2x2", "2 rank(s)"), ("--shap 4", "--shape"), ("--shape 4x4x4 --out no/c.npy", "no/c.npy")):
            job = self.start(2, f"run {line}")
            out, err = job.communicate(timeout=120)
            self.assertEqual((job.returncode, out), (2, ""), err)
            said = [text for text in err.splitlines() if text.startswith("weft: ")]
            self.assertEqual(len(said), 1, err)
            self.assertIn(words, said[0])

    def test_ranks_that_differ_are_refused(self):
        job = self.start(1, f"run --shape 50x50x50 : -np 1 {WEFT} run --shape 50x50x50 --no-verify")
        _, err = job.communicate(timeout=120)
        self.assertEqual(job.returncode, 2)
        self.assertIn("give all ranks the same", err)

    def test_a_sweep_has_the_rows_of_one_process(self):
        line = "sweep redefine --shape 64x64x64 --vary node.cores=1..4 --vary local.size=64,8KiB,1MiB --out"
        self.assertEqual(self.on_ranks(2, f"{line} ranks.csv")["points"], self.report(f"{line} alone.csv")["points"])
        self.assertEqual((self.folder / "ranks.csv").read_text(), (self.folder / "alone.csv").read_text())

    def test_a_killed_rank_ends_the_job(self):
        job = self.start(2, "run --shape 6000x6000x6000 --kernel portable")
        while len(ranks := [child for task in pathlib.Path(f"/proc/{job.pid}/task").iterdir() for child in (task / "children").read_text().split()]) < 2:
            time.sleep(0.05)
        time.sleep(1)
        os.kill(int(ranks[1]), signal.SIGKILL)
        _, err = job.communicate(timeout=120)
        self.assertNotEqual(job.returncode, 0)
        self.assertIn("signal 9", err)
