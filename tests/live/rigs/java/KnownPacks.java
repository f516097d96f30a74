import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import net.minestom.server.MinecraftServer;
import net.minestom.server.entity.Player;
import net.minestom.server.event.player.AsyncPlayerConfigurationEvent;
import net.minestom.server.network.packet.client.configuration.ClientSelectKnownPacksPacket;

/**
 * Minestom asks for a client's known packs before it is ready for the answer. On a busy machine it drops a quick one,
 * and the login hangs. So the answer is held until the configuration event, which comes after that gap.
 */
final class KnownPacks {
    private final Map<Player, CompletableFuture<Void>> ready = new ConcurrentHashMap<>();

    KnownPacks() {
        MinecraftServer.getGlobalEventHandler().addListener(
            AsyncPlayerConfigurationEvent.class, event -> readyFor(event.getPlayer()).complete(null));
        MinecraftServer.getPacketListenerManager().setConfigurationListener(ClientSelectKnownPacksPacket.class, this::hold);
    }

    private void hold(ClientSelectKnownPacksPacket answer, Player player) {
        readyFor(player).thenRun(() -> {
            ready.remove(player);
            player.getPlayerConnection().receiveKnownPacksResponse(answer.entries());
        });
    }

    private CompletableFuture<Void> readyFor(Player player) {
        return ready.computeIfAbsent(player, unused -> new CompletableFuture<>());
    }
}
