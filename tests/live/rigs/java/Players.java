import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import net.minestom.server.MinecraftServer;
import net.minestom.server.coordinate.Pos;
import net.minestom.server.entity.*;
import net.minestom.server.event.player.*;
import net.minestom.server.instance.Instance;
import net.minestom.server.item.ItemStack;

/** Joining and leaving. A player comes back where they left, with what they carried. */
final class Players {
    private final Map<String, List<ItemStack>> stored = new ConcurrentHashMap<>();
    private final Map<String, Pos> positions = new ConcurrentHashMap<>();
    private final Map<String, GameMode> modes = new ConcurrentHashMap<>();

    Players(Instance world, JsonObject options) {
        Pos spawn = Control.point(options.get("spawn")).asPos();
        GameMode usual = mode(options.get("mode").getAsString());
        var events = MinecraftServer.getGlobalEventHandler();
        events.addListener(AsyncPlayerConfigurationEvent.class, event -> {
            event.setSpawningInstance(world);
            Player player = event.getPlayer();
            player.setRespawnPoint(positions.getOrDefault(player.getUsername(), spawn));
            player.setGameMode(modes.getOrDefault(player.getUsername(), usual));
        });
        events.addListener(PlayerSpawnEvent.class, event -> {
            Player player = event.getPlayer();
            String name = player.getUsername();
            player.setRespawnPoint(spawn);
            if (options.getAsJsonArray("operators").contains(new JsonPrimitive(name))) {
                player.setPermissionLevel(4);
                player.refreshCommands();
            }
            List<ItemStack> items = stored.remove(name);
            if (items != null) fill(player, items);
        });
        events.addListener(PlayerDisconnectEvent.class, event -> {
            Player player = event.getPlayer();
            if (player.getInstance() == null) return;
            Crafting.returnLooseItems(player);
            stored.putIfAbsent(player.getUsername(), carried(player));
            positions.put(player.getUsername(), player.getPosition());
            modes.put(player.getUsername(), player.getGameMode());
        });
    }

    static GameMode mode(String name) {
        return GameMode.valueOf(name.toUpperCase(Locale.ROOT));
    }

    static List<Player> online() {
        return MinecraftServer.getConnectionManager().getOnlinePlayers().stream()
            .filter(player -> player.getInstance() != null).toList();
    }

    static Player named(String name) {
        return online().stream().filter(player -> player.getUsername().equalsIgnoreCase(name)).findAny().orElse(null);
    }

    List<ItemStack> items(String name) {
        Player player = named(name);
        return stored.getOrDefault(name, player == null ? List.of() : carried(player));
    }

    List<ItemStack> allItems() {
        var names = new HashSet<>(stored.keySet());
        online().forEach(player -> names.add(player.getUsername()));
        return names.stream().flatMap(name -> items(name).stream()).toList();
    }

    void stock(String name, List<ItemStack> items) {
        Player player = named(name);
        if (player == null) stored.put(name, items);
        else fill(player, items);
    }

    private static void fill(Player player, List<ItemStack> items) {
        var inventory = player.getInventory();
        for (int slot = 0; slot < inventory.getSize(); slot++) {
            inventory.setItemStack(slot, slot < items.size() ? items.get(slot) : ItemStack.AIR, false);
        }
        inventory.update();
    }

    /** The inventory by slot, then the cursor and a table's grid. A result not yet taken is no item. */
    private static List<ItemStack> carried(Player player) {
        var items = new ArrayList<>(List.of(player.getInventory().getItemStacks()));
        items.set(Crafting.Grid.of(player.getInventory()).result(), ItemStack.AIR);
        items.add(player.getInventory().getCursorItem());
        var table = Crafting.Grid.of(player.getOpenInventory());
        if (table != null) table.slots().forEach(slot -> items.add(table.window().getItemStack(slot)));
        return items;
    }
}
