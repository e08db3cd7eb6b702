"""Arrays and batches of values on the wire. With no NumPy, an array is nested lists."""

import binascii
import importlib
import importlib.util
import json
import math
import struct
from collections.abc import Mapping, Sequence
from typing import Any

numpy: Any = importlib.import_module("numpy") if importlib.util.find_spec("numpy") else None

STRUCT_CODES = {
    **{"bool": "?", "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i"},
    **{"uint32": "I", "int64": "q", "uint64": "Q", "float16": "e", "float32": "f", "float64": "d"},
}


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
        return numpy.ndarray(array["shape"], array["dtype"], bytearray(data))
    layout = f"<{math.prod(array['shape'])}{STRUCT_CODES[array['dtype']]}"
    return nest(struct.unpack(layout, data), array["shape"])


def write_array(array: Any) -> dict[str, Any]:
    """A NumPy array as members for Wire.answer."""
    text = binascii.b2a_base64(array.tobytes(), newline=False).decode()
    return {"dtype": array.dtype.name, "shape": list(array.shape), "base64": text}


def plain(value: Any) -> Any:
    """An array or a tensor as Python's own numbers and lists."""
    return value.tolist() if hasattr(value, "tolist") else value


class Codec:
    """Moves the values of one space. A batch is as in Gymnasium's vector environments."""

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


def listed(batch: Any, count: int) -> Sequence[Any]:
    values = plain(batch)
    if not isinstance(values, list | tuple) or len(values) != count:
        raise Misfit(f"{count} values were due, one for each lane")
    return values


class DiscreteCodec(Codec):
    def read(self, wired: Any) -> Any:
        return numpy.array(wired, "int64") if numpy else wired

    def write(self, batch: Any, count: int) -> str:
        numbers = [
            str(v) if type(v) is int and abs(v) < 1 << 63 else self.spell(v)
            for v in listed(batch, count)
        ]
        return f"[{','.join(numbers)}]"

    @staticmethod
    def spell(value: Any) -> str:
        """What is no whole number becomes something that the parent refuses for its lane alone."""
        value = plain(value)
        if isinstance(value, int | float) and abs(value) < 1 << 63:
            return json.dumps(value)
        return "[]" if isinstance(value, list | tuple) else "null"


class TextCodec(Codec):
    def read(self, wired: Any) -> Any:
        return tuple(wired)

    def write(self, batch: Any, count: int) -> str:
        texts = [v if self.travels(v) else None for v in listed(batch, count)]
        return json.dumps(texts, ensure_ascii=False)

    def __init__(self, longest: int) -> None:
        self.longest = longest

    def travels(self, value: Any) -> bool:
        if isinstance(value, str) and len(value) > self.longest:
            raise Misfit(f"the text is longer than {self.longest} characters")
        return isinstance(value, str) and not any(
            c == "\0" or "\ud800" <= c <= "\udfff" for c in value
        )


class ArrayCodec(Codec):
    def __init__(self, dtype: str, shape: Sequence[int]) -> None:
        self.dtype = dtype
        self.shape = tuple(shape)
        self.form = f'{{"dtype":"{dtype}","shape":[%d{"".join(f",{side}" for side in shape)}]'

    def read(self, wired: Any) -> Any:
        return read_array(wired)

    def split(self, wired: Any) -> Sequence[Any]:
        batch = read_array(wired)
        return [batch[i, ...] for i in range(len(batch))] if numpy else batch

    def write(self, batch: Any, count: int) -> str:
        shape = (count, *self.shape)
        try:
            data = self.pack_array(batch, shape) if numpy else self.pack_lists(batch, shape)
        except (TypeError, ValueError, OverflowError, struct.error) as error:
            raise Misfit(str(error)) from None
        text = binascii.b2a_base64(data, newline=False).decode()
        return f'{self.form % count},"base64":"{text}"}}'

    def join(self, values: Sequence[Any]) -> Any:
        return [plain(value) if hasattr(value, "detach") else value for value in values]

    def pack_array(self, batch: Any, shape: tuple[int, ...]) -> Any:
        # A tensor may be on a GPU or need a gradient, and NumPy takes neither.
        given = numpy.asarray(plain(batch) if hasattr(batch, "detach") else batch)
        if given.dtype.kind not in "biuf":
            raise Misfit("it is not an array of numbers")
        if given.shape != shape:
            first = given.shape[:1] == shape[:1]
            raise Misfit(f"the shape is {given.shape[first:]}, not {shape[first:]}")
        if given.dtype == self.dtype:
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


class DictCodec(Codec):
    def __init__(self, parts: Mapping[str, Codec]) -> None:
        self.parts = parts

    def read(self, wired: Any) -> Any:
        return {name: part.read(wired[name]) for name, part in self.parts.items()}

    def split(self, wired: Any) -> Sequence[Any]:
        columns = [part.split(wired[name]) for name, part in self.parts.items()]
        return [dict(zip(self.parts, row, strict=True)) for row in zip(*columns, strict=True)]

    def checked(self, value: Any) -> Any:
        if not isinstance(value, Mapping) or value.keys() != self.parts.keys():
            raise Misfit(f"it is not a dict with the keys {list(self.parts)}")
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


class TupleCodec(Codec):
    def __init__(self, parts: Sequence[Codec]) -> None:
        self.parts = parts

    def read(self, wired: Any) -> Any:
        return tuple(part.read(wired[i]) for i, part in enumerate(self.parts))

    def split(self, wired: Any) -> Sequence[Any]:
        return list(zip(*(part.split(wired[i]) for i, part in enumerate(self.parts)), strict=True))

    def checked(self, value: Any) -> Any:
        if not isinstance(value, list | tuple) or len(value) != len(self.parts):
            raise Misfit(f"it is not a tuple of {len(self.parts)}")
        return value

    def join(self, values: Sequence[Any]) -> Any:
        rows = [self.checked(plain(value)) for value in values]
        return [part.join([row[i] for row in rows]) for i, part in enumerate(self.parts)]

    def write(self, batch: Any, count: int) -> str:
        columns = self.checked(batch)
        return f"[{','.join(part.write(columns[i], count) for i, part in enumerate(self.parts))}]"


def codec_of(space: Mapping[str, Any]) -> Codec:
    """The codec for a space as the wire describes it."""
    kind = space["type"]
    if kind == "dict":
        return DictCodec({name: codec_of(part) for name, part in space["spaces"].items()})
    if kind == "tuple":
        return TupleCodec([codec_of(part) for part in space["spaces"]])
    if kind == "text":
        return TextCodec(space["max_length"])
    return DiscreteCodec() if kind == "discrete" else ArrayCodec(space["dtype"], space["shape"])
