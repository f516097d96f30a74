"""An example of every message, with values that survive the wire exactly on every version."""

from uuid import UUID

import numpy as np

from hodman_protocol import messages as m
from hodman_protocol.adapters.quirks import V1_20_3, V1_20_5, V1_21, V1_21_2, V1_21_5, quirks_of
from hodman_protocol.geometry import BlockPos, ChunkPos, Face, Look, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.wire.palettes import PackedSection

OWNER = UUID(int=0x1234_5678_9ABC_DEF0_1122_3344_5566_7788)
CELL = BlockPos(-21, -60, 300)
POINT = Vec3(-20.5, 64.25, 1000.125)
LOOK = Look(-90.0, 45.0)
SIGNATURE = bytes(range(256))
STONE = ItemStack("stone", 20)
PICKAXE = ItemStack("iron_pickaxe", damage=17, custom_name="Pick ⛏", enchantments=(("efficiency", 4),))
BOX = ItemStack("shulker_box", contents=(STONE, None, PICKAXE))
STAIRS = ItemStack("oak_stairs", block_state=(("half", "top"),))


def column():
    """Sections with one state, a few, a few hundred and thousands."""
    random = np.random.default_rng(1)
    mixed = [random.integers(0, top, (16, 16, 16), dtype=np.uint16) for top in (5, 200, 20_000)]
    return [PackedSection.filled(1), *map(PackedSection.of, mixed), *[PackedSection.filled(0)] * 20]


def server_messages(version):
    sign = m.BlockEntity(CELL, "sign", {"front_text": {"messages": ['"a"', '""', '""', '""']}})
    nether = m.Dimension("the_nether", "the_nether", 0, 256, -7, evaporates_water=True)
    speed = m.Attribute(0.1, (m.AttributeModifier("sprinting", 0.3, 2),))
    return [
        m.JoinGame(7, m.Dimension(hashed_seed=99), m.GameMode.CREATIVE, 6, True, version.protocol >= V1_20_5),
        m.ViewCentre(CELL.chunk),
        m.ChunkData(CELL.chunk, column(), (sign,)),
        m.ChunkUnloaded(ChunkPos(-3, 9)),
        m.BlockUpdates(((CELL, 1),)),
        m.BlockUpdates(((CELL, 20_000), (CELL.offset(1, 2, 3), 0))),
        m.BlockEntityUpdate(sign),
        m.BlockAck(300),
        m.SignEditorOpened(CELL, front=False),
        m.Teleport(5, POINT, LOOK, m.Relative.YAW),
        m.Explosion(Vec3(0.5, 1.0, -0.25)),
        m.Explosion(None, Vec3(3.5, 64.0, -8.25)),
        m.GameModeChanged(m.GameMode.SURVIVAL),
        m.GameEvent(4, 1.0),
        m.Abilities(True, False, True, True, 0.0625, 0.125),
        m.Health(19.5, 18, 2.5),
        m.Experience(0.5, 30, 1400),
        m.WorldTime(1000, 6000),
        m.WorldTime(1020, 6020, 1.0),
        m.WorldTime(1040, 6040, 1.0),
        m.SpawnPoint(CELL),
        m.WorldBorder((0.5, -8.0), 100.0),
        m.WorldBorder((0.5, -8.0), 100.0, 50.0, 200),
        m.WorldBorder((1.0, 2.0)),
        m.WorldBorder(diameter=30.0),
        m.WorldBorder(None, 30.0, 60.0, 20),
        m.PlayersUpdated((m.PlayerEntry(OWNER, "Owner", m.GameMode.CREATIVE, listed=True),)),
        m.PlayersUpdated((m.PlayerEntry(OWNER, listed=False),)),
        m.PlayersUpdated((m.PlayerEntry(OWNER, game_mode=m.GameMode.SPECTATOR),)),
        m.PlayersRemoved((OWNER,)),
        m.Attributes(7, {"movement_speed": speed, "max_health": m.Attribute(20.0)}),
        m.EffectAdded(7, "haste", 1, 600),
        m.EffectRemoved(7, "haste"),
        m.EntitySpawned(8, OWNER, "player", POINT, LOOK),
        m.EntitySpawned(900, OWNER, "item", POINT),
        m.EntitySpawned(20, OWNER, "armor_stand", POINT),
        m.EntityScaled(20, 0.0),
        m.EntitySpawned(21, OWNER, "slime", POINT),
        m.EntityScaled(21, 4.0),
        m.EntitySpawned(22, OWNER, "piglin", POINT),
        m.EntityScaled(22, 0.5),
        m.EntitySpawned(25, OWNER, "creeper", POINT),
        m.EntityCondition(25, health=7.5, is_named=True, is_aggressive=True, is_lit=True),
        m.EntityCondition(25, is_burning=True, is_named=False, is_using_item=False, is_lit=False),
        m.EntityCondition(7, is_asleep=True),
        m.EntitySpawned(26, OWNER, "sheep", POINT),
        m.EntityCondition(26, colour="pink", is_sheared=True),
        m.EntityHurt(7, 25),
        m.EntityHurt(25),
        m.EntitySpawned(23, OWNER, "shulker", POINT),
        m.ShulkerMoved(23, Face.EAST, 100),
        m.EntitySpawned(24, OWNER, "painting", POINT),
        m.PaintingSized(24, 4, 3, "skeleton"),
        m.EntitySpawned(25, OWNER, "item_frame", POINT),
        m.FrameChanged(25, True, PICKAXE, 3),
        m.FrameChanged(25, turn=4),
        m.FrameChanged(25, True),
        m.StandEquipped(20, ((0, PICKAXE), (5, None))),
        m.InventorySlot(9, ItemStack("potion", potion="long_weakness")),
        m.InventorySlot(10, ItemStack("writable_book", pages=("a", "b"))),
        m.InventorySlot(11, ItemStack("painting", picture="wither")),
        m.EntityMoved(8, Vec3(0.5, -0.25, 1.0)),
        m.EntityMoved(8, None, LOOK, on_ground=False),
        m.EntityMoved(8, Vec3(0.5, 0.0, 0.0), LOOK),
        m.EntityTeleported(8, POINT, LOOK),
        m.EntityVelocity(7, Vec3(1.0, 0.0, -1.0)),
        m.EntityStatus(7, 26),
        m.EntityItem(900, PICKAXE),
        m.ItemCollected(900, 7, 1),
        m.EntitiesRemoved((8, 900)),
        m.PlayerDied(7, {"translate": "death.attack.generic", "with": ["Hodman"]}),
        m.PlayerChat(
            OWNER, "Owner", "héllo 🧱", "msg_command_incoming", SIGNATURE, 3, 1700, -5, {"text": "Hodman"}
        ),
        m.PlayerChat(OWNER, {"text": "Owner"}, "hello"),
        m.DisguisedChat("Server", {"text": "Restart soon"}, "say_command"),
        m.SystemChat({"text": "a", "extra": [{"text": "b", "color": "red"}]}, action_bar=True),
        m.CommandTree(
            (
                m.CommandNode(None, children=(1, 4, 5)),
                m.CommandNode("msg", children=(2,)),
                m.CommandNode("targets", "entity", (3,)),
                m.CommandNode("message", "message", executable=True),
                m.CommandNode("tell", redirect=1),
                m.CommandNode("wait", children=(6, 7, 8)),
                m.CommandNode("ticks", "brigadier:integer"),
                m.CommandNode("why", "brigadier:string"),
                m.CommandNode("time", "time"),
            )
        ),
        m.Particles("dust", POINT, 0x33CC99, 2.0),
        m.Particles("block_marker", POINT, block_state_id=1),
        m.Particles("end_rod", POINT, spread=Vec3(0.5, 0.0, 1.0), speed=0.25, count=9, force=False),
        m.BossBarShown(OWNER, "Building", 0.5, "green"),
        m.BossBarRemoved(OWNER),
        m.DisplayText(901, {"text": "Here"}),
        m.WindowOpened(3, "generic_9x3", {"translate": "container.chest"}),
        m.WindowContents(3, 11, (STONE, None, PICKAXE, BOX, STAIRS), STONE),
        m.WindowSlot(3, 12, 4, BOX),
        m.WindowProperty(3, 2, 200),
        m.WindowClosed(3),
        m.InventorySlot(36, STONE),
        m.InventorySlot(5, None),
        m.CursorItem(PICKAXE),
        m.HeldSlotChanged(8),
        m.Respawn(nether, m.GameMode.ADVENTURE),
    ]


def client_messages(version):
    quirks = quirks_of(version)
    seen = m.LastSeen(2, 0b1100_0000_0000_0000_0001, 200 if version.protocol >= V1_21_5 else 0)
    plain_command = m.SendCommand(
        "list", last_seen=m.LastSeen() if quirks.commands_always_acknowledge else None
    )
    return [
        m.ConfirmTeleport(5),
        *[m.PlayerLoaded()] * quirks.waits_for_player_loaded,
        m.Move(POINT, LOOK, True, version.protocol >= V1_21_2),
        m.Move(POINT, None, False),
        m.Move(None, LOOK, True),
        m.Move(None, None, False),
        m.LeaveBed(),
        m.Input(sneak=True),
        m.Input(sneak=True, sprint=True),
        m.SetFlying(True),
        m.UseItemOn(CELL, Face.EAST, Vec3(1.0, 0.75, 0.5), 200, m.Hand.OFF, inside=True),
        m.UseItem(201, LOOK if version.protocol >= V1_21 else None),
        m.PlayerAction(m.Action.FINISH_DIGGING, CELL, Face.UP, 202),
        m.Attack(300),
        m.UseEntity(300, Vec3(0.0, 1.0, 0.0), sneaking=True, hand=m.Hand.OFF),
        m.Swing(),
        m.UpdateSign(CELL, ("a", "", "ü", "d"), front=False),
        m.SendChat("héllo 🧱", 1700, -5, SIGNATURE, seen),
        m.SendChat("hello"),
        plain_command,
        m.SendCommand("msg Owner hi", 1701, 6, (("message", SIGNATURE),), seen),
        m.AcknowledgeChat(65),
        m.StartChatSession(OWNER, 1800, b"key", b"signature"),
        m.SelectSlot(4),
        m.SetCreativeSlot(36, STAIRS),
        m.SetCreativeSlot(37, BOX),
        m.SetCreativeSlot(38, None),
        m.ClickWindow(3, 11, 0, 1, m.ClickMode.SHIFT, ((0, None), (62, STONE)), STONE),
        m.ClickButton(3, 5),
        *[m.ToggleSlot(3, 8, False)] * (version.protocol >= V1_20_3),
        m.NameItem("filter"),
        m.CloseWindow(3),
        m.RequestRespawn(),
        *[m.TickEnd()] * (version.protocol >= V1_21_2),
    ]
