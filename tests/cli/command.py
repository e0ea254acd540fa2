"""Runs the weft command, named by the WEFT environment variable, in a scratch folder."""

import json
import os
import pathlib
import shlex
import subprocess
import tempfile
import unittest

WEFT = os.environ["WEFT"]
ROOT = pathlib.Path(__file__).resolve().parents[2]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def weft(self, line):
        return subprocess.run([WEFT, *shlex.split(line)], cwd=self.folder, capture_output=True, text=True, timeout=600)

    def report(self, line):
        done = self.weft(line + " --json")
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def assert_refused(self, line, *words):
        done = self.weft(line)
        self.assertEqual((done.returncode, done.stdout), (2, ""), line)
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)
