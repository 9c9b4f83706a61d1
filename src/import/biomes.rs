//! The game's biomes: their names and numbers, and the climates that colour them.

use std::sync::LazyLock;

use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::state::split_id;
use crate::builtin::{Rgb, blend, channels};
use crate::game::table;
use crate::registry::{Biome, BiomeId, RegistryBuilder};
use crate::world::Chunk;

/// Biomes that look alike.
struct Row {
    /// Their names, old and new, and their numbers before 1.18.
    names: &'static str,
    /// In hundredths, clamped as for the colour maps.
    temperature: u8,
    downfall: u8,
    water: Rgb,
    /// The colours that they have instead of those of the maps, in the order of [`Maps`].
    plants: [Option<Rgb>; 3],
    grass_modifier: &'static str,
}

static CLIMATES: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let row = |[names, temperature, downfall, water, grass, foliage, dry, grass_modifier]: [&'static str; 8]| {
        let (temperature, downfall, water) = (temperature.parse().ok()?, downfall.parse().ok()?, table::colour(water)?);
        Some(Row {
            names,
            temperature,
            downfall,
            water,
            plants: [grass, foliage, dry].map(table::colour),
            grass_modifier,
        })
    };
    table::rows(include_str!("../game/tables/biomes.tsv"))
        .map(row)
        .collect::<Option<_>>()
        .expect("the table is generated")
});

/// The colour maps of grass, foliage and dry foliage.
pub type Maps = [Option<RgbaImage>; 3];

/// The commoner of a swamp's two greens, between which the game chooses by noise.
const SWAMP_GRASS: Rgb = 0x6a7039;
/// A dark forest's grass is halfway to this.
const SHADE: Rgb = 0x28340a;

/// The colours of a cold, a hot and dry, and a hot and wet climate, for when no pack has a colour map.
const GRASS_CORNERS: [Rgb; 3] = [0x84b494, 0xb8b656, 0x50c83c];
const FOLIAGE_CORNERS: [Rgb; 3] = [0x64a278, 0xa4a42e, 0x2cb814];
const DRY_CORNERS: [Rgb; 3] = [0x907c5c, 0xa48044, 0xa4683c];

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
            rows.flat_map(|(row, number)| row.names.split_whitespace().map(move |name| (name, Climate(number))))
                .collect()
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
        CLIMATES.get(usize::from(self.0).checked_sub(1)?)?.names.split_whitespace().next()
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
    /// Adds each distinct set of colours once.
    pub(super) fn register(builder: &mut RegistryBuilder, maps: Maps) -> crate::error::Result<Self> {
        let (mut ids, mut known) = (vec![BiomeId::NONE], FxHashMap::default());
        for climate in 1..=CLIMATES.len() {
            let (biome, dry_foliage) = colours(Climate(climate as u8), &maps);
            let name = Climate(climate as u8).name();
            let id = known.get(&(biome, dry_foliage)).copied();
            let id = id.map_or_else(|| builder.add_game_biome(biome, dry_foliage, name), Ok)?;
            known.insert((biome, dry_foliage), id);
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

/// With the colour of dry foliage.
fn colours(climate: Climate, maps: &Maps) -> (Biome, [u8; 3]) {
    let Row { temperature, downfall, water, plants, grass_modifier, .. } = CLIMATES[usize::from(climate.0) - 1];
    let [grass, foliage, dry_foliage] = std::array::from_fn(|kind| {
        let [cold, dry, wet] = [GRASS_CORNERS, FOLIAGE_CORNERS, DRY_CORNERS][kind];
        plants[kind].unwrap_or_else(|| match &maps[kind] {
            Some(map) => look_up(map, temperature, downfall),
            None => blend(cold, blend(dry, wet, downfall, 100), temperature, 100),
        })
    });
    let grass = match grass_modifier {
        "swamp" => SWAMP_GRASS,
        "dark_forest" => blend(grass, SHADE, 1, 2),
        _ => grass,
    };
    (Biome { grass: channels(grass), foliage: channels(foliage), water: channels(water) }, channels(dry_foliage))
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
        let both = |name| colours(Climate::named(name), &[map(10), map(20), map(30)]);
        assert_eq!([both("plains").1, both("pale_garden").1], [[50, 173, 30], [0xa0, 0xa6, 0x9c]]);
        let of = |name| both(name).0;
        assert_eq!(of("plains"), Biome { grass: [50, 173, 10], foliage: [50, 173, 20], water: [0x3f, 0x76, 0xe4] });
        assert_eq!([of("desert").grass, of("grove").grass], [[0, 255, 10], [255, 255, 10]]);
        assert_eq!([of("dark_forest").grass, of("dark_forest").foliage], [[58, 82, 10], [76, 112, 20]]);
        assert_eq!([of("swamp").grass, of("swamp").water], [[0x6a, 0x70, 0x39], [0x61, 0x7b, 0x64]]);
    }

    #[test]
    fn the_games_maps_give_its_well_known_greens() {
        let Some(pack) = std::env::var_os("ASHVOX_VANILLA") else { return };
        let folder = std::path::Path::new(&pack).join("assets/minecraft/textures/colormap");
        let maps = ["grass.png", "foliage.png", "dry_foliage.png"]
            .map(|name| Some(image::open(folder.join(name)).ok()?.into_rgba8()));
        for (name, grass, foliage) in [
            ("plains", 0x91bd59, 0x77ab2f),
            ("dark_forest", 0x507a32, 0x59ae30),
            ("jungle", 0x59c93c, 0x30bb0b),
            ("taiga", 0x86b783, 0x68a464),
            ("savanna", 0xbfb755, 0xaea42a),
        ] {
            let biome = colours(Climate::named(name), &maps).0;
            assert_eq!([biome.grass, biome.foliage], [grass, foliage].map(channels), "{name}");
        }
    }

    #[test]
    fn without_maps_the_extremes_are_the_corners_of_the_gradient() {
        let grass = |name| colours(Climate::named(name), &Maps::default()).0.grass;
        assert_eq!([grass("ice_spikes"), grass("desert")], [GRASS_CORNERS[0], GRASS_CORNERS[1]].map(channels));
    }

    #[test]
    fn no_name_or_number_is_in_two_rows() {
        for (row, number) in CLIMATES.iter().zip(1..) {
            row.names.split_whitespace().for_each(|name| assert_eq!(Climate::named(name), Climate(number), "{name}"));
        }
    }
}
