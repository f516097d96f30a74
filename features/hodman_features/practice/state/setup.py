"""How a practice server is set up."""

from dataclasses import dataclass, replace
from typing import Literal

from hodman_features.practice.state.terrain import Terrain
from hodman_protocol.geometry import Box, Vec3
from hodman_protocol.messages import Dimension, GameMode


@dataclass(frozen=True, kw_only=True)
class ChatStyle:
    """Chat as a plugin sends it: system text made from templates with `{rank}`, `{name}` and `{text}`."""

    public: str = "<{rank}{name}> {text}"
    incoming: str = "[{rank}{name} -> me] {text}"
    outgoing: str = "[me -> {rank}{name}] {text}"
    # Send the game's own translation keys in place of the templates.
    translated: bool = False


@dataclass(frozen=True, kw_only=True)
class Faults:
    """Chances from 0 to 1, drawn from the server's seed."""

    # For each click on a block.
    refusals: float = 0.0
    dropped_clicks: float = 0.0
    # For each ack.
    lost_acks: float = 0.0
    # For each second of play.
    lag_spikes: float = 0.0
    disconnects: float = 0.0
    longest_spike_seconds: float = 2.0


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The defaults are the strictest of vanilla, Paper and a plain anti-cheat, on a peaceful flat world."""

    game_mode: GameMode = GameMode.CREATIVE
    ops: tuple[str, ...] = ()
    dimension: Dimension = Dimension()  # noqa: RUF009
    # The first free layer above the grass.
    ground_y: int = 64
    # Ground in place of the flat grass, such as a save. It needs a `spawn`.
    terrain: Terrain | None = None
    spawn: Vec3 | None = None
    view_distance: int = 6
    tick_rate: float = 20.0
    # Whether joining, and each switch of servers, requires a resource pack.
    resource_pack: bool = False
    # As Paper's option: buried stone, planks, obsidian, clay and ores up to y 64 are sent as other ores.
    anti_xray: bool = False

    # Clicks in 300 ms, as on Paper. None is vanilla, which has no limit.
    click_limit: int | None = 9
    # Packets a second, averaged over seven seconds, as on Paper.
    packet_limit: int | None = 500
    head_yaw_lag: bool = True
    # Demand sight, aim and a player's speeds, and forbid clicks on air. Vanilla and Paper do none of that.
    anti_cheat: bool = True
    allow_flight: bool = False
    # Claims, in which nobody may place, dig or use.
    protected: tuple[Box, ...] = ()
    # The radius round the spawn in which only operators may click a block.
    spawn_protection: int = 0
    # The side of the world border's square, round the origin. None is no border.
    border: float | None = None
    # Items that a plugin will not let a player make in creative, or click in the inventory.
    banned_items: tuple[str, ...] = ()

    # None is vanilla's player chat.
    chat_style: ChatStyle | None = None
    # The account service's public key, as DER. Given this, chat must be signed with a key that it certified.
    chat_authority: bytes | None = None
    whispers: bool = True
    command_tree: bool = True
    # None is the shortest limit that a server of this version may have.
    command_length: int | None = None
    fill_limit: int = 32768
    command_feedback: bool = True

    # Mobs spawn, wander and hunt, and the sun moves.
    mobs: bool = False
    # The time of day to begin at: 0 is sunrise, 6000 noon and 13000 nightfall.
    day_time: int = 6000
    # Whether the sun moves. None leaves that to `mobs`.
    daylight_cycle: bool | None = None
    # Without it, the only mobs are those that a scene puts there.
    spawning: bool = True
    difficulty: Literal["easy", "normal", "hard"] = "normal"
    sleeping_percentage: int = 100

    hunger: bool = False
    keep_inventory: bool = False
    # The game's default is 3. At 0 nothing grows, melts, decays, dries or burns.
    random_tick_speed: int = 0
    faults: Faults = Faults()

    def at_nightfall(self) -> "Rules":
        return replace(self, mobs=True, day_time=13_000)
