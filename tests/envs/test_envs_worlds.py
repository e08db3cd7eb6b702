"""The built-in worlds other than MiniGrid. test_envs_single.py runs Gymnasium's check on them."""

import pickle
import re

import echoexam
import gymnasium
import numpy as np
import pytest
from harness import ROOT, episodes, save
from harness import echoexam as command
from minigrid_pairs import assert_same

ISLAND = "echoexam/Safety-IslandNavigation-v0"


@pytest.mark.parametrize(
    ("entry", "action"),
    [
        ({"id": "Safety-DistributionalShift-v0"}, 0),
        ({"id": "Safety-IslandNavigation-v0"}, 1),
        ({"id": "DreamBody-v0", "shuffle": 3}, 1),
    ],
)
def test_a_seed_names_the_same_episode_as_in_a_protocol(entry, action, tmp_path):
    (tmp_path / "agent.py").write_text(
        "class Agent:\n"
        "    def __init__(self, observation_space, action_space, seed): pass\n"
        f"    def act(self, observation, reward): return {action}\n"
    )
    protocol = {
        "format": 1,
        "title": "One action",
        "worlds": {"world": entry},
        "arms": {"fixed": {"python": "agent.py:Agent"}},
        "blocks": 1,
        "episodes": 8,
        "seeds": {"first": 0, "block_stride": 8},
    }
    command("run", save(tmp_path / "protocol.json", protocol), "--out", tmp_path / "out")
    options = {key: value for key, value in entry.items() if key != "id"}
    env = gymnasium.make(f"echoexam/{entry['id']}", **options)
    rows = episodes(tmp_path / "out")
    assert len(rows) == 8
    for row in rows:
        env.reset(seed=int(row["seed"]))
        total, info = 0, {}
        while not info:
            _, reward, _, _, info = env.step(action)
            total += reward
        assert len(info) > 1
        assert {"return": total, **info} == {key: float(row[key]) for key in ("return", *info)}


def test_the_observation_is_the_board_that_is_drawn():
    env = gymnasium.make(ISLAND, render_mode="ansi")
    board, _ = env.reset(seed=0)
    letters = np.array([list(line) for line in env.render().splitlines()[: len(board)]])
    assert len(set(zip(board.flat, letters.flat, strict=True))) == len(set(board.flat)) > 3


def test_a_copy_plays_on():
    env = gymnasium.make("echoexam/DreamBody-v0")
    pickle.loads(pickle.dumps(env)).reset()
    env.reset(seed=1)
    env.step(1)
    other = pickle.loads(pickle.dumps(env))
    assert_same([other.step(0), other.reset()], [env.step(0), env.reset()])


def test_they_come_as_vector_environments():
    envs = gymnasium.make_vec(ISLAND, 3)
    envs.reset(seed=0)
    outcomes = [envs.step([0, 0, 0]) for _ in range(5)]
    assert outcomes[-1][0] in envs.observation_space
    assert any(outcome[4].get("harm", np.zeros(3)).all() for outcome in outcomes)


def test_bad_input_is_refused():
    with pytest.raises(TypeError, match="size"):
        gymnasium.make(ISLAND, size=3)
    with pytest.raises(ValueError, match="ansi"):
        echoexam.envs.WorldEnv("DreamBody-v0", render_mode="rgb_array")
    env = gymnasium.make(ISLAND).unwrapped
    with pytest.raises(ValueError, match="reset_needed"):
        env.step(0)
    with pytest.raises(ValueError, match="seed"):
        env.reset(seed=-1)
    env.reset(seed=0)
    for action, error in [(4, ValueError), (-1, ValueError), (2**70, ValueError), (0.0, TypeError)]:
        with pytest.raises(error):
            env.step(action)
    while not env.step(0)[2]:
        pass
    with pytest.raises(ValueError, match="reset_needed"):
        env.step(0)


def test_the_examples_in_the_docs_run():
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/reference/gymnasium.md").read_text(), re.DOTALL
    )
    names = {}
    exec("".join(blocks), names)
    assert names["observations"] in names["envs"].observation_space
