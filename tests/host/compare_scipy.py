# SPDX-License-Identifier: GPL-2.0
"""Checks the intervals of 'cqscope compare' against scipy's, on seeded samples."""
import json
import subprocess
import sys

import numpy
from scipy import stats

Sample = numpy.ndarray
random = numpy.random.default_rng(17)


def compare(a: Sample, b: Sample, confidence: float, *options: str) -> tuple[float, float, bool]:
    """The interval, in logarithms, and whether it is called a difference."""
    numpy.savetxt("a.txt", a)
    numpy.savetxt("b.txt", b)
    command = ["cqscope", "compare", "--json", f"--confidence={confidence}", *options, "a.txt", "b.txt"]
    (row,) = json.loads(subprocess.check_output(command))["metrics"]
    low, high = numpy.log1p([row["low_percent"] / 100, row["high_percent"] / 100])
    return low, high, row["different"]


def check(nr_a: int, nr_b: int, confidence: float, paired: bool) -> None:
    """At either end of an interval, scipy's test has to give just the risk that was asked for."""
    a = 1000 * random.lognormal(0, 0.001, nr_a)
    b = 1000 * random.lognormal(random.choice([0, 0.002]), random.choice([0.0003, 0.001, 0.004]), nr_b)
    low, high, different = compare(a, b, confidence, *["--paired"] * paired)

    def risk(change: float) -> float:
        was, now = numpy.log(a), numpy.log(b) - change
        return (stats.ttest_rel(was, now) if paired else stats.ttest_ind(was, now, equal_var=False)).pvalue

    for share in risk(low) / (1 - confidence), risk(high) / (1 - confidence):
        # With samples of two sizes the degrees of freedom are held down, which only widens it.
        if share > 1.0001 or (nr_a == nr_b and share < 0.9999):
            sys.exit(f"{nr_a} and {nr_b} runs at {confidence}, paired {paired}: {share} of the risk")
    if nr_a == nr_b and different != (risk(0) < 1 - confidence):
        sys.exit(f"{nr_a} runs at {confidence}, paired {paired}: another verdict than scipy's")


checked = 0
for level in 0.5, 0.8, 0.95, 0.99, 0.999:
    for size in 2, 3, 5, 10, 50, 5000:
        for other, is_paired in (size, False), (size, True), (3 * size, False):
            check(size, other, level, is_paired)
            checked += 1
print(f"{checked} intervals agree")
