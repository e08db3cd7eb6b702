"""The window of render_mode="human"."""

import importlib
from typing import Any

from gymnasium.error import DependencyNotInstalled

from echoexam.envs.batch import Image


class Window:
    """It opens at the first picture. A copy of one is a closed one."""

    def __init__(self) -> None:
        self._pygame: Any = None
        self._clock: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Window, ()

    def show(self, pixels: Image, title: str, longest_side: int, rate: int) -> None:
        if not self._pygame:
            try:
                self._pygame = importlib.import_module("pygame")
            except ImportError as error:
                raise DependencyNotInstalled(
                    'render_mode="human" needs pygame; run `pip install pygame-ce`'
                ) from error
            self._clock = self._pygame.time.Clock()
        pygame, display = self._pygame, self._pygame.display
        height, width = pixels.shape[:2]
        size = tuple(max(1, side * longest_side // max(width, height)) for side in (width, height))
        display.init()
        screen = display.get_surface()
        if screen is None or screen.get_size() != size:
            screen = display.set_mode(size)
        picture = pygame.image.frombuffer(pixels.tobytes(), (width, height), "RGB")
        screen.blit(pygame.transform.smoothscale(picture, size), (0, 0))
        display.set_caption(title)
        pygame.event.pump()
        self._clock.tick(rate)
        display.flip()

    def close(self) -> None:
        if self._pygame:
            self._pygame.display.quit()
            self._pygame = None
