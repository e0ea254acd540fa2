import re

from command import ROOT, CommandTest


class Reports(CommandTest):
    def test_sim_prints_the_whole_story(self):
        text = self.weft("sim redefine --shape 128x128x128").stdout
        for word in ("cycles", "efficiency", "compute", "idle", "l1", "dram", "passed"):
            self.assertIn(word, text)

    def test_sim_figures_agree_on_every_shipped_machine(self):
        for machine in self.report("info")["machines"]:
            report = self.report(f"sim {machine} --shape 100x90x80 --dtype f64")
            self.assertIs(report["verified"], True)
            self.assertAlmostEqual(sum(report["breakdown"].values()), 1)
            self.assertAlmostEqual(report["efficiency"], report["gflops"] / report["peak_gflops"])
            self.assertTrue(0 < report["efficiency"] <= 1)
            self.assertTrue(all(count > 0 for count in report["traffic"].values()))

    def test_replay_repeats_the_run(self):
        (self.folder / "it's $mine.toml").write_text((ROOT / "configs/redefine.toml").read_text())
        first = self.report("sim \"it's $mine.toml\" --set 'local.size=16 KiB' --shape 200x99x77 --trans TN --alpha -2 --beta 3")
        self.assertEqual(self.report(first["replay"].removeprefix("weft ")), first)

    def test_kc_pins_the_checksum(self):
        problem = "--shape 67x131x200 --seed 5 --block kc=40"
        places = ("sim redefine", "sim redefine-small", "run --threads 1", "run --threads 3", "run --grid 2x3")
        checksums = {self.report(f"{place} {problem}")["checksum"] for place in places}
        self.assertEqual(len(checksums), 1)
        self.assertNotIn(self.report("run --shape 67x131x200 --seed 5 --block kc=41")["checksum"], checksums)

    def test_timing_only_gives_the_same_cycles_and_claims_no_check(self):
        full = self.report("sim redefine --shape 300x200x100")
        timed = self.report("sim redefine --shape 300x200x100 --timing-only")
        self.assertEqual(timed["cycles"], full["cycles"])
        self.assertIsNone(timed["verified"])

    def test_every_kernel_runs(self):
        for kernel in self.report("info")["kernels"]:
            report = self.report(f"run --shape 70x50x30 --kernel {kernel}")
            self.assertEqual((report["kernel"], report["verified"]), (kernel, True))

    def test_every_machine_key_is_documented(self):
        documented = set(re.findall(r"^\| `([a-z0-9_.]+)` \|", (ROOT / "docs/machines.md").read_text(), re.M))
        self.assertLessEqual(set(self.report("info redefine")["keys"]), documented)


class Refusals(CommandTest):
    def test_bad_options(self):
        self.assert_refused("", "no command")
        self.assert_refused("simm", "'sim'")
        self.assert_refused("run --shap 4x4x4", "--shape")
        self.assert_refused("run", "--shape")
        for shape in ("4x4", "0x4x4", "4x-4x4", "4x4xfour"):
            self.assert_refused(f"run --shape {shape}", "--shape")
        for option in ("--threads 0", "--grid 0x2", "--dtype f8", "--trans X", "--alpha x", "--alpha 1+2i", "--kernel mmx"):
            self.assert_refused(f"run --shape 4x4x4 {option}", option.split()[0])
        self.assert_refused("run --shape 4x4x4 --block kcc=4", "'kc'")
        self.assert_refused("run --shape 4x4x4 --plan panel=4", "--grid")
        self.assert_refused("run --shape 4x4x4 --kernel blis --block mr=1", "blis")

    def test_sizes_past_memory(self):
        self.assert_refused("run --shape 2000000000x2000000000x2000000000", "memory")
        self.assert_refused("run --shape 2000000000x2000000000x2000000000 --grid 1x1 --dtype c64", "memory")
        self.assert_refused("sim redefine --shape 100000x100000x100000 --timing-only", "dram.size")
        self.assert_refused("sim redefine --shape 2048x2048x2048 --plan tile_m=512,tile_n=512", "1048576 B", "524288 B")

    def test_bad_machines(self):
        self.assert_refused("info redfine", "redefine")
        self.assert_refused("info redefine --set node.core=2", "'node.cores'")
        for setting in ("grid.rows=0", "clock_mhz=-1", "clock_mhz=nan", "l1.size=8KB", "l1.size=1", "noc.topology=ring"):
            self.assert_refused(f"info redefine --set {setting}", setting.split("=")[0])

    def test_bad_machine_files(self):
        good = (ROOT / "configs/redefine.toml").read_text()
        line = good[: good.index("\ncores")].count("\n") + 2
        for text, words in (
            (good.replace("\ncores", "\ncorse"), (f"m.toml:{line}", "'node.cores'")),
            (good.replace("cores = 4", "cores = 0"), (f"m.toml:{line}", "node.cores")),
            (good[: good.index("[dram]")], ("m.toml", "dram.size")),
            (good[: good.index('KiB"')], ("m.toml:", "TOML")),
            (good.replace("format = 1", "format = 99"), ("format",)),
        ):
            (self.folder / "m.toml").write_text(text)
            self.assert_refused("info m.toml", *words)

    def test_machine_files_as_people_save_them(self):
        good = (ROOT / "configs/redefine.toml").read_text()
        saved = "\ufeff" + good.replace("\n", "\r\n").replace("torus", "Torus").replace("[grid]", "[Grid]")
        (self.folder / "m.toml").write_bytes(saved.replace("8 KiB", "8kib").encode())
        self.assertEqual(self.report("info m.toml")["keys"], self.report("info redefine")["keys"])
