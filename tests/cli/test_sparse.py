"""weft spmv, and Matrix Market files. SciPy writes the files, and is the oracle."""

import itertools

import numpy as np
import scipy.io
import scipy.sparse
from command import CommandTest

BANNER = "%%MatrixMarket matrix coordinate real general\n"
CLEAN = BANNER + "2 3 3\n1 1 1.5\n2 3 -20\n1 2 0.25\n"


class Sparse(CommandTest):
    def write(self, text, name="a.mtx"):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def y_of(self, options=""):
        self.assertTrue(self.report(f"spmv a.mtx --out y.npy {options}")["verified"])
        return np.load(self.folder / "y.npy")

    def test_every_kind_of_file(self):
        random = np.random.default_rng(9)
        x = random.integers(1, 9, 7)
        np.save(self.folder / "x.npy", x)
        np.save(self.folder / "eye.npy", np.eye(7))
        symmetries = {"general": lambda b: b, "symmetric": lambda b: b + b.T, "skew-symmetric": lambda b: b - b.T, "hermitian": lambda b: b + b.conj().T}
        for (symmetry, impose), field, dense in itertools.product(symmetries.items(), ("real", "integer", "complex", "pattern"), (False, True)):
            if (field == "pattern" and (dense or symmetry != "symmetric")) or (symmetry == "hermitian" and field != "complex"):
                continue
            b = random.integers(-9, 9, (7, 7)) * (random.random((7, 7)) < 0.4)
            a = impose({"real": b / 4, "integer": b, "complex": b + 1j * b[::-1], "pattern": abs(b)}[field])
            a = (a != 0) * 1.0 if field == "pattern" else a
            if dense and symmetry == "skew-symmetric":  # SciPy writes its diagonal too, against the format
                below = (a[i, j] for j in range(7) for i in range(j + 1, 7))
                self.write(f"%%MatrixMarket matrix array {field} {symmetry}\n7 7\n" + "".join(f"{v.real} {v.imag if field == 'complex' else ''}\n" for v in below))
            else:
                scipy.io.mmwrite(self.folder / "a.mtx", a if dense else scipy.sparse.coo_matrix(a), field=field, symmetry=symmetry)
            np.testing.assert_array_equal(self.y_of("--x x.npy"), a @ x)
            self.report("run --a a.mtx --b eye.npy --out c.npy")
            np.testing.assert_array_equal(np.load(self.folder / "c.npy"), a)

    def test_files_as_people_write_them(self):
        for text in (
            CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"), "\ufeff" + CLEAN, CLEAN.rstrip(), CLEAN.upper(), CLEAN[1:],
            "My matrix\n% MatrixMarket file, by foo\n" + CLEAN + "\x1a", CLEAN.replace("1.5", "1.5+000"),
            CLEAN.replace("\n", "\n\n% a comment\n \t\n"), CLEAN.replace(" ", "\t  "),
            CLEAN.replace(" ", ","), CLEAN.replace(" ", ";"), CLEAN.replace("-20", "-2.0D+01 % twenty").replace("0.25", "+.25"),
            CLEAN.replace("2 3 -20", "2.0e+00 3. -20"), CLEAN.replace("2 3 3", "2 3 5") + "2 3 7\n2 3 -7\n",
        ):
            self.write(text)
            self.assertEqual(self.y_of().tolist(), [1.75, -20], text)
        self.write(BANNER.replace("general", "symmetric") + "3 3 2\n1 2 5\n3 1 7\n")
        self.assertEqual(self.y_of().tolist(), [12, 5, 7])
        self.write(BANNER + "2 5 0\n")
        self.assertEqual(self.y_of().tolist(), [0, 0])

    def test_damaged_files(self):
        for text, *words in (
            (CLEAN[: CLEAN.rindex("1 2")], "line 4", "2 of the 3"),
            (CLEAN[:-6], "line 5", "2 number(s)"),
            (CLEAN + "2 2 1\n", "line 6", "more follows"),
            (CLEAN.replace("2 3 -", "3 3 -"), "line 4", "row is 3"),
            (CLEAN.replace("1 1 1", "1 0 1"), "line 3", "counts from 1"),
            (CLEAN.replace("1.5", "1,5"), "line 3", "decimal point"),
            (CLEAN.replace("1.5", "1e999"), "line 3", "too large"),
            (CLEAN.replace("2 3 3", "2 3 999999999999"), "line 5", "999999999999"),
            (CLEAN.replace("2 3 3", "99999999999 3 3"), "line 2", "row count"),
            (CLEAN.replace("2 3 3", "-2 3 3"), "line 2", "row count"),
            (CLEAN.replace("real", "reel"), "line 1", "field"),
            (CLEAN.replace("real", "complex"), "line 3", "IMAGINARY"),
            (CLEAN.replace("general", "symmetric"), "line 2", "not square"),
            (BANNER.replace("general", "symmetric") + "2 2 2\n2 1 1\n1 2 1\n", "line 4", "both given"),
            (BANNER.replace("coordinate", "array") + "2000000000 2000000000\n1\n", "line 2", "limit"),
            (CLEAN.removeprefix(BANNER), "banner"), ("", "banner"), (b"\x1f\x8b\x08", "gunzip"), (CLEAN.encode("utf-16"), "UTF-8"),
        ):
            self.write(text)
            self.assert_refused("spmv a.mtx --out y.npy", "a.mtx", *words)
            self.assert_refused("run --a a.mtx --b a.mtx --trans NT", "a.mtx", *words)
        self.assertFalse((self.folder / "y.npy").exists())

    def test_every_form_everywhere(self):
        random = np.random.default_rng(10)
        a = scipy.sparse.random(700, 1900, 0.01, random_state=1) + scipy.sparse.diags([1, 1], [0, 9], (700, 1900))
        a = a.tolil()
        a[5, :] = 1
        a = a.tocoo()
        a.data = random.integers(-5, 6, a.nnz) + 1j
        x, y = random.integers(-5, 6, 1900), random.integers(-5, 6, (700, 1))
        scipy.io.mmwrite(self.folder / "a.mtx", a)
        scipy.io.mmwrite(self.folder / "start.mtx", y)
        np.save(self.folder / "x.npy", x)
        places = ("", "--machine redefine", "--machine mixed --set local.size=8KiB", "--machine wormhole --dtype c32")
        for form, place in itertools.product(("auto", "csr", "bcsr3", "sell"), places):
            found = self.y_of(f"--x x.npy --y start.mtx --alpha 2j --beta -1 --format {form} {place}")
            np.testing.assert_array_equal(found, 2j * (a @ x) - y[:, 0], f"{form} {place}")

    def test_reports(self):
        scipy.io.mmwrite(self.folder / "a.mtx", scipy.sparse.kron(scipy.sparse.random(400, 400, 0.03, random_state=2), np.ones((4, 4))))
        native = self.report("spmv a.mtx --measure --seed 3")
        self.assertEqual((native["format"], native["block_size"], native["nnz"]), ("bcsr", 4, 4800 * 16))
        self.assertIn("4x4 blocks are 100% full", native["reason"])
        self.assertEqual([form["format"] for form in native["measured"]], ["csr", "bcsr", "sell"])
        report = self.report("spmv a.mtx --measure --machine redefine --report r.html")
        self.assertEqual(min(form["cycles"] for form in report["measured"]), report["cycles"])
        self.assertAlmostEqual(sum(report["breakdown"].values()), 1)
        self.assertTrue(all(report["traffic"][layer] >= bound for layer, bound in report["traffic_bound"].items()))
        self.assertEqual(self.report(report["replay"].removeprefix("weft ") + " --timing-only")["cycles"], report["cycles"])

    def test_a_scattered_matrix_moves_only_what_it_needs(self):
        random = np.random.default_rng(11)
        n, entries = 2_000_000, 5000
        self.write(f"{BANNER}{n} {n} {entries}\n" + "".join(f"{i} {j} 1\n" for i, j in random.integers(1, n, (entries, 2))))
        report = self.report("spmv a.mtx --machine redefine --timing-only")
        self.assertNotEqual(report["format"], "bcsr")
        self.assertLess(report["traffic"]["dram"], 8 * n + 200 * entries)

    def test_bad_requests(self):
        self.write(CLEAN)
        np.save(self.folder / "x.npy", np.ones(2))
        self.assert_refused("spmv a.mtx --x x.npy", "x.npy", "3 columns")
        self.assert_refused("spmv a.mtx --format ell", "--format")
        self.assert_refused("spmv a.mtx --beta 2", "--y")
        self.assert_refused("spmv a.mtx --timing-only", "--machine")
        self.assert_refused("spmv x.npy", "x.npy", "NumPy")
        self.assert_refused("spmv absent.mtx", "absent.mtx")
        self.assert_refused("spmv a.mtx --out a.mtx", "replace")
        self.assertEqual((self.folder / "a.mtx").read_text(), CLEAN)
