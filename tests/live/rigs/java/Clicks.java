import java.util.*;
import net.minestom.server.MinecraftServer;
import net.minestom.server.coordinate.*;
import net.minestom.server.entity.Player;
import net.minestom.server.event.player.PlayerBlockPlaceEvent;
import net.minestom.server.instance.Instance;
import net.minestom.server.instance.block.*;
import net.minestom.server.item.ItemStack;
import net.minestom.server.listener.*;
import net.minestom.server.network.packet.client.play.*;

/** Logs each click on a block as it arrives, then lets Minestom deal with it. */
final class Clicks {
    final List<Object> log = new ArrayList<>();
    private final Instance world;
    private final Containers containers;
    private BlockVec placed;

    Clicks(Instance world, Containers containers) {
        this.world = world;
        this.containers = containers;
        var packets = MinecraftServer.getPacketListenerManager();
        packets.setPlayListener(ClientPlayerBlockPlacementPacket.class, this::use);
        packets.setPlayListener(ClientPlayerActionPacket.class, (packet, player) -> {
            if (packet.status() == ClientPlayerActionPacket.Status.STARTED_DIGGING) {
                record("dig", player, packet.blockPosition(), packet.blockFace(), null);
            }
            PlayerActionListener.playerActionListener(packet, player);
        });
        MinecraftServer.getGlobalEventHandler()
            .addListener(PlayerBlockPlaceEvent.class, this::place);
    }

    /** Minestom takes the block from the item, so the library's rules for wall blocks would never run. */
    private void place(PlayerBlockPlaceEvent event) {
        placed = event.getBlockPosition();
        if (event.getBlockFace().toDirection().normalY() != 0) return;
        String name = event.getBlock().key().value();
        Block onWall = Block.fromKey(name.replaceFirst("(hanging_sign|sign|banner|torch|skull|head|fan)$", "wall_$1"));
        if (onWall != null && !onWall.compare(event.getBlock())) event.setBlock(onWall);
    }

    private void use(ClientPlayerBlockPlacementPacket packet, Player player) {
        var cursor = new Vec(packet.cursorPositionX(), packet.cursorPositionY(), packet.cursorPositionZ());
        record("use", player, packet.blockPosition(), packet.blockFace(), cursor);
        ItemStack held = player.getItemInHand(packet.hand());
        placed = null;
        BlockPlacementListener.listener(packet, player);
        // When a rule refuses, Minestom places air and takes the item, which would spoil a census.
        if (placed != null && world.getBlock(placed).isAir()) player.setItemInHand(packet.hand(), held);
        else if (placed != null) containers.join(placed);
    }

    private void record(String kind, Player player, Point cell, BlockFace face, Point cursor) {
        var click = new HashMap<String, Object>();
        Pos feet = player.getPosition();
        click.put("kind", kind);
        click.put("player", player.getUsername());
        click.put("at", List.of(cell.blockX(), cell.blockY(), cell.blockZ()));
        click.put("face", face.ordinal());
        click.put("cursor", cursor == null ? null : Control.coordinates(cursor));
        click.put("eye", Control.coordinates(feet.add(0, player.isSneaking() && !player.isFlying() ? 1.27 : 1.62, 0)));
        click.put("look", List.of(feet.yaw(), feet.pitch()));
        click.put("sneaking", player.isSneaking());
        click.put("block", world.getChunkAt(cell) == null ? "air" : world.getBlock(cell).state());
        click.put("item", player.getItemInMainHand().material().key().value());
        click.put("seconds", System.nanoTime() / 1e9);
        log.add(click);
    }
}
