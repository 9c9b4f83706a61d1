//! Atlases against a plain model, and their errors.

use ashvox::atlas::{AtlasId, AtlasOptions, Atlases, ImageId, Placement, Usage};
use ashvox::glam::UVec2;
use ashvox::image::{RgbaImage, imageops};
use ashvox::{Error, Result};
use fastrand::Rng;

use crate::support::*;

pub const MAX_SIDE: u32 = 64;

/// A set of atlases beside a list of what it should hold.
pub struct Modelled {
    pub atlases: Atlases,
    /// A deallocated image has no pixels.
    pub images: Vec<(ImageId, Option<RgbaImage>)>,
    named: Vec<(AtlasId, AtlasOptions)>,
    freed: Vec<ImageId>,
}

impl Modelled {
    pub fn new() -> Self {
        Self { atlases: Atlases::with_max_side(MAX_SIDE), images: Vec::new(), named: Vec::new(), freed: Vec::new() }
    }

    /// Does one thing at random to both.
    pub fn step(&mut self, random: &mut Rng) {
        let Self { atlases, images, named, freed } = self;
        let picked = random.choice(0..images.len());
        match (random.u8(..40), picked) {
            (0, _) if named.len() < 4 => {
                let size = UVec2::new(4 << random.u8(..5), 4 << random.u8(..5));
                let options = AtlasOptions { size, fixed: random.bool() };
                named.push((atlases.create_atlas("level", options).unwrap(), options));
            }
            (1, _) if named.len() > 2 => {
                let (atlas, _) = named.swap_remove(random.usize(..named.len()));
                atlases.free_atlas(atlas).unwrap();
                freed.extend(images.extract_if(.., |(image, _)| image.atlas() == atlas).map(|(image, _)| image));
            }
            (2..=3, Some(index)) => {
                let atlas = images[index].0.atlas();
                let before = atlases.usage(atlas).unwrap().wasted_bytes;
                atlases.compact(atlas).unwrap();
                assert!(atlases.usage(atlas).unwrap().wasted_bytes <= before);
            }
            (4..=12, Some(index)) => {
                freed.push(images.swap_remove(index).0);
                atlases.free(freed[freed.len() - 1]).unwrap();
            }
            (13..=15, Some(index)) => {
                atlases.deallocate(images[index].0).unwrap();
                images[index].1 = None;
            }
            (16..=24, Some(index)) => {
                let (image, pixels) = &mut images[index];
                let size = size_up_to(random, 24).min(image.size());
                let corner = (image.size() - size).map(|slack| slack / 2);
                let patch = noise(random, size);
                if unless_full(atlases.write(*image, corner, &patch), pixels.is_none()).is_some() {
                    let pixels = pixels.get_or_insert_with(|| RgbaImage::new(image.size().x, image.size().y));
                    imageops::replace(pixels, &patch, corner.x.into(), corner.y.into());
                }
            }
            _ => {
                let places = named.iter().map(|&(atlas, _)| atlas.into());
                let places: Vec<_> =
                    places.chain([Placement::Automatic, Placement::Automatic, Placement::Unmanaged]).collect();
                let (place, size) = (random.choice(places).unwrap(), size_up_to(random, 24));
                let pixels = noise(random, size);
                let added = unless_full(atlases.add_to(place, pixels.clone()), matches!(place, Placement::Named(_)));
                images.extend(added.map(|image| (image, Some(pixels))));
            }
        }
    }

    fn check(&self) {
        for (image, pixels) in &self.images {
            let clear = RgbaImage::new(image.size().x, image.size().y);
            assert_eq!(&self.atlases.read(*image).unwrap(), pixels.as_ref().unwrap_or(&clear));
        }
        assert!(self.freed.iter().all(|&image| !self.atlases.contains(image) && self.atlases.read(image).is_err()));
        for usage in self.atlases.ids().map(|atlas| self.atlases.usage(atlas).unwrap()) {
            let on_it = self.images.iter().filter(|(image, _)| image.atlas() == usage.atlas);
            let bytes: Vec<_> = on_it.clone().filter_map(|(_, pixels)| Some(pixels.as_ref()?.len() as u64)).collect();
            assert_eq!((usage.images, usage.used_bytes), (bytes.len(), bytes.iter().sum()));
            let texture = if bytes.is_empty() { 0 } else { 4 * u64::from(usage.size.element_product()) };
            assert!(usage.used_bytes + usage.wasted_bytes == texture && usage.size.max_element() <= MAX_SIDE);
            match self.named.iter().find(|(atlas, _)| *atlas == usage.atlas) {
                Some((_, options)) if options.fixed || bytes.is_empty() => assert_eq!(usage.size, options.size),
                Some((_, options)) => assert!(usage.size.cmpge(options.size).all()),
                None => assert!(on_it.count() > 0),
            }
        }
    }
}

fn unless_full<T>(result: Result<T>, may_be_full: bool) -> Option<T> {
    result.inspect_err(|error| assert!(may_be_full && matches!(error, Error::Limit(_)), "{error}")).ok()
}

#[test]
fn random_operations_agree_with_a_plain_model() {
    for seed in 0..20 {
        let (random, mut model) = (&mut Rng::with_seed(seed), Modelled::new());
        for _ in 0..500 {
            model.step(random);
            model.check();
        }
    }
}

#[test]
fn freed_room_is_reused_and_compaction_shrinks() {
    let (random, mut atlases) = (&mut Rng::with_seed(1), Atlases::new());
    let atlas = atlases.create_atlas("churn", options(16, false)).unwrap();
    let mut images = Vec::new();
    for _ in 0..10_000 {
        images.push(atlases.add_to(atlas, plain(size_up_to(random, 32).into(), RED)).unwrap());
        if images.len() > 100 {
            atlases.free(images.swap_remove(random.usize(..images.len()))).unwrap();
        }
    }
    // A hundred such images fill about two fifths of this.
    assert!(atlases.usage(atlas).unwrap().size.element_product() <= 256 * 256);
    images.drain(1..).for_each(|image| atlases.free(image).unwrap());
    atlases.compact(atlas).unwrap();
    assert!(atlases.usage(atlas).unwrap().size.max_element() <= 32 && atlases.contains(images[0]));
}

#[test]
fn a_fixed_atlas_fills_to_the_last_texel_and_joins_its_holes() {
    let mut atlases = Atlases::new();
    let atlas = atlases.create_atlas("icons", options(32, true)).unwrap();
    let tiles: Vec<_> = (0..16).map(|_| atlases.add_to(atlas, plain([8, 8], RED)).unwrap()).collect();
    assert!(atlases.add_to(atlas, plain([1, 1], RED)).unwrap_err().to_string().contains("icons"));
    [0, 6, 9, 15].into_iter().for_each(|index| atlases.deallocate(tiles[index]).unwrap());
    atlases.add_to(atlas, plain([16, 16], GREEN)).unwrap();
    assert_eq!(atlases.usage(atlas).unwrap().wasted_bytes, 0);
    assert!(matches!(atlases.write(tiles[0], [0, 0], &plain([1, 1], RED)), Err(Error::Limit(_))));
}

#[test]
fn bad_sizes_and_handles_are_errors() {
    let (mut atlases, mut other) = (Atlases::with_max_side(100), Atlases::new());
    assert!([0, 48, 128].into_iter().all(|side| atlases.create_atlas("bad", options(side, false)).is_err()));
    for place in [Placement::Automatic, Placement::Unmanaged] {
        assert!(matches!(atlases.add_to(place, plain([65, 1], RED)), Err(Error::Limit(_))));
        assert!(matches!(atlases.add_to(place, plain([0, 1], RED)), Err(Error::Invalid(_))));
        let image = atlases.add_to(place, plain([64, 2], RED)).unwrap();
        assert!(
            atlases.free_atlas(image.atlas()).is_err() && atlases.add_to(image.atlas(), plain([1, 1], RED)).is_err()
        );
        assert!([[0, 2], [u32::MAX, 0]].into_iter().all(|at| atlases.write(image, at, &plain([1, 1], RED)).is_err()));
        other.add_to(place, plain([64, 2], RED)).unwrap();
        assert!(other.read(image).is_err() && other.free(image).is_err() && other.compact(image.atlas()).is_err());
    }
    let level = atlases.create_atlas("level", options(8, false)).unwrap();
    let image = atlases.add_to(level, plain([1, 1], RED)).unwrap();
    atlases.free_atlas(level).unwrap();
    assert!(atlases.free_atlas(level).is_err() && atlases.add_to(level, plain([1, 1], RED)).is_err());
    assert!(atlases.deallocate(image).is_err() && atlases.write(image, [0, 0], &plain([1, 1], RED)).is_err());
}

#[test]
fn the_automatic_atlas_stays_half_full_under_churn() {
    let (random, mut atlases, mut images) = (&mut Rng::with_seed(1), Atlases::with_max_side(256), Vec::new());
    for _ in 0..20_000 {
        images.push(atlases.add(plain(size_up_to(random, 24).into(), RED)).unwrap());
        if images.len() > 2000 {
            atlases.free(images.swap_remove(random.usize(..images.len()))).unwrap();
        }
    }
    let usages = Vec::from_iter(atlases.ids().map(|atlas| atlases.usage(atlas).unwrap()));
    let [used, wasted] = [|usage: &Usage| usage.used_bytes, |usage: &Usage| usage.wasted_bytes]
        .map(|bytes| usages.iter().map(bytes).sum::<u64>());
    assert!(usages.len() > 4 && wasted < used, "{usages:?}");
}
