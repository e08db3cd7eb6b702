"""Scripted play that does the mission of any MiniGrid family, reading the real package's state."""

from collections import deque

LEFT, RIGHT, FORWARD, PICKUP, DROP, TOGGLE, DONE = range(7)
MOVES = [(1, 0), (0, 1), (-1, 0), (0, -1)]


def beside(square):
    return [(square[0] + x, square[1] + y) for x, y in MOVES]


def plain(position):
    return int(position[0]), int(position[1])


class Script:
    def __init__(self, env, chance):
        self.env = env
        self.chance = chance

    def board(self):
        width = self.env.width
        return {(i % width, i // width): thing for i, thing in enumerate(self.env.grid.grid)}

    def squares(self, wanted):
        return [square for square, thing in self.board().items() if thing and wanted(thing)]

    def routes(self):
        """For each square that can be faced, the square to face it from."""
        board = self.board()
        parents = {plain(self.env.agent_pos): None}
        queue = deque(parents)
        while queue:
            square = queue.popleft()
            for other in beside(square):
                if other in board and other not in parents:
                    parents[other] = square
                    thing = board[other]
                    if not thing or (thing.type == "door" and not thing.is_locked):
                        queue.append(other)
        return parents

    def turn_to(self, square):
        while plain(self.env.front_pos) != square:
            heading = beside(plain(self.env.agent_pos)).index(square)
            yield RIGHT if (heading - self.env.agent_dir) % 4 == 1 else LEFT

    def face(self, square):
        """Walks until the square is ahead, opening doors. False if something is in the way."""
        parents = self.routes()
        if not parents.get(square):
            return False
        path = [square]
        while parents[path[-1]]:
            path.append(parents[path[-1]])
        for waypoint in reversed(path[1:-1]):
            yield from self.turn_to(waypoint)
            thing = self.env.grid.get(*waypoint)
            if thing and thing.type != "door":
                return False
            if thing and not thing.is_open:
                yield TOGGLE
            yield FORWARD
            if plain(self.env.agent_pos) != waypoint:
                return False
        yield from self.turn_to(square)
        return True

    def use(self, square, action):
        if (yield from self.face(square)):
            yield action

    def free_hand(self):
        if self.env.carrying:
            board = self.board()
            doors = self.squares(lambda thing: thing.type == "door")
            floor = [s for s, parent in self.routes().items() if parent and not board[s]]
            aside = [s for s in floor if not set(beside(s)) & set(doors)]
            if floor:
                yield from self.use(self.chance.choice((aside or floor)[:4]), DROP)

    def take(self, square):
        yield from self.free_hand()
        yield from self.use(square, PICKUP)

    def widen(self):
        """Unlocks a door, opens a box or moves something out of the way."""
        board = self.board()
        near = {square: board[square] for square in self.routes() if board[square]}
        for square, door in near.items():
            if door.type == "door" and door.is_locked:
                hand = self.env.carrying
                if hand and (hand.type, hand.color) == ("key", door.color):
                    return (yield from self.use(square, TOGGLE))
                for place, key in near.items():
                    if (key.type, key.color) == ("key", door.color):
                        return (yield from self.take(place))
        for square, thing in near.items():
            if thing.contains:
                return (yield from self.use(square, TOGGLE))
        locked = self.squares(lambda thing: thing.type == "door" and thing.is_locked)
        loose = [square for square, thing in near.items() if thing.can_pickup()]
        blocking = [square for square in loose if set(beside(square)) & set(locked)]
        if loose and self.env.action_space.n > PICKUP:
            yield from self.take(self.chance.choice(blocking or loose))

    def next_errand(self):
        """The squares that would serve, and what to do to one."""
        env = self.env
        if hasattr(env, "move_pos"):
            if not env.carrying:
                return [plain(env.move_pos)], PICKUP
            return [s for s in beside(plain(env.target_pos)) if not env.grid.get(*s)], DROP
        if hasattr(env, "target_pos"):
            return [plain(env.target_pos)], DONE
        if hasattr(env, "targetType"):
            wanted = env.targetType, env.targetColor
            return self.squares(lambda thing: (thing.type, thing.color) == wanted), PICKUP
        if hasattr(env, "success_pos"):
            return [plain(env.success_pos)], FORWARD
        if hasattr(env, "red_door"):
            door = env.blue_door if env.red_door.is_open else env.red_door
            return self.squares(lambda thing: thing is door), TOGGLE
        if hasattr(env, "obj"):
            return self.squares(lambda thing: thing is env.obj), PICKUP
        if hasattr(env, "door") and env.carrying:
            return self.squares(lambda thing: thing is env.door), TOGGLE
        return self.squares(lambda thing: thing.type == "goal"), FORWARD

    def attempt(self):
        squares, action = self.next_errand()
        routes = self.routes()
        reached = [square for square in squares if routes.get(square)]
        if not reached:
            yield from self.widen()
        elif action == PICKUP:
            yield from self.take(reached[0])
        else:
            yield from self.use(reached[0], action)

    def actions(self):
        while True:
            steps = self.env.step_count
            yield from self.attempt()
            if self.env.step_count == steps:
                yield LEFT
