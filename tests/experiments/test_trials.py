import os
import subprocess
import sys
import threading
import time

import psutil
import pytest
from distributed import Client, LocalCluster
from joblib import Parallel

from criteria_lib.cli import main
from criteria_lib.experiments.trials import run_trials
from criteria_lib.reproduce import plan as reproduction


def test_a_trial_depends_only_on_the_seed_and_its_number():
    def draws(trials, seed, jobs):
        return run_trials(lambda rng: rng.random(), trials, seed, jobs)

    assert draws(40, 3, 1) == draws(40, 3, 2) == draws(50, 3, -1)[:40]
    assert not set(draws(40, 3, 1)) & set(draws(40, 4, 1))


def test_work_that_is_known_to_be_long_goes_to_workers_at_once(monkeypatch):
    monkeypatch.setattr("criteria_lib.experiments.trials.effective_n_jobs", lambda _: 2)
    monkeypatch.setattr("criteria_lib.experiments.trials.Parallel", lambda _, **how: Parallel(2, **how))
    assert os.getpid() not in run_trials(lambda _: os.getpid(), 2, 0, -1, rough_seconds=60)
    assert run_trials(lambda _: os.getpid(), 1, 0, -1, rough_seconds=60) == [os.getpid()]


@pytest.mark.slow
def test_an_interrupt_leaves_no_worker_running(tmp_path):
    """Each worker leaves a file named by its process. The interrupt comes from a thread, as in a kernel on Windows."""
    script = """
import _thread, os, pathlib, signal, sys, threading, time
from criteria_lib.experiments.trials import run_trials

def interrupt_once_both_are_busy():
    while len(os.listdir()) < 2:
        time.sleep(0.05)
    _thread.interrupt_main()

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt_once_both_are_busy, daemon=True).start()
try:
    run_trials(lambda rng: (pathlib.Path(str(os.getpid())).touch(), time.sleep(600)), 8, 0, 2)
except KeyboardInterrupt:
    print("stopped", flush=True)
    sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes) as kernel:
        assert kernel.stdout.readline() == "stopped\n"
        workers = [int(file.name) for file in tmp_path.iterdir()]
        left = [process for process in psutil.process_iter() if process.pid in workers]
        assert len(workers) == 2 and not psutil.wait_procs(left, timeout=10)[1]


@pytest.mark.slow
def test_a_cluster_gives_the_local_figures_even_if_a_worker_is_lost(tmp_path, monkeypatch):
    reproduce = ["reproduce", "--simulated", "--trials", "2", "--output"]
    assert main([*reproduce, str(tmp_path / "local")]) == 0
    said = []
    monkeypatch.setattr(reproduction, "print", lambda text, **_: said.append(text), raising=False)
    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        pids, lost = client.run(os.getpid), []

        def lose_a_busy_worker():
            deadline = time.monotonic() + 120
            while not lost and time.monotonic() < deadline:
                busy = [address for address, tasks in client.processing().items() if tasks]
                if busy and "making part2" in "".join(said):
                    psutil.Process(pids[busy[0]]).kill()
                    lost.append(busy[0])
                time.sleep(0.2)

        watcher = threading.Thread(target=lose_a_busy_worker)
        watcher.start()
        assert main([*reproduce, str(tmp_path / "cluster"), "--scheduler", cluster.scheduler_address]) == 0
        watcher.join()
    files = sorted((tmp_path / "local").iterdir())
    assert lost and len(files) == 27
    for file in files:
        assert file.read_bytes() == (tmp_path / "cluster" / file.name).read_bytes(), file.name
