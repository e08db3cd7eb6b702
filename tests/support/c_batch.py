"""echoexam/batch.h through ctypes and the shared library, with nothing else in between."""

import ctypes as c
import json

import numpy as np
from harness import BUILD

library = c.CDLL(str(BUILD / "libechoexam.so"))
for name in ("ee_batch_id", "ee_batch_mission", "ee_last_error_code", "ee_last_error_message"):
    getattr(library, name).restype = c.c_char_p

PARTIAL, FULL, ONE_HOT, FLAT, RGB, RGB_PARTIAL = range(6)
NEXT_STEP, SAME_STEP, DISABLED = range(3)
BEST, SCALAR, AVX2, AVX512 = range(4)
HIGHLIGHTED, PLAIN, VIEW = range(3)


def members(kind, names):
    return [(name, kind) for name in names.split()]


def sized(*fields):
    class Sized(c.Structure):
        _fields_ = [("size", c.c_size_t), *fields]

    return lambda **values: Sized(size=c.sizeof(Sized), **values)


ARRAYS = {
    "observations": np.uint8,
    "directions": np.int64,
    "missions": np.int32,
    "rewards": np.float64,
    "terminated": np.bool_,
    "truncated": np.bool_,
    "final_observations": np.uint8,
    "final_directions": np.int64,
    "final_missions": np.int32,
}
Buffers = sized(*members(c.c_void_p, " ".join(ARRAYS)))
Options = sized(
    *members(c.c_char_p, "id arguments"),
    *members(c.c_size_t, "count threads"),
    *members(c.c_int, "form autoreset instructions tile_size"),
)
Facts = sized(
    *members(c.c_size_t, "count observation_size rank"),
    ("shape", c.c_size_t * 3),
    ("state_size", c.c_size_t),
    *members(c.c_int, "width height view_size max_steps action_count mission_count instructions"),
)
World = sized(
    *members(c.c_int, "x y direction"),
    ("carrying", c.c_int * 3),
    *members(c.c_int, "mission ended"),
    ("steps", c.c_int64),
)


class RefusalError(Exception):
    pass


def call(name, *arguments):
    if getattr(library, f"ee_batch_{name}")(*arguments):
        code, message = library.ee_last_error_code(), library.ee_last_error_message()
        raise RefusalError(f"{code.decode()}: {message.decode()}")


def address(values, dtype):
    return None if values is None else np.array(values, dtype).ctypes.data_as(c.c_void_p)


def ids():
    found = (library.ee_batch_id(c.c_size_t(index)) for index in range(1000))
    return [name.decode() for name in found if name]


class Batch:
    """After each call, the buffers are the arrays of the same names."""

    def __init__(self, name, arguments=None, count=1, **options):
        self.handle = c.c_void_p()
        text = json.dumps(arguments or {}).encode()
        wanted = Options(id=name.encode(), arguments=text, count=count, **options)
        call("open", c.byref(self.handle), c.byref(wanted))
        self.facts = Facts()
        call("describe", self.handle, c.byref(self.facts))
        shape = self.facts.shape[: self.facts.rank]
        self.buffers = Buffers()
        for key, dtype in ARRAYS.items():
            array = np.zeros([count, *shape] if "observations" in key else count, dtype)
            setattr(self, key, array)
            setattr(self.buffers, key, array.ctypes.data)

    def __del__(self):
        library.ee_batch_close(self.handle)

    def reset(self, seeds=None, how=None):
        out = c.byref(self.buffers)
        call("reset", self.handle, out, address(seeds, np.uint64), address(how, np.uint8))

    def step(self, actions):
        call("step", self.handle, c.byref(self.buffers), address(actions, np.int64))

    def mission(self, number):
        return library.ee_batch_mission(self.handle, int(number)).decode()

    def inspect(self):
        world = World()
        call("inspect", self.handle, c.byref(world), c.c_size_t(0))
        return world

    def picture(self, function, shape, *arguments):
        out = np.zeros(shape, np.uint8)
        buffer = out.ctypes.data_as(c.c_void_p), c.c_size_t(out.size)
        call(function, self.handle, *buffer, c.c_size_t(0), *arguments)
        return out

    def grid(self):
        return self.picture("grid", (self.facts.width, self.facts.height, 3))

    def render(self, picture, tile_size):
        facts = self.facts
        rows, columns = [facts.view_size] * 2 if picture == VIEW else (facts.height, facts.width)
        shape = rows * tile_size, columns * tile_size, 3
        return self.picture("render", shape, picture, tile_size)
