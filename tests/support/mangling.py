"""Damage for parsers to survive."""

_AWKWARD = (
    b"\0",
    b"\x7f",
    b"\x80",
    b"\xff",
    b"\xff\xff\xff\xff\x07",
    b"\xff\xff\xff\xff\x0f",
    b"\x7f\xf8\0\0",
)


def mangle(data, chance):
    """Cut, overwrite, insert or delete a little, favouring the start, where the lengths are."""
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.randrange(min(len(data), chance.choice([16, 128, len(data)])) + 1)
        junk = chance.choice([chance.randbytes(1), chance.randbytes(3), chance.choice(_AWKWARD)])
        match chance.randrange(5):
            case 0:
                del data[at:]
            case 1:
                data[at:at] = junk
            case 2:
                del data[at : at + len(junk)]
            case _:
                data[at : at + len(junk)] = junk
    return bytes(data)
