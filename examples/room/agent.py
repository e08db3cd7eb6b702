"""Finds the charging station with the range sensor, and lands on it.

It climbs above the walls and flies a circuit. The station is the only level surface that is 0.2 m
above the floor, so rays that end at that height give it away.
"""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

LATTICE = np.array([p for p in itertools.product(range(-2, 3), repeat=3) if 2 in map(abs, p)])
RAYS = LATTICE / np.linalg.norm(LATTICE, axis=1, keepdims=True)
DOWN = int(np.argmin(RAYS[:, 2]))

MASS, GRAVITY, THRUST, REACH = 0.1, 9.81, 2.0, 10.0
# Heights are measured from the spawn, which is 1 m above the floor.
FLOOR, STATION_TOP, CRUISE = -1.0, -0.8, 2.2


class Agent:
    def __init__(self, observation_space: object, action_space: object, seed: int) -> None:
        self.reset()

    def reset(self) -> None:
        self.sightings: list[Vector] = []
        self.floor_low = np.zeros(2)
        self.floor_high = np.zeros(2)
        self.bearing = 0.0

    def act(self, observation: dict[str, Any], reward: float) -> NDArray[np.float32]:
        position, ranges = observation["position"], observation["ranges"]
        self.look((position + RAYS * ranges[:, None])[ranges < REACH])
        wanted = 2.0 * (self.goal(position, ranges[DOWN]) - position)
        wanted *= min(1.0, 2.5 / (float(np.linalg.norm(wanted)) + 1e-9))
        force = MASS * (6.0 * (wanted - observation["velocity"]) + [0, 0, GRAVITY])
        return np.asarray(np.clip(force / THRUST, -1, 1), dtype=np.float32)

    def look(self, hits: Vector) -> None:
        self.sightings.extend(hits[abs(hits[:, 2] - STATION_TOP) < 1e-4, :2])
        floor = hits[abs(hits[:, 2] - FLOOR) < 1e-3, :2]
        self.floor_low = np.vstack([floor, self.floor_low]).min(axis=0)
        self.floor_high = np.vstack([floor, self.floor_high]).max(axis=0)

    def goal(self, position: Vector, clearance: float) -> Vector:
        if self.sightings:
            near = [s for s in self.sightings if math.dist(s, self.sightings[-1]) < 0.9]
            station = np.mean(near, axis=0)
            if math.dist(station, position[:2]) < 0.1:
                if abs(position[2] - clearance - STATION_TOP) < 0.01:
                    return np.append(station, FLOOR)
                # A ray that met the side of a wall at just that height.
                self.sightings = [s for s in self.sightings if math.dist(s, station) > 0.3]
            return self.cruise_to(station, position)
        return self.cruise_to(self.circuit(position), position)

    def circuit(self, position: Vector) -> Vector:
        centre = (self.floor_low + self.floor_high) / 2
        point: Vector = centre + 2.5 * np.array([math.cos(self.bearing), math.sin(self.bearing)])
        if math.dist(point, position[:2]) < 1.2:
            self.bearing += 0.4
        return point

    def cruise_to(self, point: Vector, position: Vector) -> Vector:
        return np.append(point if position[2] > CRUISE - 0.4 else position[:2], CRUISE)
