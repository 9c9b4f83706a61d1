//! Built-in grass and leaves whose colour a biome decides.

use image::{Rgba, RgbaImage};

use super::paint::{Paint, Pattern, Sprite};
use super::shape::{self, Piece};
use crate::colour::{premultiply, unpremultiply};
use crate::error::{Error, Result};
use crate::geom::Face;
use crate::model::{Model, Surface};
use crate::registry::{Block, BlockState, RegistryBuilder};

/// The slot of the grass that hangs over the sides of turf, after those of the six faces.
const FRINGE: usize = Face::ALL.len();

/// A state's built-in shape, in the colour of its biome if it is one of the game's green plants.
pub(crate) fn shape_in_biomes(builder: &mut RegistryBuilder, state: &str) -> Result<Block> {
    let parsed = BlockState::parse(state);
    let (pieces, kind) = (shape::pieces(parsed), super::biome_tint(state));
    let (Some(kind), [piece], "minecraft") = (kind, &pieces[..], parsed.namespace) else {
        return super::shape(builder, state);
    };
    let tint = super::tint(state);
    let mut neutral = |name: String, image: RgbaImage| {
        builder.load_texture(&format!("builtin/{name}/over {tint:?}"), || Ok::<_, Error>(divided(image, tint)))
    };
    let block = match piece.paint.pattern {
        Pattern::Turf => {
            let top = piece.paint.on(Face::Up);
            let fringe = neutral(format!("fringe of {:?}", piece.paint), fringe(piece.paint))?;
            let top = neutral(format!("{top:?}"), top.image())?;
            let textures = super::textures(builder, piece)?.into_iter().chain([fringe]);
            let model = builder.load_model("builtin/turf", || Ok::<_, Error>(turf(piece)))?;
            Block::new(model, textures).face(Face::Up, top)
        }
        Pattern::Leaves | Pattern::Creeper | Pattern::Drawn(Sprite::Tuft | Sprite::Fern | Sprite::Stalks) => {
            let texture = neutral(format!("{:?}", piece.paint), piece.paint.image())?;
            super::textured(builder, state, texture)?
        }
        _ => return super::shape(builder, state),
    };
    Ok(block.tint(tint).biome_tint(kind))
}

/// The image that a tint multiplies back into this one.
fn divided(mut image: RgbaImage, [r, g, b]: [u8; 3]) -> RgbaImage {
    let tint = premultiply([r, g, b, 255]);
    for texel in image.pixels_mut() {
        let light = premultiply(texel.0) / tint;
        texel.0 = unpremultiply(light.min(glam::Vec4::splat(light.w)));
    }
    image
}

/// The texels of turf that are grass: those that change with the grass's colour.
fn fringe(paint: Paint) -> RgbaImage {
    let (image, other) = (paint.image(), Paint { accent: paint.accent ^ 0x808080, ..paint }.image());
    RgbaImage::from_fn(image.width(), image.height(), |x, y| {
        if image[(x, y)] == other[(x, y)] { Rgba([0; 4]) } else { image[(x, y)] }
    })
}

/// A cube that is tinted only on top, with a tinted fringe over each side.
fn turf(piece: &Piece) -> Model {
    let mut cube = piece.model();
    cube.quads.iter_mut().for_each(|quad| quad.surface.tinted = quad.surface.cull == Some(Face::Up));
    let sides = cube.quads.iter().filter(|quad| quad.surface.cull.is_some_and(|face| face.axis() != 1));
    let fringed = |model: Model, (corners, side)| model.quad(corners, Surface { slot: FRINGE, tinted: true, ..side });
    sides.map(|side| (side.corners, side.surface)).fold(cube.clone(), fringed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tint_restores_the_colour_that_it_was_divided_out_of() {
        let image = divided(RgbaImage::from_pixel(1, 1, Rgba([90, 160, 200, 255])), [140, 190, 80]);
        let restored = unpremultiply(premultiply(image[(0, 0)].0) * premultiply([140, 190, 80, 255]));
        assert_eq!(restored, [90, 160, 80, 255], "a channel cannot pass the tint's");
    }

    #[test]
    fn the_fringe_of_turf_is_its_grass_alone() {
        let fringe = fringe(shape::pieces(BlockState::parse("grass_block"))[0].paint);
        assert!((0..16).all(|x| fringe[(x, 0)][3] == 255 && fringe[(x, 15)][3] == 0));
    }
}
