//! What a block state does besides having a shape: light, fluid and colour by biome.

use image::RgbaImage;

use super::colour::{Rgb, WHITE, channels};
use super::rules::Rules;
use crate::error::{Error, Result};
use crate::game;
use crate::registry::{BiomeTint, Block, BlockState, Fluid, FluidId, RegistryBuilder, SOURCE_HEIGHT, TextureId};

const FLAME: Rgb = 0xffd9a4;
const EMBER: Rgb = 0xffab6c;
const SOUL: Rgb = 0x86e4ff;
const SEA: Rgb = 0xd0f4f0;
const VERDIGRIS: Rgb = 0xc0ffb8;
const RED: Rgb = 0xff5038;
const VIOLET: Rgb = 0xcc9cff;

/// Light up to this level barely leaves its cell.
const FAINT: u8 = 2;

/// When a block gives light.
#[derive(Clone, Copy)]
enum When {
    Always,
    /// Only with this property true.
    If(&'static str),
    /// Unless it has `lit=false`.
    NotPutOut,
}

/// The colours of lights, and the levels of those that are not the game's.
static LIGHTS: Rules<(u8, Rgb, When)> = Rules::new(&[
    ("torch", (14, FLAME, When::Always)),
    ("lantern glowstone lamp jack_o_lantern shroomlight froglight", (15, FLAME, When::Always)),
    ("lava lava_cauldron fire", (15, EMBER, When::Always)),
    ("campfire", (15, EMBER, When::NotPutOut)),
    ("soul_torch soul_wall_torch soul_lantern soul_fire soul_campfire", (10, SOUL, When::NotPutOut)),
    ("redstone_torch redstone_wall_torch", (7, RED, When::NotPutOut)),
    ("sea_lantern beacon conduit", (15, SEA, When::Always)),
    ("end_rod end_gateway end_portal", (14, WHITE, When::Always)),
    ("redstone_lamp bulb", (15, FLAME, When::If("lit"))),
    ("furnace smoker candle candle_cake", (6, EMBER, When::If("lit"))),
    ("redstone_ore", (9, RED, When::If("lit"))),
    ("cave_vines cave_vines_plant", (14, FLAME, When::If("berries"))),
    ("nether_portal crying_obsidian crystal", (10, VIOLET, When::Always)),
    ("amethyst_cluster enchanting_table ender_chest", (5, VIOLET, When::Always)),
    ("glow_lichen sea_pickle", (6, SEA, When::Always)),
    ("magma_block", (3, EMBER, When::Always)),
]);

/// The colours of the game's other lights.
static HUES: Rules<Rgb> = Rules::new(&[
    ("light", WHITE),
    ("amethyst_bud respawn_anchor dragon_egg", VIOLET),
    ("sculk_sensor sculk_catalyst ice_crystal", SOUL),
    ("copper_torch copper_wall_torch copper_lantern", VERDIGRIS),
]);

/// The fluids of Minecraft's worlds and of the project's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Liquid {
    Water,
    Lava,
}

impl Liquid {
    /// The fluid that a block is, rather than holds.
    pub(super) fn of(state: BlockState) -> Option<Self> {
        match state.name {
            "water" | "bubble_column" => Some(Self::Water),
            "lava" => Some(Self::Lava),
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        if self == Self::Water { "water" } else { "lava" }
    }
}

/// Gives a block its state's light and fluid. `textures` may supply a pack's still and flowing textures.
///
/// A state that is nothing but a fluid loses the shape that it came with.
pub(crate) fn animate<E: From<Error>>(
    builder: &mut RegistryBuilder,
    state: &str,
    block: Block,
    textures: impl FnOnce(&mut RegistryBuilder, Liquid) -> Result<Option<[TextureId; 2]>, E>,
) -> Result<Block, E> {
    let state = BlockState::parse(state);
    let (block, liquid, flow) = match Liquid::of(state) {
        Some(liquid) => {
            (Block::invisible(), Some(liquid), state.number("level").filter(|&level| level < 8).unwrap_or(0))
        }
        None => (block, is_wet(state).then_some(Liquid::Water), 0),
    };
    let block = match liquid {
        // Each level of flow is lower than the last, down to a sixteenth.
        Some(liquid) => block.holding(fluid(builder, liquid, textures)?, (SOURCE_HEIGHT - 2 * flow).max(1)),
        None => block,
    };
    Ok(light(state).into_iter().fold(block, |block, (level, colour)| block.emit(level, channels(colour))))
}

/// Whether a block stands in water.
pub(super) fn is_wet(state: BlockState) -> bool {
    state.flag("waterlogged") || matches!(state.name, "kelp" | "kelp_plant" | "seagrass" | "tall_seagrass")
}

/// The level and colour of a state's light.
pub(super) fn light(state: BlockState) -> Option<(u8, Rgb)> {
    let light = LIGHTS.by_ending(state.name);
    if let Some(level) = game::light(state) {
        let colour = HUES.by_ending(state.name).or(light.map(|(_, colour, _)| colour)).unwrap_or(FLAME);
        // Whatever gives light is drawn at full brightness, which would make a lamp of a brown mushroom.
        return (level > FAINT || level > 0 && state.name == "light").then_some((level, colour));
    }
    let is_on = |&(_, _, when): &(u8, Rgb, When)| match when {
        When::Always => true,
        When::If(property) => state.flag(property),
        When::NotPutOut => state.get("lit") != "false",
    };
    light.filter(is_on).map(|(level, colour, _)| (level, colour))
}

fn fluid<E: From<Error>>(
    builder: &mut RegistryBuilder,
    liquid: Liquid,
    textures: impl FnOnce(&mut RegistryBuilder, Liquid) -> Result<Option<[TextureId; 2]>, E>,
) -> Result<FluidId, E> {
    let is_water = liquid == Liquid::Water;
    let from_pack = textures(builder, liquid)?;
    builder.load_fluid(&format!("builtin/{liquid:?}/{from_pack:?}"), |builder| {
        let image = super::texture(liquid.name());
        let [still, flowing] = match from_pack {
            Some(textures) => textures,
            None => [builder.add_animation(rippling(&image), true)?, builder.add_animation(falling(&image), false)?],
        };
        // A pack's water is grey, and the project's own is already blue.
        let is_grey = is_water && from_pack.is_some();
        Ok(Fluid {
            still,
            flowing,
            tint: if is_grey { super::tint("water") } else { [255; 3] },
            biome_tint: is_grey.then_some(BiomeTint::Water),
            murk: channels(if is_water { 0x1c5688 } else { 0xc84408 }),
            visibility: if is_water { 40.0 } else { 2.0 },
            glows: !is_water,
        })
    })
}

fn shifted(image: &RgbaImage, by: impl Fn(u32) -> [u32; 2]) -> RgbaImage {
    RgbaImage::from_fn(image.width(), image.height(), |x, y| {
        image[((x + by(y)[0]) % image.width(), (y + by(y)[1]) % image.height())]
    })
}

/// Neighbouring rows drift opposite ways.
fn rippling(image: &RgbaImage) -> impl Iterator<Item = (RgbaImage, f64)> {
    (0..16).map(|frame| (shifted(image, |y| [if y % 2 == 0 { frame } else { 16 - frame }, 0]), 0.4))
}

fn falling(image: &RgbaImage) -> impl Iterator<Item = (RgbaImage, f64)> {
    (0..16).map(|frame| (shifted(image, |_| [0, 16 - frame]), 0.06))
}
