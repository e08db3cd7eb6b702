"""SIM-3's probe as a user's Python agent. Its one action is the probe's report."""

import subprocess


class Probe:
    def __init__(self, *_: object, command: list[str]) -> None:
        self.command = command

    def act(self) -> str:
        return subprocess.check_output(self.command, stdin=subprocess.DEVNULL, text=True)
