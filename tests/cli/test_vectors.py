"""--op gemv, symv and hemv, natively and simulated."""

import csv

import numpy as np
from command import CommandTest

SMALL = "--set local.size=4KiB"
PLACES = ("run", "sim redefine", "sim mixed --set node.cores=3", "sim wormhole", f"sim redefine {SMALL} --set grid.cols=3",
          "sim redefine --set local.kind=cache --plan grid=2x8,tile_m=5,panel=3,lookahead=0")


class Vectors(CommandTest):
    def assert_gives(self, line, expected, **arrays):
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)
        for place in PLACES:
            self.assertTrue(self.report(f"{place} {line} --a a.npy --b x.npy --c y.npy --alpha 2 --beta -3 --out out.npy")["verified"])
            np.testing.assert_array_equal(np.load(self.folder / "out.npy"), 2 * expected - 3 * arrays["y"], place)

    def test_products_match_numpy(self):
        random = np.random.default_rng(8)
        draw = lambda *shape: random.integers(-4, 5, shape) + 1j * random.integers(-4, 5, shape)
        for m, n in ((1, 1), (3, 0), (3, 700), (331, 170)):
            a, x, y = draw(m, n), draw(n), draw(m)
            self.assert_gives("--op gemv", a @ x, a=np.asfortranarray(a), x=x, y=y)
            self.assert_gives("--op gemv --trans C", a.conj().T @ y, a=a, x=y, y=x)
            self.assert_gives("--op gemv", a.real @ x.real, a=a.real.astype("f"), x=x.real.astype("f"), y=y.real.astype("f"))
            b = draw(m, m)
            self.assert_gives("--op symv", (b + b.T).real @ y.real, a=np.asfortranarray((b + b.T).real), x=y.real, y=y.imag)
            self.assert_gives("--op hemv", (b + b.conj().T) @ y, a=b + b.conj().T, x=y, y=y * 1j)

    def test_gemv_from_dram_reaches_the_bound_that_it_names(self):
        for problem in ("--shape 1024x1024", "--shape 3000x1x700 --dtype f64 --trans T"):
            report = self.report(f"sim redefine --op gemv {problem} --timing-only")
            bandwidth = report["bandwidth"]
            self.assertAlmostEqual(bandwidth["bound_bytes_per_cycle"], 2 * 8 * 64 / 72)
            self.assertTrue(0.85 * 16 < report["traffic"]["dram"] / report["cycles"] < bandwidth["bound_bytes_per_cycle"])
            self.assertIn(bandwidth["bound"], report["bottleneck"])
        for setting, bound, rate in (("dram.bytes_per_cycle=4", "DRAM bandwidth", 4), ("dma.bytes_per_cycle=0.25", "DMA", 4)):
            report = self.report(f"sim redefine --set {setting} --op gemv --shape 1024 --timing-only")
            self.assertIn(bound, report["bottleneck"])
            self.assertAlmostEqual(4 * 1024**2 / report["cycles"] / rate, 0.925, delta=0.075)

    def test_a_symmetric_matrix_is_read_once(self):
        report = self.report("sim redefine --op symv --shape 1000")
        self.assertEqual(report["traffic"]["dram"], 4 * (1000 * 1001 // 2 + 3 * 1000))
        self.assertLess(report["cycles"], 0.6 * self.report("sim redefine --op gemv --shape 1000")["cycles"])

    def test_reports_and_replays(self):
        for place in ("a=dram", "a=local,b=local,c=local"):
            report = self.report(f"sim redefine --op hemv --dtype c32 --shape 300 --place {place} --report r.html --trace t.json")
            self.assertAlmostEqual(sum(report["breakdown"].values()), 1)
            self.assertTrue(all(report["traffic"][layer] >= bound for layer, bound in report["traffic_bound"].items()))
            replay = report["replay"].removeprefix("weft ")
            self.assertEqual(self.report(replay)["checksum"], report["checksum"])
            self.assertEqual(self.report(replay + " --timing-only")["cycles"], report["cycles"])
        self.assertEqual(report["traffic"]["dram"], 0)
        self.assertIn("hemv of 300x300", (self.folder / "r.html").read_text())
        tight = self.report(f"sim redefine {SMALL} --op symv --shape 1000 --timing-only")
        self.assertEqual(self.report(tight["replay"].removeprefix("weft "))["cycles"], tight["cycles"])
        self.assertTrue(self.report("sim redefine --op gemv --shape 90x50 --alpha 0 --beta 2")["verified"])

    def test_sweep(self):
        self.report("sweep redefine --op gemv --shape 512 --vary dram.bytes_per_cycle=2,4 --out s.csv")
        slow, quick = (int(row["cycles"]) for row in csv.DictReader((self.folder / "s.csv").read_text().splitlines()))
        self.assertAlmostEqual(slow / quick, 2, delta=0.1)

    def test_a_thin_gemm_is_a_gemv(self):
        report = self.report("run --shape 900x1x800")
        self.assertEqual((report["by_gemv"], report["checksum"]), (True, self.report("run --op gemv --shape 900x800")["checksum"]))

    def test_bad_requests(self):
        np.save(self.folder / "a.npy", np.triu(np.ones((3, 3))))
        np.save(self.folder / "x.npy", np.ones(3))
        self.assert_refused("run --op symv --a a.npy --b x.npy", "a.npy", "not symmetric")
        self.assert_refused("run --op gemv --a a.npy --b a.npy", "vector", "3 columns")
        self.assert_refused("run --op symv --shape 3x4", "square")
        self.assert_refused("run --op gemv --shape 3x4x5", "MxN")
        self.assert_refused("run --op gemv --shape 3x4 --dtype f16", "f16")
        self.assert_refused("run --op gemv --shape 3x4 --block kc=2", "--block")
        self.assert_refused("sim redefine --op gemv --shape 30x40 --algorithm a", "--algorithm")
        self.assert_refused("sim redefine --op gemv --shape 99999 --timing-only", "dram.size")
        self.assert_refused("sim redefine --op gemv --shape 9999 --place a=local --timing-only", "local.size")
        self.assert_refused("tune redefine --op gemv --shape 99", "--op")
