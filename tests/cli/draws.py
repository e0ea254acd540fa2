"""Random machines, shapes and plans, as words of a command line. WEFT_TEST_SEED draws others."""

import math
import os
import random


def generator(name):
    return random.Random(f"{name} {os.environ.get('WEFT_TEST_SEED', 1)}")


def size(draw, least, most):
    return round(math.exp(draw.uniform(math.log(least), math.log(most))))


def shape(draw):
    """From square to 1000:1."""
    ratio, volume = 10 ** draw.uniform(0, 3), 10 ** draw.uniform(6, 9)
    sides = draw.sample([1, ratio, ratio ** draw.choice([0, 1, draw.random()])], 3)
    return "x".join(str(max(1, round(side * (volume / math.prod(sides)) ** (1 / 3)))) for side in sides)


def machine(draw):
    name = draw.choice(["redefine", "redefine", "redefine-small", "redefine-large", "wormhole", "mixed"])
    keys = {
        "node.cores": [1, 2, 3, 8],
        "l1.size": ["4KiB", "16KiB", "32KiB"],
        "l1.ways": [2, 8],
        "l1.kind": ["scratchpad"],
        "local.size": ["64KiB", "256KiB", "2MiB"],
        "local.kind": ["cache"],
        "local.latency_cycles": [2, 12],
        "core.vector_bytes": [16, 32],
        "core.issue_width": [2, 4],
        "noc.topology": ["mesh"],
        "noc.link_bytes_per_cycle": [2, 32],
        "dma.bytes_per_cycle": [4, 16],
        "dram.bytes_per_cycle": [4, 64],
    }
    return " ".join([name] + [f"--set {key}={draw.choice(values)}" for key, values in keys.items() if draw.random() < 0.2])


def plan(draw):
    """Many do not fit."""
    kc = size(draw, 8, 256)
    block = f"mr={draw.randint(2, 8)},nr={draw.randint(2, 8)},kc={kc},mc={size(draw, 8, 256)},nc={size(draw, 8, 256)}"
    forks = draw.choice(["jr", "ir", "jr+ir", "ic", "jc", "ic+jr", "jc+ir", "none"])
    rest = f"order={draw.choice('nm')},forks={forks},lookahead={draw.randint(0, 2)},panel={kc * draw.randint(1, 2)}"
    tiles = f",tile_m={size(draw, 16, 256)},tile_n={size(draw, 16, 256)}" if draw.random() < 0.5 else ""
    return f"--algorithm {draw.choice(['c', 'c', 'a', 'b', '3d'])} --block {block} --plan {rest}{tiles}"
