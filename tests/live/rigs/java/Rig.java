import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import net.minestom.server.Auth;
import net.minestom.server.MinecraftServer;
import net.minestom.server.instance.anvil.AnvilLoader;
import net.minestom.server.instance.block.Block;
import rocks.minestom.placement.Registrations;

/** A Minestom world, flat or from a save, on loopback. Its one argument is the options, as JSON. */
public final class Rig {
    public static void main(String[] arguments) throws Exception {
        var replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        System.setOut(System.err);
        JsonObject options = JsonParser.parseString(arguments[0]).getAsJsonObject();
        boolean online = System.getProperty("minestom.auth.url") != null;
        var server = MinecraftServer.init(online ? new Auth.Online() : new Auth.Offline());
        Registrations.registerAllVanilla(MinecraftServer.getBlockManager());

        var world = MinecraftServer.getInstanceManager().createInstanceContainer();
        if (options.has("save")) world.setChunkLoader(new AnvilLoader(Path.of(options.get("save").getAsString())));
        world.setGenerator(unit -> {
            unit.modifier().fillHeight(-64, -63, Block.BEDROCK);
            unit.modifier().fillHeight(-63, -61, Block.DIRT);
            unit.modifier().fillHeight(-61, -60, Block.GRASS_BLOCK);
        });
        var containers = new Containers(world);
        new Drops(world, containers);
        new Crafting(Path.of(options.get("recipes").getAsString()));
        new Chat();
        new KnownPacks();
        var control = new Control(
            world, new Players(world, options), containers, new Clicks(world, containers), new Fights(world),
            new Furniture(world));

        server.start("127.0.0.1", 0);
        control.serve(System.in, replies);
        Runtime.getRuntime().halt(0);
    }
}
