"""Where minecraft-data's layouts differ from the game's.

The item components were checked against ViaVersion's types, and from 26.1 against Minestom's as well.
A wrong one would cost the bot an item that players really have, such as a potion or a goat horn.
"""

from __future__ import annotations

from typing import Any

Type = Any

_BYTES = ["buffer", {"countType": "varint"}]


def correct(protocol: dict[str, Any], number: int) -> None:
    _correct_packets(protocol, number)
    if number >= 766:
        types = protocol["types"]
        types |= _shared_types(number)
        layouts = types["SlotComponent"][1][1]["type"][1]["fields"]
        layouts |= {name: layout for name, layout in _components(number).items() if name in layouts}


def _correct_packets(protocol: dict[str, Any], number: int) -> None:
    to_client, to_server = (protocol["play"][way]["types"] for way in ("toClient", "toServer"))
    for name in ("packet_initialize_world_border", "packet_world_border_lerp_size"):
        _retype(to_client[name], "speed", "varlong")
    if number >= 771:
        # NBT behind its length.
        _retype(protocol["types"]["packet_common_custom_click_action"], "nbt", _BYTES)
    if number == 765:
        _retype(to_client["packet_explosion"], "sound", "ItemSoundEvent")
    if number in (766, 767):
        # It is -1 for the cursor and -2 for the inventory.
        _retype(to_client["packet_set_slot"], "windowId", "i8")
    if number == 768:
        _retype(to_client["packet_explosion"], "playerKnockback", _option("vec3f64"))
    if number >= 769:
        to_client["packet_player_info"][1][0]["type"][1]["flags"][6:] = ["update_list_order", "update_hat"]
    if number == 774:
        _retype(to_server["packet_chat_command_signed"], "checksum", "u8")
        _retype(to_server["packet_enchant_item"], "enchantment", "varint")


def _shared_types(number: int) -> dict[str, Type]:
    text = "anonymousNbt"
    bounds = _container(minValue=_option("string"), maxValue=_option("string"))
    cases = {"true": _container(exactValue="string"), "false": bounds}
    types = {
        "BannerPatternLayer": _container(pattern=_holder("BannerPattern"), colorId="varint"),
        "ItemBlockProperty": _container(
            name="string",
            isExactMatch="bool",
            value=["switch", {"compareTo": "isExactMatch", "fields": cases}],
        ),
        "ItemWrittenBookPage": _container(content=text, filteredContent=_option(text)),
        "EntityMetadataPaintingVariant": _container(
            width="varint",
            height="varint",
            assetId="string",
            **({"title": _option(text), "author": _option(text)} if number >= 768 else {}),
        ),
    }
    if number < 768:
        types["InstrumentData"] = _container(soundEvent="ItemSoundHolder", useDuration="varint", range="f32")
    if number < 769:
        types["ArmorTrimMaterial"] = _container(
            assetName="string",
            ingredientId="varint",
            itemModelIndex="f32",
            overrideArmorAssets=_array(
                _container(key="varint" if number < 768 else "string", value="string")
            ),
            description=text,
        )
    if number >= 770:
        kind = {"isPredicateType": "bool"} if number >= 774 else {}
        types["DataComponentMatchers"] = _container(
            exactMatchers="ExactComponentMatcher",
            partialMatchers=_array(_container(**kind, type="varint", predicate="anonymousNbt")),
        )
    return types


def _components(number: int) -> dict[str, Type]:
    layouts = {"block_state": _container(properties=_array(_container(name="string", value="string")))}
    if number < 768:
        layouts["potion_contents"] = _container(
            potionId=_option("varint"), customColor=_option("i32"), customEffects=_array("ItemPotionEffect")
        )
        layouts["food"] = _container(
            nutrition="varint",
            saturationModifier="f32",
            canAlwaysEat="bool",
            secondsToEat="f32",
            **({"usingConvertsTo": _option("Slot")} if number == 767 else {}),
            effects=_array(_container(effect="ItemPotionEffect", probability="f32")),
        )
    if number == 768:
        layouts["custom_model_data"] = "varint"
    if number >= 773:
        bee = _container(type="varint", nbtData="anonymousNbt", ticksInHive="varint", minTicksInHive="varint")
        layouts["bees"] = _container(bees=_array(bee))
    if number >= 775:
        layouts |= _components_of_26_1()
    return layouts


def _components_of_26_1() -> dict[str, Type]:
    """References that could be a name or an id became ids, and tag names became sets."""
    sound = _option("ItemSoundHolder")
    reduction = _container(horizontalBlockingAngle="f32", type=_option("IDSet"), base="f32", factor="f32")
    return {
        **dict.fromkeys(
            ("damage_type", "chicken/variant", "chicken/sound_variant", "zombie_nautilus/variant"), "varint"
        ),
        **dict.fromkeys(("damage_resistant", "provides_banner_patterns"), "IDSet"),
        "instrument": _holder("InstrumentData"),
        "provides_trim_material": _holder("ArmorTrimMaterial"),
        "jukebox_playable": _holder("JukeboxSongData"),
        "blocks_attacks": _container(
            blockDelaySeconds="f32",
            disableCooldownScale="f32",
            damageReductions=_array(reduction),
            itemDamage=_container(threshold="f32", base="f32", factor="f32"),
            bypassedBy=_option("IDSet"),
            blockSound=sound,
            disableSound=sound,
        ),
    }


def _retype(container: Type, name: str, kind: Type) -> None:
    next(field for field in container[1] if field["name"] == name)["type"] = kind


def _container(**fields: Type) -> Type:
    return ["container", [{"name": name, "type": kind} for name, kind in fields.items()]]


def _array(kind: Type) -> Type:
    return ["array", {"countType": "varint", "type": kind}]


def _option(kind: Type) -> Type:
    return ["option", kind]


def _holder(kind: Type) -> Type:
    return ["registryEntryHolder", {"baseName": "id", "otherwise": {"name": "data", "type": kind}}]
