import com.google.gson.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import net.minestom.server.MinecraftServer;
import net.minestom.server.component.DataComponents;
import net.minestom.server.coordinate.*;
import net.minestom.server.entity.*;
import net.minestom.server.event.item.*;
import net.minestom.server.event.player.*;
import net.minestom.server.instance.Instance;
import net.minestom.server.instance.block.Block;
import net.minestom.server.inventory.*;
import net.minestom.server.item.*;

/** Items on the ground. Blocks drop by the game's loot tables, with no luck and no enchantment. */
final class Drops {
    private final JsonObject tables = lootTables();

    Drops(Instance world, Containers containers) {
        var events = MinecraftServer.getGlobalEventHandler();
        events.addListener(PlayerBlockBreakEvent.class, event -> {
            var items = new ArrayList<>(containers.remove(event.getBlockPosition()));
            if (harvests(event.getPlayer(), event.getBlock())) items.addAll(loot(event.getBlock()));
            items.forEach(item -> spawn(world, event.getBlockPosition().add(0.5, 0.25, 0.5), item, 500));
        });
        events.addListener(ItemDropEvent.class, event -> {
            Pos eye = event.getPlayer().getPosition().add(0, 1.3, 0);
            spawn(world, eye, event.getItemStack(), 2000).setVelocity(eye.direction().mul(6));
        });
        events.addListener(PlayerDeathEvent.class, event -> {
            Player player = event.getPlayer();
            Crafting.returnLooseItems(player);
            for (ItemStack item : player.getInventory().getItemStacks()) spawn(world, player.getPosition(), item, 2000);
            player.getInventory().clear();
        });
        events.addListener(PickupItemEvent.class, event -> {
            ItemStack left = event.getItemStack();
            if (event.getLivingEntity() instanceof Player player && !player.isDead()) left = give(player, left);
            event.setCancelled(!left.isAir());
            if (!left.isAir()) event.getItemEntity().setItemStack(left);
        });
    }

    /** Returns what does not fit. */
    static ItemStack give(Player player, ItemStack item) {
        return player.getInventory().processItemStack(item, TransactionType.ADD, TransactionOption.ALL);
    }

    private static ItemEntity spawn(Instance world, Point where, ItemStack item, int delayMillis) {
        var entity = new ItemEntity(item);
        entity.setPickupDelay(Duration.ofMillis(delayMillis));
        if (!item.isAir()) entity.setInstance(world, where);
        return entity;
    }

    private static boolean harvests(Player player, Block block) {
        if (player.getGameMode() == GameMode.CREATIVE) return false;
        var tool = player.getItemInMainHand().get(DataComponents.TOOL);
        return !block.registry().requiresTool() || tool != null && tool.isCorrectForDrops(block);
    }

    private List<ItemStack> loot(Block block) {
        var items = new ArrayList<ItemStack>();
        for (JsonObject pool : list(tables.getAsJsonObject(block.name()), "pools")) {
            if (applies(pool, block)) firstOf(list(pool, "entries"), block).ifPresent(items::add);
        }
        return items;
    }

    private static Optional<ItemStack> firstOf(List<JsonObject> entries, Block block) {
        return entries.stream().filter(entry -> applies(entry, block)).findFirst().flatMap(entry -> {
            if (!entry.get("type").getAsString().equals("minecraft:item")) return firstOf(list(entry, "children"), block);
            int count = 1;
            for (JsonObject function : list(entry, "functions")) {
                if (!function.has("count") || !applies(function, block)) continue;
                JsonElement given = function.get("count");
                JsonElement least = given.isJsonObject() ? given.getAsJsonObject().get("min") : given;
                count = (function.has("add") && function.get("add").getAsBoolean() ? count : 0)
                    + (least == null ? 0 : least.getAsInt());
            }
            Material material = Material.fromKey(entry.get("name").getAsString());
            return count > 0 ? Optional.of(ItemStack.of(material, count)) : Optional.empty();
        });
    }

    private static boolean applies(JsonObject part, Block block) {
        return list(part, "conditions").stream().allMatch(condition -> holds(condition, block));
    }

    private static boolean holds(JsonObject condition, Block block) {
        return switch (condition.get("condition").getAsString().replace("minecraft:", "")) {
            case "match_tool", "random_chance", "table_bonus" -> false;
            case "inverted" -> !holds(condition.getAsJsonObject("term"), block);
            case "any_of" -> list(condition, "terms").stream().anyMatch(term -> holds(term, block));
            case "block_state_property" -> condition.getAsJsonObject("properties").entrySet().stream()
                .allMatch(wanted -> wanted.getValue().getAsString().equals(block.getProperty(wanted.getKey())));
            default -> true;
        };
    }

    private static List<JsonObject> list(JsonObject parent, String key) {
        if (parent == null || !parent.has(key)) return List.of();
        return parent.getAsJsonArray(key).asList().stream().map(JsonElement::getAsJsonObject).toList();
    }

    private static JsonObject lootTables() {
        String name = "loot_tables/block_loot_tables.json";
        InputStream found = ClassLoader.getSystemResourceAsStream(name);
        if (found == null) found = ClassLoader.getSystemResourceAsStream("net/minestom/data/" + name);
        return JsonParser.parseReader(new InputStreamReader(found, StandardCharsets.UTF_8)).getAsJsonObject();
    }
}
