"""The binary form of the wire, from a program and from the Python hosts."""

import pytest
import zstandard
from harness import echoexam, episodes, report
from own_code import GRID, gymnasium_world, write_protocol

# It reads frames as docs/reference/wire.md lays them out, and walks to the goal of an empty room.
PROGRAM = """
import json, struct, sys
source, sink = sys.stdin.buffer, sys.stdout.buffer
def send(data):
    sink.write(data)
    sink.flush()
opening = json.loads(source.readline())
send(b'{"v":1,"ack":0,"frames":true}\\n')
while header := source.read(16):
    version, seq, count, size = struct.unpack("<4I", header)
    columns = source.read(size)
    lane, reward, seed = struct.unpack_from("<qdq", columns)
    assert (version, count, lane, reward) == (2, 1, 0, 0) and (seed >= 0) == (seq % 5 == 1)
    (length,) = struct.unpack_from("<Q", columns, 32 + 16 + 160)
    assert columns[216 : 216 + length] == b"get to the green goal square\\0"
    action = struct.pack("<q8x", [2, 2, 2, 1, 2][seq % 5])
    send(ANSWER)
"""
FRAME = 'struct.pack("<4I", %s) + action'
ANSWERS = {
    FRAME % "2, seq, 1, 16": "",
    """b'{"v":1,"ack":%d,"actions":[%d]}\\n' % (seq, action[0])""": "",
    FRAME % "2, seq + 1, 1, 16": "agent_bad_answer",
    FRAME % "2, seq, 2, 16": "agent_bad_answer",
    FRAME % "2, seq, 1, 8": "agent_bad_answer",
    FRAME % "2, seq, 1, 32" + " * 2": "agent_bad_answer",
    FRAME % "2, seq, 1, 2**32 - 1": "agent_bad_answer",
    FRAME % "2, seq, 1, 32" + "); sys.exit(": "agent_exited",
    'struct.pack("<4Iq8x", 2, seq, 1, 16, action[0] if seq % 5 else 7)': "illegal_action",
}


@pytest.mark.parametrize("answer", ANSWERS)
def test_a_program_may_ask_for_frames(tmp_path, answer):
    arm = {"command": ["python3", "-S", "program.py"], "files": ["program.py"]}
    files = {"program.py": PROGRAM.replace("ANSWER", answer)}
    echoexam("run", write_protocol(tmp_path, {"a": arm}, GRID, files), "--out", tmp_path / "out")
    failure = ANSWERS[answer]
    expected = (failure, "0" if failure else "1")
    assert [(row["failure"], row["success"]) for row in episodes(tmp_path / "out")] == [
        expected
    ] * 2


SPACE = """Dict(b=MultiBinary(3), d=Discrete(5, start=-2), f=Box(-1, 1, (), "float16"),
    t=Tuple([Text(3, min_length=0, charset="aé"), Box(0, 9, (2, 3), "int32")]))"""
STEP = """
        assert gymnasium.utils.env_checker.data_equivalence(
            flatten(self.action_space, action), flatten(self.action_space, self.seen), exact=True)
        reward, self.seen = self.np_random.normal(), self.observation_space.sample()"""
RESET = "self.observation_space.seed(seed); self.seen = self.observation_space.sample()"
ECHO = """
class Agent:
    def __init__(self, observation_space, action_space, seed): pass
    def act(self, observation, reward): return observation
    def act_batch(self, observations, rewards): return observations
"""


def test_frames_carry_every_space_as_lines_do(tmp_path):
    source = "import gymnasium.utils.env_checker" + gymnasium_world(
        STEP, RESET, f"{SPACE}, {SPACE}", "self.seen"
    )
    one = {"python": "agent.py:Agent"}
    rows = []
    for name, more in (("frames", {}), ("lines", {"info": ["none"]})):
        protocol = write_protocol(
            tmp_path / name,
            {"one": one, "many": one | {"batch": 3}},
            {"gymnasium": "world.py:World", **more},
            {"world.py": source, "agent.py": ECHO},
            episodes=4,
        )
        echoexam("run", protocol, "--out", tmp_path / name / "out")
        assert report(tmp_path / name / "out")["failures"] == []
        rows.append(episodes(tmp_path / name / "out"))
    assert rows[0] == rows[1] and len({row["return"] for row in rows[0]}) == 4


WALKER = """
import numpy
class Agent:
    def __init__(self, observation_space, action_space, seed): self.steps = 0
    def reset(self): self.steps = 0
    def act_batch(self, observations, rewards):
        self.steps += 1
        letters = numpy.array(list(map(len, observations["mission"])))
        seen = observations["image"].sum((1, 2, 3)).astype(int)
        seen += observations["direction"] + letters
        return numpy.array([2, 2, 1, 2, 0, 2, 2])[(seen + self.steps // 3) % 7]
"""


@pytest.mark.parametrize("name", ["MiniGrid-Dynamic-Obstacles-6x6-v0", "BabyAI-GoToLocal-v0"])
def test_the_batch_kernels_give_the_episodes_that_single_steps_do(tmp_path, name):
    """A trace holds the hash of each episode's observations, and not the width of its batch."""
    records = []
    for width in (1, 70):
        arms = {"a": {"python": "agent.py:Agent", "batch": width}}
        world = {"id": name, "options": {"max_steps": 20}}
        protocol = write_protocol(
            tmp_path / str(width), arms, world, {"agent.py": WALKER}, episodes=70
        )
        out = protocol.with_name("out")
        echoexam("run", protocol, "--out", out)
        with zstandard.open(out / "traces/000000.zst") as trace:
            records.append(trace.read())
    assert records[0] == records[1]
    assert len({row["steps"] for row in episodes(out)}) > 3 and report(out)["failures"] == []
    echoexam("audit", out)
