import com.google.gson.Gson;
import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import net.minestom.server.MinecraftServer;
import net.minestom.server.entity.Player;
import net.minestom.server.event.inventory.*;
import net.minestom.server.event.player.PlayerBlockInteractEvent;
import net.minestom.server.instance.block.Block;
import net.minestom.server.inventory.*;
import net.minestom.server.inventory.click.Click;
import net.minestom.server.item.*;

/** The crafting table and the inventory's own grid, by minecraft-data's recipes. */
final class Crafting {
    /** Either `shape`, in rows with "air" for a gap, or `ingredients`. */
    record Recipe(String result, int count, List<List<String>> shape, List<String> ingredients) {}

    /** The grid's slots follow the result's. */
    record Grid(AbstractInventory window, int result, int width) {
        static Grid of(AbstractInventory window) {
            if (window instanceof PlayerInventory) return new Grid(window, 36, 2);
            boolean table = window instanceof Inventory opened && opened.getInventoryType() == InventoryType.CRAFTING;
            return table ? new Grid(window, 0, 3) : null;
        }

        List<Integer> slots() {
            return IntStream.rangeClosed(result + 1, result + width * width).boxed().toList();
        }

        List<List<String>> rows() {
            return slots().stream().map(slot -> window.getItemStack(slot).material().key().value())
                .gather(Gatherers.windowFixed(width)).toList();
        }

        ItemStack product() {
            return window.getItemStack(result);
        }

        void consume() {
            slots().forEach(slot -> window.setItemStack(slot, window.getItemStack(slot).consume(1)));
        }
    }

    private final Map<List<?>, Recipe> recipes = new HashMap<>();

    Crafting(Path file) throws IOException {
        for (Recipe recipe : new Gson().fromJson(Files.readString(file), Recipe[].class)) {
            if (recipe.shape() == null) {
                recipes.put(recipe.ingredients().stream().sorted().toList(), recipe);
            } else {
                recipes.put(trimmed(recipe.shape().stream().map(List::reversed).toList()), recipe);
                recipes.put(trimmed(recipe.shape()), recipe);
            }
        }
        var events = MinecraftServer.getGlobalEventHandler();
        events.addListener(PlayerBlockInteractEvent.class, event -> {
            if (event.getBlock().compare(Block.CRAFTING_TABLE) && Containers.takesClick(event)) {
                event.getPlayer().openInventory(new Inventory(InventoryType.CRAFTING, "Crafting"));
            }
        });
        events.addListener(InventoryItemChangeEvent.class, event -> {
            Grid grid = Grid.of(event.getInventory());
            if (grid != null && grid.slots().contains(event.getSlot())) {
                grid.window().setItemStack(grid.result(), product(grid));
            }
        });
        events.addListener(InventoryPreClickEvent.class, Crafting::click);
        events.addListener(InventoryCloseEvent.class, event -> returnLooseItems(event.getPlayer()));
    }

    /** Empties the cursor and the grids into the inventory, as closing a window does. */
    static void returnLooseItems(Player player) {
        var loose = new ArrayList<>(List.of(player.getInventory().getCursorItem()));
        player.getInventory().setCursorItem(ItemStack.AIR);
        Stream.of(player.getInventory(), player.getOpenInventory()).map(Grid::of).filter(Objects::nonNull)
            .forEach(grid -> grid.slots().forEach(slot -> {
                loose.add(grid.window().getItemStack(slot));
                grid.window().setItemStack(slot, ItemStack.AIR);
            }));
        loose.stream().filter(item -> !item.isAir()).forEach(item -> player.dropItem(Drops.give(player, item)));
    }

    private ItemStack product(Grid grid) {
        var loose = grid.rows().stream().flatMap(List::stream).filter(name -> !name.equals("air")).sorted().toList();
        Recipe recipe = loose.isEmpty() ? null : recipes.getOrDefault(trimmed(grid.rows()), recipes.get(loose));
        return recipe == null ? ItemStack.AIR : ItemStack.of(Material.fromKey(recipe.result()), recipe.count());
    }

    /** Minestom takes the result for an ordinary slot, so the clicks that could touch it are handled here. */
    private static void click(InventoryPreClickEvent event) {
        Player player = event.getPlayer();
        Grid grid = Grid.of(Objects.requireNonNullElse(player.getOpenInventory(), player.getInventory()));
        if (grid == null) return;
        Click click = event.getClick();
        boolean inWindow = event.getInventory() == grid.window();
        boolean shift = click instanceof Click.LeftShift || click instanceof Click.RightShift;
        if (click instanceof Click.Drag drag) {
            event.setCancelled(inWindow && drag.slots().contains(grid.result()));
        } else if (click instanceof Click.Double) {
            event.setCancelled(grid.product().isSimilar(player.getInventory().getCursorItem()));
        } else if (inWindow && click.slot() == grid.result()) {
            event.setCancelled(true);
            if (shift) takeAll(player, grid);
            else if (click instanceof Click.Left || click instanceof Click.Right) takeOne(player, grid);
        } else if (!inWindow && shift) {
            event.setCancelled(true);
            ItemStack moved = player.getInventory().getItemStack(click.slot());
            var outcome = TransactionType.ADD.process(grid.window(), moved, (_, _) -> true, 1, 10, 1);
            player.getInventory().setItemStack(click.slot(), outcome.left());
            outcome.right().forEach(grid.window()::setItemStack);
        }
    }

    private static void takeOne(Player player, Grid grid) {
        ItemStack product = grid.product(), cursor = player.getInventory().getCursorItem();
        int total = product.amount() + (cursor.isAir() ? 0 : cursor.amount());
        if (product.isAir() || total > product.maxStackSize() || !(cursor.isAir() || cursor.isSimilar(product))) return;
        player.getInventory().setCursorItem(product.withAmount(total));
        grid.consume();
    }

    private static void takeAll(Player player, Grid grid) {
        ItemStack product = grid.product();
        while (!product.isAir() && grid.product().equals(product)
            && player.getInventory().addItemStack(product, TransactionOption.ALL_OR_NOTHING)) {
            grid.consume();
        }
    }

    private static List<List<String>> trimmed(List<List<String>> rows) {
        var across = new IntSummaryStatistics();
        var down = new IntSummaryStatistics();
        for (int y = 0; y < rows.size(); y++) {
            for (int x = 0; x < rows.get(y).size(); x++) {
                if (rows.get(y).get(x).equals("air")) continue;
                across.accept(x);
                down.accept(y);
            }
        }
        return rows.subList(down.getMin(), down.getMax() + 1).stream()
            .map(row -> List.copyOf(row.subList(across.getMin(), across.getMax() + 1))).toList();
    }
}
