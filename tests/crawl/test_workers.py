"""The worker processes: results in order, and no waiting for ever, whoever dies and whenever."""

import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time

import pytest

from webssl import WebsslError
from webssl.crawl.workers import PAUSE, TASKS_AHEAD, map_as_they_come, map_in_order, meanwhile

pytestmark = [pytest.mark.skipif(sys.platform != "linux", reason="needs POSIX signals"), pytest.mark.timeout(30)]


@pytest.fixture(autouse=True)
def no_worker_is_left(monkeypatch):
    monkeypatch.setattr("webssl.crawl.workers.SECONDS_TO_START_AFRESH", 0)  # other tests may have left threads
    others = set(multiprocessing.active_children())
    yield
    assert set(multiprocessing.active_children()) <= others


@pytest.mark.parametrize("seed", range(8))
def test_it_is_map_whatever_the_tasks_take_and_weigh(seed):
    draw = random.Random(seed)
    tasks = [(draw.random() / 200, draw.randbytes(draw.choice([0, 9, 10**6]))) for _ in range(draw.randrange(30))]

    def reverse(task):
        time.sleep(task[0])
        return task[1][::-1]

    given = tasks if seed % 2 else iter(tasks)
    assert list(map_in_order(reverse, given, jobs=2 + seed % 3)) == [data[::-1] for _, data in tasks]


def test_a_slow_task_does_not_let_the_others_pile_up():
    tasks = iter([0.3] + [0] * 99)
    results = map_in_order(time.sleep, tasks, jobs=2)
    next(results)
    results.close()
    assert len(list(tasks)) >= 100 - 2 * TASKS_AHEAD - 1  # one more is read ahead


def test_an_error_comes_in_its_turn_as_itself():
    results = map_in_order(int, ["1", "2", "three", "4"], jobs=2)
    assert (next(results), next(results)) == (1, 2)
    with pytest.raises(ValueError, match="three"):
        next(results)


def test_closing_does_not_wait_for_running_tasks():
    results = map_in_order(time.sleep, [0, 600, 600], jobs=2)
    assert next(results) is None
    results.close()


@pytest.mark.parametrize("seed", range(10))
def test_a_worker_that_is_killed_among_large_results_ends_the_run(seed):
    delay, result = random.Random(seed).random() / 50, bytes(5 * 10**6)

    def answer(number):
        if number == 0:
            threading.Timer(delay, os.kill, [os.getpid(), signal.SIGKILL]).start()
        return result

    with pytest.raises(WebsslError, match="worker process died"):
        for _ in map_in_order(answer, range(10**6), jobs=2):
            pass


def test_workers_end_with_a_parent_that_is_killed():
    script = """
import time
from webssl.crawl.workers import map_in_order
for _ in map_in_order(time.sleep, [0, 60, 60, 60], jobs=3):
    print("started", flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"started\n"
        parent.kill()
        assert parent.communicate(timeout=20) == (b"", b"")  # the pipes end once no worker holds them


def test_a_pause_brings_every_result_before_the_next_task_is_asked_for():
    results = []

    def tasks():
        for number in range(5):
            yield from (number, -number, PAUSE)
            assert len(results) == 2 * number + 2

    results.extend(map_as_they_come(abs, tasks(), jobs=2))
    assert results == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]


def test_a_lock_that_another_thread_holds_is_not_copied_into_the_workers(tmp_path):
    """The script has no main guard, so a worker that ran it again would print twice."""
    (tmp_path / "library.py").write_text("""
import os, threading
lock = threading.Lock()
def work(parent):
    if os.getpid() != parent:
        with lock:
            return "in a worker"
""")
    (tmp_path / "script.py").write_text("""
import os, threading, library
from webssl.crawl import workers
workers.SECONDS_TO_START_AFRESH = 0
print("started")
thread = threading.Thread(target=lambda: print(*workers.map_in_order(library.work, [os.getpid()] * 2, 2), sep=", "))
with library.lock:
    thread.start()
    thread.join()
""")
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=25)
    assert (done.stdout, done.stderr) == ("started\nin a worker, in a worker\n", "")


def test_work_is_done_meanwhile_only_with_a_core_to_spare():
    started, threads = threading.Event(), threading.active_count()
    with meanwhile(lambda: started.set() or "done", jobs=1) as result:
        assert not started.wait(0.02)
        assert result() == "done"
    started.clear()
    with meanwhile(lambda: started.set() or 1 / 0, jobs=2) as result:
        assert started.wait(10)
        with pytest.raises(ZeroDivisionError):
            result()
    assert threading.active_count() == threads  # or the next workers could not be forked
