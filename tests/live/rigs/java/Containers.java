import java.util.*;
import net.minestom.server.MinecraftServer;
import net.minestom.server.coordinate.BlockVec;
import net.minestom.server.entity.Player;
import net.minestom.server.event.inventory.InventoryItemChangeEvent;
import net.minestom.server.event.player.PlayerBlockInteractEvent;
import net.minestom.server.instance.Instance;
import net.minestom.server.instance.block.*;
import net.minestom.server.inventory.*;
import net.minestom.server.item.ItemStack;

/** Chests and barrels. Items are kept by cell, and a window is a view of one cell or two. */
final class Containers {
    static final int SLOTS = 27;
    private static final List<BlockFace> CLOCKWISE =
        List.of(BlockFace.NORTH, BlockFace.EAST, BlockFace.SOUTH, BlockFace.WEST);

    private final Instance world;
    private final Map<BlockVec, List<ItemStack>> items = new HashMap<>();
    private final Map<Inventory, List<BlockVec>> windows = new HashMap<>();

    Containers(Instance world) {
        this.world = world;
        var events = MinecraftServer.getGlobalEventHandler();
        events.addListener(PlayerBlockInteractEvent.class, event -> {
            if (holdsItems(event.getBlock()) && takesClick(event)) open(event.getPlayer(), event.getBlockPosition());
        });
        events.addListener(InventoryItemChangeEvent.class, event -> {
            List<BlockVec> cells = windows.get(event.getInventory());
            if (cells != null) put(cells.get(event.getSlot() / SLOTS), event.getSlot() % SLOTS, event.getNewItem());
        });
    }

    /** Whether the click goes to the block, which it does unless the player sneaks with an item. */
    static boolean takesClick(PlayerBlockInteractEvent event) {
        Player player = event.getPlayer();
        boolean emptyHanded = player.getItemInMainHand().isAir() && player.getItemInOffHand().isAir();
        event.setBlockingItemUse(emptyHanded || !player.isSneaking());
        return event.isBlockingItemUse();
    }

    List<ItemStack> contents(BlockVec cell) {
        if (world.getChunkAt(cell) == null || !holdsItems(world.getBlock(cell))) {
            throw new IllegalArgumentException("No chest or barrel at " + cell);
        }
        return items.computeIfAbsent(cell, _ -> new ArrayList<>(Collections.nCopies(SLOTS, ItemStack.AIR)));
    }

    List<ItemStack> allItems() {
        return items.values().stream().flatMap(List::stream).toList();
    }

    void stock(BlockVec cell, List<ItemStack> stacks) {
        for (int slot = 0; slot < SLOTS; slot++) put(cell, slot, stacks.get(slot));
    }

    /** Forgets a cell, and returns what it held. */
    List<ItemStack> remove(BlockVec cell) {
        for (Inventory window : List.copyOf(windows.keySet())) {
            if (!windows.get(window).contains(cell)) continue;
            windows.remove(window);
            List.copyOf(window.getViewers()).forEach(Player::closeInventory);
        }
        return Objects.requireNonNullElse(items.remove(cell), List.of());
    }

    private void put(BlockVec cell, int slot, ItemStack stack) {
        contents(cell).set(slot, stack);
        windows.forEach((window, cells) -> {
            if (cells.contains(cell)) window.setItemStack(cells.indexOf(cell) * SLOTS + slot, stack);
        });
    }

    private void open(Player player, BlockVec clicked) {
        List<BlockVec> cells = halves(clicked);
        var window = new Inventory(cells.size() == 1 ? InventoryType.CHEST_3_ROW : InventoryType.CHEST_6_ROW, "Chest");
        for (int slot = 0; slot < window.getSize(); slot++) {
            window.setItemStack(slot, contents(cells.get(slot / SLOTS)).get(slot % SLOTS));
        }
        windows.keySet().removeIf(old -> old.getViewers().isEmpty());
        windows.put(window, cells);
        player.openInventory(window);
    }

    /** The library makes a new chest one half of a pair, but leaves the other single. The game joins that too. */
    void join(BlockVec placed) {
        Block block = world.getBlock(placed);
        if (!holdsItems(block)) return;
        for (BlockVec other : halves(placed)) {
            if (other.equals(placed)) continue;
            String type = block.getProperty("type").equals("left") ? "right" : "left";
            world.setBlock(other, world.getBlock(other).withProperty("type", type));
        }
    }

    private List<BlockVec> halves(BlockVec cell) {
        Block block = world.getBlock(cell);
        String type = block.getProperty("type");
        if (type == null || type.equals("single")) return List.of(cell);
        int facing = CLOCKWISE.indexOf(BlockFace.valueOf(block.getProperty("facing").toUpperCase(Locale.ROOT)));
        BlockVec other = cell.relative(CLOCKWISE.get((facing + (type.equals("left") ? 1 : 3)) % 4));
        if (!world.getBlock(other).compare(block)) return List.of(cell);
        return type.equals("right") ? List.of(cell, other) : List.of(other, cell);
    }

    private static boolean holdsItems(Block block) {
        return block.compare(Block.BARREL) || block.name().endsWith("chest") && !block.compare(Block.ENDER_CHEST);
    }
}
