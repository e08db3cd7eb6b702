"""Walk right to the goal, 3, 5 and 7 steps away. Up is a pit, and a bar counts 32 actions."""

import numpy
from arcengine import ARCBaseGame, Camera, GameAction, Level, RenderableUserDisplay, Sprite

MOVES = {GameAction.ACTION2: (0, 4), GameAction.ACTION3: (-4, 0), GameAction.ACTION4: (4, 0)}


def block(name, color, x, layer):
    return Sprite(numpy.full((4, 4), color).tolist(), name=name, x=x, y=20, layer=layer)


class Bar(RenderableUserDisplay):
    used = 0

    def render_interface(self, frame):
        frame[63, :] = 11
        frame[63, : 2 * self.used] = 3
        return frame


class Walk(ARCBaseGame):
    def __init__(self):
        self.bar = Bar()
        levels = [
            Level([block("player", 9, 4, 1), block("goal", 14, 4 + 4 * steps, 0)])
            for steps in (3, 5, 7)
        ]
        camera = Camera(background=5, interfaces=[self.bar])
        super().__init__("walk", levels, camera, available_actions=[1, 2, 3, 4])

    def on_set_level(self, level):
        self.bar.used = 0

    def step(self):
        player = self.current_level.get_sprites_by_name("player")[0]
        goal = self.current_level.get_sprites_by_name("goal")[0]
        dx, dy = MOVES.get(self.action.id, (0, 0))
        if 0 <= player.x + dx < 60 and player.y + dy < 32:
            player.move(dx, dy)
        self.bar.used += self.action.id != GameAction.RESET
        if (player.x, player.y) == (goal.x, goal.y):
            self.next_level()
        elif self.action.id == GameAction.ACTION1 or self.bar.used == 32:
            self.lose()
        self.complete_action()
