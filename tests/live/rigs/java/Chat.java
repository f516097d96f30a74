import static net.minestom.server.network.NetworkBuffer.*;

import java.util.*;
import net.kyori.adventure.text.Component;
import net.minestom.server.MinecraftServer;
import net.minestom.server.command.builder.Command;
import net.minestom.server.command.builder.arguments.ArgumentType;
import net.minestom.server.entity.Player;
import net.minestom.server.event.player.PlayerChatEvent;
import net.minestom.server.network.NetworkBuffer;
import net.minestom.server.network.packet.*;
import net.minestom.server.network.packet.server.BufferedPacket;
import net.minestom.server.network.packet.server.play.PlayerChatMessagePacket;
import net.minestom.server.registry.RegistryKey;

/** Chat and whispers as unsigned player-chat packets, where Minestom would send system text, and /tp. */
final class Chat {
    private final Map<Player, Integer> received = new WeakHashMap<>();

    Chat() {
        MinecraftServer.getGlobalEventHandler().addListener(PlayerChatEvent.class, event -> {
            event.setCancelled(true);
            Players.online().forEach(each -> send(each, event.getPlayer(), "chat", event.getRawMessage(), null));
        });
        MinecraftServer.getCommandManager().register(whisper(), teleport());
        MinecraftServer.getCommandManager().setUnknownCommandCallback((sender, _) ->
            sender.sendMessage(Component.translatable("command.unknown.command")));
    }

    private Command whisper() {
        var command = new Command("msg", "tell", "w");
        var targets = ArgumentType.Entity("targets").onlyPlayers(true);
        command.addSyntax((sender, context) -> {
            String text = context.getInput().split(" ", 3)[2];
            Player from = (Player) sender, to = context.get(targets).findFirstPlayer(sender);
            if (to == null) {
                from.sendMessage(Component.translatable("argument.entity.notfound.player"));
                return;
            }
            send(from, from, "msg_command_outgoing", text, Component.text(to.getUsername()));
            send(to, from, "msg_command_incoming", text, null);
        }, targets, ArgumentType.StringArray("message"));
        return command;
    }

    private static Command teleport() {
        var command = new Command("tp", "teleport");
        command.setCondition((sender, _) -> ((Player) sender).getPermissionLevel() >= 2);
        var targets = ArgumentType.Entity("targets").onlyPlayers(true);
        var location = ArgumentType.RelativeVec3("location");
        command.addSyntax((sender, context) -> {
            Player player = (Player) sender;
            player.teleport(player.getPosition().withCoord(context.get(location).from(player)));
        }, location);
        command.addSyntax((sender, context) -> {
            Player player = context.get(targets).findFirstPlayer(sender);
            if (player != null) player.teleport(player.getPosition().withCoord(context.get(location).fromSender(sender)));
        }, targets, location);
        return command;
    }

    // Minestom's own serializer for 1.21.11 leaves out the flag before the target, so the fields are written here.
    private void send(Player reader, Player sender, String type, String text, Component target) {
        var body = NetworkBuffer.resizableBuffer(MinecraftServer.process());
        body.write(VAR_INT, received.merge(reader, 1, Integer::sum) - 1);
        body.write(NetworkBuffer.UUID, sender.getUuid());
        body.write(VAR_INT, 0); // index in the sender's chain
        body.write(BOOLEAN, false); // signature
        body.write(STRING, text);
        body.write(LONG, System.currentTimeMillis());
        body.write(LONG, 0L); // salt
        body.write(VAR_INT, 0); // messages last seen
        body.write(BOOLEAN, false); // unsigned content
        body.write(VAR_INT, 0); // filter
        body.write(VAR_INT, MinecraftServer.getChatTypeRegistry().getId(RegistryKey.unsafeOf("minecraft:" + type)) + 1);
        body.write(COMPONENT, Component.text(sender.getUsername()));
        body.write(COMPONENT.optional(), target);

        int id = PacketVanilla.SERVER_PACKET_PARSER.play().packetInfo(PlayerChatMessagePacket.class).id();
        var frame = NetworkBuffer.resizableBuffer(MinecraftServer.process());
        PacketWriting.writeFramedPacket(frame, RAW_BYTES, id, body.read(RAW_BYTES), MinecraftServer.getCompressionThreshold());
        reader.sendPacket(new BufferedPacket(frame, 0, frame.writeIndex()));
    }
}
