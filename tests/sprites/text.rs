//! Text against the font crate's own layout.

use ashvox::atlas::{Atlases, Placement};
use ashvox::glam::Vec2;
use ashvox::image::{RgbaImage, imageops};
use ashvox::sprite::{Batcher, Font, Layer, Text};
use ashvox::{Background, Frame, Headless};
use fontdue::layout::{CoordinateSystem, Layout, TextStyle};

use crate::counting::allocations;
use crate::support::*;

const SIZE: [u32; 2] = [100, 100];

fn coverage(target: &mut Headless, font: &mut Font, atlases: &mut Atlases, text: Text) -> RgbaImage {
    let mut batcher = Batcher::new(100).unwrap();
    font.add_text(atlases, &mut batcher, text).unwrap();
    let layers = [Layer::screen(batcher.build().unwrap())];
    let mut frame = Frame::of_sprites(atlases, &layers);
    frame.settings.background = Background::Colour([0; 4]);
    target.render(&frame).unwrap()
}

#[test]
fn glyphs_stand_where_the_font_crate_lays_them_and_turn_as_one() {
    // At this size Hack advances by whole pixels, so the two ways of rounding agree.
    let (size, string) = (12.0 * 2048.0 / 1233.0 - 1e-4, "Ag j\nq, é");
    let face = fontdue::Font::from_bytes(
        epaint_default_fonts::HACK_REGULAR,
        fontdue::FontSettings { scale: size, ..Default::default() },
    )
    .unwrap();
    let mut layout = Layout::new(CoordinateSystem::PositiveYDown);
    layout.append(&[&face], &TextStyle::new(string, size, 0));
    let mut expected = vec![0; 100 * 100];
    for glyph in layout.glyphs().iter().filter(|glyph| glyph.width > 0) {
        for (at, alpha) in face.rasterize_config(glyph.key).1.into_iter().enumerate() {
            expected[(10 + glyph.y as usize + at / glyph.width) * 100 + 10 + glyph.x as usize + at % glyph.width] |=
                alpha;
        }
    }

    let (mut font, mut atlases) = (Font::built_in(size).unwrap(), Atlases::new());
    assert_eq!(font.measure(string), Vec2::new(48.0, 2.0 * font.line_height()));
    with_target(SIZE, |_, target| {
        let mut draw = |text| coverage(target, &mut font, &mut atlases, text);
        let alphas: Vec<_> = draw(Text::new(string, [10.0, 10.0])).pixels().map(|pixel| pixel[3]).collect();
        assert!(alphas.contains(&255) && alphas == expected);
        let centred = Text { anchor: Vec2::splat(0.5), ..Text::new(string, [50.0, 50.0]) };
        assert!(draw(Text { rotation: std::f32::consts::FRAC_PI_2, ..centred }) == imageops::rotate90(&draw(centred)));
    });
}

#[test]
fn glyphs_are_made_once_and_again_after_they_are_freed() {
    let (mut font, mut atlases, mut batcher) =
        (Font::built_in(14.0).unwrap(), Atlases::new(), Batcher::new(99).unwrap());
    for _ in 0..2 {
        let mut add = || font.add_text(&mut atlases, &mut batcher, Text::new("a b\ta", [0.0; 2])).unwrap();
        assert!(allocations(&mut add) > 0 && allocations(&mut add) == 0);
        assert_eq!(atlases.ids().map(|atlas| atlases.usage(atlas).unwrap().images).sum::<usize>(), 2);
        font.free_glyphs(&mut atlases);
        assert_eq!(atlases.ids().count(), 0);
    }
    assert!(Font::from_bytes(b"not a font", 14.0).is_err() && Font::built_in(f32::NAN).is_err());
}

#[test]
fn glyphs_go_where_the_font_is_placed_and_are_freed_with_that_atlas() {
    let (mut atlases, mut batcher) = (Atlases::new(), Batcher::new(9).unwrap());
    let menu = atlases.create_atlas("menu", options(64, true)).unwrap();
    let (mut font, text) = (Font::built_in(14.0).unwrap().with_placement(menu), Text::new("abba", [0.0; 2]));
    font.add_text(&mut atlases, &mut batcher, text).unwrap();
    assert!(atlases.ids().eq([menu]) && atlases.usage(menu).unwrap().images == 2);

    atlases.free_atlas(menu).unwrap();
    assert!(matches!(font.add_text(&mut atlases, &mut batcher, text), Err(ashvox::Error::Invalid(_))));
    font.with_placement(Placement::Unmanaged).add_text(&mut atlases, &mut batcher, text).unwrap();
    assert_eq!((atlases.ids().count(), batcher.len()), (2, 8));
}
