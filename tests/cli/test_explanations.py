import json
import re

from command import ROOT, CommandTest


class Explanations(CommandTest):
    def test_the_sentence_names_what_was_starved(self):
        for options, words in (
            ("", "issue width"),
            ("--block mr=8,nr=8", "spill"),
            ("--set dram.bytes_per_cycle=0.1", "DRAM bandwidth"),
            ("--set noc.link_bytes_per_cycle=0.05", "network's bandwidth"),
            ("--set grid.rows=1 --set grid.cols=1 --set noc.link_bytes_per_cycle=0.01", "network's bandwidth"),
            ("--set l1.latency_cycles=5000 --block mr=4,nr=4,kc=128", "L1 latency"),
            ("--set dma.bytes_per_cycle=0.02", "DMA engines"),
            ("--set dram.latency_cycles=900000", "latency"),
            ("--set local.latency_cycles=200", "local memory"),
            ("--set orchestrator.launch_cycles=90000", "synchronisation"),
            ("--plan forks=none", "parallel work"),
        ):
            self.assertIn(words, self.report(f"sim redefine --shape 256x256x256 --timing-only {options}")["bottleneck"], options)

    def test_traffic_scales_with_the_element(self):
        for dtype, size in (("f16", 2), ("bf16", 2), ("f32", 4), ("f64", 8), ("c64", 16), ("f128", 16)):
            report = self.report(f"sim redefine --shape 64x64x64 --dtype {dtype} --timing-only --place b=local")
            self.assertEqual((report["traffic"]["dram"], report["traffic_bound"]["dram"]), (2 * 64 * 64 * size,) * 2)

    def test_the_page_is_whole_and_keeps_names_as_text(self):
        (self.folder / "<script>.toml").write_text((ROOT / "configs/redefine.toml").read_text())
        for side in (1, 32):
            self.report(f"sim <script>.toml --set grid.rows={side} --set grid.cols={side} --shape 256x256x256 --timing-only --report r.html")
            page = (self.folder / "r.html").read_text()
            self.assertLessEqual({"Roofline", "Breakdown", "Link heat map", "Timeline", "Load balance"}, set(re.findall("<h2>(.*?)</h2>", page)))
            self.assertNotRegex(page, r"<script|https?:|\bnan\b|\binf\b")
            self.assertLess(len(page), 2 << 20)

    def test_the_trace_is_bounded_and_covers_the_run(self):
        report = self.report("sim redefine --shape 512x512x2048 --block kc=4 --plan panel=4,tile_m=64 --timing-only --trace t.json")
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        spans = [event for event in events if event["ph"] == "X"]
        self.assertEqual(len(spans), 60000)
        self.assertLessEqual({"update", "fetch", "all-gather"}, {span["name"] for span in spans})
        self.assertGreater(max(event.get("ts", 0) for event in events), 0.95e6 * report["simulated_seconds"])

    def test_bad_requests(self):
        self.assert_refused("sim redefine --shape 4x4x4 --report x --trace ./x", "two outputs")
        self.assert_refused("sim redefine --shape 4x4x4 --place a=l1", "dram, local")
        self.assert_refused("sim redefine --shape 4x4x4 --plan collective=multicast", "noc.multicast")
        self.assert_refused("sim redefine --shape 4x4x4 --set dram.positions=9:9,0:0", "dram.positions")
        self.assert_refused("noc booksim --load 2", "--load")
        self.assert_refused("noc booksim --load 0.1 --pattern transpose --set grid.rows=2", "square")
