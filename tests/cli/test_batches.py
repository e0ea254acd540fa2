"""--batch, and half and quadruple precision, natively and simulated."""

import numpy as np
from command import CommandTest

PLACES = ("run", "sim redefine", "sim mixed --set node.cores=3")


class Batches(CommandTest):
    def save(self, **arrays):
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)

    def test_products_match_numpy(self):
        random = np.random.default_rng(5)
        a, b, c = (random.integers(-4, 5, shape) + 1j for shape in ((150, 5, 7), (3, 5), (150, 7, 3)))
        self.save(a=a, b=b, c=c)
        for place in (*PLACES, "sim redefine --deal nodes"):
            self.report(f"{place} --batch 150 --a a.npy --b b.npy --c c.npy --trans CT --beta 2 --out out.npy")
            np.testing.assert_array_equal(np.load(self.folder / "out.npy"), a.conj().transpose(0, 2, 1) @ b.T + 2 * c)

    def test_every_type_gives_equal_bits_everywhere(self):
        for dtype in ("f32", "c64", "f16", "bf16", "f128"):
            for problem in ("--shape 9x6x20 --batch 200", "--shape 70x50x30"):
                line = f"{problem} --dtype {dtype} --beta 0.5 --block kc=8"
                reports = [self.report(f"{place} {line}") for place in PLACES]
                self.assertEqual({(report["verified"], report["checksum"]) for report in reports}, {(True, reports[0]["checksum"])})
                self.assertEqual(self.report(f"sim redefine {line} --timing-only")["cycles"], reports[1]["cycles"])

    def test_half_precision_is_rounded_once(self):
        random = np.random.default_rng(6)
        a, b = (random.integers(0, 5, shape).astype("float16") for shape in ((20, 3000), (3000, 17)))
        self.save(a=a, b=b)
        for place in ("run", "run --grid 2x2 --algorithm a", "sim redefine --algorithm 3d"):
            self.assertEqual(self.report(f"{place} --a a.npy --b b.npy --out out.npy")["dtype"], "f16")
            np.testing.assert_array_equal(np.load(self.folder / "out.npy"), (a.astype(float) @ b).astype("float16"))

    def test_quadruple_precision_survives_a_file(self):
        self.save(a=np.array([[1, 2.0**-100]]), b=np.ones((2, 1)), one=np.ones((1, 1)))
        self.report("run --a a.npy --b b.npy --dtype f128 --out sum.npy")
        self.report("run --a one.npy --b one.npy --c sum.npy --alpha -1 --out rest.npy")
        self.assertEqual(int.from_bytes(np.load(self.folder / "rest.npy").tobytes(), "little"), (16383 - 100) << 112)

    def test_whole_problems_are_dealt(self):
        line = "sim redefine --shape 16x16x16 --timing-only --batch"
        report = self.report(f"{line} 4096")
        self.assertEqual((report["deal"]["to"], report["deal"]["most_on_a_node"]), ("cores", 256))
        self.assertEqual(report["traffic"]["dram"], 4096 * 3 * 256 * 4)
        self.assertTrue(all(report["traffic"][layer] >= bound for layer, bound in report["traffic_bound"].items()))
        self.assertAlmostEqual(sum(report["breakdown"].values()), 1)
        self.assertLess(report["cycles"], self.report(f"{line} 4096 --deal nodes")["cycles"])
        self.assertAlmostEqual(self.report(f"{line} 8192")["cycles"] / report["cycles"], 2, delta=0.2)
        self.assertEqual(self.report(report["replay"].removeprefix("weft "))["cycles"], report["cycles"])
        self.assertEqual(self.report("sim redefine --shape 400x400x400 --timing-only --batch 3")["deal"]["to"], "nodes")

    def test_bad_requests(self):
        self.save(a=np.ones((4, 2, 2)), b=np.ones((2, 2)), f=np.asfortranarray(np.ones((4, 2, 2))))
        self.assert_refused("run --shape 4x4x4 --batch 0", "--batch")
        self.assert_refused("run --shape 2000x2000x2000 --batch 1000000", "memory")
        self.assert_refused("run --shape 4x4x4 --batch 2 --grid 2x2", "--grid")
        self.assert_refused("run --a a.npy --b b.npy", "a.npy", "--batch 4")
        self.assert_refused("run --a a.npy --b b.npy --batch 3", "a.npy", "4 matrices")
        self.assert_refused("run --a f.npy --b b.npy --batch 4", "f.npy", "C order")
        self.assert_refused("sim redefine --shape 400x400x400 --batch 99 --deal cores", "--deal nodes")
        self.assert_refused("sim redefine --shape 400x400x400 --batch 999999 --timing-only", "dram.size")
        self.assert_refused("run --shape 90x90x90 --dtype f16 --plan pack=none", "pack")
