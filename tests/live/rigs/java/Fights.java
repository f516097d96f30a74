import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;
import net.minestom.server.MinecraftServer;
import net.minestom.server.coordinate.*;
import net.minestom.server.entity.*;
import net.minestom.server.entity.damage.Damage;
import net.minestom.server.entity.metadata.MobMeta;
import net.minestom.server.event.entity.EntityAttackEvent;
import net.minestom.server.instance.Instance;
import net.minestom.server.item.ItemStack;
import net.minestom.server.timer.TaskSchedule;

/** Skeletons that stand and shoot, without arrows. What a player does is read from Minestom's own state. */
final class Fights {
    private static final int DRAW_TICKS = 20, PAUSE_TICKS = 10;
    final List<Map<String, Object>> log = new CopyOnWriteArrayList<>();
    private final Instance world;

    Fights(Instance world) {
        this.world = world;
        MinecraftServer.getGlobalEventHandler().addListener(EntityAttackEvent.class, event -> {
            if (event.getEntity() instanceof Player player && event.getTarget() instanceof LivingEntity mob) {
                note("blow", player, mob);
                mob.damage(Damage.fromPlayer(player, 6));
            }
        });
    }

    void spawnSkeleton(Point at) {
        var mob = new EntityCreature(EntityType.SKELETON);
        var meta = (MobMeta) mob.getEntityMeta();
        mob.setHealth(20);
        meta.setAggressive(true);
        mob.setInstance(world, at);
        mob.scheduler().submitTask(() -> {
            if (mob.isDead()) return TaskSchedule.stop();
            if (meta.isHandActive()) Players.online().forEach(player -> note("shot", player, mob));
            meta.setHandActive(!meta.isHandActive());
            return TaskSchedule.tick(meta.isHandActive() ? DRAW_TICKS : PAUSE_TICKS);
        });
    }

    private void note(String what, Player player, LivingEntity mob) {
        var worn = EquipmentSlot.armors().stream().map(slot -> name(player.getEquipment(slot))).toList();
        var hand = player.getItemUseHand();
        log.add(Map.of(
            "what", what,
            "tick", world.getWorldAge(),
            "distance", player.getDistance(mob),
            "held", name(player.getItemInMainHand()),
            "using", hand == null ? "air" : name(player.getItemInHand(hand)),
            "worn", worn));
    }

    private static String name(ItemStack stack) {
        return stack.material().key().value();
    }
}
