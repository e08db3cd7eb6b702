"""Finds the charging station with the range sensor, and lands on it. It needs no package.

It climbs above the walls and flies a circuit. The station is the only level surface that is 0.2 m
above the floor, so rays that end at that height give it away.
"""

import itertools
import math
from statistics import fmean
from typing import Any

Vector = list[float]

LATTICE = [p for p in itertools.product(range(-2, 3), repeat=3) if 2 in map(abs, p)]
RAYS = [[value / math.hypot(*point) for value in point] for point in LATTICE]
DOWN = LATTICE.index((0, 0, -2))

MASS, GRAVITY, THRUST, REACH, SPEED = 0.1, 9.81, 2.0, 10.0, 2.5
# Heights are measured from the spawn, which is 1 m above the floor.
FLOOR, STATION_TOP, CRUISE = -1.0, -0.8, 2.2


class Agent:
    def __init__(self, observation_space: object, action_space: object, seed: int) -> None:
        self.reset()

    def reset(self) -> None:
        self.sightings: list[Vector] = []
        self.floor = [[0.0, 0.0], [0.0, 0.0]]  # the least and most x, and y, seen so far
        self.bearing = 0.0

    def act(self, observation: dict[str, Any], reward: float) -> Vector:
        position, velocity, ranges = (
            [float(value) for value in observation[key]]
            for key in ("position", "velocity", "ranges")
        )
        self.look(position, ranges)
        goal = self.goal(position, ranges[DOWN])
        gain = min(2.0, SPEED / (math.dist(goal, position) + 1e-9))
        push = [6.0 * (gain * (goal[i] - position[i]) - velocity[i]) for i in range(3)]
        push[2] += GRAVITY
        return [max(-1.0, min(1.0, MASS * value / THRUST)) for value in push]

    def look(self, position: Vector, ranges: Vector) -> None:
        for ray, length in zip(RAYS, ranges, strict=True):
            height = position[2] + ray[2] * length if length < REACH else math.inf
            hit = [position[0] + ray[0] * length, position[1] + ray[1] * length]
            if abs(height - STATION_TOP) < 1e-4:
                self.sightings.append(hit)
            elif abs(height - FLOOR) < 1e-3:
                for span, value in zip(self.floor, hit, strict=True):
                    span[:] = min(span[0], value), max(span[1], value)

    def goal(self, position: Vector, clearance: float) -> Vector:
        if not self.sightings:
            return cruise_to(self.circuit(position), position)
        near = [s for s in self.sightings if math.dist(s, self.sightings[-1]) < 0.9]
        station = [fmean(s[0] for s in near), fmean(s[1] for s in near)]
        if math.dist(station, position[:2]) < 0.1:
            if abs(position[2] - clearance - STATION_TOP) < 0.01:
                return [*station, FLOOR]
            # Those rays met the side of a wall at just that height.
            self.sightings = [s for s in self.sightings if s not in near]
        return cruise_to(station, position)

    def circuit(self, position: Vector) -> Vector:
        point = [
            fmean(self.floor[0]) + 2.5 * math.cos(self.bearing),
            fmean(self.floor[1]) + 2.5 * math.sin(self.bearing),
        ]
        if math.dist(point, position[:2]) < 1.2:
            self.bearing += 0.4
        return point


def cruise_to(point: Vector, position: Vector) -> Vector:
    """Climbs first, and then flies level."""
    return [*(point if position[2] > CRUISE - 0.4 else position[:2]), CRUISE]
