//! How blocks look in the coarse levels of detail: small things go, and leaves close.

use super::looks::BlockLooks;
use super::{Class, Look, Looks, Optics, Part, Table};
use crate::layout::SHAPE_PADDING;
use crate::model::Cover;

/// A block that covers less of its cell than this, seen from above, would be a ghost if it were stretched.
const LEAST_COVER: f32 = 0.5;

/// What a block counts as when four cells become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bulk {
    /// It is not drawn from afar.
    None,
    /// Only its light shows.
    Lamp,
    /// It lies on things or grows on them, as snow and leaves do.
    Loose,
    Fluid,
    /// It is built with, and can be seen past: glass, stairs or a slab.
    Wall,
    Solid,
}

/// What baking has found out about a variant of a block.
pub struct Silhouette {
    /// How much of the cell it covers from above.
    pub cover: f32,
    /// For leaves: the same faces without their holes.
    pub closed: Option<Look>,
}

/// Adds the looks of the coarse levels and the bulk for each block that lacks them, and has `silhouettes`.
///
/// A block keeps the variants that it has silhouettes for. Unless they differ in colour, one is enough, and its faces
/// then merge.
pub fn coarsen(fine: &Looks, silhouettes: Vec<Vec<Silhouette>>, coarse: &mut Looks, bulks: &mut Vec<Bulk>) {
    (coarse.fluids, coarse.biomes) = (fine.fluids.clone(), fine.biomes.clone());
    for (block, silhouettes) in fine.blocks.iter_from(bulks.len()).zip(silhouettes) {
        let (first, is_closed) = (coarse.looks.len(), silhouettes[0].closed.is_some());
        let mut is_drawn = false;
        for (look, silhouette) in fine.looks[block.variants.clone()].iter().zip(silhouettes) {
            let kept = from_afar(fine, look, silhouette, &mut coarse.parts);
            is_drawn |= kept.is_some();
            coarse.looks.push(Look {
                family: look.family,
                weight_so_far: look.weight_so_far,
                ..kept.unwrap_or_default()
            });
        }
        let height = block.bounding_box.map_or(0.0, |[least, greatest]| greatest.y - least.y);
        let (class, bulk) = match block.fluid {
            None if coarse.looks.iter_from(first).all(Look::is_cube) => {
                (Class::Cube, if is_closed { Bulk::Loose } else { Bulk::Solid })
            }
            _ if is_drawn && height >= 0.5 => (Class::Other, Bulk::Wall),
            Some(_) => (Class::Other, Bulk::Fluid),
            None if is_drawn => (Class::Other, Bulk::Loose),
            None => (Class::Empty, if block.glow.is_some() { Bulk::Lamp } else { Bulk::None }),
        };
        let optics = match block.fluid {
            _ if is_drawn => block.optics,
            Some(_) => Optics::Shading,
            None => Optics::Clear,
        };
        coarse.blocks.push(BlockLooks { class, optics, variants: first..coarse.looks.len(), spots: None, ..*block });
        bulks.push(bulk);
    }
}

/// `None` if it is too small to keep. A cube loses its overlays, and any block what sticks out of its cell.
fn from_afar(
    fine: &Looks,
    look: &Look,
    Silhouette { cover, closed }: Silhouette,
    parts: &mut Table<Part>,
) -> Option<Look> {
    let (look, first) = (closed.unwrap_or_else(|| look.clone()), parts.len());
    let bare = Look { parts: first..first, ..look };
    if bare.is_cube() {
        return Some(bare);
    }
    (cover >= LEAST_COVER || look.opaque.contains(&Cover::FULL)).then(|| {
        parts.extend(fine.parts[look.parts].iter().copied().filter(|part| SHAPE_PADDING.get(part.instance.shape) <= 1));
        Look { parts: first..parts.len(), ..bare }
    })
}
