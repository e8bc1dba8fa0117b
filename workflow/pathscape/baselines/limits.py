"""Run a command under a time and a memory limit, and say how it ended."""

import contextlib
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from pathscape.core.results import OK

POLL_SECONDS = (0.1, 1.0)  # at first, and from the 100th second on
MOST_REASON_CHARACTERS = 300


@dataclass(frozen=True)
class Outcome:
    status: str
    seconds: float = float("nan")
    peak_mb: float = float("nan")


def _children(process: psutil.Process) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return process.children(recursive=True)
    return []


def _megabytes(process: psutil.Process) -> float:
    """A child counts only its own pages, since forked workers share the rest with their parent."""
    total = 0
    for member in [process, *_children(process)]:
        with contextlib.suppress(psutil.Error):
            total += member.memory_info().rss if member is process else member.memory_full_info().uss
    return total / 2**20


def _kill(process: psutil.Popen) -> None:
    for member in [process, *_children(process)]:
        with contextlib.suppress(psutil.Error):
            member.kill()
    process.wait()


def _failure(code: int, log: Path) -> str:
    if code < 0:
        return f"failed: ended by signal {-code}"
    lines = log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    errors = [i for i, line in enumerate(lines) if line.startswith("Error")]
    if errors and lines[-1] == "Execution halted":  # R's last line, whatever the cause
        lines = [" ".join(line.strip() for line in lines[errors[-1] : -1])]
    return f"failed: {lines[-1][:MOST_REASON_CHARACTERS] if lines else f'exit status {code}'}"


def run_limited(
    command: Sequence[str], environment: Mapping[str, str], log: Path, minutes: float, memory_gb: float
) -> Outcome:
    """All that the command prints goes to `log`; after a failure, its last line is the reason."""
    start, peak, status = time.perf_counter(), 0.0, OK
    with log.open("wb") as output:
        try:
            process = psutil.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        except OSError as error:
            return Outcome(f"failed: {error}")
        try:
            while status == OK and process.poll() is None:
                peak = max(peak, _megabytes(process))
                if peak > memory_gb * 1024:
                    status = f"out of memory: over {memory_gb:g} GB"
                elif time.perf_counter() - start > minutes * 60:
                    status = f"timed out: over {minutes:g} minutes"
                else:
                    time.sleep(np.clip((time.perf_counter() - start) / 100, *POLL_SECONDS))
        finally:
            if process.poll() is None:
                _kill(process)
    if status == OK and process.returncode:
        status = _failure(process.returncode, log)
    return Outcome(status, time.perf_counter() - start, peak)
