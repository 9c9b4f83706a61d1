//! Atlas definitions: the textures that are other files under a new name, parts of them, or recoloured.

use std::collections::{BTreeMap, HashMap};

use image::{RgbaImage, imageops};
use serde::Deserialize;
use serde_json::Value;

use super::manifest::Pattern;
use crate::import::allowance::Allowance;
use crate::import::error::{Outcome, require};
use crate::import::json;
use crate::import::state::split_id;

/// Where a texture's pixels come from.
#[derive(Clone)]
pub struct Origin {
    /// The id of an image.
    pub file: String,
    pub change: Option<Change>,
}

#[derive(Clone)]
pub enum Change {
    /// Left, top, width and height, and into how many units the image's sides are divided.
    Cut([f64; 4], [f64; 2]),
    /// The ids of two palettes: each colour of the first becomes that of the second.
    Recolour([String; 2]),
}

impl Origin {
    pub fn whole(file: impl Into<String>) -> Self {
        Self { file: file.into(), change: None }
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Supply {
    Directory {
        source: String,
        prefix: String,
    },
    Single {
        resource: String,
        sprite: Option<String>,
    },
    Unstitch {
        resource: String,
        regions: Vec<Region>,
        divisor_x: Option<f64>,
        divisor_y: Option<f64>,
    },
    PalettedPermutations {
        textures: Vec<String>,
        palette_key: String,
        permutations: BTreeMap<String, String>,
        separator: Option<String>,
    },
    /// A mod's own.
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
struct Region {
    sprite: String,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Supply {
    fn origin(&self, id: (&str, &str)) -> Option<Origin> {
        let (namespace, path) = id;
        match self {
            Self::Directory { source, prefix } => {
                Some(Origin::whole(format!("{namespace}:{source}/{}", path.strip_prefix(prefix)?)))
            }
            Self::Single { resource, sprite } => {
                (split_id(sprite.as_ref().unwrap_or(resource)) == id).then(|| Origin::whole(resource))
            }
            Self::Unstitch { resource, regions, divisor_x, divisor_y } => {
                let &Region { x, y, width, height, .. } = regions.iter().rfind(|it| split_id(&it.sprite) == id)?;
                let cut = Change::Cut([x, y, width, height], [divisor_x, divisor_y].map(|it| it.unwrap_or(1.0)));
                Some(Origin { file: resource.clone(), change: Some(cut) })
            }
            Self::PalettedPermutations { textures, palette_key, permutations, separator } => {
                textures.iter().find_map(|texture| {
                    let (_, base) = Some(split_id(texture)).filter(|base| base.0 == namespace)?;
                    let suffix = path.strip_prefix(base)?.strip_prefix(separator.as_deref().unwrap_or("_"))?;
                    let palettes = [palette_key, permutations.get(suffix)?].map(String::clone);
                    Some(Origin { file: texture.clone(), change: Some(Change::Recolour(palettes)) })
                })
            }
            Self::Unknown => None,
        }
    }
}

enum Source {
    Adds(Supply),
    Removes(Pattern),
}

/// The sources of one atlas. A later one wins.
#[derive(Default)]
pub struct Atlas(Vec<Source>);

impl Atlas {
    /// All of one folder, as the game's own definition begins.
    pub fn of_folder(folder: &str) -> Self {
        Self(vec![Source::Adds(Supply::Directory { source: folder.into(), prefix: format!("{folder}/") })])
    }

    pub fn parse(bytes: &[u8], allowance: &Allowance) -> Outcome<Self> {
        #[derive(Deserialize)]
        struct File {
            sources: Vec<Value>,
        }
        let source = |mut source: Value| -> Outcome<_> {
            let kind = source["type"].as_str().ok_or("a source has no type")?;
            match kind.strip_prefix("minecraft:").unwrap_or(kind).to_owned() {
                kind if kind == "filter" => Ok(Source::Removes(Pattern::new(&source["pattern"], allowance)?)),
                kind => {
                    source["type"] = kind.into();
                    Ok(Source::Adds(serde_json::from_value(source)?))
                }
            }
        };
        Ok(Self(json::parse::<File>(bytes, allowance)?.sources.into_iter().map(source).collect::<Outcome<_>>()?))
    }

    pub fn extend(&mut self, above: Self) {
        self.0.extend(above.0);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// What may give a texture, the winner first, and whether a filter then takes it away. A source counts only if
    /// its file exists.
    pub fn origins(&self, id: &str) -> Vec<(Origin, bool)> {
        let (id, mut is_removed) = (split_id(id), false);
        let origins = self.0.iter().rev().filter_map(|source| match source {
            Source::Adds(supply) => Some((supply.origin(id)?, is_removed)),
            Source::Removes(pattern) => {
                is_removed = is_removed || pattern.matches(id.0, id.1);
                None
            }
        });
        origins.collect()
    }
}

pub fn cut(sheet: &RgbaImage, region: [f64; 4], divisors: [f64; 2]) -> Outcome<RgbaImage> {
    let sides = [sheet.width(), sheet.height()];
    let [x, y, width, height] =
        [0, 1, 2, 3].map(|at| (region[at] * (f64::from(sides[at % 2]) / divisors[at % 2])).floor());
    let fits = |start: f64, length: f64, side: u32| start >= 0.0 && length >= 1.0 && start + length <= side.into();
    require!(fits(x, width, sides[0]) && fits(y, height, sides[1]), "an atlas cuts a region that it does not have");
    Ok(imageops::crop_imm(sheet, x as u32, y as u32, width as u32, height as u32).to_image())
}

pub fn recolour(mut image: RgbaImage, [from, to]: &[RgbaImage; 2]) -> Outcome<RgbaImage> {
    require!(from.len() == to.len(), "an atlas recolours it with palettes of different sizes");
    let pairs = from.pixels().zip(to.pixels()).filter(|(key, _)| key[3] > 0);
    let colours: HashMap<_, _> = pairs.map(|(key, colour)| (&key.0[..3], colour.0)).collect();
    for texel in image.pixels_mut() {
        if let Some(&[r, g, b, alpha]) = colours.get(&texel.0[..3]) {
            texel.0 = [r, g, b, (u32::from(texel[3]) * u32::from(alpha) / 255) as u8];
        }
    }
    Ok(image)
}
