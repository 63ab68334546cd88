"""A tea tin as a PNG, for the product pages' ``og:image``."""

import struct
import zlib
from functools import cache
from math import hypot

WIDTH, HEIGHT = 600, 315


@cache
def tin_png(colour: str) -> bytes:
    tin = bytes.fromhex(colour.removeprefix("#"))
    palette = {
        "background": bytes(255 - (255 - channel) // 6 for channel in tin),
        "lid": bytes(channel * 7 // 10 for channel in tin),
        "tin": tin,
        "leaf": bytes.fromhex("faf7f1"),
    }
    rows = (
        b"\0" + b"".join(palette[_part(x - WIDTH // 2, y - HEIGHT // 2)] for x in range(WIDTH))
        for y in range(HEIGHT)
    )
    return (
        b"\x89PNG\r\n\x1a\n"
        + _chunk(b"IHDR", struct.pack(">2I5B", WIDTH, HEIGHT, 8, 2, 0, 0, 0))
        + _chunk(b"IDAT", zlib.compress(b"".join(rows)))
        + _chunk(b"IEND", b"")
    )


def _part(x: int, y: int) -> str:
    """What is drawn at a point, counted from the centre."""
    if abs(x) > 80 or abs(y) > 108:
        return "background"
    if y < -72:
        return "lid"
    # A leaf is where two discs overlap.
    return "leaf" if max(hypot(x - 32, y - 50), hypot(x + 32, y + 14)) < 64 else "tin"


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
