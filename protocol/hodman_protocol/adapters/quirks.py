"""The differences between versions that code above the adapters may act on, named for what they do."""

from dataclasses import dataclass
from functools import cache

from hodman_protocol.versions import GameVersion

# The first protocol of each release at which something changed.
V1_20_2, V1_20_3, V1_20_5, V1_21, V1_21_2, V1_21_4, V1_21_5, V1_21_6 = range(764, 772)
V1_21_9, V1_21_11, V26_1, V26_2 = range(773, 777)


@dataclass(frozen=True, slots=True, kw_only=True)
class Quirks:
    # There is a configuration state, which a server can send the client back to.
    has_configuration: bool
    # Cookies and transfers exist.
    has_transfer: bool
    # Each synced registry has a packet of its own. Otherwise they are all one NBT tag.
    sends_registries_apart: bool
    # The server drops moves and clicks until PlayerLoaded, or for 60 ticks.
    waits_for_player_loaded: bool
    # Reach is an attribute and is measured to the block's nearest point. Otherwise it is 6, to its centre.
    reach_is_attribute: bool
    # The server answers SetCreativeSlot with the slot.
    echoes_creative_slot: bool
    # Sneaking makes a bucket fill the next cell instead of waterlogging the clicked block.
    sneaking_skips_waterlogging: bool
    # Every command carries a time, a salt and LastSeen, whether or not it has signed arguments.
    commands_always_acknowledge: bool
    # The length that every server accepts: Paper cuts vanilla's 32,767 back to 256 in its later builds.
    longest_command: int
    # Chat and commands each have a spam counter. Otherwise they share one.
    counts_command_spam_apart: bool
    # /fill and /setblock take `strict`.
    has_strict_placement: bool
    # /fill and /setblock keep the shape properties that they are given.
    commands_keep_given_shape: bool
    # /particle takes options as SNBT, `dust{...}`, instead of as further arguments.
    particle_options_are_snbt: bool
    # Text in packets is JSON in a string. Otherwise it is NBT.
    sends_text_as_json: bool
    # Text in commands and block entities is a component. Otherwise it is JSON in a string.
    text_is_snbt: bool
    gamerules_are_snake_case: bool
    # Input carries every movement key. Otherwise only sneaking and sprinting reach the server.
    reports_keys: bool
    # A blow says whether the player sneaks, as a use of an entity always does.
    attack_reports_sneak: bool
    # A player's slow drift stops by its horizontal speed as a whole. Otherwise each axis stops alone.
    stops_both_axes_together: bool
    # Efficiency counts through an attribute, which the server refreshes in the player's next tick.
    efficiency_is_attribute: bool


@cache
def quirks_of(version: GameVersion) -> Quirks:
    protocol = version.protocol
    return Quirks(
        has_configuration=protocol >= V1_20_2,
        has_transfer=protocol >= V1_20_5,
        sends_registries_apart=protocol >= V1_20_5,
        waits_for_player_loaded=protocol >= V1_21_4,
        reach_is_attribute=protocol >= V1_20_5,
        echoes_creative_slot=protocol < V1_21_2,
        sneaking_skips_waterlogging=protocol >= V26_1,
        commands_always_acknowledge=protocol < V1_20_5,
        longest_command=32767 if V1_20_5 <= protocol < V1_21_9 else 256,
        counts_command_spam_apart=protocol >= V26_2,
        has_strict_placement=protocol >= V1_21_5,
        commands_keep_given_shape=protocol >= V1_21_4,
        particle_options_are_snbt=protocol >= V1_20_5,
        sends_text_as_json=protocol < V1_20_3,
        text_is_snbt=protocol >= V1_21_5,
        gamerules_are_snake_case=protocol >= V1_21_11,
        reports_keys=protocol >= V1_21_2,
        attack_reports_sneak=protocol < V26_1,
        stops_both_axes_together=protocol >= V1_21_5,
        efficiency_is_attribute=protocol >= V1_21,
    )
