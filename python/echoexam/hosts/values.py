"""Arrays and batches of values on the wire. With no NumPy, an array is nested lists."""

import binascii
import importlib
import importlib.util
import json
import math
import reprlib
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

numpy: Any = importlib.import_module("numpy") if importlib.util.find_spec("numpy") else None
ndarray: Any = numpy and numpy.ndarray

STRUCT_CODES = {
    **{"bool": "?", "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i"},
    **{"uint32": "I", "int64": "q", "uint64": "Q", "float16": "e", "float32": "f", "float64": "d"},
}
ONE_NUMBER = struct.Struct("<q8x")


class Misfit(ValueError):
    """A value that does not have its space's form."""


def nest(flat: Sequence[Any], shape: Sequence[int]) -> Any:
    if len(shape) < 2:
        return list(flat) if shape else flat[0]
    size = len(flat) // shape[0]
    return [nest(flat[start : start + size], shape[1:]) for start in range(0, len(flat), size)]


def read_array(array: Mapping[str, Any]) -> Any:
    data = binascii.a2b_base64(array["base64"])
    if numpy:
        return ndarray(array["shape"], array["dtype"], bytearray(data))
    layout = f"<{math.prod(array['shape'])}{STRUCT_CODES[array['dtype']]}"
    return nest(struct.unpack(layout, data), array["shape"])


def write_array(array: Any) -> dict[str, Any]:
    """A NumPy array as members for Wire.answer."""
    text = binascii.b2a_base64(array.tobytes(), newline=False).decode()
    return {"dtype": array.dtype.name, "shape": list(array.shape), "base64": text}


def padded(size: int) -> int:
    """The room that a frame's column of so many bytes takes."""
    return (size + 15) & -16


def column(data: bytes) -> bytes:
    return data + bytes(-len(data) & 15)


def plain(value: Any) -> Any:
    """An array or a tensor as Python's own numbers and lists."""
    return value.tolist() if hasattr(value, "tolist") else value


def snapshot(value: Any) -> Any:
    """A copy that shares no memory with the value."""
    if isinstance(value, ndarray):
        return value.copy()
    if isinstance(value, Mapping):
        return {key: snapshot(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [snapshot(part) for part in value]
    if isinstance(value, bytearray) or (
        hasattr(value, "__array__") and not hasattr(value, "tolist")
    ):
        return numpy.array(value)
    return plain(value)


def write_info(value: Any, name: str) -> Any:
    """A value of a world's `info` as JSON holds it."""
    if isinstance(value, ndarray) and value.dtype.name in STRUCT_CODES:
        return write_array(value)
    value = plain(value)
    if isinstance(value, Mapping):
        return {str(key): write_info(part, f"{name}[{key!r}]") for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [write_info(part, f"{name}[{i}]") for i, part in enumerate(value)]
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int) and abs(value) < 1 << 63:
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else write_array(numpy.array(value))
    raise Misfit(f"{name} is {spoken(value)}; only numbers, text, arrays, lists and dicts travel")


def read_info(wired: Any) -> Any:
    if isinstance(wired, list):
        return [read_info(part) for part in wired]
    if not isinstance(wired, dict):
        return wired
    if wired.keys() == {"dtype", "shape", "base64"}:
        return read_array(wired)
    return {key: read_info(part) for key, part in wired.items()}


def shape_of(value: Any) -> tuple[int, ...]:
    """Of an array, or of nested lists by their first items."""
    if isinstance(value, list | tuple):
        return (len(value), *(shape_of(value[0]) if value else ()))
    return tuple(getattr(value, "shape", ()))


def spoken(value: Any) -> str:
    """What came, for a message."""
    if isinstance(value, Mapping):
        return f"a dict with the keys {reprlib.repr(list(value))}"
    if isinstance(value, tuple):
        return f"a tuple of {len(value)}"
    if shape_of(value):
        return f"{'a list' if isinstance(value, list) else 'an array'} of shape {shape_of(value)}"
    return reprlib.repr(plain(value))


class Codec:
    """Moves the values of one space. A batch is as in Gymnasium's vector environments."""

    def __init__(self, name: str, due: str) -> None:
        self.name, self.due = name, due

    def misfit(self, value: Any, fault: str = "") -> Misfit:
        text = f"{self.name} is {spoken(value)}{fault}; {self.due} is due"
        pair = isinstance(value, tuple) and len(value) == 2
        if pair and self.name == "action" and (value[1] is None or shape_of(value[1])):
            text += ". A model's predict returns (action, state): return its [0]"
        elif shape_of(value) == (1,) and isinstance(self, DiscreteCodec):
            text += ". Return its [0]"
        return Misfit(text)

    def refuse_lane(self, value: Any, fault: str = "") -> str:
        """JSON that the parent refuses for its lane alone."""
        return json.dumps({"misfit": ascii(str(self.misfit(value, fault)))[1:-1][:300]})

    def listed(self, batch: Any, count: int) -> Sequence[Any]:
        values = plain(batch)
        if not isinstance(values, list | tuple) or len(values) != count:
            raise Misfit(
                f"the batch of {self.name} is {spoken(batch)}; {count} values were due, one for "
                "each lane"
            )
        return values

    def read(self, wired: Any) -> Any:
        """The batch."""
        return wired

    def split(self, wired: Any) -> Sequence[Any]:
        """Its values one by one."""
        return list(wired)

    def join(self, values: Sequence[Any]) -> Any:
        """Single values as something that `write` takes."""
        return values

    def write(self, batch: Any, count: int) -> str:
        """JSON for a batch of so many values."""
        raise NotImplementedError

    def unpack(self, columns: bytearray, at: int, count: int) -> tuple[Any, int]:
        """As `read`, from a place in a frame. It also gives the place that follows."""
        raise NotImplementedError

    def unpack_each(self, columns: bytearray, at: int, count: int) -> tuple[Sequence[Any], int]:
        """Likewise, as `split`."""
        return self.unpack(columns, at, count)

    def pack(self, batch: Any, count: int) -> bytes:
        """Columns for a frame. What is a Misfit here is left for `write` to take or explain."""
        raise NotImplementedError

    def pack_each(self, values: Sequence[Any]) -> bytes:
        return self.pack(self.join(values), len(values))

    def unpack_one(self, columns: bytearray, at: int) -> Any:
        return self.unpack_each(columns, at, 1)[0][0]

    def pack_one(self, value: Any) -> bytes:
        return self.pack_each([value])


class DiscreteCodec(Codec):
    def read(self, wired: Any) -> Any:
        return numpy.array(wired, "int64") if numpy else wired

    def write(self, batch: Any, count: int) -> str:
        numbers = [
            str(v) if type(v) is int and abs(v) < 1 << 63 else self.spell(v)
            for v in self.listed(batch, count)
        ]
        return f"[{','.join(numbers)}]"

    def unpack(self, columns: bytearray, at: int, count: int) -> tuple[Any, int]:
        return ndarray(count, "int64", columns, at), at + padded(8 * count)

    def unpack_each(self, columns: bytearray, at: int, count: int) -> tuple[Sequence[Any], int]:
        return struct.unpack_from(f"<{count}q", columns, at), at + padded(8 * count)

    def pack(self, batch: Any, count: int) -> bytes:
        whole = type(batch) is ndarray and batch.dtype.kind == "i"
        if whole and batch.shape == (count,) and batch.min() > -(1 << 63):
            return column(batch.astype("int64").tobytes())
        numbers = [plain(value) for value in self.listed(batch, count)]
        if not all(type(number) is int and abs(number) < 1 << 63 for number in numbers):
            raise Misfit
        return column(struct.pack(f"<{count}q", *numbers))

    def unpack_one(self, columns: bytearray, at: int) -> Any:
        return ONE_NUMBER.unpack_from(columns, at)[0]

    def pack_one(self, value: Any) -> bytes:
        number = value if type(value) is int else plain(value)
        if type(number) is int and abs(number) < 1 << 63:
            return ONE_NUMBER.pack(number)
        raise Misfit

    def spell(self, value: Any) -> str:
        number = plain(value)
        if not isinstance(number, int | float) or math.isnan(number % 2):
            return self.refuse_lane(value, "" if shape_of(value) else ", not a number")
        if number % 1:
            return self.refuse_lane(value, ", not whole")
        return json.dumps(number) if abs(number) < 1 << 63 else self.refuse_lane(value)


class TextCodec(Codec):
    def __init__(self, name: str, longest: int) -> None:
        super().__init__(name, f"text of at most {longest} characters")
        self.longest = longest
        self.last: tuple[bytearray, tuple[str, ...]] = (bytearray(), ())

    def read(self, wired: Any) -> Any:
        return tuple(wired)

    def write(self, batch: Any, count: int) -> str:
        texts = [
            json.dumps(v, ensure_ascii=False) if self.travels(v) else self.refuse_lane(v)
            for v in self.listed(batch, count)
        ]
        return f"[{','.join(texts)}]"

    def unpack(self, columns: bytearray, at: int, count: int) -> tuple[Any, int]:
        size = int.from_bytes(columns[at : at + 8], "little")
        data = columns[at + 8 : at + 8 + size]
        if data != self.last[0]:  # a mission lasts for a whole episode
            self.last = data, tuple(data.decode().split("\0")[:-1])
        return self.last[1], at + padded(8 + size)

    def pack(self, batch: Any, count: int) -> bytes:
        texts = self.listed(batch, count)
        if not all(map(self.travels, texts)):
            raise Misfit
        data = "\0".join([*texts, ""]).encode()
        return column(len(data).to_bytes(8, "little") + data)

    def travels(self, value: Any) -> bool:
        if isinstance(value, str) and len(value) > self.longest:
            raise self.misfit(value, f", of {len(value)} characters")
        return isinstance(value, str) and not any(
            c == "\0" or "\ud800" <= c <= "\udfff" for c in value
        )


class ArrayCodec(Codec):
    def __init__(self, name: str, dtype: str, shape: Sequence[int]) -> None:
        super().__init__(name, f"an array of {dtype} with the shape {tuple(shape)}")
        self.dtype = dtype
        self.shape = tuple(shape)
        self.type = numpy and numpy.dtype(dtype)
        self.size = math.prod(shape) * struct.calcsize("<" + STRUCT_CODES[dtype])
        self.padding = bytes(-self.size & 15)
        self.form = f'{{"dtype":"{dtype}","shape":[%d{"".join(f",{side}" for side in shape)}]'

    def read(self, wired: Any) -> Any:
        return read_array(wired)

    def split(self, wired: Any) -> Sequence[Any]:
        batch = read_array(wired)
        return [batch[i, ...] for i in range(len(batch))] if numpy else batch

    def write(self, batch: Any, count: int) -> str:
        text = binascii.b2a_base64(self.bytes_of(batch, count), newline=False).decode()
        return f'{self.form % count},"base64":"{text}"}}'

    def unpack(self, columns: bytearray, at: int, count: int) -> tuple[Any, int]:
        batch = ndarray((count, *self.shape), self.type, columns, at)
        return batch, at + padded(count * self.size)

    def unpack_each(self, columns: bytearray, at: int, count: int) -> tuple[Sequence[Any], int]:
        batch, at = self.unpack(columns, at, count)
        return [batch[i, ...] for i in range(count)], at

    def pack(self, batch: Any, count: int) -> bytes:
        return column(self.bytes_of(batch, count))

    def unpack_one(self, columns: bytearray, at: int) -> Any:
        return ndarray(self.shape, self.type, columns, at)

    def pack_one(self, value: Any) -> bytes:
        if type(value) is ndarray and value.dtype is self.type and value.shape == self.shape:
            return value.tobytes() + self.padding  # type: ignore[no-any-return]
        return self.pack_each([value])

    def bytes_of(self, batch: Any, count: int) -> Any:
        shape = (count, *self.shape)
        try:
            return self.pack_array(batch, shape) if numpy else self.pack_lists(batch, shape)
        except (TypeError, ValueError, OverflowError, struct.error) as error:
            raise self.explain(batch, count, error) from None

    def join(self, values: Sequence[Any]) -> Any:
        return [plain(value) if hasattr(value, "detach") else value for value in values]

    def explain(self, batch: Any, count: int, error: Exception) -> Misfit:
        """Names the first lane's value that has another shape, or else the error."""
        if shape_of(batch)[:1] != (count,):
            return self.misfit(batch, f" for {count} lanes, and each lane needs a value")
        for value in batch:
            paired = isinstance(value, tuple) and len({shape_of(part) for part in value}) > 1
            if paired:
                return self.misfit(value)
            if self.shape and not shape_of(value):
                return self.misfit(value, ", not an array of numbers")
            if shape_of(value) != self.shape:
                return Misfit(f"in {self.name} the shape is {shape_of(value)}, not {self.shape}")
        return self.misfit(batch[0], f", but {error}")

    def pack_array(self, batch: Any, shape: tuple[int, ...]) -> Any:
        # A tensor may be on a GPU or need a gradient, and NumPy takes neither.
        given = numpy.asarray(plain(batch) if hasattr(batch, "detach") else batch)
        if given.dtype.kind not in "biuf":
            raise Misfit("it is not an array of numbers")
        if given.shape != shape:
            raise Misfit(f"the shape is not {shape[1:]}")
        if given.dtype == self.type:
            return given.tobytes()
        with numpy.errstate(all="ignore"):
            array = given.astype(self.dtype)
        if array.dtype.kind != "f" and not numpy.array_equal(array, given):
            raise Misfit(f"a number is not whole, or does not fit {self.dtype}")
        return array.tobytes()

    def pack_lists(self, batch: Any, shape: tuple[int, ...]) -> bytes:
        flat = [batch]
        for side in shape:
            if any(not isinstance(row, list | tuple) or len(row) != side for row in flat):
                raise Misfit(f"the shape is not {shape[1:]}")
            flat = [item for row in flat for item in row]
        return struct.pack(f"<{len(flat)}{STRUCT_CODES[self.dtype]}", *flat)


def unpack_rows(
    parts: Iterable[Codec], columns: bytearray, at: int, count: int
) -> tuple[Sequence[Any], int]:
    """For each value of a batch, a tuple of its parts."""
    found = []
    for part in parts:
        values, at = part.unpack_each(columns, at, count)
        found.append(values)
    return list(zip(*found, strict=True)), at


class DictCodec(Codec):
    def __init__(self, name: str, parts: Mapping[str, Codec]) -> None:
        super().__init__(name, f"a dict with the keys {list(parts)}")
        self.parts = parts

    def read(self, wired: Any) -> Any:
        return {name: part.read(wired[name]) for name, part in self.parts.items()}

    def split(self, wired: Any) -> Sequence[Any]:
        columns = [part.split(wired[name]) for name, part in self.parts.items()]
        return [dict(zip(self.parts, row, strict=True)) for row in zip(*columns, strict=True)]

    def checked(self, value: Any) -> Any:
        if not isinstance(value, Mapping) or value.keys() != self.parts.keys():
            raise self.misfit(value)
        return value

    def join(self, values: Sequence[Any]) -> Any:
        rows = [self.checked(value) for value in values]
        return {name: part.join([row[name] for row in rows]) for name, part in self.parts.items()}

    def write(self, batch: Any, count: int) -> str:
        columns = self.checked(batch)
        members = [
            f"{json.dumps(name)}:{part.write(columns[name], count)}"
            for name, part in self.parts.items()
        ]
        return f"{{{','.join(members)}}}"

    def unpack(self, columns: bytearray, at: int, count: int) -> tuple[Any, int]:
        batch = {}
        for name, part in self.parts.items():
            batch[name], at = part.unpack(columns, at, count)
        return batch, at

    def unpack_each(self, columns: bytearray, at: int, count: int) -> tuple[Sequence[Any], int]:
        rows, at = unpack_rows(self.parts.values(), columns, at, count)
        return [dict(zip(self.parts, row, strict=True)) for row in rows], at

    def pack(self, batch: Any, count: int) -> bytes:
        columns = self.checked(batch)
        return b"".join(part.pack(columns[name], count) for name, part in self.parts.items())


class TupleCodec(Codec):
    def __init__(self, name: str, parts: Sequence[Codec]) -> None:
        super().__init__(name, f"a tuple of {len(parts)}")
        self.parts = parts

    def read(self, wired: Any) -> Any:
        return tuple(part.read(wired[i]) for i, part in enumerate(self.parts))

    def split(self, wired: Any) -> Sequence[Any]:
        return list(zip(*(part.split(wired[i]) for i, part in enumerate(self.parts)), strict=True))

    def checked(self, value: Any) -> Any:
        if not isinstance(value, list | tuple) or len(value) != len(self.parts):
            raise self.misfit(value)
        return value

    def join(self, values: Sequence[Any]) -> Any:
        rows = [self.checked(plain(value)) for value in values]
        return [part.join([row[i] for row in rows]) for i, part in enumerate(self.parts)]

    def write(self, batch: Any, count: int) -> str:
        columns = self.checked(batch)
        return f"[{','.join(part.write(columns[i], count) for i, part in enumerate(self.parts))}]"

    def unpack(self, columns: bytearray, at: int, count: int) -> tuple[Any, int]:
        batch = []
        for part in self.parts:
            values, at = part.unpack(columns, at, count)
            batch.append(values)
        return tuple(batch), at

    def unpack_each(self, columns: bytearray, at: int, count: int) -> tuple[Sequence[Any], int]:
        return unpack_rows(self.parts, columns, at, count)

    def pack(self, batch: Any, count: int) -> bytes:
        columns = self.checked(batch)
        return b"".join(part.pack(columns[i], count) for i, part in enumerate(self.parts))


def codec_of(space: Mapping[str, Any], name: str) -> Codec:
    """The codec for a space as the wire describes it. Messages call its values `name`."""
    kind = space["type"]
    if kind == "dict":
        parts = space["spaces"].items()
        return DictCodec(name, {key: codec_of(part, f"{name}[{key!r}]") for key, part in parts})
    if kind == "tuple":
        parts = enumerate(space["spaces"])
        return TupleCodec(name, [codec_of(part, f"{name}[{i}]") for i, part in parts])
    if kind == "text":
        return TextCodec(name, space["max_length"])
    if kind == "discrete":
        last = space["start"] + space["n"] - 1
        return DiscreteCodec(name, f"one whole number from {space['start']} to {last}")
    return ArrayCodec(name, space["dtype"], space["shape"])
