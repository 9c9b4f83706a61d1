//! Finds a texture through the atlas definitions, and reads it from the first pack whose file is sound.

use std::path::PathBuf;

use image::RgbaImage;

use super::assets::Assets;
use super::atlas::{self, Atlas, Change, Origin};
use super::files::Kind;
use super::sprite::{Animation, Metadata, Sprite};
use crate::import::error::{Error, blaming, require};
use crate::import::state::split_id;
use crate::import::{limits, picture};

/// The atlases that models take textures from, each with the folder that it holds in any case.
const ATLASES: [(&str, &str); 2] = [("blocks", "block"), ("items", "item")];
/// What a look for a file costs, so that definitions cannot ask for them without end.
const SEARCH_BYTES: usize = 1024;

impl Assets {
    pub fn has_texture(&mut self, id: &str) -> Result<bool, Error> {
        Ok(self.origin(id)?.is_some())
    }

    /// A texture, and the file that it is from.
    pub fn sprite(&mut self, id: &str) -> Result<Option<(Sprite, PathBuf)>, Error> {
        let Some(Origin { file, change }) = self.origin(id)? else { return Ok(None) };
        let Some(change) = change else { return self.first(|assets, pack| assets.animated(pack, &file)) };
        let Some((sheet, path)) = self.image(&file)? else { return Ok(None) };
        let changed = match change {
            Change::Cut(region, divisors) => atlas::cut(&sheet, region, divisors),
            Change::Recolour([from, to]) => match [self.palette(&from)?, self.palette(&to)?] {
                [Some(from), Some(to)] => atlas::recolour(sheet, &[from, to]),
                _ => return Ok(None),
            },
        };
        self.forgive(blaming(&path, || Ok(Some((Sprite::new(changed?, None)?, path.clone())))))
    }

    /// The game's colour map of `grass` or `foliage`. A loose file of that name is a block's texture instead.
    pub fn colour_map(&mut self, name: &str) -> Result<Option<RgbaImage>, Error> {
        let id = format!("colormap/{name}");
        let map = self
            .first(|assets, pack| if assets.packs[pack].is_loose() { Ok(None) } else { assets.image_in(pack, &id) });
        Ok(map?.map(|(image, _)| image))
    }

    /// Since 26.3, their ids leave out their folder.
    fn palette(&mut self, id: &str) -> Result<Option<RgbaImage>, Error> {
        let (namespace, path) = split_id(id);
        let found = self.image(&format!("{namespace}:palettes/{path}"))?;
        Ok(if found.is_some() { found } else { self.image(id)? }.map(|(image, _)| image))
    }

    fn image(&mut self, id: &str) -> Result<Option<(RgbaImage, PathBuf)>, Error> {
        self.first(|assets, pack| assets.image_in(pack, id))
    }

    fn image_in(&mut self, pack: usize, id: &str) -> Result<Option<(RgbaImage, PathBuf)>, Error> {
        let asset = self.packs[pack].read(Kind::Texture, id, "png")?;
        asset.map(|asset| Ok((asset.decode(picture::decode)?, asset.path))).transpose()
    }

    fn animated(&mut self, pack: usize, id: &str) -> Result<Option<(Sprite, PathBuf)>, Error> {
        let Some((sheet, path)) = self.image_in(pack, id)? else { return Ok(None) };
        // A pack may animate a texture of one below it, but not of one above, nor in place of its own broken one.
        let read =
            |assets: &mut Self, pack: usize| assets.packs[pack].json::<Metadata>(Kind::Texture, id, "png.mcmeta");
        let lends = |assets: &Self, above: usize| {
            above < pack && !assets.packs[above].has(Kind::Texture, id, "png").unwrap_or(true)
        };
        let metadata =
            match self.first(|assets, above| if lends(assets, above) { read(assets, above) } else { Ok(None) })? {
                None => read(self, pack)?,
                above => above,
            };
        // Luanti says in code that a texture is a strip of frames, and by convention in its name.
        let is_strip = self.packs[pack].is_loose() && id.contains("animated");
        let animation = metadata.map_or(is_strip.then(Animation::of_strip), |file| file.animation);
        Ok(Some((blaming(&path, || Sprite::new(sheet, animation))?, path)))
    }

    /// A file that no atlas lists is still found under its own name, as it was before the game had definitions.
    fn origin(&mut self, id: &str) -> Result<Option<Origin>, Error> {
        if let Some(known) = self.textures.get(id) {
            return Ok(known.clone());
        }
        let mut origins = Vec::from_iter(self.atlases()?.iter().flat_map(|atlas| atlas.origins(id)));
        origins.push((Origin::whole(id), false));
        origins.dedup_by(|(later, _), (earlier, _)| split_id(&later.file) == split_id(&earlier.file));
        let mut found = None;
        for (origin, is_removed) in origins {
            blaming(id.as_ref(), || Ok(self.allowance.spend(SEARCH_BYTES)?))?;
            let has = |assets: &mut Self, pack: usize| assets.packs[pack].has(Kind::Texture, &origin.file, "png");
            if self.first(|assets, pack| Ok(has(assets, pack)?.then_some(())))?.is_some() {
                found = (!is_removed).then_some(origin);
                break;
            }
        }
        Ok(self.textures.entry(id.to_owned()).or_insert(found).clone())
    }

    fn atlases(&mut self) -> Result<&[Atlas], Error> {
        for (name, folder) in &ATLASES[self.atlases.len()..] {
            let mut atlas = Atlas::of_folder(folder);
            for pack in (0..self.packs.len()).rev() {
                let parse = |bytes: &[u8], allowance: &_| {
                    let (more, most) = (Atlas::parse(bytes, allowance)?, limits::ATLAS_SOURCES);
                    require!(atlas.len() + more.len() <= most, "with it, an atlas has more than {most} sources");
                    Ok(more)
                };
                let asset = self.packs[pack].read(Kind::Atlas, name, "json");
                let more = self.forgive(asset.and_then(|asset| asset.map(|asset| asset.decode(parse)).transpose()))?;
                atlas.extend(more.unwrap_or_default());
            }
            self.atlases.push(atlas);
        }
        Ok(&self.atlases)
    }
}
