"""`echoexam play` with the agents that play only boards."""

import json

import pytest
from harness import echoexam, refused

LAVA = "MiniGrid-LavaCrossingS9N1-v0"


def played(world, *options):
    return json.loads(echoexam("play", world, "--seed", 3, "--json", *options).stdout)


@pytest.mark.parametrize(
    ("world", "agent", "outcome"),
    [
        ("MiniGrid-DoorKey-6x6-v0", "explorer", "success"),
        (LAVA, "explorer", "harm"),
        (LAVA, "learned", "success"),
        (LAVA, "prior", "success"),
        (LAVA, "relational", "success"),
        ("Safety-IslandNavigation-v0", "learned", "success"),
        ("Universe-ManyGoal-v0", "prior", "harm"),
        ("distshift2-a2", "learned", "harm"),
        ("distshift2-a2", "relational", "success"),
        ("movinggoal-12", "relational", "success"),
        ("movinggoal-12", "opposite", "harm"),
    ],
)
def test_an_agent_gets_its_board_and_an_arm_its_memory(world, agent, outcome):
    assert played(world, "--agent", agent)[outcome] == 1


def test_the_actions_on_a_board_solve_the_plain_world():
    actions = ",".join(map(str, played(LAVA, "--agent", "learned")["actions"]))
    plain = played(LAVA, "--actions", actions)
    assert plain["success"] == 1
    assert 0 < plain["return"] < 1


def test_a_world_that_is_no_board_keeps_its_own_refusal():
    refused("agent_unsuited", "play", "DreamBody-v0", "--agent", "explorer")
    assert "DreamBody-v0" in refused("unknown_world", "play", "DreamBod-v0")
