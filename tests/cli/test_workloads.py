from command import CommandTest

LAYERS = [("up", 8, 40, 16), ("down, again", 24, 8, 32)]


class Workloads(CommandTest):
    def layers(self, text, command="sim redefine"):
        (self.folder / "w.csv").write_bytes(text.encode())
        return self.report(f"{command} --workload w.csv")

    def test_each_layer_is_its_own_product_and_the_total_adds_up(self):
        text = 'Layer,M,N,K,\nup,8,40,16,\n"down, again",24,8,32,\n'
        report = self.layers(text)
        alone = [self.report(f"sim redefine --shape {m}x{n}x{k}") | {"name": name} for name, m, n, k in LAYERS]
        self.assertEqual(report["layers"], alone)
        self.assertEqual(report["cycles"], sum(layer["cycles"] for layer in alone))
        native, simulated = (self.layers(text, f"{command} --block kc=16")["layers"] for command in ("run", "sim redefine"))
        self.assertEqual([layer["checksum"] for layer in native], [layer["checksum"] for layer in simulated])
        self.assertEqual([line.split()[0] for line in self.weft("run --workload w.csv").stdout.splitlines()], ["up", "down,", "total"])

    def test_files_as_people_save_them(self):
        for text in (
            "\ufeffMy network\r\n\r\nlayer;m;n;k\r\nup;8;40;16\r\n;;;\r\ndown, again; 24 ;8;32\r\nTotal;32;48;48",
            "K\tNote\tName\tM\tN\n16\tx\tup\t8\t40\n32.0\t\tdown, again\t24\t8\n\n",
        ):
            self.assertEqual([(x["name"], x["m"], x["n"], x["k"]) for x in self.layers(text)["layers"]], LAYERS)

    def test_bad_files(self):
        for text, words in (
            ("Layer,Height,Width\n1,2,3\n", ("w.csv", "M, N and K")),
            ("Layer,M,N,K\n", ("no layer",)),
            ("Layer,M,N,K\na,1,2,3\nb,1,0,3\n", ("w.csv:3", "N is '0'")),
            ("Layer,M,N,K\na,1,2\n", ("w.csv:2", "K")),
            ("Layer,M,N,K\na,1,024,2,3\n", ("w.csv:2", "5 cells")),
            ("Layer,M,N,K\na,1,2,3\nhuge,900000,900000,9\n", ("huge", "dram.size")),
        ):
            (self.folder / "w.csv").write_text(text)
            self.assert_refused("sim redefine --workload w.csv", *words)
        self.assert_refused("run --workload w.csv --shape 4x4x4", "--shape")
