"""Plays the same BabyAI episodes here and in the `minigrid` package.

MINIGRID_SEEDS=200 turns the quick run into the full one.
"""

import collections
import contextlib
import pickle
import random

import echoexam
import gymnasium
import minigrid.wrappers
import numpy as np
import pytest
from minigrid.envs.babyai.core import verifier
from minigrid.utils.baby_ai_bot import BabyAIBot, DisappearedBoxError
from minigrid_pairs import (
    SEEDS,
    Pair,
    assert_same,
    assert_same_play,
    at_random,
    ids_under,
    our_vector,
    ours,
    seeds_for,
    theirs,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*is out of date")

PICKUP, DROP, TOGGLE = 3, 4, 5
HEADINGS = [(1, 0), (0, 1), (-1, 0), (0, -1)]


def full(level):
    return f"BabyAI-{level}" if "-v" in level else f"BabyAI-{level}-v0"


class Level(Pair):
    """Where the package would place its agent for ever, it gives the start up when we do."""

    def __init__(self, level, **arguments):
        super().__init__(full(level), arguments)
        self.hangs = 0
        self.endings = collections.Counter()
        place_agent, place = self.env.place_agent, self.env.place_obj
        tries = 0

        def begin_placing(*given):
            nonlocal tries
            tries = 0
            return place_agent(*given)

        def place_or_give_up(thing, *given, **named):
            nonlocal tries
            tries += thing is None
            if thing is None and tries > 64 * self.env.room_size**2:
                self.hangs += 1
                raise RecursionError
            return place(thing, *given, **named)

        self.env.place_agent, self.env.place_obj = begin_placing, place_or_give_up

    def face(self, square, chance):
        """Stands both agents before a square, if there is room."""
        for heading in chance.sample(range(4), 4):
            x, y = np.subtract(square, HEADINGS[heading]).tolist()
            there = self.env.grid.get(x, y)
            if there is None or there.can_overlap():
                for world in (self.env, self.ours):
                    world.agent_pos, world.agent_dir = (x, y), heading
                return

    def meddle(self, chance, steps):
        """Jumps between the things that the mission names, where they were, and others. It does
        the right thing and the wrong one in any order, and plays on after the end."""
        env = self.env
        ended = False
        for _ in range(steps):
            square, action = next_move(env, chance)
            if 0 < square[0] < env.width - 1 and 0 < square[1] < env.height - 1:
                self.face(square, chance)
            outcome = env.step(action)
            assert_same(self.ours.step(action), outcome)
            if outcome[2] and not ended:
                self.endings[type(env.instrs).__name__, outcome[1] > 0] += 1
            ended |= outcome[2]
        self.compare_hidden()


def clauses_of(instruction):
    if isinstance(instruction, verifier.SeqInstr):
        return clauses_of(instruction.instr_a) + clauses_of(instruction.instr_b)
    return [instruction]


def next_move(env, chance):
    clause = chance.choice(clauses_of(env.instrs))
    if isinstance(clause, verifier.PutNextInstr):
        named = clause.desc_fixed if env.carrying else clause.desc_move
    else:
        named = clause.desc
    squares = named.obj_poss
    if not squares or chance.random() < 0.3:
        things = enumerate(env.grid.grid)
        squares = [divmod(i, env.width)[::-1] for i, one in things if one and one.type != "wall"]
    square = chance.choice(squares or [env.agent_pos])
    if env.carrying and chance.random() < 0.6:
        return np.add(square, chance.choice([*HEADINGS, (1, 1)])), DROP
    if chance.random() < 0.35:
        return square, chance.randrange(7)
    kind = getattr(env.grid.get(*square), "type", None)
    if kind == "door" or (kind == "box" and chance.random() < 0.2):
        return square, TOGGLE
    return square, PICKUP if kind else DROP


def play_seeds(level, seeds, **arguments):
    pair = Level(level, **arguments)
    chance = random.Random(level)
    for seed in seeds_for(chance)[:seeds]:
        pair.reset(seed)
        pair.meddle(chance, 20)
        pair.reset()
        pair.play(at_random(chance), 4)


def test_the_ids_are_the_packages():
    assert ids_under("echoexam/BabyAI-") == ids_under("BabyAI-")
    assert len(ids_under("BabyAI-")) == 96


@pytest.mark.parametrize("level", ids_under("BabyAI-"))
def test_every_id_plays_the_same(level):
    play_seeds(level, SEEDS if SEEDS > 3 else 2)


def test_every_kind_of_instruction_ends_in_every_way_that_it_can():
    """No level makes a go-to, put-next or "and" strict, so those only succeed or run out."""
    endings = collections.Counter()
    levels = {"MiniBossLevel": 20, "PickupDistDebug": 3, "OpenDoorsOrderN4Debug-v1": 10}
    for level, episodes in levels.items():
        pair, chance = Level(level), random.Random(0)
        for seed in range(episodes * min(SEEDS, 50)):
            pair.reset(seed)
            pair.meddle(chance, 40 if level == "MiniBossLevel" else 10)
        endings += pair.endings
    fallible = ["Open", "Pickup", "Before", "After"]
    assert set(endings) == {
        *((f"{kind}Instr", True) for kind in [*fallible, "GoTo", "PutNext", "And"]),
        *((f"{kind}Instr", False) for kind in fallible),
    }


@pytest.mark.parametrize("verbs", [["goto"], ["goto", "pickup"], ["putnext"]], ids=str)
def test_parts_follow_each_other_the_same_in_a_crowded_room(verbs):
    """Here one step often bears on both parts, and on a square whose thing has gone."""
    room = {"room_size": 6, "num_rows": 1, "num_cols": 1, "num_dists": 3, "locked_room_prob": 0}
    pair = Level("BossLevel", **room, locations=False, action_kinds=verbs, instr_kinds=["seq"])
    chance = random.Random(0)
    for seed in range(10 * min(SEEDS, 100)):
        pair.reset(seed)
        pair.meddle(chance, 25)
    assert pair.endings["BeforeInstr", True] and pair.endings["AfterInstr", True]


def advice(env):
    bot = BabyAIBot(env)
    # It gives up on some missions, and would think for ever about a few.
    with contextlib.suppress(AssertionError, DisappearedBoxError, TimeoutError):
        search = bot._breadth_first_search

        def bounded_search(*given, **named):
            if bot.bfs_counter > 2000:
                raise TimeoutError
            return search(*given, **named)

        bot._breadth_first_search = bounded_search
        while True:
            yield int(bot.replan())


@pytest.mark.parametrize(
    "level",
    ["MiniBossLevel", "UnlockToUnlock", "MoveTwoAcrossS5N2", "OpenDoorLoc", "BlockedUnlockPickup"]
    + ["BossLevel", "SynthSeq", "GoToImpUnlock-v1", "UnblockPickup"] * (SEEDS >= 200),
)
def test_the_packages_bot_earns_the_same(level):
    pair = Level(level)
    successes = 0
    for seed in range(min(SEEDS, 50)):
        pair.reset(seed)
        successes += pair.play(advice(pair.env), 500)
    assert successes > 0


def test_each_mission_runs_out_at_its_own_limit():
    pair = Level("BossLevel", room_size=5, num_rows=1, num_cols=1, num_dists=3, locked_room_prob=0)
    limits = set()
    for seed in range(8):
        pair.reset(seed)
        pair.play(iter(lambda: 6, None), 1000)
        assert pair.env.step_count == pair.env.max_steps
        limits.add(pair.env.max_steps)
    assert len(limits) > 2


ARGUMENTS = [
    ("GoToLocal", {"room_size": 5, "num_dists": 4, "max_steps": 9, "agent_view_size": 3}),
    ("GoToRedBallGrey", {"room_size": 30, "num_dists": 40, "max_steps": None}),
    ("GoTo", {"room_size": 4, "num_rows": 2, "num_cols": 5, "num_dists": 3, "doors_open": True}),
    ("GoToImpUnlock-v1", {"room_size": 6, "num_rows": 1, "num_cols": 3}),
    ("GoToObjDoor", {"num_rows": 4, "num_cols": 3}),
    ("Open", {"room_size": 7, "num_rows": 2, "num_cols": 4}),
    ("OpenDoorColor", {"select_by": None, "debug": True, "room_size": 4, "num_cols": 4}),
    ("OpenRedBlueDoors", {"first_color": None, "second_color": "grey", "strict": True}),
    ("OpenTwoDoors", {"first_color": "red", "second_color": "red", "strict": True}),
    ("OpenDoorsOrderN2", {"num_doors": 3, "debug": True}),
    ("PutNextLocal", {"room_size": 12, "num_objs": 18}),
    ("PutNextS4N1", {"room_size": 6, "objs_per_room": 5, "start_carrying": True}),
    ("Unlock-v1", {"room_size": 6, "num_rows": 3, "num_cols": 2}),
    ("UnlockLocal", {"room_size": 5, "distractors": True}),
    ("KeyCorridor", {"room_size": 4, "num_rows": 4, "num_cols": 4, "obj_type": "key"}),
    ("BossLevel", {"num_rows": 1, "room_size": 5, "num_dists": 4, "locked_room_prob": 1}),
    ("BossLevel", {"action_kinds": ("open", "putnext", "open"), "instr_kinds": ["seq", "and"]}),
    ("BossLevel", {"locations": False, "unblocking": False, "implicit_unlock": False}),
    ("BossLevel", {"room_size": 4, "num_dists": 0, "action_kinds": ["pickup", "open"]}),
]


@pytest.mark.parametrize(("level", "arguments"), ARGUMENTS, ids=str)
def test_constructor_arguments_mean_the_same(level, arguments):
    play_seeds(level, min(SEEDS - 1, 40), **arguments)


def test_a_start_on_which_the_package_hangs_is_drawn_again():
    pair = Level("SynthS5R2")
    pair.reset(0)
    assert pair.hangs == 0
    pair.reset(1741)
    assert pair.hangs == 1


def test_walls_count_as_grey_objects():
    pair = Level("PickupDist")
    missions = set()
    for seed in range(60):
        pair.reset(seed)
        missions.add(pair.ours.mission)
    assert "pick up a grey object" in missions and "pick up the grey object" not in missions


@pytest.mark.parametrize("mode", list(gymnasium.vector.AutoresetMode))
def test_the_vector_environment_equals_gymnasiums(mode):
    name, count, arguments = full("GoToSeqS5R2"), 5, {"max_steps": 7}
    synced = gymnasium.vector.SyncVectorEnv(
        [lambda: theirs(name, **arguments)] * count, autoreset_mode=mode
    )
    envs = our_vector(name, count, autoreset_mode=mode, **arguments)
    assert_same(envs.reset(seed=7), synced.reset(seed=7))
    for step, actions in enumerate(np.random.default_rng(0).integers(0, 7, (8 * SEEDS, count))):
        outcome = envs.step(actions)
        assert_same(outcome, synced.step(actions))
        assert outcome[0] in envs.observation_space
        mask = outcome[2] | outcome[3]
        mask[step % count] |= step % 4 == 0
        if mask.any() and (mode.name == "DISABLED" or step % 4 == 0):
            got = envs.reset(options={"reset_mask": mask})
            assert_same(got, synced.reset(options={"reset_mask": mask}))


def test_a_loaded_state_brings_its_mission():
    envs = our_vector(full("BossLevel"), 3)
    envs.reset(seed=0)
    observation = envs.step([0, 0, 0])[0]
    state, limits = envs.get_state(), envs.get_attr("max_steps")
    envs.reset(seed=10)
    assert envs.step([0, 0, 0])[0]["mission"] != observation["mission"]
    assert_same(envs.set_state(state), observation)
    assert envs.get_attr("max_steps") == limits
    assert_same(pickle.loads(pickle.dumps(envs)).step([2, 2, 2]), envs.step([2, 2, 2]))
    with pytest.raises(echoexam.InputError, match="other arguments"):
        our_vector(full("BossLevel"), 3, locations=False).set_state(state)


def test_the_flat_form_is_refused_only_where_a_mission_may_not_fit():
    name = full("MoveTwoAcrossS5N2")
    flat = minigrid.wrappers.FlatObsWrapper(theirs(name, max_steps=5))
    assert_same_play(ours(name, observation="flat", max_steps=5), flat, steps=12)
    with pytest.raises(echoexam.InputError, match="maxStrLen"):
        ours(full("BossLevel"), observation="flat")
