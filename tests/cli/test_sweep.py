import csv
import re
import shlex
import subprocess
import time

from command import WEFT, CommandTest

SMALL = "sweep redefine-small --shape 48x48x48 --vary node.cores=1..4:x2 --vary local.size=64,16KiB --vary kc=8,16"


class Sweep(CommandTest):
    def rows(self, name):
        return list(csv.DictReader((self.folder / name).read_text().splitlines()))

    def test_each_row_is_its_own_simulation(self):
        report = self.report(f"{SMALL} --out s.csv --report s.html")
        rows = self.rows("s.csv")
        self.assertEqual([(row["node.cores"], row["local.size"], row["kc"]) for row in rows[3:5]], [("1", "16KiB", "16"), ("2", "64", "8")])
        self.assertEqual((report["points"], report["infeasible"]), (12, 6))
        for row in rows:
            if row["local.size"] == "64":
                self.assertRegex(row["status"], "^infeasible: .*local.size is 64 B")
                continue
            alone = self.report(f"sim redefine-small --shape 48x48x48 --set node.cores={row['node.cores']} --set local.size=16KiB --block kc={row['kc']}")
            self.assertEqual((row["status"], int(row["cycles"]), float(row["efficiency"])), ("ok", alone["cycles"], alone["efficiency"]))
        measures = [tuple(float(row[key]) for key in ("simulated_seconds", "energy_joules", "on_chip_bytes")) for row in rows if row["status"] == "ok"]
        front = {one for one in measures if not any(other != one and all(x <= y for x, y in zip(other, one)) for other in measures)}
        self.assertEqual({(point["simulated_seconds"], point["energy_joules"], point["on_chip_bytes"]) for point in report["pareto"]}, front)
        self.assertIn("Pareto front", re.findall("<h2>(.*?)</h2>", (self.folder / "s.html").read_text()))

    def test_a_killed_sweep_resumes_to_the_same_file(self):
        line = "sweep redefine-small --shape 24x24x24 --algorithm c --vary dma.call_cycles=1..25 --vary kc=1..8 --out"
        self.report(f"{line} whole.csv")
        path = self.folder / "killed.csv"
        sweep = subprocess.Popen([WEFT, *shlex.split(line), path], stdout=subprocess.DEVNULL)
        while not path.exists() or path.read_text().count("\n") < 60:
            time.sleep(0.002)
        sweep.kill()
        sweep.wait()
        path.write_text(path.read_text()[:-7])  # as if the last row had been cut
        self.assertGreater(self.report(f"{line} killed.csv")["resumed"], 50)
        self.assertEqual(path.read_text(), (self.folder / "whole.csv").read_text())

    def test_a_file_that_a_spreadsheet_saved_resumes(self):
        self.report(f"{SMALL} --out s.csv")
        whole = (self.folder / "s.csv").read_text()
        with open(self.folder / "s.csv", "w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=";", quoting=csv.QUOTE_ALL).writerows(list(csv.reader(whole.splitlines()))[:-3] + [[]])
        self.assertEqual(self.report(f"{SMALL} --out s.csv")["resumed"], 9)
        self.assertEqual((self.folder / "s.csv").read_text(), whole)

    def test_another_sweeps_file_is_left_alone(self):
        self.report(f"{SMALL} --out s.csv")
        whole = (self.folder / "s.csv").read_text()
        for change in ("--set l1.ways=2", "--dtype f64", "--alpha 3", "--tune", "--plan order=m", "--vary nr=2,4"):
            self.assert_refused(f"{SMALL} {change} --out s.csv", "s.csv", "left as it is")
        self.assertEqual((self.folder / "s.csv").read_text(), whole)
        (self.folder / "edited.csv").write_text(whole.replace("\n1,16KiB,8,", "\n1,16KiB,999,"))
        self.assert_refused(f"{SMALL} --out edited.csv", "edited.csv:4", "999")
        self.assert_refused(f"{SMALL} --out new.csv --report s.csv", "would replace it")
        (self.folder / "notes.csv").write_text("mine")
        self.assert_refused(f"{SMALL} --out notes.csv", "notes.csv:1")

    def test_format_1_opens_whole(self):
        line = "sweep redefine-small --shape 8x8x8 --vary node.cores=1 --out old.csv"
        stored = "node.cores,cycles,simulated_seconds,gflops,efficiency,energy_joules,on_chip_bytes,status,replay,point,weft,sweep\n1,777,1.5e-06,0.6,0.1,2e-07,557056,ok,,0,0.1.9,v1-485847107182d1be\n"
        (self.folder / "old.csv").write_text(stored)
        self.assertEqual(self.report(line)["pareto"][0]["cycles"], 777)
        self.assertEqual((self.folder / "old.csv").read_text(), stored)

    def test_tuned_points_of_a_workload(self):
        (self.folder / "w.csv").write_text("Layer,M,N,K\nup,40,60,30\ndown,16,16,300\n")
        self.report("sweep redefine-small --workload w.csv --vary l1.size=2KiB..4KiB:x2 --tune --out s.csv")
        self.assertEqual(int(self.rows("s.csv")[1]["cycles"]), self.report("tune redefine-small --workload w.csv --set l1.size=4096")["cycles"])

    def test_bad_requests(self):
        for varied, words in (("l1.sise=1", "l1.size"), ("kc=8..2", "rising"), ("order==cmd", "n, m"), ("kc=1..2000 --vary mc=1..2000", "limit"), ("kc=1 --vary KC=2", "twice")):
            self.assert_refused(f"sweep redefine --shape 8x8x8 --out s.csv --vary {varied}", words)
        self.assertFalse((self.folder / "s.csv").exists())
