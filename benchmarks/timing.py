"""Times whole processes for the benchmarks, and prints the figures beside their targets."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterable
from typing import NamedTuple

SPANBENCH = [sys.executable, "-m", "spanbench"]

# A process's peak memory starts from its parent's, so each is started by a parent that holds nothing.
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print("\\n", time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak / 1e6, file=sys.stderr)
sys.exit(status != 0)
"""
# The command line, which prints at its end the CPU time of its own process, without its workers'.
OWN_TIME = (
    "import atexit, time, spanbench.cli; atexit.register(lambda: print(time.process_time())); spanbench.cli.main()"
)


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def timed(command: list[object]) -> Timing:
    # Users have bytecode.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
    finished = subprocess.run(launch, capture_output=True, text=True, env=environment)
    if finished.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{finished.stderr}")
    seconds, cpu_seconds, megabytes = map(float, finished.stderr.split()[-3:])
    return Timing(seconds, cpu_seconds, megabytes, finished.stdout)


def medians(commands: dict[str, list[object]], repeats: int) -> dict[str, Timing]:
    """The commands run in turns, so that a change in the machine's load touches all alike."""
    rounds = [{name: timed(command) for name, command in commands.items()} for _ in range(repeats)]
    found = {}
    for name in commands:
        seconds, cpu_seconds, megabytes, outputs = zip(*(each[name] for each in rounds), strict=True)
        found[name] = Timing(statistics.median(seconds), statistics.median(cpu_seconds), max(megabytes), outputs[0])
    return found


def main_share(command: list[object]) -> float:
    """The part of a spanbench command's CPU time that its main process takes."""
    timing = timed([sys.executable, "-c", OWN_TIME, *command[len(SPANBENCH) :]])
    return float(timing.output.split()[-1]) / timing.cpu_seconds


def print_reach(shares: dict[str, float]) -> None:
    """By Amdahl's law, as if none of the main process's work ran beside the workers'."""
    print("\n| Job | Main process's share | Speed on 16 cores | On 64 |\n|---|--:|--:|--:|")
    for name, share in shares.items():
        print(f"| {name} | {share:.1%} |", *(f"{1 / (share + (1 - share) / cores):.1f} |" for cores in (16, 64)))


def print_timings(timings: dict[str, Timing]) -> None:
    print("\n| Job | Seconds | CPU seconds | Peak MB |\n|---|--:|--:|--:|")
    for name, timing in timings.items():
        print(f"| {name} | {timing.seconds:.2f} | {timing.cpu_seconds:.2f} | {timing.megabytes:.0f} |")


def print_targets(targets: Iterable[tuple[str, float, str, float]]) -> None:
    """Each target is a figure's name, its value, "at least" or "at most", and the bound."""
    print("\n| Figure | Target | Measured | |\n|---|---|--:|---|")
    for figure, value, side, bound in targets:
        met = value >= bound if side == "at least" else value <= bound
        print(f"| {figure} | {side} {bound} | {value:.2f} | {'met' if met else 'missed'} |")
