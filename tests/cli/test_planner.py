import shlex

import draws
from command import ROOT, CommandTest


class Planner(CommandTest):
    def test_auto_is_within_5_percent_of_the_best_algorithm(self):
        chosen = set()
        for machine in ("redefine", "redefine-large", "wormhole"):
            draw = draws.generator(machine)
            for _ in range(15):
                line = f"sim {machine} --shape {draws.shape(draw)} --timing-only"
                auto = self.report(line)
                best = min(self.report(f"{line} --algorithm {name}")["cycles"] for name in ("a", "b", "c", "3d"))
                self.assertLessEqual(auto["cycles"], 1.05 * best, line)
                chosen.add(auto["algorithm"])
        self.assertEqual(chosen, {"a", "b", "c", "3d"})

    def test_each_algorithm_replays(self):
        for options in ("--algorithm a", "--algorithm b --trans TT --place a=local,b=local", "--algorithm 3d --plan panel=32", "--distribution uniform"):
            first = self.report(f"sim mixed --shape 130x90x200 {options}")
            again = self.report(shlex.join(shlex.split(first["replay"])[1:]))
            self.assertEqual((first["verified"], first["cycles"], first["checksum"]), (True, again["cycles"], again["checksum"]))

    def test_explain_lists_what_ran_first(self):
        report = self.report("sim redefine --shape 900x40x900 --place b=local --algorithm a --plan grid=4x4 --timing-only --explain")
        best = report["candidates"][0]
        self.assertEqual((best["plan"], best["estimated_cycles"]), (report["plan"], report["estimated_cycles"]))
        self.assertEqual([step["step"].split()[0] for step in best["steps"]], ["fetch", "all-to-all", "update", "reduce-scatter", "store"])
        self.assertIn("merged", best["routes"]["b"])
        text = self.weft("sim redefine --shape 1400x1400x200 --place c=local --timing-only --explain").stdout
        self.assertIn("(chosen)", text)
        self.assertIn("eSUMMA3D", text)

    def test_speeds_as_people_write_them(self):
        text = (ROOT / "configs/redefine-small.toml").read_text()
        results = [self.report("sim redefine-small --set 'node.speeds=1, 0.5, 2, 1' --shape 99x99x99")["cycles"]]
        for speeds in ("[1, 0.5, 2, 1]", "[[1, 0.5], [2, 1]]", '"1 0.5 2 1"'):
            (self.folder / "m.toml").write_text(text.replace("[node]", f"[node]\nspeeds = {speeds}"))
            results.append(self.report("sim m.toml --shape 99x99x99")["cycles"])
        self.assertEqual(len(set(results)), 1)

    def test_bad_requests(self):
        self.assert_refused("sim mixed --set grid.rows=2 --shape 4x4x4", "node.speeds has 16", "8 nodes")
        self.assert_refused("sim redefine-small --set node.speeds=1,1,0,1 --shape 4x4x4", "node.speeds's number 3")
        self.assert_refused("sim redefine --shape 4x4x4 --plan grid=3x5", "16 node(s)")
        self.assert_refused("sim redefine --shape 4x4x4 --algorithm a --plan layers=2", "3d")
        self.assert_refused("sim redefine --shape 4x4x4 --algorithm d", "auto")
        self.assert_refused("run --shape 4x4x4 --plan layers=2", "--grid")
