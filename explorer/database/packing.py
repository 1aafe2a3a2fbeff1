"""Results in the database: JSON, compressed, behind one byte that names the format."""

import zlib
from base64 import b64decode, b64encode
from typing import TYPE_CHECKING, Any

import orjson
from django.db import models
from django.db.models.functions import Length

from allocator.errors import InputError

FORMAT = 1
LARGE_BYTES = 100_000

if TYPE_CHECKING:
    Blob = models.BinaryField[Any, Any]
else:
    Blob = models.BinaryField


def pack(value: object) -> bytes:
    return bytes([FORMAT]) + zlib.compress(orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS), 3)


def unpack(packed: bytes) -> Any:
    if packed[0] != FORMAT:
        raise InputError("This was stored by a newer Offerscope. Upgrade to read it.")
    return orjson.loads(zlib.decompress(packed[1:]))


class PackedField(Blob):
    """Holds any JSON value. It cannot be searched, and lists should defer a large one."""

    def get_prep_value(self, value: object) -> bytes | None:
        return None if value is None else pack(value)

    def from_db_value(self, value: bytes | None, *context: object) -> Any:
        return None if value is None else unpack(bytes(value))

    def value_to_string(self, obj: models.Model) -> str:
        return b64encode(pack(self.value_from_object(obj))).decode()

    def to_python(self, value: object) -> Any:
        return unpack(b64decode(value)) if isinstance(value, str) else value


def is_large(row: models.Model, *fields: str) -> bool:
    """Whether these packed fields are too much to unpack in the web process. It reads none."""
    sizes = type(row)._default_manager.filter(pk=row.pk).values_list(*map(Length, fields))
    return sum(size or 0 for size in sizes.first() or ()) > LARGE_BYTES


def storable(text: str) -> str:
    """PostgreSQL's text cannot hold NUL, which an escape in YAML or JSON can produce."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")
