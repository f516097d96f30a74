"""What a map shows, by the game's rule, a pixel at a time. It shares no code with mapart."""

from PIL import Image

from hodman_protocol.geometry import BlockPos, Face

WATER = 0x4040FF
ALWAYS_WET = ("water", "bubble_column", "kelp", "kelp_plant", "seagrass", "tall_seagrass")


def is_wet(state):
    return state is not None and (state.name in ALWAYS_WET or state.get("waterlogged") == "true")


def draw_map(block_at, registry, west, north, size, layers):
    """`layers` is the range of heights that may hold a block. A column without one stays transparent."""
    picture = Image.new("RGBA", size)
    for across in range(size[0]):
        before = layers.start - 1
        for down in range(-1, size[1]):
            colour, height, depth = look_down(block_at, registry, west + across, north + down, layers)
            odd = (west + across + north + down) & 1
            if colour == WATER:
                murk = depth * 0.1 + odd * 0.2
                brightness = 255 if murk < 0.5 else 180 if murk > 0.9 else 220
            else:
                slope = (height - before) * 4.0 / (1 + 4) + (odd - 0.5) * 0.4
                brightness = 255 if slope > 0.6 else 180 if slope < -0.6 else 220
            before = height
            if down >= 0 and colour:
                picture.putpixel((across, down), (*(c * brightness // 255 for c in colour.to_bytes(3)), 255))
    return picture


def look_down(block_at, registry, x, z, layers):
    for y in reversed(layers):
        state = block_at((x, y, z))
        if state is None or state.is_air:
            continue
        state_id = registry.state_id(state)
        if colour := registry.map_palette[registry.map_colours[state_id]]:
            depth = 0
            while y - depth in layers and is_wet(block_at((x, y - depth, z))):
                depth += 1
            return WATER if depth and not registry.is_sturdy(state_id, Face.UP) else colour, y, depth
    return 0, layers.start - 1, 0


def map_of_file(schematic, registry):
    """Of a schematic whose northmost row is for shading."""
    width, height, length = schematic.size
    return draw_map(dict(schematic.blocks()).get, registry, 0, 1, (width, length - 1), range(height))


def map_of_world(world, box, sky=8):
    """Of a practice server's world, over a box whose northmost row is for shading."""
    width, _, length = box.size
    layers = range(box.low.y - 16, box.high.y + sky)
    corner = box.low.x, box.low.z + 1
    return draw_map(
        lambda at: world.block_at(BlockPos(*at)), world.registry, *corner, (width, length - 1), layers
    )
