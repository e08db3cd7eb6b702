"""A quick cell is kept on one core, but only while its agent has one thread."""

import os

import pytest
from harness import report
from own_code import GRID, agent, play

ACT = """
if len(os.sched_getaffinity(0)) == 1:
    thread = threading.Thread(target=time.sleep, args=[60], daemon=True)
    thread.start()
    for _ in range(1000):
        if self.cores == os.sched_getaffinity(0) == os.sched_getaffinity(thread.native_id):
            sys.exit("freed")
        time.sleep(0.01)
    sys.exit("held")
return 0"""


def test_an_agent_that_starts_a_thread_gets_all_cores_back(tmp_path):
    source = agent(ACT, "self.cores = os.sched_getaffinity(0)", top="import threading")
    world = {**GRID, "options": {"max_steps": 20000}}
    play(tmp_path, source, world=world, episodes=1, step_limit=20000)
    failures = report(tmp_path / "out")["failures"]
    if not failures or len(os.sched_getaffinity(0)) == 1:
        pytest.skip("there is one core, or other runs hold them all")
    assert "SystemExit: freed" in failures[0]["first"]["detail"]
