"""What `predict --scheduler` costs each process, on a cluster of two workers that is started on this machine.

    python benchmarks/cluster_cost.py MODEL SOURCE...

The cluster is warmed up on the sample crawl first, so that its imports are not counted. The client's are.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from distributed import Client

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def start(stack: ExitStack, *arguments: object) -> psutil.Process:
    process = stack.enter_context(
        subprocess.Popen(["dask", *map(str, arguments), *LOOPBACK], stderr=subprocess.DEVNULL)
    )
    stack.callback(process.kill)
    return psutil.Process(process.pid)


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:4])  # with the children that it has waited for


def measure(arguments: list[str], others: dict[str, psutil.Process]) -> dict[str, tuple[float, float]]:
    """Run `webssl predict`, and give the CPU seconds and the peak megabytes of it and of the other processes."""
    before = {name: cpu_seconds(process) for name, process in others.items()}
    started, command = sum(os.times()[2:4]), psutil.Popen(["webssl", "predict", *arguments])
    processes = {"command": command, **others}
    peaks = dict.fromkeys(processes, 0.0)
    while command.poll() is None:
        for name, process in processes.items():
            with suppress(psutil.NoSuchProcess):
                peaks[name] = max(peaks[name], process.memory_info().rss / 1e6)
        time.sleep(0.02)
    if command.returncode:
        sys.exit(command.returncode)
    seconds = {name: cpu_seconds(process) - before[name] for name, process in others.items()}
    return {
        name: (spent, peaks[name]) for name, spent in {"command": sum(os.times()[2:4]) - started, **seconds}.items()
    }


def main(model: str, *sources: str) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        file, local, remote = (str(folder / name) for name in ("scheduler.json", "local.csv", "cluster.csv"))
        cluster = {"scheduler": start(stack, "scheduler", "--port", 0, "--scheduler-file", file)}
        for name in ("worker 1", "worker 2"):
            cluster[name] = start(stack, "worker", "--scheduler-file", file, "--nthreads", 1, "--no-nanny")
        client = stack.enter_context(Client(scheduler_file=file))
        client.wait_for_workers(2)
        on_cluster = ["--scheduler", client.scheduler.address, "-o", remote]
        measure([model, "sample", *on_cluster], {})
        costs = {"no cluster": measure([model, *sources, "--jobs", "1", "-o", local], {})["command"]}
        tasks_before = count_tasks(client)
        costs |= measure([model, *sources, *on_cluster], cluster)
        rows = Path(local).read_bytes()
        print(f"{len(rows.splitlines()) - 1:,} pages, {count_tasks(client) - tasks_before:,} tasks")
        print(f"Same output: {rows == Path(remote).read_bytes()}")
    for name, (seconds, megabytes) in costs.items():
        print(f"{name:<11}{seconds:7.1f} s of CPU{megabytes:7.0f} MB")


def count_tasks(client: Client) -> int:
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


if __name__ == "__main__":
    main(*sys.argv[1:])
