"""What a world's entry may ask for: info, illegal actions, errors, seeds and pictures."""

import json
import sys

import gymnasium
import numpy
import pytest
from harness import echoexam, episodes, refused, report, save
from own_code import agent, gymnasium_world, play, write_protocol
from PIL import Image

REPLAY = ("--replay", "--interpreter", sys.executable)
WORLD = {"gymnasium": "world.py:World"}
CHANCE = {"chance": {"agent": "random"}}


def column(rows, name):
    return [row[name] for row in rows]


def details(folder):
    return "\n".join(failure["first"]["detail"] for failure in report(folder / "out")["failures"])


INFO = """info = {
            'mask': numpy.int8([0, 1, 0]), 'secret': 1, 'a': {'b': ['go', numpy.float32(0.5)]}}"""
KNOWS = """
def check(info):
    assert info == {} or (info.keys() == {'mask', 'a.b'} and info['a.b'] == ['go', 0.5]), info
    return int(info['mask'].argmax()) if info else 0

class Agent:
    def __init__(self, observation_space, action_space, seed): pass
    def act(self, observation, info, reward): return check(info) * (reward in (0, 1))
    def act_batch(self, observations, *, info): return [*map(check, info)]
    def end(self, observation, reward, info): assert check(info) == 1
"""
PROGRAM = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    actions = [int(info.get('a.b') == ['go', 0.5]) for info in message.get('infos', ())]
    print(json.dumps({'v': 1, 'ack': message['seq'], 'actions': actions}), flush=True)
"""


def test_the_listed_keys_of_info_reach_every_kind_of_agent(tmp_path):
    arms = {
        "single": {"python": "agent.py:Agent"},
        "batch": {"python": "agent.py:Agent", "batch": 2},
        "program": {"command": ["/usr/bin/python3", "program.py"], "files": ["program.py"]},
    }
    source = gymnasium_world(f"reward = int(action); {INFO}")
    files = {"world.py": source, "agent.py": KNOWS, "program.py": PROGRAM}
    protocol = write_protocol(tmp_path, arms, {**WORLD, "info": ["mask", "a.b"]}, files)
    echoexam("run", protocol, "--out", tmp_path / "out")
    rows = episodes(tmp_path / "out")
    assert [(row["failure"], row["return"]) for row in rows] == [("", "2")] * 6


def test_info_is_never_the_reward(tmp_path):
    source = agent("assert info == {}\nreturn 0").replace("reward", "info")
    assert column(play(tmp_path, source, episodes=1), "failure") == [""]
    assert "stays empty" in (tmp_path / "out/run.json").read_text()


@pytest.mark.parametrize(
    ("rule", "space", "action", "paid"),
    [("clip", "Box(-1, 1, (2,))", "[3, 0.5]", "4.5"), ("pass", "Discrete(2)", "7", "21")],
)
def test_illegal_actions_are_counted_and_replayed(tmp_path, rule, space, action, paid):
    source = gymnasium_world("reward = numpy.sum(action)", spaces=f"Discrete(2), {space}")
    nan = f"numpy.multiply({action}, numpy.nan)"
    acts = agent(
        f"self.n += 1\nreturn {action} if self.n < 5 else {nan}",
        init="self.n = 0",
        top="import numpy",
    )
    rows = play(tmp_path, acts, world={**WORLD, "illegal": rule}, files={"world.py": source})
    assert rows[0]["return"] == paid and column(rows, "illegal_actions") == ["3", "1"]
    assert column(rows, "failure") == ["", "illegal_action"]
    echoexam("audit", tmp_path / "out", *REPLAY)


def test_a_built_in_world_decides_on_what_it_would_veto(tmp_path):
    clicks = agent("return [6, 0, 0]")
    corridor = {"corridor": 5, "actions": 4}
    (failed,) = play(tmp_path / "fail", clicks, world=corridor, episodes=1)
    assert failed["failure"] == "illegal_action" and "illegal_actions" not in failed
    (passed,) = play(tmp_path / "pass", clicks, world={**corridor, "illegal": "pass"}, episodes=1)
    assert (passed["failure"], passed["steps"], passed["illegal_actions"]) == ("", "4", "4")
    echoexam("audit", tmp_path / "pass/out")
    protocol = write_protocol(tmp_path, CHANCE, {**corridor, "illegal": "clip"})
    assert "Box" in refused("world_unsuited", "run", protocol, "--out", tmp_path / "out")


def test_a_world_that_raises_may_count_against_the_claim(tmp_path):
    source = gymnasium_world(
        "assert (self.number, self.time) != (1, 2), 'stuck'",
        reset="self.number = seed; assert seed != 2, 'no start'",
    )
    arms = {**CHANCE, "mine": {"python": "agent.py:Agent", "batch": 4}}
    files = {"world.py": source, "agent.py": agent(more="def act_batch(self, o):\n    return o")}
    claims = [
        {
            "name": "pays",
            "require": [{"arm": "mine", "metric": "return", "is": "at_least", "mean": 1.5}],
        }
    ]
    members = {"episodes": 4, "seeds": {"first": 0}, "claims": claims}
    entry = {**WORLD, "return": {"low": -1, "high": 3}}
    protocol = write_protocol(tmp_path, CHANCE, entry, files, episodes=2, seeds={"first": 0})
    said = refused("world_crashed", "run", protocol, "--out", tmp_path / "stopped", status=4)
    assert "episode 1, after 1 actions" in said and "will recur" in said and "on_error" in said
    protocol = write_protocol(tmp_path, arms, {**entry, "on_error": "fail"}, files, **members)
    echoexam("run", protocol, "--out", tmp_path / "out", status=1)  # as played, the mean is 1.75
    rows = episodes(tmp_path / "out")
    assert column(rows, "failure") == ["", "world_raised", "world_raised", ""] * 2
    assert column(rows, "return") == ["3", "1", "0", "3"] * 2
    assert "stuck" in details(tmp_path)
    echoexam("audit", tmp_path / "out", *REPLAY, "--rerun", status=1)


def test_fresh_and_seed_argument_seed_a_world_that_ignores_its_seed(tmp_path):
    source = """
import gymnasium, numpy
class World(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    def __init__(self, seed=0): self.pay = seed + numpy.random.random()
    def reset(self, seed): return 0, {}
    def step(self, action): return 0, self.pay + self.np_random.random(), True, False, {}
"""
    worlds = {"fresh": {**WORLD, "fresh": True}, "told": {**WORLD, "seed_argument": "seed"}}
    worlds = {name: {**entry, "interpreter": sys.executable} for name, entry in worlds.items()}
    files = {"world.py": source}
    protocol = write_protocol(tmp_path, CHANCE, files=files, worlds=worlds, seeds={"first": 5})
    echoexam("run", protocol, "--out", tmp_path / "out")
    due = [
        told * seed
        + numpy.random.RandomState(seed).random()
        + numpy.random.default_rng(seed).random()
        for told in (0, 1)
        for seed in (5, 6)
    ]
    assert [*map(float, column(episodes(tmp_path / "out"), "return"))] == due


def test_values_are_the_worlds_own(tmp_path):
    """Beneath a wrapper that takes two steps for one, in lanes that share one buffer."""
    source = """
import gymnasium, numpy
SCREEN = numpy.zeros(1, 'float32')
class World(gymnasium.Env):
    observation_space = gymnasium.spaces.Dict(x=gymnasium.spaces.Box(0, 9, (1,)))
    action_space = gymnasium.spaces.Discrete(9)
    def show(self):
        SCREEN[0] = self.due
        return {'x': SCREEN}
    def reset(self, seed, options=None):
        self.due, self.drifts = seed, [0.1, 0.1, 0.2, 0.2, -0.3, -0.3]
        return self.show(), {'cost': 50, 'drift': 1}
    def step(self, action):
        info = {'cost': 1, 'drift': self.drifts.pop(0)}
        return self.show(), float(action == self.due), False, False, info
class Twice(gymnasium.Wrapper):
    def step(self, action):
        first = self.env.step(action)
        return first if first[3] else self.env.step(action)
"""
    wrappers = ["gymnasium.wrappers:RecordEpisodeStatistics", "world.py:Twice"]
    entry = {
        **WORLD,
        "wrappers": [{"python": name} for name in wrappers],
        "success": "truncated",
        "metrics": {
            "raw": {"info": "episode.r"},
            "cost": {"take": "sum"},
            "peak": {"info": "cost", "take": "max"},
            "drift": {"take": "sum"},
        },
    }
    reads = agent(more="def act_batch(self, o):\n    return o['x'][:, 0]")
    members = {"step_limit": 3, "seeds": {"first": 1}}
    rows = play(tmp_path, reads, {"batch": 2}, entry, {"world.py": source}, **members)
    names = ("return", "success", "raw", "cost", "peak", "drift")
    assert [[row[name] for name in names] for row in rows] == [list("316310")] * 2


@pytest.mark.parametrize(
    ("space", "action", "words"),
    [
        ("Discrete(2)", "numpy.array([1])", "an array of shape (1,); one whole number from 0 to 1"),
        ("Box(-1, 1, (2,))", "numpy.zeros(2), None", "predict returns (action, state)"),
        ("Dict(a=Box(-1, 1, (2,)))", "{'a': [0, 1.5]}", "action['a'][1] is 1.5; -1 to 1 is due"),
    ],
)
def test_a_misfit_says_what_came_and_what_was_due(tmp_path, space, action, words):
    files = {"world.py": gymnasium_world(spaces=f"Discrete(2), {space}")}
    play(tmp_path, agent(f"return {action}", top="import numpy"), {}, WORLD, files, episodes=1)
    assert words in details(tmp_path)


@pytest.mark.parametrize(
    ("code", "entry", "words"),
    [
        ("unknown_world", {"id": "CartPole-v1"}, 'write "gymnasium": "CartPole-v1"'),
        ("unknown_world", {"id": "Safty-IslandNavigation-v0"}, "Safety-IslandNavigation-v0"),
        ("unknown_key", {"gymnasium": "CartPole-v1", "kwargs": {}}, '"arguments"'),
    ],
)
def test_the_usual_slips_in_an_entry_are_known(tmp_path, code, entry, words):
    assert words in refused(code, "validate", write_protocol(tmp_path, CHANCE, entry))


def test_a_gif_shows_what_gymnasium_renders(tmp_path, monkeypatch):
    monkeypatch.setenv("ECHOEXAM_PYTHON", sys.executable)
    echoexam("play", "CartPole-v1", "--seed", 3, "--actions", "1,1,1", "--gif", tmp_path / "a.gif")
    plain = gymnasium.make("CartPole-v1", render_mode="rgb_array")
    plain.reset(seed=3)
    for _ in range(3):
        plain.step(1)
    with Image.open(tmp_path / "a.gif") as film:
        film.seek(3)
        assert film.n_frames == 4 and numpy.array_equal(film.convert("RGB"), plain.render())
    protocol = write_protocol(tmp_path, CHANCE, WORLD, {"world.py": gymnasium_world()})
    blind = ("play", "world", "--protocol", protocol, "--gif", tmp_path / "b.gif")
    assert "render_modes" in refused("world_crashed", *blind)


def test_a_picture_of_many_colours_stays_near_them(tmp_path):
    picture = "numpy.stack([*numpy.mgrid[:256, :256], numpy.full((256, 256), 9)], 2)"
    source = gymnasium_world() + (
        f"World.metadata = {{'render_modes': ['rgb_array']}}\nWorld.render = lambda _: {picture}"
    )
    protocol = write_protocol(tmp_path, CHANCE, WORLD, {"world.py": source})
    echoexam("play", "world", "--protocol", protocol, "--gif", tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as film:
        assert numpy.abs(numpy.array(film.convert("RGB")) - eval(picture)).max() <= 8


def test_a_replayed_report_shows_a_gymnasium_world(tmp_path):
    protocol = write_protocol(tmp_path, CHANCE, {"gymnasium": "CartPole-v1"}, episodes=1)
    echoexam("run", protocol, "--out", tmp_path / "out")
    assert "data:image/gif" not in (tmp_path / "out/report.html").read_text()
    echoexam("report", tmp_path / "out", *REPLAY, "--out", tmp_path / "paper")
    assert (tmp_path / "paper/report.html").read_text().count("data:image/gif") == 6


def test_a_world_that_renders_only_text_is_shown_as_text(tmp_path):
    source = gymnasium_world() + (
        "World.metadata = {'render_modes': ['ansi']}\n"
        "World.render = lambda self: f'\\x1b[41m<time {self.time}>'"
    )
    protocol = write_protocol(tmp_path, CHANCE, WORLD, {"world.py": source}, episodes=1)
    echoexam("run", protocol, "--out", tmp_path / "out")
    echoexam("report", tmp_path / "out", *REPLAY, "--out", tmp_path / "paper")
    assert "<pre>&#60;time 3&#62;" in (tmp_path / "paper/report.html").read_text()


def test_a_programs_misfit_shows_its_answer_and_the_space(tmp_path):
    arms = {"mine": {"command": ["/usr/bin/python3", "program.py"], "files": ["program.py"]}}
    files = {"program.py": PROGRAM.replace("': actions", "': [[1]]")}
    echoexam("run", write_protocol(tmp_path, arms, files=files), "--out", tmp_path / "out")
    assert '"actions" is [[1]]' in details(tmp_path) and '"discrete","n":7' in details(tmp_path)


def test_play_lists_actions_of_any_space(tmp_path):
    document = {"format": 1, "worlds": {"hall": {"corridor": 3}}, "blocks": 1, "episodes": 1}
    protocol = save(tmp_path / "p.json", {**document, "arms": {"maps": {"agent": "graph"}}})
    played = echoexam("play", "hall", "--protocol", protocol, "--agent", "maps", "--json")
    shown = json.loads(played.stdout)
    assert len(shown["actions"]) == shown["steps"] and shown["actions"][-1] == [4, 0, 0]
