"""The simulator against outside references. docs/validation.md quotes what this prints."""

import csv
import statistics

from command import ROOT, CommandTest


def reference(name):
    return list(csv.DictReader((ROOT / "tests/cli" / name).read_text().splitlines()[1:]))


class Validation(CommandTest):
    def test_network_against_booksim(self):
        errors = {0.05: [], 0.10: []}
        for row in reference("booksim.csv"):
            machine = f"booksim --set noc.topology={row['topology']} --set grid.rows={row['k']} --set grid.cols={row['k']}"
            report = self.report(f"noc {machine} --pattern {row['pattern']} --load {row['load']} --packet-flits {row['packet_flits']}")
            allowed = 0.05 if float(row["load"]) < 0.501 * float(row["ideal_load"]) else 0.10
            errors[allowed].append(abs(report["latency"] / float(row["latency"]) - 1))
            self.assertLessEqual(errors[allowed][-1], allowed, row)
            self.assertAlmostEqual(report["accepted"] / float(row["load"]), 1, delta=0.02)
        for allowed, found in errors.items():
            print(f"BookSim2, {len(found)} rows allowed {allowed:.0%}: mean {statistics.mean(found):.1%}, worst {max(found):.1%}")

    def test_network_saturates_at_its_bisection(self):
        report = self.report("noc booksim --set grid.rows=8 --set grid.cols=8 --pattern uniform --load 0.9")
        self.assertTrue(report["saturated"])
        self.assertLess(report["accepted"], 0.6)

    def test_machine_against_wormhole(self):
        errors = []
        for row in reference("wormhole.csv"):
            shape, where = f"{row['m']}x{row['n']}x{row['k']}", row["a_and_c_in"]
            report = self.report(f"sim wormhole --shape {shape} --dtype bf16 --timing-only --place a={where},c={where}")
            errors.append(1e6 * report["simulated_seconds"] / float(row["microseconds"]) - 1)
            print(f"| {shape} | {where} | {row['microseconds']} | {1e6 * report['simulated_seconds']:.1f} | {errors[-1]:+.1%} |")
        print(f"Wormhole: mean {statistics.mean(map(abs, errors)):.1%}")
        self.assertLessEqual(statistics.mean(map(abs, errors)), 0.10)

    def test_micro_kernel_against_redefines_rtl(self):
        def call_cycles(shape):
            return self.report(f"sim redefine --set grid.rows=1 --set grid.cols=1 --shape {shape} --block mr=4,nr=4,kc=64,mc=32,nc=128 --plan order=n,forks=jr,tile_m=32,tile_n=128")["micro_kernel_cycles"]

        # A lone call finds its operands in L1, so it should take what the RTL's instructions do without their stalls.
        print(f"REDEFINE: {call_cycles('32x128x128'):.0f} cycles a call, and {call_cycles('4x4x64'):.0f} without misses")
        self.assertAlmostEqual(call_cycles("32x128x128") / 2040, 1, delta=0.10)
        self.assertAlmostEqual(call_cycles("4x4x64") / (1024 + 536 + 32 + 207), 1, delta=0.10)

    def test_every_key_changes_some_result(self):
        machines = (
            "redefine",
            "redefine --set core.issue_width=8 --set core.fma_latency_cycles=17 --set core.load_ports=4",
            "redefine --set core.issue_width=8 --set core.fma_units=8 --set l1.bytes_per_cycle=2",
            "redefine --set core.issue_width=8 --set core.fma_units=8",
            "redefine --set core.issue_width=8",
            "redefine --set local.kind=cache --set local.size=8KiB --set noc.link_bytes_per_cycle=1 --block kc=64 --plan tile_m=16,tile_n=16",
            "redefine --block mr=8,nr=8",
            "redefine --set local.size=512",
            "wormhole",
        )
        others = {"cache": "scratchpad", "scratchpad": "cache", "torus": "mesh", False: "true", True: "false"}

        lists = {"dram.positions": "3:3,2:2", "node.speeds": ",".join(["1", "2"] * 8)}

        def result(machine):
            done = self.weft(f"sim {machine} --shape 150x150x300 --timing-only")
            return [line for line in done.stdout.splitlines() if line.startswith(("cycles", "energy"))]

        unchanged = set(self.report("info redefine")["keys"]) - {"dram.size"}  # which only refuses
        for machine in machines:
            before, keys = result(machine), self.report(f"info {machine.split(' --block')[0]}")["keys"]
            for key in sorted(unchanged):
                value = keys[key]
                changed = lists[key] if key in lists else others[value] if isinstance(value, (str, bool)) and value in others else 2 * value
                if result(f"{machine} --set {key}={changed}") not in (before, []):
                    unchanged.remove(key)
        self.assertEqual(unchanged, set())
