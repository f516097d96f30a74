"""For each real house, the share of its bill that the bot can make from raw materials, and from the land."""

from statistics import median

from hodman_features.schematics import adapt, bill, read_schematic
from hodman_features.supplies import raw_bill
from hodman_features.supplies.gathering.survey import FRUITS, LAVA, RIPE, SOILS, TALL_FLOWERS, sapling_of
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.benchmarks.scoreboard import samples


def main():
    registry = registry_for(NEWEST)
    blocks = {
        *SOILS,
        *RIPE,
        *registry.block_tag("small_flowers"),
        *TALL_FLOWERS,
        *FRUITS,
        "stone",
        "sugar_cane",
    }
    blocks |= {name for name in registry.blocks if name.endswith(("_ore", "_mushroom"))}
    from_land = {registry.blocks[name].drops[0] for name in blocks if registry.blocks[name].drops}
    from_land |= {
        log for log in registry.block_tag("overworld_natural_logs") if sapling_of(log) in registry.items
    }
    from_land |= {LAVA, *registry.item_tag("wool")}

    def is_raw(item):
        """As it is found: no recipe was left undone."""
        return (
            raw_bill(registry, {item: 1}).keys() != {item}
            or item not in registry.recipes
            or item in from_land
        )

    print(f"{'':36}  items  from raw materials  from the land alone")
    shares = []
    for _, path, kind in sorted(samples(())):
        items = bill(adapt(read_schematic(path), registry), registry)
        if kind == "houses" and (total := sum(items.values())) >= 100:
            raw = sum(count for item, count in items.items() if is_raw(item))
            land = sum(
                count for item, count in items.items() if raw_bill(registry, {item: 1}).keys() <= from_land
            )
            shares.append((raw / total, land / total))
            print(f"{path.name:36}{total:7}{raw / total:20.1%}{land / total:21.1%}")
    raw, land = map(median, zip(*shares, strict=True))
    print(f"{'median':43}{raw:20.1%}{land:21.1%}")


if __name__ == "__main__":
    main()
