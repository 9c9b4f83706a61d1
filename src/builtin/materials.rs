//! The paint that suits a block's name.

use super::colour::{self, Rgb, blend};
use super::paint::Paint;
use super::paint::Pattern::{self, *};
use super::paint::Sprite::{self, *};
use super::rules::Rules;
use crate::registry::BlockState;

const STONE: Rgb = 0x8b8a89;
const DEEPSLATE: Rgb = 0x51535c;
const NETHERRACK: Rgb = 0x7a3634;
const DIRT: Rgb = 0x8a6243;
const GRASS: Rgb = 0x73a347;
const STALK: Rgb = 0x579136;
const SNOW: Rgb = 0xebf1f7;
const OAK: Rgb = 0xb98f56;
const IRON: Rgb = 0xcdd0d4;
const DARK_IRON: Rgb = 0x494b54;
const GOLD: Rgb = 0xf0c63e;
const REDSTONE: Rgb = 0xc4261c;
const FLAME: Rgb = 0xffcf62;

/// For the parts of a block that are not of its own material.
pub const TIMBER: Paint = one(Fibre, 0x94703f);
pub const METAL: Paint = one(Smooth, DARK_IRON);
pub const SLAB: Paint = one(Panel, 0xa5a4a2);
pub const LINEN: Paint = one(Weave, 0xe8e6e0);
pub const POTTERY: Paint = one(Smooth, 0xa05c40);

const fn one(pattern: Pattern, base: Rgb) -> Paint {
    Paint::new(pattern, base)
}

const fn two(pattern: Pattern, base: Rgb, accent: Rgb) -> Paint {
    Paint::accented(pattern, base, accent)
}

const fn plant(sprite: Sprite, accent: Rgb) -> Paint {
    two(Drawn(sprite), STALK, accent)
}

/// A plain colour if no rule knows the name.
pub fn paint_or_plain(state: BlockState) -> Paint {
    paint(state).unwrap_or_else(|| one(Flat, colour::of_unknown(state.name)))
}

/// `None` if no rule knows the name.
pub fn paint(state: BlockState) -> Option<Paint> {
    let paint = dyed(state.name).or_else(|| ore(state.name)).or_else(|| coral(state.name));
    let paint = paint.or_else(|| THINGS.by_phrase(state.name)).or_else(|| wooden(state.name));
    let paint = paint.or_else(|| worked(state.name))?;
    Some(match paint.pattern {
        Turf if state.flag("snowy") => two(Drift, paint.base, SNOW),
        Lamp if state.get("lit") == "false" => two(Lamp, 0x86552f, paint.accent),
        Hearth if state.flag("lit") => two(Hearth, paint.base, 0xff9a30),
        Drawn(_) if state.get("half") == "lower" => one(Drawn(Stalks), paint.base),
        _ if state.name == "redstone_wire" => one(Grain, colour::tint(state)),
        _ => paint,
    })
}

#[rustfmt::skip]
static DYES: Rules<Rgb> = Rules::new(&[
    ("light_blue", 0x52aedc), ("light_gray", 0x9a9a94), ("white", 0xe8e9e6), ("orange", 0xe87d22),
    ("magenta", 0xb94cb2), ("yellow", 0xf2c533), ("lime", 0x78b82a), ("pink", 0xe991ae),
    ("gray", 0x474c52), ("cyan", 0x1e8a94), ("purple", 0x7a35a8), ("blue", 0x38459f),
    ("brown", 0x744c2e), ("green", 0x567027), ("red", 0xa82e28), ("black", 0x1e1e24),
]);

fn dyed(name: &str) -> Option<Paint> {
    static DYEABLE: Rules<Pattern> = Rules::new(&[
        ("wool carpet bed banner", Weave),
        ("concrete_powder", Grain),
        ("stained_glass", Stained),
        ("glazed_terracotta", Glazed),
        ("shulker_box", Panel),
        ("concrete candle terracotta", Smooth),
    ]);
    let (pattern, dye) = (DYEABLE.by_phrase(name)?, DYES.by_phrase(name)?);
    let is_fired_clay = pattern == Smooth && name.contains("terracotta");
    Some(one(pattern, if is_fired_clay { blend(dye, 0x7d4a35, 2, 5) } else { dye }))
}

fn ore(name: &str) -> Option<Paint> {
    static HOSTS: Rules<Rgb> = Rules::new(&[("deepslate", DEEPSLATE), ("nether", NETHERRACK)]);
    let mineral = name.strip_suffix("_ore")?.rsplit('_').next()?;
    let colour = match mineral {
        "iron" => 0xdba583,
        _ => SUBSTANCES.by_name(mineral).map_or_else(|| colour::of_unknown(mineral), |paint| paint.base),
    };
    Some(two(Ore, HOSTS.by_phrase(name).unwrap_or(STONE), colour))
}

fn coral(name: &str) -> Option<Paint> {
    #[rustfmt::skip]
    static KINDS: Rules<Rgb> = Rules::new(&[
        ("dead", 0x88817c), ("tube", 0x3a5cd0), ("brain", 0xd266a2), ("bubble", 0xa62aa6), ("fire", 0xb62e38),
        ("horn", 0xd8c644),
    ]);
    let pattern = if name.split_once("_coral")?.1 == "_block" { Gravel } else { Drawn(Bush) };
    Some(one(pattern, KINDS.by_phrase(name)?))
}

fn wooden(name: &str) -> Option<Paint> {
    /// Each tree's bark, the colour of its wood, and its leaves.
    static TREES: Rules<(Paint, Rgb, Paint)> = Rules::new(&[
        ("dark_oak", (one(Bark, 0x42311f), 0x553a22, two(Leaves, 0x3b7029, 0x47802e))),
        ("pale_oak", (one(Bark, 0x635a56), 0xe2d7d2, one(Leaves, 0x8d9886))),
        ("red_poplar", (one(Bark, 0x5c554a), 0xb0a08c, two(Leaves, 0xb03c28, 0xc4502c))),
        ("yellow_poplar", (one(Bark, 0x5c554a), 0xb0a08c, two(Leaves, 0xd8ac30, 0xe4c044))),
        ("poplar", (one(Bark, 0x5c554a), 0xb0a08c, two(Leaves, 0xd07428, 0xe08c34))),
        ("spruce", (one(Bark, 0x523a27), 0x7f5b38, one(Needles, 0x376a45))),
        ("birch", (one(Birch, 0xe2dfd2), 0xd6c088, two(Leaves, 0x7aa63e, 0x92b446))),
        ("maple", (one(Bark, 0x66503c), 0xc99562, two(Leaves, 0xc8752f, 0xd8963a))),
        ("jungle", (one(Bark, 0x5f4c26), 0xad7c56, two(Leaves, 0x3c8e2a, 0x4fa030))),
        ("acacia", (one(Bark, 0x6d665c), 0xb4633a, one(Leaves, 0x6c902e))),
        ("cherry", (one(Bark, 0x452c34), 0xe2b4ac, two(Leaves, 0xe49fbe, 0xf0c0d4))),
        ("mangrove", (one(Bark, 0x58452c), 0x7c3a34, one(Leaves, 0x548a2c))),
        ("azalea", (one(Bark, 0x6f5434), OAK, two(Leaves, 0x628a32, 0xb878b8))),
        ("bamboo", (one(Ribs, 0x84963c), 0xc8b456, one(Leaves, STALK))),
        ("crimson", (one(Bark, 0x6a2232), 0x70384e, one(Leaves, 0x8a1c1c))),
        ("warped", (one(Bark, 0x3c405a), 0x30706a, one(Leaves, 0x1c8080))),
        ("oak log planks leaves sapling sign", (one(Bark, 0x6f5434), OAK, two(Leaves, 0x4c8b30, 0x5f9c36))),
    ]);
    static CUTS: Rules<fn(Paint, Rgb, Paint) -> Paint> = Rules::new(&[
        ("stripped", |_, wood, _| one(Fibre, wood)),
        ("log wood stem hyphae block", |bark, wood, _| Paint { accent: wood, ..bark }),
        ("leaves azalea", |_, _, leaves| leaves),
        ("sapling propagule", |bark, _, leaves| two(Drawn(Sapling), leaves.base, bark.base)),
        ("door trapdoor", |_, wood, _| one(Crate, wood)),
    ]);
    let (bark, wood, leaves) = TREES.by_phrase(name)?;
    Some(CUTS.by_phrase(name).map_or(one(Planks, wood), |cut| cut(bark, wood, leaves)))
}

/// A substance, in the finish that the rest of the name asks for.
fn worked(name: &str) -> Option<Paint> {
    static FINISHES: Rules<Pattern> = Rules::new(&[
        ("nether_brick nether_bricks mud_brick mud_bricks resin_brick resin_bricks", Bricks),
        ("stone_brick brick bricks", Ashlar),
        ("tile tiles cut chiseled", Tiles),
        ("cobblestone cobbled raw", Cobble),
        ("polished smooth_stone", Panel),
        ("smooth", Smooth),
        ("pillar", Fibre),
        ("door trapdoor", Crate),
        ("grate", Lattice),
        ("bars chain", Bars),
        ("bulb", Lamp),
    ]);
    let substance = SUBSTANCES.by_phrase(name)?;
    let is_clay_brick = substance.pattern == Bricks;
    let finish = FINISHES.by_phrase(name).filter(|_| !is_clay_brick);
    Some(Paint { mossy: name.contains("mossy"), ..finish.map_or(substance, |finish| one(finish, substance.base)) })
}

/// What is sold by the block and cut into bricks, slabs and stairs. An earlier row wins.
static SUBSTANCES: Rules<Paint> = Rules::new(&[
    ("red_sandstone", one(Strata, 0xc27c48)),
    ("sandstone", one(Strata, 0xd9c48e)),
    ("end_stone", one(Soil, 0xdcdea4)),
    ("blackstone", one(Rock, 0x342e36)),
    ("deepslate", one(Rock, DEEPSLATE)),
    ("stone cobblestone lodestone", one(Rock, STONE)),
    ("granite", two(Speckled, 0x9c6c58, 0xb88a74)),
    ("diorite", two(Speckled, 0xc6c5c2, 0x969594)),
    ("andesite", two(Speckled, 0x868788, 0x9c9d9a)),
    ("tuff", two(Speckled, 0x6c6e66, 0x82847a)),
    ("calcite", one(Rock, 0xdedfda)),
    ("dripstone", one(Strata, 0x8a6e5c)),
    ("basalt", one(Bark, 0x505056)),
    ("bedrock", two(Gravel, 0x606062, 0x333336)),
    ("obsidian respawn_anchor dragon_egg ender_chest", two(Speckled, 0x1a1426, 0x382a56)),
    ("netherrack", one(Gravel, NETHERRACK)),
    ("red_nether", one(Rock, 0x58161a)),
    ("quartz", one(Smooth, 0xebe5dc)),
    ("nether", one(Rock, 0x3a1e24)),
    ("dark_prismarine", one(Tiles, 0x386252)),
    ("prismarine", one(Cobble, 0x64a69a)),
    ("purpur", one(Tiles, 0xa97ea9)),
    ("packed_mud mud_brick mud_bricks", one(Soil, 0x926f52)),
    ("mud muddy", one(Soil, 0x413b3d)),
    ("resin", one(Soil, 0xd4661e)),
    ("brick bricks", two(Bricks, 0xa85640, 0xbcae9c)),
    ("oxidized", one(Panel, 0x56a488)),
    ("weathered", one(Panel, 0x709a70)),
    ("exposed", one(Panel, 0xa47f68)),
    ("copper lightning_rod", one(Panel, 0xc6714e)),
    ("iron heavy_weighted", one(Panel, IRON)),
    ("gold light_weighted bell", one(Panel, GOLD)),
    ("diamond", one(Panel, 0x64dfd8)),
    ("emerald", one(Panel, 0x34c462)),
    ("lapis", one(Panel, 0x2a50ac)),
    ("redstone", one(Panel, REDSTONE)),
    ("coal", one(Rock, 0x26262b)),
    ("netherite ancient_debris", one(Panel, 0x4c403e)),
    ("amethyst crystal", one(Cobble, 0x9a72d6)),
    ("chain", one(Panel, DARK_IRON)),
]);

/// Blocks with a look of their own. An earlier row wins.
static THINGS: Rules<Paint> = Rules::new(&[
    // Ground.
    ("grass_block", two(Turf, DIRT, GRASS)),
    ("podzol", two(Turf, DIRT, 0x664722)),
    ("mycelium", two(Turf, DIRT, 0x776a72)),
    ("path", two(Turf, DIRT, 0xa98b50)),
    ("crimson_nylium", two(Turf, NETHERRACK, 0x8e2424)),
    ("warped_nylium", two(Turf, NETHERRACK, 0x2e7668)),
    ("farmland", one(Soil, 0x5e3e26)),
    ("dirt", one(Soil, DIRT)),
    ("soul_sand soul_soil", one(Soil, 0x524033)),
    ("red_sand", one(Grain, 0xc46e2e)),
    ("sand", one(Grain, 0xe0cf9a)),
    ("gravel", two(Gravel, 0x8a8684, 0x94826e)),
    ("clay", one(Smooth, 0xa0a6b2)),
    ("terracotta pot", POTTERY),
    ("snow", one(Grain, SNOW)),
    ("packed_ice blue_ice", one(Rock, 0x8cb4ee)),
    ("ice", one(Ice, 0xa4c8f2)),
    ("pale_moss pale_hanging_moss", one(Grass, 0x787f74)),
    ("moss", one(Grass, 0x5f8232)),
    ("sculk", two(Speckled, 0x11222b, 0x125462)),
    // Fluids, light and glass.
    ("cauldron hopper anvil heavy_core", one(Panel, DARK_IRON)),
    ("water bubble_column", one(Water, 0x3680b8)),
    ("lava", two(Molten, 0xdc5c14, 0xffb838)),
    ("magma", two(Molten, 0x642c1c, 0xe8741e)),
    ("glowstone shroomlight", two(Molten, 0xecc070, 0xa87038)),
    ("sea_lantern beacon conduit", two(Lamp, 0xc4e6de, 0x6ca49c)),
    ("froglight end_rod", one(Panel, 0xf2e8cc)),
    ("jack_o_lantern", two(Hearth, 0xd4801e, FLAME)),
    ("soul_torch soul_wall_torch soul_lantern", two(Lamp, 0x6ee0e8, DARK_IRON)),
    ("redstone_torch redstone_wall_torch repeater comparator", two(Lamp, 0xf03c24, DARK_IRON)),
    ("lamp lantern torch", two(Lamp, FLAME, 0x5c4430)),
    ("soul_fire soul_campfire", two(Drawn(Flame), 0x2ab4c4, 0xa0f0f0)),
    ("fire campfire", two(Drawn(Flame), 0xe87420, FLAME)),
    ("tinted_glass", one(Stained, 0x2e2834)),
    ("glass", one(Glass, 0xc6e2ea)),
    ("slime", one(Stained, 0x74c45c)),
    ("honey", one(Stained, 0xf4b034)),
    ("nether_portal", one(Water, 0x7a24d8)),
    ("end_portal_frame", two(Capped, 0xdcdea4, 0x3e6e60)),
    ("end_portal end_gateway", two(Speckled, 0x0a0c14, 0x142c38)),
    // Furniture and machines.
    ("bookshelf", one(Books, OAK)),
    ("ender_chest", one(Crate, 0x263638)),
    ("chest", one(Crate, 0xac7a34)),
    ("enchanting_table", two(Capped, 0x241c34, 0xa42c34)),
    ("table loom lectern beehive", one(Crate, OAK)),
    ("barrel composter jukebox note_block daylight_detector", one(Crate, 0x7c5636)),
    ("scaffolding", one(Lattice, 0xc8a85a)),
    ("spawner vault", one(Lattice, 0x2c3844)),
    ("furnace smoker dispenser dropper observer crafter", two(Hearth, 0x7c7b7a, 0x38363a)),
    ("piston", two(Capped, 0x727170, OAK)),
    ("stonecutter grindstone lever brewing_stand tripwire_hook", one(Cobble, STONE)),
    ("command_block", two(Lamp, 0xc89070, 0x8c6450)),
    ("structure_block jigsaw", two(Lamp, 0x8c788e, 0x40343f)),
    ("tnt", two(Ribs, 0xc83c2a, 0xb0b0b0)),
    ("target", one(Glazed, 0xd85448)),
    ("ladder", one(Ladder, OAK)),
    ("powered_rail", two(Rail, OAK, GOLD)),
    ("detector_rail activator_rail", two(Rail, 0x94483a, 0xa4a6aa)),
    ("rail", two(Rail, 0x94703f, 0xa4a6aa)),
    ("cobweb", one(Web, 0xe4e8ea)),
    ("shulker_box", one(Panel, 0x946a94)),
    ("candle cake egg bone_block tripwire", one(Smooth, 0xe6dcbe)),
    ("wither_skeleton dragon_head dragon_wall_head", one(Rock, 0x323234)),
    ("skull", one(Rock, 0xc6c4be)),
    ("zombie creeper", one(Rock, 0x5c9648)),
    ("player_head player_wall_head piglin", one(Rock, 0xc4906c)),
    ("sponge", one(Gravel, 0xc8c04c)),
    ("honeycomb bee_nest", one(Cobble, 0xe0a030)),
    // Plants.
    ("melon_stem pumpkin_stem dripleaf_stem small_dripleaf", plant(Fern, STALK)),
    ("pumpkin", two(Ribs, 0xd4801e, 0xc47420)),
    ("melon", two(Ribs, 0x6c9a2a, 0x84a832)),
    ("cactus", two(Ribs, 0x4f8f3e, 0x8cb45c)),
    ("hay", two(Fibre, 0xc4a030, 0xd0b040)),
    ("dried_kelp", one(Fibre, 0x36402a)),
    ("cocoa", one(Fibre, 0xa0602a)),
    ("chorus", one(Gravel, 0x7c567c)),
    ("mushroom_stem", one(Fibre, 0xd2ccbe)),
    ("red_mushroom_block", two(Ore, 0xc4342e, 0xe8dcd0)),
    ("brown_mushroom_block", one(Grain, 0x987254)),
    ("nether_wart_block", one(Soil, 0x801212)),
    ("warped_wart_block", one(Soil, 0x1a7e7c)),
    ("red_mushroom crimson_fungus", plant(Mushroom, 0xcc3a30)),
    ("warped_fungus", plant(Mushroom, 0x1c9484)),
    ("mushroom", plant(Mushroom, 0xa47c58)),
    ("mangrove_roots", one(Creeper, 0x58452c)),
    ("crimson_roots weeping_vines nether_wart", one(Drawn(Twigs), 0x9a2028)),
    ("warped_roots twisting_vines nether_sprouts", one(Drawn(Twigs), 0x1c9484)),
    ("dead_bush hanging_roots dry_grass", one(Drawn(Twigs), 0x94703f)),
    ("cave_vines", plant(Bush, 0xf0a030)),
    ("vine", one(Creeper, 0x44802c)),
    ("lichen", one(Creeper, 0x7c9888)),
    ("pink_petals", one(Creeper, 0xeeaad0)),
    ("leaf_litter frogspawn", one(Creeper, 0x94704a)),
    ("lily_pad big_dripleaf", one(Pad, 0x4a9038)),
    ("sugar_cane reeds", one(Drawn(Stalks), 0x8cb858)),
    ("kelp", one(Drawn(Stalks), 0x4c7e2c)),
    ("wheat", two(Drawn(Crop), 0xa8a440, 0xd8b450)),
    ("carrots", plant(Bush, 0xe88a24)),
    ("potatoes", plant(Bush, 0xc8b060)),
    ("beetroots berry rose_bush", plant(Bush, 0xc42c34)),
    ("peony lilac spore_blossom", plant(Bush, 0xdca0d8)),
    ("poppy", plant(Bloom, 0xdc3a30)),
    ("dandelion sunflower wildflowers", plant(Bloom, 0xf6d43c)),
    ("daisy azure_bluet", plant(Bloom, 0xeeeee8)),
    ("blue_orchid pitcher", plant(Bloom, 0x44b0e4)),
    ("wither_rose eyeblossom", plant(Bloom, 0x38322e)),
    ("cornflower lupin", plant(Spire, 0x6674e0)),
    ("allium", plant(Spire, 0xb474dc)),
    ("lily_of_the_valley", plant(Spire, 0xeeeee8)),
    ("red_tulip", plant(Cup, 0xdc3a30)),
    ("white_tulip", plant(Cup, 0xeeeee8)),
    ("pink_tulip", plant(Cup, 0xeeaad0)),
    ("tulip torchflower", plant(Cup, 0xf08c28)),
    ("fern", plant(Fern, STALK)),
    ("seagrass sea_pickle", one(Drawn(Tuft), 0x44882e)),
    ("grass", one(Drawn(Tuft), 0x61963b)),
    ("bush", plant(Bush, STALK)),
]);
