import java.util.*;
import net.minestom.server.MinecraftServer;
import net.minestom.server.component.DataComponents;
import net.minestom.server.coordinate.*;
import net.minestom.server.entity.*;
import net.minestom.server.entity.metadata.other.ItemFrameMeta;
import net.minestom.server.event.player.*;
import net.minestom.server.instance.Instance;
import net.minestom.server.item.*;
import net.minestom.server.utils.Rotation;

/** Item frames and armour stands. The clicks are the rig's; their state and its packets are Minestom's. */
final class Furniture {
    private final Instance world;

    Furniture(Instance world) {
        this.world = world;
        var events = MinecraftServer.getGlobalEventHandler();
        events.addListener(PlayerUseItemOnBlockEvent.class, this::putUp);
        events.addListener(PlayerEntityInteractEvent.class, event -> {
            ItemStack held = event.getPlayer().getItemInHand(event.getHand()).withAmount(1);
            if (event.getTarget().getEntityMeta() instanceof ItemFrameMeta frame) {
                if (frame.getItem().isAir()) frame.setItem(held);
                else frame.setRotation(frame.getRotation().rotateClockwise());
            } else if (event.getTarget() instanceof LivingEntity stand && held.has(DataComponents.EQUIPPABLE)) {
                stand.setEquipment(held.get(DataComponents.EQUIPPABLE).slot(), held);
            }
        });
    }

    List<Map<String, Object>> describe() {
        var rows = new ArrayList<Map<String, Object>>();
        for (Entity each : world.getEntities()) {
            Pos at = each.getPosition();
            var row = new HashMap<String, Object>(Map.of("at", List.of(at.blockX(), at.blockY(), at.blockZ())));
            if (each.getEntityMeta() instanceof ItemFrameMeta frame) {
                Rotation turn = frame.getRotation();
                row.putAll(Map.of("item", name(frame.getItem()), "turn", turn.ordinal(), "facing", frame.getDirection()));
            } else if (each.getEntityType() == EntityType.ARMOR_STAND && each instanceof LivingEntity stand) {
                var worn = EquipmentSlot.armors().stream().map(slot -> name(stand.getEquipment(slot))).toList();
                row.putAll(Map.of("worn", worn, "yaw", at.yaw()));
            } else continue;
            rows.add(row);
        }
        return rows;
    }

    private void putUp(PlayerUseItemOnBlockEvent event) {
        var way = event.getBlockFace().toDirection();
        Pos cell = new Pos(event.getPosition().relative(event.getBlockFace()));
        if (event.getItemStack().material() == Material.ITEM_FRAME) {
            var frame = new Entity(EntityType.ITEM_FRAME);
            frame.setNoGravity(true);
            ((ItemFrameMeta) frame.getEntityMeta()).setDirection(way);
            frame.setInstance(world, cell.withDirection(way.vec()));
        } else if (event.getItemStack().material() == Material.ARMOR_STAND) {
            float yaw = Math.round(event.getPlayer().getPosition().yaw() / 45 + 4) * 45f;
            new LivingEntity(EntityType.ARMOR_STAND).setInstance(world, cell.add(0.5, 0, 0.5).withYaw(yaw));
        }
    }

    private static String name(ItemStack stack) {
        return stack.material().key().value();
    }
}
