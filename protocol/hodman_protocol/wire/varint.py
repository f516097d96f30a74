"""The game's variable-length integers: seven bits a byte, lowest first, in two's complement."""

from hodman_protocol.errors import ProtocolError

_ONE_BYTE = tuple(bytes([value]) for value in range(128))


def read_varint(data: bytes | bytearray, at: int) -> tuple[int, int]:
    """The value and the offset after it. Raises IndexError if the data ends first."""
    byte = data[at]
    if byte < 128:
        return byte, at + 1
    value = byte & 127
    for shift in (7, 14, 21, 28):
        at += 1
        byte = data[at]
        value |= (byte & 127) << shift
        if byte < 128:
            return (value if value < 1 << 31 else _signed(value, 32)), at + 1
    raise ProtocolError("a VarInt is longer than five bytes")


def read_varlong(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for shift in range(0, 70, 7):
        byte = data[at]
        at += 1
        value |= (byte & 127) << shift
        if byte < 128:
            return (value if value < 1 << 63 else _signed(value, 64)), at
    raise ProtocolError("a VarLong is longer than ten bytes")


def varint(value: int) -> bytes:
    if 0 <= value < 128:
        return _ONE_BYTE[value]
    if 0 <= value < 1 << 14:
        return bytes((value & 127 | 128, value >> 7))
    return _encode(int(value), 32)


def varlong(value: int) -> bytes:
    return _encode(int(value), 64)


def _signed(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half & (half << 1) - 1) - half


def _encode(value: int, bits: int) -> bytes:
    if not -(1 << bits - 1) <= value < 1 << bits:
        raise OverflowError(f"{value} does not fit in {bits} bits")
    value &= (1 << bits) - 1
    out = bytearray()
    while value > 127:
        out.append(value & 127 | 128)
        value >>= 7
    out.append(value)
    return bytes(out)
