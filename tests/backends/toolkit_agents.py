"""Our own agents in the shape of ARC-AGI-3-Agents, and the toolkit's scorecard for one of them."""

import os
import sys
from types import SimpleNamespace

from arcengine import GameAction, GameState


class Base:
    MAX_ACTIONS = 80

    def __init__(self, card_id, game_id, agent_name, ROOT_URL, record, arc_env, tags=None):
        self.game_id, self.arc_env, self.frames = game_id, arc_env, []

    def main(self):
        latest = self.arc_env.observation_space
        while not self.is_done(self.frames, latest) and len(self.frames) <= self.MAX_ACTIONS:
            action = self.choose_action(self.frames, latest)
            latest = self.arc_env.step(action, data=action.action_data.model_dump())
            self.frames.append(latest)

    def is_done(self, frames, latest_frame):
        return latest_frame.state is GameState.WIN


class Listed(Base):
    """Clicks, which walk does not offer, loses, goes on though it has lost, and resets."""

    MAX_ACTIONS = 16

    def choose_action(self, frames, latest_frame):
        return GameAction.from_id([6, 4, 1, 4, 4, 0, *[4] * 11][len(frames)])


class Watcher(Base):
    def __init__(self, *arguments, expected_id, **named):
        super().__init__(*arguments, **named)
        assert self.game_id == self.arc_env.observation_space.game_id == expected_id

    def choose_action(self, frames, latest_frame):
        assert latest_frame.available_actions == [5, 6]
        return GameAction.ACTION5

    def is_done(self, frames, latest_frame):
        if frames:
            lamps = [frame[10][10] for frame in latest_frame.frame]
            assert lamps == [i % 300 % 16 for i in range(1, 301)]
        return len(frames) == 2


class Stubborn(Base):
    MAX_ACTIONS = float("inf")

    def choose_action(self, frames, latest_frame):
        return GameAction.ACTION1


class Preview:
    """The base class of 2025 asks a server, and must open the game with a reset."""

    def __init__(self, card_id, game_id, agent_name, ROOT_URL, record, tags=None, cookies=None):
        self.frames = [SimpleNamespace(state="NOT_PLAYED", score=0)]

    def main(self):
        while self.frames[-1].score < 2:
            answer = self.do_action_request(self.choose_action(self.frames, self.frames[-1]))
            self.frames.append(SimpleNamespace(**answer.json()))

    def choose_action(self, frames, latest_frame):
        return GameAction.RESET if latest_frame.state == "NOT_PLAYED" else GameAction.ACTION4


if __name__ == "__main__":
    from arc_agi import Arcade, OperationMode

    arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir=sys.argv[1])
    games = [arcade.make(name) for name in ("tapz", "walk")]
    os.environ["ONLY_RESET_LEVELS"] = "true"
    for game in games:
        Listed("", "", "", "", False, game).main()
    print(arcade.get_scorecard().model_dump_json())
