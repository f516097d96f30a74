"""Random values of the types in the protocol tables, by walking the tables instead of compiling them."""

import struct
from uuid import UUID

from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.wire.codec import COMPONENT
from hodman_protocol.wire.schema import NUMBER_CODES
from hodman_protocol.wire.stacks import RawComponent, RawStack

_DEEPEST = 12


class RandomValues:
    def __init__(self, codec, chance):
        self._codec = codec
        self._schema = codec.schema
        self._chance = chance
        self._depth = 0

    def of(self, kind, scopes=()):
        kind = self._schema.resolve(kind)
        self._depth += 1
        try:
            if isinstance(kind, str):
                return self._native(kind)
            return getattr(self, f"_{kind[0].lower()}")(kind[1], scopes)
        finally:
            self._depth -= 1

    def component(self, name):
        value = self.of(self._schema.types[COMPONENT + name])
        return RawComponent(name, value, self._codec.write(COMPONENT + name, value))

    def _few(self):
        return self._chance.randrange(3) if self._depth < _DEEPEST else 0

    def _native(self, name):
        chance = self._chance
        if name in ("f32", "f64"):
            return chance.randrange(-4000, 4000) / 16
        if name in NUMBER_CODES:
            layout = struct.Struct(f">{NUMBER_CODES[name]}")
            return layout.unpack(chance.randbytes(layout.size))[0]
        if name in ("slot", "Slot", "UntrustedSlot", "ItemStackTemplate"):
            return self._stack(may_be_empty=name != "ItemStackTemplate")
        if "nbt" in name.lower():
            return {"text": self._native("string"), "numbers": [1, 2]}
        return {
            "void": lambda: None,
            "varint": lambda: chance.choice([0, 1, 2, 3, 200, 2**31 - 1, -1]),
            "varlong": lambda: chance.choice([0, 2**40, -1]),
            "string": lambda: chance.choice(["", "minecraft:stone", "é🧱" * 30]),
            "ByteArray": lambda: chance.randbytes(self._few()),
            "restBuffer": lambda: chance.randbytes(self._few()),
            "UUID": lambda: UUID(bytes=chance.randbytes(16)),
            "position": lambda: BlockPos(*(chance.randrange(-top, top) for top in (2**25, 2**11, 2**25))),
            "lpVec3": lambda: Vec3(*chance.choices([0.0, 6.0, -6.0], k=3)),
        }[name]()

    def _stack(self, may_be_empty):
        if may_be_empty and not self._few():
            return None
        names = [name.removeprefix(COMPONENT) for name in self._schema.types if name.startswith(COMPONENT)]
        if not names:
            return RawStack(self._chance.randrange(1, 900), 3)
        added, removed = (self._chance.sample(names, self._few()) for _ in range(2))
        components = list(map(self.component, added))
        return RawStack(
            self._chance.randrange(1, 900), 3, *((components, removed) if added or removed else ())
        )

    def _container(self, fields, scopes):
        values, scope = {}, {}
        counted = {field["type"][1].get("count") for field in fields if field["type"][0] == "array"}
        for field in fields:
            name = field.get("name")
            value = self._few() if name and name in counted else self.of(field["type"], (*scopes, scope))
            values |= (value or {}) if field.get("anon") else {name: value}
            scope[name] = value, field["type"]
        return values

    def _look_up(self, path, scopes):
        name, *parts = (part for part in path.split("/") if part != "..")
        value, kind = next(scope[name] for scope in reversed(scopes) if name in scope)
        if parts and isinstance(value, dict):
            return value[parts[0]]
        if parts:
            return bool(value >> self._schema.resolve(kind)[1]["flags"].index(parts[0]) & 1)
        return (self._schema.mapping(kind) or {}).get(value, value)

    def _switch(self, arguments, scopes):
        value = self._look_up(arguments["compareTo"], scopes)
        label = str(value).lower() if isinstance(value, bool) else str(value)
        return self.of(arguments["fields"].get(label, arguments.get("default", "void")), scopes)

    def _length(self, arguments, scopes):
        count = arguments.get("count", self._few())
        return self._look_up(count, scopes) if isinstance(count, str) else count

    def _array(self, arguments, scopes):
        values = [self.of(arguments["type"], scopes) for _ in range(self._length(arguments, scopes))]
        return bytes(values) if arguments["type"] == "u8" else values

    def _buffer(self, arguments, scopes):
        return self._chance.randbytes(self._length(arguments, scopes))

    def _option(self, kind, scopes):
        return self.of(kind, scopes) if self._few() else None

    def _mapper(self, arguments, scopes):
        return int(self._chance.choice(list(arguments["mappings"])), 0)

    def _bitflags(self, arguments, scopes):
        return self._chance.getrandbits(len(arguments["flags"]))

    def _bitfield(self, parts, scopes):
        return {
            part["name"]: self._chance.getrandbits(part["size"]) - (part["signed"] << part["size"] - 1)
            for part in parts
        }

    def _registryentryholder(self, arguments, scopes):
        return {"inline": self.of(arguments["otherwise"]["type"], scopes)} if self._few() else 5

    def _registryentryholderset(self, arguments, scopes):
        return "minecraft:logs" if self._few() else [1, 300]

    def _entitymetadataloop(self, arguments, scopes):
        return [self.of(arguments["type"], scopes) | {"key": key} for key in range(self._few())]

    def _topbitsetterminatedarray(self, arguments, scopes):
        return [self.of(arguments["type"], scopes) | {"slot": slot} for slot in range(1 + self._few())]
