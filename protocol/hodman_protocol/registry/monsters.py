"""The kinds of mob that attack players."""

# These attack whom they see.
HOSTILE = frozenset(
    {
        *("zombie", "husk", "drowned", "zombie_villager", "zoglin", "hoglin", "piglin", "piglin_brute"),
        *("skeleton", "stray", "bogged", "parched", "wither_skeleton", "wither", "creeper", "witch"),
        *("silverfish", "endermite", "slime", "magma_cube", "phantom", "blaze", "ghast", "breeze"),
        *("pillager", "vindicator", "evoker", "illusioner", "vex", "ravager"),
        *("guardian", "elder_guardian", "shulker", "warden", "creaking"),
    }
)
# These must be provoked or, if they are spiders, in the dark.
NEUTRAL = frozenset({"spider", "cave_spider", "enderman", "zombified_piglin"})
MONSTERS = HOSTILE | NEUTRAL
