import com.google.gson.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import net.kyori.adventure.text.Component;
import net.minestom.server.MinecraftServer;
import net.minestom.server.coordinate.*;
import net.minestom.server.entity.*;
import net.minestom.server.instance.Instance;
import net.minestom.server.instance.block.Block;
import net.minestom.server.item.*;

/** The tests' requests: a line of JSON each, answered between two ticks. */
record Control(Instance world, Players players, Containers containers, Clicks clicks, Fights fights, Furniture furniture) {
    private static final Gson JSON = new GsonBuilder().serializeNulls().create();

    void serve(InputStream input, PrintStream replies) throws IOException {
        var lines = new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8));
        for (String line; (line = lines.readLine()) != null; ) {
            JsonObject request = JsonParser.parseString(line).getAsJsonObject();
            MinecraftServer.getSchedulerManager().scheduleNextTick(() -> replies.println(reply(request)));
        }
    }

    private String reply(JsonObject request) {
        var reply = new HashMap<String, Object>(Map.of("id", request.get("id")));
        try {
            reply.put("result", answer(request.get("call").getAsString(), request));
        } catch (RuntimeException error) {
            reply.put("error", error.toString());
        }
        return JSON.toJson(reply);
    }

    private Object answer(String call, JsonObject request) {
        return switch (call) {
            case "start" -> Map.of("port", MinecraftServer.getServer().getPort());
            case "blocks" -> blocks(request);
            case "chest" -> count(containers.contents(cell(request.get("at"))));
            case "inventory" -> count(players.items(text(request, "name")));
            case "census" -> census();
            case "players" -> Players.online().stream().map(Control::describe).toList();
            case "clicks" -> clicks.log;
            case "furniture" -> furniture.describe();
            case "fights" -> fights.log;
            default -> {
                change(call, request);
                yield null;
            }
        };
    }

    private void change(String call, JsonObject request) {
        switch (call) {
            case "set_blocks" -> {
                for (JsonElement row : request.getAsJsonArray("blocks")) {
                    set(cell(row), state(row.getAsJsonArray().get(3).getAsString()));
                }
            }
            case "fill" -> {
                Block block = state(text(request, "state"));
                box(request).forEach(cell -> set(cell, block));
            }
            case "set_chest" -> containers.stock(cell(request.get("at")), stacks(request, Containers.SLOTS));
            case "set_inventory" -> players.stock(text(request, "name"), stacks(request, 36));
            case "teleport" -> {
                Player player = player(request);
                player.teleport(player.getPosition().withCoord(point(request.get("to"))));
            }
            case "game_mode" -> player(request).setGameMode(Players.mode(text(request, "mode")));
            case "kick" -> player(request).kick(text(request, "reason"));
            case "spawn_skeleton" -> fights.spawnSkeleton(point(request.get("at")));
            case "kill" -> player(request).kill();
            case "say" -> Players.online().forEach(each -> each.sendMessage(Component.text(text(request, "text"))));
            default -> throw new IllegalArgumentException("No such call: " + call);
        }
    }

    private void set(BlockVec cell, Block block) {
        if (!loaded(cell).compare(block)) containers.remove(cell);
        world.setBlock(cell, block, false);
    }

    private Block loaded(BlockVec cell) {
        if (world.getChunkAt(cell) == null) world.loadChunk(cell).join();
        return world.getBlock(cell);
    }

    private List<Object> blocks(JsonObject request) {
        var rows = new ArrayList<Object>();
        for (BlockVec cell : box(request)) {
            Block block = loaded(cell);
            if (!block.isAir()) rows.add(List.of(cell.blockX(), cell.blockY(), cell.blockZ(), block.state()));
        }
        return rows;
    }

    private Object census() {
        var ground = world.getEntities().stream()
            .filter(ItemEntity.class::isInstance).map(entity -> ((ItemEntity) entity).getItemStack()).toList();
        return Map.of("players", count(players.allItems()), "chests", count(containers.allItems()), "ground", count(ground));
    }

    private static Object describe(Player player) {
        return Map.of(
            "name", player.getUsername(),
            "uuid", player.getUuid().toString(),
            "position", coordinates(player.getPosition()),
            "mode", player.getGameMode().name().toLowerCase(Locale.ROOT));
    }

    private static Map<String, Integer> count(List<ItemStack> stacks) {
        var counts = new TreeMap<String, Integer>();
        for (ItemStack stack : stacks) {
            if (!stack.isAir()) counts.merge(stack.material().key().value(), stack.amount(), Integer::sum);
        }
        return counts;
    }

    private static List<ItemStack> stacks(JsonObject request, int slots) {
        var stacks = new ArrayList<ItemStack>();
        request.getAsJsonObject("items").asMap().forEach((name, count) -> {
            Material material = Objects.requireNonNull(Material.fromKey(name), "No such item: " + name);
            for (int left = count.getAsInt(); left > 0; left -= material.maxStackSize()) {
                stacks.add(ItemStack.of(material, Math.min(left, material.maxStackSize())));
            }
        });
        if (stacks.size() > slots) throw new IllegalArgumentException("The items need over " + slots + " slots");
        while (stacks.size() < slots) stacks.add(ItemStack.AIR);
        return stacks;
    }

    private static List<BlockVec> box(JsonObject request) {
        BlockVec low = cell(request.get("low")), high = cell(request.get("high"));
        var cells = new ArrayList<BlockVec>();
        for (int y = low.blockY(); y <= high.blockY(); y++) {
            for (int z = low.blockZ(); z <= high.blockZ(); z++) {
                for (int x = low.blockX(); x <= high.blockX(); x++) cells.add(new BlockVec(x, y, z));
            }
        }
        return cells;
    }

    private static Player player(JsonObject request) {
        String name = text(request, "name");
        return Objects.requireNonNull(Players.named(name), name + " is not online");
    }

    private static Block state(String text) {
        return Objects.requireNonNull(Block.fromState(text), "No such state: " + text);
    }

    private static String text(JsonObject request, String key) {
        return request.get(key).getAsString();
    }

    private static BlockVec cell(JsonElement row) {
        return point(row).asBlockVec();
    }

    static Vec point(JsonElement row) {
        JsonArray xyz = row.getAsJsonArray();
        return new Vec(xyz.get(0).getAsDouble(), xyz.get(1).getAsDouble(), xyz.get(2).getAsDouble());
    }

    static List<Double> coordinates(Point point) {
        return List.of(point.x(), point.y(), point.z());
    }
}
