import java.util.*;
import net.kyori.adventure.text.Component;
import net.minestom.server.MinecraftServer;
import net.minestom.server.component.*;
import net.minestom.server.item.*;
import net.minestom.server.item.component.*;
import net.minestom.server.item.enchant.Enchantment;
import net.minestom.server.network.NetworkBuffer;

/** Prints item stacks as Minestom encodes them, and the hashes that it expects of some. */
public class Items {
    static final Set<Object> SEEN = new HashSet<>();

    public static void main(String[] arguments) {
        MinecraftServer.init();
        var lines = new TreeSet<String>();
        // An item's default components are never sent, so each is put on a stone to be seen.
        for (Material material : Material.values()) {
            for (DataComponent<?> component : DataComponent.values()) {
                ItemStack stack = lend(material, component);
                if (stack != null) lines.add("stack " + component.key().value() + " " + hex(ItemStack.NETWORK_TYPE, stack));
            }
        }
        ItemStack tool = ItemStack.of(Material.IRON_PICKAXE)
            .with(DataComponents.DAMAGE, 17)
            .with(DataComponents.REPAIR_COST, 3)
            .with(DataComponents.BLOCK_STATE, new ItemBlockState(Map.of("half", "top", "facing", "east", "open", "true")))
            .with(DataComponents.CUSTOM_NAME, Component.text("Pick"))
            .with(DataComponents.ENCHANTMENTS, new EnchantmentList(Map.of(Enchantment.EFFICIENCY, 4, Enchantment.MENDING, 1)));
        lines.add("tool " + hex(ItemStack.NETWORK_TYPE, tool) + " " + hex(ItemStack.Hash.NETWORK_TYPE, ItemStack.Hash.of(tool)));
        var enchantments = MinecraftServer.getEnchantmentRegistry();
        for (var key : enchantments.keys()) lines.add("enchantment " + enchantments.getId(key) + " " + key.name());
        lines.forEach(System.out::println);
        System.exit(0);
    }

    static <T> ItemStack lend(Material material, DataComponent<T> component) {
        T value = material.prototype().get(component);
        if (value == null || !component.isSynced() || value.equals(Material.STONE.prototype().get(component))) return null;
        if (!SEEN.add(List.of(component, value))) return null;
        return ItemStack.of(Material.STONE).with(component, value);
    }

    static <T> String hex(NetworkBuffer.Type<T> type, T value) {
        return HexFormat.of().formatHex(NetworkBuffer.makeArray(type, value, MinecraftServer.process()));
    }
}
