"""Click every red tile; the seed places them. Action 5 plays 300 frames, in the colours 0 to 15."""

import random

from arcengine import ARCBaseGame, Camera, GameAction, Level, Sprite


class Tapz(ARCBaseGame):
    def __init__(self, seed=0):
        columns = random.Random(seed).sample(range(10), 3)
        tiles = [Sprite([[8] * 3] * 3, name="tile", x=2 + 6 * x, y=30) for x in columns]
        lamp = Sprite([[0]], name="lamp", x=10, y=10)
        levels = [Level([lamp, tiles[0]]), Level([lamp, *tiles])]
        self.frame = 0
        super().__init__("tapz", levels, Camera(background=5), available_actions=[5, 6])

    def step(self):
        level = self.current_level
        if self.action.id == GameAction.ACTION5:
            self.frame = (self.frame + 1) % 300
            level.get_sprites_by_name("lamp")[0].color_remap(None, self.frame % 16)
            if self.frame:
                return
        elif self.action.id == GameAction.ACTION6:
            tile = level.get_sprite_at(self.action.data["x"], self.action.data["y"])
            if tile and tile.name == "tile":
                level.remove_sprite(tile)
                if not level.get_sprites_by_name("tile"):
                    self.next_level()
        self.complete_action()
