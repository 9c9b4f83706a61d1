//! The game's biomes: their names and numbers, and the climates that colour them.

use std::sync::LazyLock;

use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::state::split_id;
use crate::builtin::{Rgb, blend, channels};
use crate::registry::{Biome, BiomeId, RegistryBuilder};
use crate::world::Chunk;

/// How a biome departs from the colour maps.
#[derive(Clone, Copy)]
enum Plants {
    Mapped,
    /// The grass is halfway to a dark green.
    Shady,
    /// Grass, then foliage.
    Fixed(Rgb, Rgb),
}

const BLUE: Rgb = 0x3f76e4;

/// The names of biomes that look alike, old and new, and their numbers before 1.18. Then temperature and downfall in
/// hundredths, clamped as for the colour maps, the plants and the water.
#[rustfmt::skip]
const CLIMATES: &[(&str, u8, u8, Plants, Rgb)] = {
    use Plants::*;
    &[
        ("plains sunflower_plains beach dripstone_caves deep_dark 1 16 129", 80, 40, Mapped, BLUE),
        ("ocean deep_ocean river lush_caves the_void the_end small_end_islands end_midlands end_highlands end_barrens
          0 7 9 24 40 41 42 43 127", 50, 50, Mapped, BLUE),
        ("warm_ocean deep_warm_ocean 44 47", 50, 50, Mapped, 0x43d5ee),
        ("lukewarm_ocean deep_lukewarm_ocean 45 48", 50, 50, Mapped, 0x45adf2),
        ("cold_ocean deep_cold_ocean 46 49", 50, 50, Mapped, 0x3d57d6),
        ("deep_frozen_ocean 50", 50, 50, Mapped, 0x3938c9),
        ("frozen_ocean frozen_river 10 11", 0, 50, Mapped, 0x3938c9),
        ("snowy_plains snowy_tundra snowy_mountains ice_spikes grove snowy_slopes frozen_peaks jagged_peaks
          12 13 140", 0, 50, Mapped, BLUE),
        ("snowy_taiga snowy_taiga_hills snowy_taiga_mountains 30 31 158", 0, 40, Mapped, 0x3d57d6),
        ("snowy_beach 26", 5, 30, Mapped, 0x3d57d6),
        ("windswept_hills windswept_forest windswept_gravelly_hills stony_shore stone_shore mountains mountain_edge
          wooded_mountains gravelly_mountains modified_gravelly_mountains 3 20 25 34 131 162", 20, 30, Mapped, BLUE),
        ("taiga taiga_hills taiga_mountains old_growth_spruce_taiga giant_spruce_taiga giant_spruce_taiga_hills
          5 19 133 160 161", 25, 80, Mapped, BLUE),
        ("old_growth_pine_taiga giant_tree_taiga giant_tree_taiga_hills 32 33", 30, 80, Mapped, BLUE),
        ("meadow", 50, 80, Mapped, 0x0e4ecf),
        ("birch_forest birch_forest_hills old_growth_birch_forest tall_birch_forest tall_birch_hills
          27 28 155 156", 60, 60, Mapped, BLUE),
        ("forest flower_forest wooded_hills 4 18 132", 70, 80, Mapped, BLUE),
        ("dark_forest dark_forest_hills 29 157", 70, 80, Shady, BLUE),
        ("mushroom_fields mushroom_field_shore 14 15", 90, 100, Mapped, BLUE),
        ("jungle jungle_hills modified_jungle bamboo_jungle bamboo_jungle_hills
          21 22 149 168 169", 95, 90, Mapped, BLUE),
        ("sparse_jungle jungle_edge modified_jungle_edge 23 151", 95, 80, Mapped, BLUE),
        ("stony_peaks", 100, 30, Mapped, BLUE),
        ("desert desert_hills desert_lakes savanna savanna_plateau windswept_savanna shattered_savanna
          shattered_savanna_plateau nether nether_wastes soul_sand_valley crimson_forest warped_forest basalt_deltas
          2 8 17 35 36 130 163 164 170 171 172 173", 100, 0, Mapped, BLUE),
        ("badlands eroded_badlands wooded_badlands badlands_plateau wooded_badlands_plateau modified_badlands_plateau
          modified_wooded_badlands_plateau 37 38 39 165 166 167", 100, 0, Fixed(0x90814d, 0x9e814d), BLUE),
        ("swamp swamp_hills 6 134", 80, 90, Fixed(0x6a7039, 0x6a7039), 0x617b64),
        ("mangrove_swamp", 80, 90, Fixed(0x6a7039, 0x8db127), 0x3a7a6a),
        ("cherry_grove", 50, 80, Fixed(0xb6db61, 0xb6db61), 0x5db7ef),
        ("pale_garden", 70, 80, Fixed(0x778272, 0x878d76), 0x76889d),
    ]
};

/// The colours of a cold, a hot and dry, and a hot and wet climate, for when no pack has a colour map.
const GRASS_CORNERS: [Rgb; 3] = [0x84b494, 0xb8b656, 0x50c83c];
const FOLIAGE_CORNERS: [Rgb; 3] = [0x64a278, 0xa4a42e, 0x2cb814];

/// Whether a reader also looks for biomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Blocks,
    BlocksAndBiomes,
}

/// A row of [`CLIMATES`], counted from 1. The default is a biome that is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Climate(u8);

/// The climates of a chunk, in the order of [`Chunk::with_biomes`].
pub type Grid = [Climate; 64];

impl Climate {
    pub fn named(id: &str) -> Self {
        static BY_NAME: LazyLock<FxHashMap<&str, Climate>> = LazyLock::new(|| {
            let rows = CLIMATES.iter().zip(1..);
            rows.flat_map(|(row, number)| row.0.split_whitespace().map(move |name| (name, Climate(number)))).collect()
        });
        match split_id(id) {
            ("minecraft", name) => BY_NAME.get(name).copied().unwrap_or_default(),
            _ => Self::default(),
        }
    }

    pub fn numbered(number: i32) -> Self {
        static BY_NUMBER: LazyLock<[Climate; 256]> =
            LazyLock::new(|| std::array::from_fn(|number| Climate::named(&number.to_string())));
        BY_NUMBER.get(number as usize).copied().unwrap_or_default()
    }

    /// One of its names, unless it is not known.
    fn name(self) -> Option<&'static str> {
        CLIMATES.get(usize::from(self.0).checked_sub(1)?)?.0.split_whitespace().next()
    }
}

/// The game's biomes in one registry, from [`Packs::biomes`](super::Packs::biomes). The default has none, and leaves
/// every block its own tint.
#[derive(Clone, Debug, Default)]
pub struct Biomes {
    /// By climate.
    ids: Vec<BiomeId>,
}

impl Biomes {
    /// Adds each distinct set of colours once, from the colour maps of grass and foliage.
    pub(super) fn register(builder: &mut RegistryBuilder, maps: [Option<RgbaImage>; 2]) -> crate::error::Result<Self> {
        let (mut ids, mut known) = (vec![BiomeId::NONE], FxHashMap::default());
        for climate in 1..=CLIMATES.len() {
            let biome = colours(Climate(climate as u8), &maps);
            let name = Climate(climate as u8).name();
            let id = known.get(&biome).copied().map_or_else(|| builder.add_named_biome(biome, name), Ok)?;
            known.insert(biome, id);
            ids.push(id);
        }
        Ok(Self { ids })
    }

    /// An id for each climate, for chunks that belong to no registry.
    pub(super) fn unregistered() -> Self {
        Self { ids: (0..=CLIMATES.len() as u8).map(BiomeId).collect() }
    }

    /// The name of an id of [`Self::unregistered`]. It is empty for a biome that is not known.
    pub(super) fn unregistered_name(id: BiomeId) -> &'static str {
        Climate(id.0).name().unwrap_or_default()
    }

    /// The id of a biome such as `minecraft:swamp`, or [`BiomeId::NONE`] if it is not known.
    pub fn id(&self, name: &str) -> BiomeId {
        self.of(Climate::named(name))
    }

    pub(super) fn detail(&self) -> Detail {
        if self.ids.is_empty() { Detail::Blocks } else { Detail::BlocksAndBiomes }
    }

    /// A chunk of air gets no biomes, so that a world can go on sharing one.
    pub(super) fn apply(&self, chunk: Chunk, grid: Option<&Grid>) -> Chunk {
        match grid.filter(|_| !self.ids.is_empty() && !chunk.is_air()) {
            Some(grid) => chunk.with_biomes(grid.map(|climate| self.of(climate))),
            None => chunk,
        }
    }

    fn of(&self, climate: Climate) -> BiomeId {
        self.ids.get(usize::from(climate.0)).copied().unwrap_or_default()
    }
}

fn colours(climate: Climate, [grass_map, foliage_map]: &[Option<RgbaImage>; 2]) -> Biome {
    let (_, temperature, downfall, plants, water) = CLIMATES[usize::from(climate.0) - 1];
    let mapped = |map: &Option<RgbaImage>, [cold, dry, wet]: [Rgb; 3]| match map {
        Some(map) => look_up(map, temperature, downfall),
        None => blend(cold, blend(dry, wet, downfall, 100), temperature, 100),
    };
    let (grass, foliage) = (mapped(grass_map, GRASS_CORNERS), mapped(foliage_map, FOLIAGE_CORNERS));
    let (grass, foliage) = match plants {
        Plants::Mapped => (grass, foliage),
        Plants::Shady => (blend(grass, 0x28340a, 1, 2), foliage),
        Plants::Fixed(grass, foliage) => (grass, foliage),
    };
    Biome { grass: channels(grass), foliage: channels(foliage), water: channels(water) }
}

/// A colour map grows colder to the right and drier downwards.
fn look_up(map: &RgbaImage, temperature: u8, downfall: u8) -> Rgb {
    // The game keeps a climate in single precision, and that decides the pixel where 255 divides evenly.
    let [warmth, rain] = [temperature, downfall].map(|hundredths| f64::from(f32::from(hundredths) / 100.0));
    let place = |share: f64, side: u32| ((1.0 - share) * f64::from(side - 1)) as u32;
    let [r, g, b, _] = map[(place(warmth, map.width()), place(warmth * rain, map.height()))].0;
    u32::from_be_bytes([0, r, g, b])
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    #[test]
    fn colours_come_from_the_maps_unless_the_biome_fixes_them() {
        let map = |blue| Some(RgbaImage::from_fn(256, 256, |x, y| Rgba([x as u8, y as u8, blue, 255])));
        let of = |name| colours(Climate::named(name), &[map(10), map(20)]);
        assert_eq!(of("plains"), Biome { grass: [50, 173, 10], foliage: [50, 173, 20], water: [0x3f, 0x76, 0xe4] });
        assert_eq!([of("desert").grass, of("grove").grass], [[0, 255, 10], [255, 255, 10]]);
        assert_eq!([of("dark_forest").grass, of("dark_forest").foliage], [[58, 82, 10], [76, 112, 20]]);
        assert_eq!([of("swamp").grass, of("swamp").water], [[0x6a, 0x70, 0x39], [0x61, 0x7b, 0x64]]);
    }

    #[test]
    fn the_games_maps_give_its_well_known_greens() {
        let Some(pack) = std::env::var_os("ASHVOX_VANILLA") else { return };
        let folder = std::path::Path::new(&pack).join("assets/minecraft/textures/colormap");
        let maps = ["grass.png", "foliage.png"].map(|name| Some(image::open(folder.join(name)).unwrap().into_rgba8()));
        for (name, grass, foliage) in [
            ("plains", 0x91bd59, 0x77ab2f),
            ("dark_forest", 0x507a32, 0x59ae30),
            ("jungle", 0x59c93c, 0x30bb0b),
            ("taiga", 0x86b783, 0x68a464),
            ("savanna", 0xbfb755, 0xaea42a),
        ] {
            let biome = colours(Climate::named(name), &maps);
            assert_eq!([biome.grass, biome.foliage], [grass, foliage].map(channels), "{name}");
        }
    }

    #[test]
    fn without_maps_the_extremes_are_the_corners_of_the_gradient() {
        let grass = |name| colours(Climate::named(name), &[None, None]).grass;
        assert_eq!([grass("ice_spikes"), grass("desert")], [GRASS_CORNERS[0], GRASS_CORNERS[1]].map(channels));
    }

    #[test]
    fn no_name_or_number_is_in_two_rows() {
        for (row, number) in CLIMATES.iter().zip(1..) {
            row.0.split_whitespace().for_each(|name| assert_eq!(Climate::named(name), Climate(number), "{name}"));
        }
    }
}
