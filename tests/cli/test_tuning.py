import itertools
import json
import os
import pathlib
import re
import shlex
import signal
import statistics
import subprocess
import time

import draws
from command import WEFT, CommandTest

FIXED = "--algorithm c --plan grid={grid},lookahead=1,collective=ring,tile_m={side},tile_n={side}"

# A command line, and the keys that it leaves open with all their useful values.
SPACES = (
    ("redefine --shape 256x256x256 --block mr=4,nr=4,kc=64 --plan order=n,forks=jr,panel=64 " + FIXED.format(grid="4x4", side=64), {"mc": "4..64:4", "nc": "4..64:4"}),
    ("redefine-small --shape 96x96x200 --block mr=4,nr=4,nc=48 --plan order=n,forks=ic,panel=200 " + FIXED.format(grid="2x2", side=48), {"kc": "4..200:4", "mc": "4..48:4"}),
    ("redefine --shape 200x200x96 --block kc=96,mc=50,nc=50 --plan forks=jr+ir,panel=96 " + FIXED.format(grid="4x4", side=50), {"mr": "1..8", "nr": "1..8", "order": "n,m"}),
    ("redefine-large --shape 512x512x128 --block mr=4,nr=6,kc=32,mc=16,nc=66 --algorithm c --plan grid=8x8,order=n,forks=ic,collective=ring,tile_m=64", {"tile_n": "4..64:4", "panel": "32..128:32", "lookahead": "0..2"}),
    ("redefine --set l1.size=2KiB --shape 160x160x64 --block mr=4,nr=4,kc=32,nc=40 --plan panel=64 " + FIXED.format(grid="4x4", side=40), {"mc": "4..40:4", "order": "n,m", "forks": "none,jr,ir,ic,jc,jr+ir,ic+jr,ic+ir"}),
)


class Tuning(CommandTest):
    def random_runs(self, line_of, count):
        lines = (line_of() for _ in itertools.count())
        runs = (self.weft(f"sim {line} --timing-only --json") for line in lines)
        return [json.loads(done.stdout) for done in itertools.islice((done for done in runs if done.returncode != 2), count)]

    def test_the_model_follows_the_simulator(self):
        draw = draws.generator("model")
        reports = self.random_runs(lambda: f"{draws.machine(draw)} --shape {draws.shape(draw)} {draws.plan(draw)}", 200)
        errors = sorted(abs(report["estimated_cycles"] / report["cycles"] - 1) for report in reports)
        print(f"The model: median error {statistics.median(errors):.1%}, 95th percentile {errors[189]:.1%}")
        self.assertLessEqual(statistics.median(errors), 0.05)
        self.assertLessEqual(errors[189], 0.15)

    def test_small_spaces_against_every_plan(self):
        for number, (line, space) in enumerate(SPACES):
            varied = " ".join(f"--vary {key}={values}" for key, values in space.items())
            every = self.report(f"sweep {line} {varied} --out {number}.csv")
            tuned = self.report(f"tune {line}")
            print(f"{every['points']} plans, {tuned['simulations']} simulations: {tuned['cycles'] / every['pareto'][0]['cycles'] - 1:+.2%}")
            self.assertLessEqual(tuned["cycles"], 1.01 * every["pareto"][0]["cycles"], line)
            self.assertLessEqual(20 * tuned["simulations"], every["points"], line)

    def test_no_random_plan_beats_it(self):
        draw = draws.generator("rivals")
        problem = f"redefine --shape {draws.shape(draw)}"
        tuned = self.report(f"tune {problem}")
        best = min(report["cycles"] for report in self.random_runs(lambda: f"{problem} {draws.plan(draw)}", 200))
        self.assertLessEqual(tuned["cycles"], 1.01 * best, problem)

    def test_the_winner_replays_and_keeps_what_is_fixed(self):
        tuned = self.report("tune redefine --shape 300x200x400 --block nr=4,mc=24 --beta 1 --report t.html")
        again = self.report(shlex.join(shlex.split(tuned["replay"])[1:]))
        self.assertEqual((again["cycles"], tuned["block"]["nr"], tuned["block"]["mc"]), (tuned["cycles"], 4, 24))
        self.assertLessEqual(tuned["cycles"], tuned["default_cycles"])
        self.assertEqual(tuned["baseline"]["block"], {"mr": 4, "nr": 4, "kc": 40, "mc": 130, "nc": 16})
        self.assertIn("time that the winner saves", tuned["baseline"]["why"])
        page = (self.folder / "t.html").read_text()
        self.assertLessEqual({"Tuning", "Landscape", "Roofline"}, set(re.findall("<h2>(.*?)</h2>", page)))
        self.assertNotRegex(page, r"\bnan\b|\binf\b")

    def test_a_product_that_only_scales_replays(self):
        tuned = self.report("tune redefine --shape 40x40x40 --alpha 0 --beta 2")
        self.assertEqual(self.report(shlex.join(shlex.split(tuned["replay"])[1:]))["cycles"], tuned["cycles"])

    def test_each_objective_wins_at_its_own(self):
        fast, frugal = (self.report(f"tune redefine --shape 400x400x400 --objective {name}") for name in ("time", "energy"))
        self.assertLess(fast["cycles"], frugal["cycles"])
        self.assertLess(frugal["energy_joules"], fast["energy_joules"])

    def test_a_workload_is_tuned_layer_by_layer(self):
        (self.folder / "w.csv").write_text("Layer,M,N,K\nup,40,200,30\ndown,16,16,900\n")
        report = self.report("tune redefine-small --workload w.csv")
        self.assertEqual(report["layers"][1]["replay"], self.report("tune redefine-small --shape 16x16x900")["replay"])
        self.assertEqual(report["baseline_cycles"], sum(layer["baseline_cycles"] for layer in report["layers"]))

    def test_ctrl_c_gives_the_best_so_far(self):
        tuner = subprocess.Popen([WEFT, *"tune redefine --shape 1024x1024x1024 --budget 9000 --json".split()], stdout=subprocess.PIPE, start_new_session=True)
        while not int(re.search(r"SigCgt:\s*(\w+)", pathlib.Path(f"/proc/{tuner.pid}/status").read_text())[1], 16) & 2:
            time.sleep(0.01)
        time.sleep(1)
        os.killpg(tuner.pid, signal.SIGINT)
        report = json.loads(tuner.communicate(timeout=300)[0])
        self.assertEqual((tuner.returncode, report["interrupted"]), (0, True))
        self.assertIn("--block", report["replay"])


class Host(CommandTest):
    def with_profile(self, text, line="run --shape 200x210x220"):
        (self.folder / "p.txt").write_text(text)
        done = subprocess.run([WEFT, *line.split(), "--json"], env=os.environ | {"WEFT_PROFILE": "p.txt"}, cwd=self.folder, capture_output=True, text=True, check=True)
        report = json.loads(done.stdout)
        self.assertTrue(report["verified"])
        return report["block"]["kc"], done.stderr

    def test_a_profile_is_used_only_if_it_is_whole_and_this_cpus(self):
        self.assertTrue(self.report("tune host --shape 90x80x70 --budget 0.3 --out new.txt")["verified"])
        head = "".join((self.folder / "new.txt").read_text().splitlines(keepends=True)[:2])
        entry = "f32 ccc 256x256x256 mr=16,nr=3,kc=37,mc=48,nc=90 order=m,pack=a+b\n"
        self.assertEqual(self.with_profile(head + entry), (37, ""))
        self.assertEqual(self.with_profile("\ufeff" + (head + "\n" + entry.upper()).replace("\n", "\r\n")), (37, ""))
        for other in ("run --shape 200x210x900", "run --shape 200x210x220 --trans TN", "run --shape 200x210x220 --dtype f64"):
            self.assertNotEqual(self.with_profile(head + entry, other)[0], 37)
        self.assertNotEqual(self.with_profile(head + entry.replace("ccc", "rcc").replace("a+b", "none"), "run --shape 200x210x220 --trans TN")[0], 37)
        for text, words in (
            (head.replace("cpu ", "cpu other ") + entry, "another CPU"),
            (head.replace("profile 1", "profile 2") + entry, "format"),
            (head + entry[:40], "p.txt:3"),
            (head + entry.replace("kc=37", "kc=0"), "p.txt:3"),
            (head + entry.replace("nc=90", "nc=900000000"), "p.txt:3"),
            ("", "no whole profile"),
        ):
            kc, said = self.with_profile(text)
            self.assertNotEqual(kc, 37)
            self.assertIn(words, said)

    def test_thin_transposed_products_and_large_fixed_blocks(self):
        for options in ("--shape 500x1x500 --trans TN", "--shape 8x300x300 --trans TT"):
            self.assertTrue(self.report(f"tune host {options} --budget 0.2")["verified"])
        self.assertEqual(self.report("tune host --shape 64x48x20000 --block kc=10000 --budget 0.2")["block"]["kc"], 10000)

    def test_another_file_is_never_overwritten(self):
        (self.folder / "notes.txt").write_text("mine\n")
        self.assert_refused("tune host --shape 90x80x70 --out notes.txt", "notes.txt:1")
        self.assertEqual((self.folder / "notes.txt").read_text(), "mine\n")

    def test_toml_is_a_machine_file(self):
        (self.folder / "host.toml").write_text(self.weft("info host --toml").stdout)
        self.assertTrue(self.report("sim host.toml --shape 100x100x100")["verified"])
        for name in ("mixed", "wormhole"):
            (self.folder / "m.toml").write_text(self.weft(f"info {name} --toml").stdout)
            self.assertEqual(self.report("info m.toml")["keys"], self.report(f"info {name}")["keys"])
