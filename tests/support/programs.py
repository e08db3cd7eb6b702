"""Runs the programmer agent, and reads back what it logged."""

import json

from harness import echoexam, save


def write_protocol(folder, arms, world=None, **more):
    document = {
        "format": 1,
        "worlds": {"game": world or {"corridor": 5}},
        "arms": arms,
        "blocks": 1,
        "episodes": 1,
        "seeds": {"first": 0, "block_stride": 1},
    }
    return save(folder / "protocol.json", document | more)


class Run:
    """One episode of one programmer."""

    def __init__(self, folder, *flags, world=None, **arm):
        self.out = folder / "out"
        protocol = write_protocol(folder, {"mine": {"agent": "programmer", **arm}}, world)
        echoexam("run", protocol, "--out", self.out, *flags)
        [self.log] = self.out.rglob("thought.jsonl")
        self.results = json.loads(self.log.with_name("results.json").read_text())

    def events(self, name):
        events = map(json.loads, self.log.read_text().splitlines())
        return [event for event in events if event["event"] == name]

    def printed(self):
        """What each program printed, read as JSON lines. All must have ended well."""
        endings = self.events("outcome")
        assert all(ending["outcome"] == "ok" for ending in endings), endings
        return [json.loads(line) for ending in endings for line in ending["output"].splitlines()]


def showing(*expressions):
    """A program that prints each value as a line of JSON."""
    return "import json\n" + "\n".join(f"print(json.dumps({text}))" for text in expressions)
