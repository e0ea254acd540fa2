import numpy as np
from command import CommandTest


class Npy(CommandTest):
    random = np.random.default_rng(1)

    def save(self, **arrays):
        for name, array in arrays.items():
            np.save(self.folder / name, array)

    def product(self, options="", command="sim redefine"):
        self.assertIs(self.report(f"{command} --a a.npy --b b.npy --out out.npy {options}")["verified"], True)
        return np.load(self.folder / "out.npy")

    def test_matches_numpy_in_every_type_and_order(self):
        for dtype in ("f4", "f8", "c8", "c16", ">f8", ">c8"):
            for orders in ("CF", "FC"):
                a, b = (self.random.normal(size=(*shape, 2)) @ [1, 1j] for shape in ((37, 53), (53, 29)))
                a, b = (np.asarray(x if "c" in dtype else x.real, dtype, order) for x, order in zip((a, b), orders))
                self.save(a=a, b=b)
                result = self.product()
                self.assertEqual(result.dtype, (a @ b).dtype)
                np.testing.assert_allclose(result, a @ b, atol=1000 * np.finfo(dtype).eps)

    def test_transposes_and_scalars(self):
        a, b, c = (self.random.normal(size=(*shape, 2)) @ [1, 1j] for shape in ((9, 7), (8, 9), (7, 8)))
        self.save(a=a, b=b, c=c)
        for command in ("sim redefine", "run", "run --grid 3x2"):
            result = self.product("--c c.npy --trans CT --alpha 2-1j --beta 0.5", command)
            np.testing.assert_allclose(result, (2 - 1j) * a.conj().T @ b.T + 0.5 * c)
        np.testing.assert_allclose(self.product("--c c.npy --trans TT"), a.T @ b.T + c)

    def test_integers_and_mixed_types_are_widened(self):
        a, b = np.arange(6).reshape(2, 3), np.ones((3, 2), "f4")
        self.save(a=a, b=b)
        self.assertEqual(self.product().dtype, np.float64)
        np.testing.assert_array_equal(self.product("--dtype f32"), a @ b)

    def test_inf_and_nan_pass_through(self):
        a, b = np.ones((5, 4), "f4"), np.ones((4, 6), "f4")
        a[1, 2], a[3, 0], b[2, 4] = np.inf, np.nan, 0
        self.save(a=a, b=b)
        with np.errstate(invalid="ignore"):
            np.testing.assert_array_equal(self.product(), (a[:, :, None] * b).sum(axis=1))

    def test_empty_and_very_wide_matrices(self):
        for m, n, k in ((0, 3, 2), (3, 0, 2), (3, 2, 0), (2, 70000, 1)):
            a, b = np.ones((m, k)), np.arange(k * n).reshape(k, n)
            self.save(a=a, b=b)
            for command in ("sim redefine", "run"):
                np.testing.assert_array_equal(self.product(command=command), a @ b)

    def test_bad_files_are_refused_and_the_old_output_is_kept(self):
        self.save(a=np.ones((3, 4)), b=np.ones((5, 2)), v=np.ones(4), h=np.ones((4, 2), "U2"), z=np.ones((4, 2), "c8"))
        np.savez(self.folder / "both.npz", np.ones(2))
        whole = (self.folder / "a.npy").read_bytes()
        for name, content in (("cut", whole[:-1]), ("stub", whole[:20]), ("text", b"1,2\n3,4\n"), ("out", b"old")):
            (self.folder / f"{name}.npy").write_bytes(content)
        for b, word in (
            ("b.npy", "5x2"),
            ("v.npy", "dimension"),
            ("h.npy", "astype"),
            ("z.npy --dtype f32", "imaginary"),
            ("both.npz", "archive"),
            ("cut.npy", "truncated"),
            ("stub.npy", "truncated"),
            ("text.npy", "not a .npy"),
            ("none.npy", "cannot read"),
        ):
            self.assert_refused(f"run --a a.npy --b {b} --out out.npy", b.split()[0], word)
        self.save(huge=np.full((4, 2), 1e300))
        self.assert_refused("run --a a.npy --b huge.npy --dtype f32", "huge.npy", "too large")
        self.assert_refused("run --a a.npy --b z.npy --beta 1", "--c")
        self.assert_refused("run --a a.npy --b z.npy --out no/such/folder.npy", "folder.npy")
        self.assertEqual((self.folder / "out.npy").read_bytes(), b"old")
        self.assertEqual(list(self.folder.glob(".*")), [])
