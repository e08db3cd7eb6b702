"""The built-in worlds as Gymnasium environments. `import echoexam` registers them."""

import gymnasium

from echoexam import _native
from echoexam.envs.minigrid import MiniGridEnv
from echoexam.envs.vector import MiniGridVectorEnv
from echoexam.envs.world import WorldEnv

__all__ = ["MiniGridEnv", "MiniGridVectorEnv", "WorldEnv"]


def _register() -> None:
    for world in _native.world_ids:
        minigrid = world.startswith(("MiniGrid-", "BabyAI-"))
        gymnasium.register(
            f"echoexam/{world}",
            entry_point=f"{__name__}:{'MiniGridEnv' if minigrid else 'WorldEnv'}",
            vector_entry_point=f"{__name__}:MiniGridVectorEnv" if minigrid else None,
            kwargs={"world": world},
        )


_register()
