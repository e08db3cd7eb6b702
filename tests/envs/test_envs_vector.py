"""The MiniGrid vector environment. test_minigrid_oracle.py holds it against the package."""

import copy
import gc
import multiprocessing
import pickle
import sys
import threading
import tracemalloc

import gymnasium
import numpy as np
import pytest
from minigrid_pairs import assert_same, our_vector, ours

NAME = "GoToObject-6x6-N2"


def play(envs, steps=20):
    actions = np.random.default_rng(1).integers(7, size=(steps, envs.num_envs))
    return [envs.step(row) for row in actions]


def started(count=130, **options):
    envs = our_vector(NAME, count, **options)
    envs.reset(seed=0)
    return envs


@pytest.mark.parametrize("form", ["partial", "full", "one_hot", "flat", "rgb", "rgb_partial"])
@pytest.mark.parametrize("image_only", [False, True])
def test_it_equals_as_many_single_environments(form, image_only):
    options = {"observation": form, "image_only": image_only, "render_mode": "rgb_array"}
    envs = started(3, autoreset_mode="SameStep", **options)
    synced = started(
        3, vectorization_mode="sync", vector_kwargs={"autoreset_mode": "SameStep"}, **options
    )
    assert envs.observation_space == synced.observation_space
    assert envs.single_observation_space == synced.single_observation_space
    assert_same(play(envs), play(synced))
    assert_same(envs.render(), synced.render())
    assert_same(envs.get_attr("agent_pos"), synced.get_attr("agent_pos"))
    assert_same(envs.call("hash", 8), synced.call("hash", 8))


@pytest.mark.parametrize("threads", [2, 3, 64])
def test_the_thread_count_changes_nothing(threads):
    assert_same(play(started(300, threads=threads)), play(started(300)))


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_kept_arrays_are_not_overwritten(mode):
    envs = started(autoreset_mode=mode)
    kept = [envs.reset(), *play(envs, 2)]
    copied = copy.deepcopy(kept)
    play(envs)
    envs.reset()
    assert_same(kept, copied)


def test_copy_false_reuses_the_observations():
    reusing = started(copy=False)
    first, second = play(reusing, 2)
    assert first[0]["image"] is second[0]["image"]
    assert_same(second, play(started(), 2)[1])


def test_a_step_makes_no_object_for_each_world():
    envs = started(5000)
    before = sys.getallocatedblocks()
    kept = play(envs, 10)
    assert kept[0][0]["mission"] != kept[-1][0]["mission"]
    assert sys.getallocatedblocks() - before < 1000


@pytest.mark.filterwarnings("ignore:.*_clear_type_cache")
def test_long_use_leaks_nothing():
    envs, env = started(8, autoreset_mode="SameStep"), ours(NAME).unwrapped

    def use():
        for _ in range(300):
            play(envs, 2)
            state = envs.get_state()
            env.set_state(state[: len(state) // 8])
            env.step(0)
            env.reset()
            with pytest.raises(ValueError, match="bad_action"):
                envs.step([9] * 8)
        gc.collect()
        sys._clear_type_cache()
        mission = env.observation_space["mission"].missions[0]
        return tracemalloc.get_traced_memory()[0], sys.getrefcount(mission)

    tracemalloc.start()
    try:
        first, second = use(), use()
    finally:
        tracemalloc.stop()
    assert second[0] - first[0] < 4000 and abs(second[1] - first[1]) < 20


def test_a_step_lets_other_threads_run_and_refuses_them():
    envs = started(4096, observation="one_hot", copy=False)
    refused = threading.Event()

    def intrude():
        while not refused.wait(1e-4):
            try:
                # This keeps the GIL. During get_state, the step could be the one refused.
                envs._batch.native.save()
            except RuntimeError:
                refused.set()

    intruder = threading.Thread(target=intrude, daemon=True)
    intruder.start()
    saw_it = any(play(envs, 1) and refused.is_set() for _ in range(5000))
    refused.set()
    intruder.join()
    assert saw_it


@pytest.mark.filterwarnings("ignore:.*fork")
def test_both_sides_of_a_fork_play_on():
    envs = started(threads=2)
    play(envs)
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    child = context.Process(target=lambda: writer.send(play(envs)), daemon=True)
    child.start()
    assert reader.poll(60)
    assert_same(reader.recv(), play(envs))
    child.join()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_gymnasiums_worker_processes_and_wrappers_work():
    pooled = started(2, vectorization_mode="async", image_only=True)
    assert_same(play(pooled), play(started(2, image_only=True)))
    pooled.close()
    counted = gymnasium.wrappers.vector.RecordEpisodeStatistics(our_vector(NAME, 4, max_steps=3))
    counted.reset(seed=0)
    play(counted)
    assert max(counted.length_queue) == 3


def test_states_and_copies_play_on():
    envs = started(threads=2)
    seen = play(envs)[-1][0]
    state, pickled = envs.get_state(), pickle.dumps(envs)
    future = [play(envs), envs.reset()]
    other = our_vector(NAME, 130)
    assert_same(other.set_state(state), seen)
    for each in (other, pickle.loads(pickled)):
        assert_same([play(each), each.reset()], future)
    last = ours(NAME).unwrapped.set_state(state[-len(state) // 130 :])
    assert_same(last["image"], seen["image"][-1])


def test_unseeded_worlds_and_copies_differ():
    envs = our_vector("MultiRoom-N6", 4, observation="full", image_only=True)
    boards = [*copy.deepcopy(envs).reset()[0], *envs.reset()[0]]
    assert len({board.tobytes() for board in boards}) == 8


def test_actions_may_be_any_integers():
    expected = started(4).step(np.array([0, 1, 2, 3]))
    strided = np.arange(4).repeat(2)[::2]
    for actions in ([0, 1, 2, 3], strided, strided.astype(np.uint8), strided.astype(">i4")):
        assert_same(started(4).step(actions), expected)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda envs: envs.step([0, 7]), ValueError),
        (lambda envs: envs.step([0, -1]), ValueError),
        (lambda envs: envs.step([0, 2**32]), ValueError),
        (lambda envs: envs.step(np.array([0, 2**64 - 1], np.uint64)), ValueError),
        (lambda envs: envs.step([0]), ValueError),
        (lambda envs: envs.step([[0], [0]]), ValueError),
        (lambda envs: envs.step(0), ValueError),
        (lambda envs: envs.step([0.0, 1.0]), TypeError),
        (lambda envs: envs.step([None, None]), TypeError),
        (lambda envs: envs.reset(seed=[1]), ValueError),
        (lambda envs: envs.reset(seed=[1, -1]), ValueError),
        (lambda envs: envs.reset(seed=[1, 2.0]), TypeError),
        (lambda envs: envs.reset(seed=2**64 - 1), ValueError),
        (lambda envs: envs.reset(seed=1.5), TypeError),
        (lambda envs: envs.reset(options={"reset_mask": np.ones(3, bool)}), ValueError),
        (lambda envs: envs.reset(options={"reset_mask": np.ones(2)}), TypeError),
        (lambda envs: envs.set_state(envs.get_state()[: len(envs.get_state()) // 2]), ValueError),
        (lambda envs: envs.call("step", 0), ValueError),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, error):
    envs = started(2)
    state = envs.get_state()
    with pytest.raises(error):
        call(envs)
    assert envs.get_state() == state


@pytest.mark.parametrize(
    ("count", "options", "error"),
    [
        (0, {}, ValueError),
        (2**40, {}, ValueError),
        (2.0, {}, TypeError),
        (2, {"threads": 0}, ValueError),
        (2, {"autoreset_mode": "never"}, ValueError),
        (2, {"render_mode": "human"}, ValueError),
        (2, {"max_episode_steps": 9}, TypeError),
    ],
)
def test_a_bad_argument_is_refused(count, options, error):
    with pytest.raises(error):
        our_vector(NAME, count, **options)


def test_a_step_before_a_reset_is_refused():
    with pytest.raises(ValueError, match="reset_needed"):
        our_vector(NAME, 2).step([0, 0])
