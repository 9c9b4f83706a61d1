//! Decides which parts of a view's shadow maps a frame draws.
//!
//! The maps are kept from frame to frame. A frame draws the tiles that have come into use, and those that an edit or a
//! body has touched. A game's frame lets the rest wait its turn: a sun that has moved a little, and chunks that have
//! loaded or changed their level of detail.

mod ladder;
mod map;
mod reach;
mod slant;

use glam::{DVec3, Mat4, UVec2};

use crate::frame::{Exposure, Frame, Lens, Viewport};
use crate::geom::Bounds;
use crate::layout::ShadowMaps;
use ladder::{Demand, Ladder, map_bytes};
use map::{Map, State, TILE, Tiles};
use reach::{NOWHERE, Reach, box_of, is_empty};
pub use slant::Box3;
use slant::{Depths, Slant};

/// A light that is further than this from a map's, in radians, has jumped, and the map does not wait its turn.
const JUMP: f64 = 0.1;
/// How many frames stale tiles wait before they ask for a turn, so that several changes share one.
const PATIENCE: u32 = 12;
/// How much coarser the maps of a still's sky are. Its many shadows blur one another.
const SKY_BLUR: f64 = 2.0;
/// Texels up to this size, in blocks, let no light through a wall.
const TRUSTED_TEXEL: f32 = 0.5;

/// Where the resident geometry has changed in the latest frame.
#[derive(Default)]
pub struct Changes {
    pub boxes: Vec<Box3>,
    /// Whether blocks were edited, and whether all that was resident went.
    pub has_edits: bool,
    pub is_total: bool,
}

impl Changes {
    pub fn add_chunks(&mut self, chunks: Bounds) {
        self.boxes.extend((!chunks.is_empty()).then(|| box_of(chunks)));
    }
}

/// A rectangle of a map that is to be drawn.
#[derive(Clone, Copy)]
pub struct Redraw {
    pub layer: usize,
    pub is_of_bodies: bool,
    pub viewport: Viewport,
    pub clip_from_eye: Mat4,
    pub light: DVec3,
    /// In blocks.
    pub texel: f32,
    cascade: usize,
    tiles: Tiles,
}

/// The side of the maps, and how many there are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MapsSize {
    pub side: u32,
    pub layers: usize,
}

impl MapsSize {
    pub fn bytes(self) -> u64 {
        map_bytes(self.side) * self.layers as u64
    }
}

#[derive(Default)]
struct Cascade {
    /// `None` if its maps hold nothing.
    slant: Option<Slant>,
    /// Of the blocks, and of the bodies.
    maps: [Map; 2],
    needed: Tiles,
    /// For how many frames it has been behind.
    waited: u32,
}

#[derive(Default)]
pub struct Shadows {
    pub size: MapsSize,
    pub redraws: Vec<Redraw>,
    ladder: Ladder,
    depths: Depths,
    cascades: Vec<Cascade>,
    /// The latest frame's. `None` if nothing could cast a shadow.
    shot: Option<Shot>,
    /// Those of the latest frame that was planned.
    chunks: Option<Bounds>,
    bodies: Option<Box3>,
}

#[derive(Clone, Copy)]
struct Shot {
    reach: Reach,
    lens: Lens,
    slant: Slant,
    is_exact: bool,
    has_bodies: bool,
}

impl Shadows {
    /// Chooses the cascades and the size of their maps. With `is_exact`, the picture owes nothing to earlier ones.
    pub fn fit(&mut self, frame: &Frame, size: UVec2, is_exact: bool, most_bytes: u64) {
        let (light, is_exact) = (frame.daylight().light.as_dvec3(), is_exact || frame.exposure.is_some());
        let (reach, lens, has_bodies) = (Reach::of(frame, light), Lens::of(frame, size), frame.bodies.is_some());
        let slant = Slant::new(light, if is_exact { DVec3::ZERO } else { reach.eye });
        self.shot = (!is_empty(reach.casters)).then_some(Shot { reach, lens, slant, is_exact, has_bodies });
        let blur = if frame.exposure.is_some_and(Exposure::is_of_the_sky) { SKY_BLUR } else { 1.0 };
        let maps_per_cascade = 1 + usize::from(has_bodies);
        let demand = Demand { reach: &reach, lens, slant, is_exact, blur, maps_per_cascade, most_bytes };
        let (ladder, side) = self.shot.map_or((Ladder::default(), TILE), |_| Ladder::choose(demand));

        let needed = MapsSize { side, layers: ladder.count.max(1) * maps_per_cascade };
        let grown = MapsSize { side: side.max(self.size.side), layers: needed.layers.max(self.size.layers) };
        let size = if grown.bytes() <= most_bytes { grown } else { needed };
        let keeps_depths = self.depths.suits(light, reach.receivers());
        if size != self.size || !ladder.agrees_with(self.ladder) || !keeps_depths {
            self.cascades.clear();
        }
        if !keeps_depths && self.shot.is_some() {
            self.depths = Depths::new(light, reach.receivers());
        }
        (self.size, self.ladder) = (size, ladder);
        self.cascades.resize_with(ladder.count, Cascade::default);
    }

    /// After the scene's update: lists the [`Self::redraws`]. `chunks` are those in range that may hold a block.
    pub fn plan(&mut self, changes: &Changes, chunks: Bounds) {
        self.redraws.clear();
        let Some(shot) = self.shot else { return };
        self.follow(shot, changes, chunks);
        let is_due = |cascade: &Cascade| cascade.waited >= PATIENCE || cascade.lags(shot);
        let turn = (0..self.cascades.len())
            .filter(|&index| is_due(&self.cascades[index]))
            .max_by_key(|&index| self.cascades[index].waited);
        for index in 0..self.cascades.len() {
            self.plan_cascade(index, shot, shot.is_exact || turn == Some(index));
        }
    }

    /// Says that the redraws have been recorded.
    pub fn set_drawn(&mut self) {
        for redraw in &self.redraws {
            self.cascades[redraw.cascade].maps[usize::from(redraw.is_of_bodies)].set_drawn(redraw.tiles);
        }
    }

    /// The box around all that casts a shadow, from the eye.
    pub fn casters(&self) -> Option<Box3> {
        self.shot.map(|Shot { reach, .. }| reach.casters.map(|corner| corner - reach.eye))
    }

    /// `is_whole` says whether the range leaves out nothing of the world.
    pub fn uniforms(&self, is_whole: bool) -> ShadowMaps {
        let eye = self.shot.map_or(DVec3::ZERO, |shot| shot.reach.eye);
        let mut uniforms = ShadowMaps {
            depth: self.depths.seen_from(eye),
            first_texel: self.ladder.texel(0) as f32,
            first_reach: self.ladder.first_reach(),
            last_cascade: self.cascades.len().saturating_sub(1) as i32,
            axis: self.depths.axis as u32,
            step: (self.size.side as f32).recip(),
            body_layer: self.body_layer() as f32,
            trusted_texel: if is_whole { TRUSTED_TEXEL } else { 0.0 },
            ..ShadowMaps::default()
        };
        for (index, Cascade { slant, maps, .. }) in self.cascades.iter().enumerate() {
            if let Some(slant) = slant {
                let (slopes, at) = (slant.slopes(), maps[0].texel_of(slant.flatten(eye) / self.ladder.texel(index)));
                uniforms.cascades[index] = [slopes.x, slopes.y, at.x, at.y].map(|value| value as f32);
            }
        }
        uniforms
    }

    fn body_layer(&self) -> usize {
        self.size.layers / 2
    }

    /// Marks what has changed under the maps.
    fn follow(&mut self, shot: Shot, changes: &Changes, chunks: Bounds) {
        let bodies = shot.has_bodies.then_some(shot.reach.bodies);
        let (old_chunks, old_bodies) = (self.chunks.replace(chunks), std::mem::replace(&mut self.bodies, bodies));
        if changes.is_total || old_bodies.is_some() != bodies.is_some() {
            self.cascades.iter_mut().for_each(|cascade| cascade.slant = None);
        }
        let in_or_out = old_chunks.into_iter().flat_map(|old| old.without(chunks).chain(chunks.without(old)));
        let of_blocks = changes.boxes.iter().copied().chain(in_or_out.map(box_of));
        let state = if changes.has_edits || shot.is_exact { State::Missing } else { State::Stale };
        let of_bodies = [old_bodies, bodies].map(|bounds| (1, bounds.unwrap_or(NOWHERE), State::Missing));
        let spoiled =
            of_blocks.map(|bounds| (0, bounds, state)).chain(of_bodies).filter(|spoiled| !is_empty(spoiled.1));
        for (index, cascade) in self.cascades.iter_mut().enumerate() {
            let Some(slant) = cascade.slant else { continue };
            for (map, bounds, state) in spoiled.clone() {
                cascade.maps[map]
                    .spoil(Tiles::touching(slant.flatten_box(bounds), self.ladder.texel(index), 1.0), state);
            }
        }
    }

    fn plan_cascade(&mut self, index: usize, shot: Shot, has_turn: bool) {
        let (ladder, side, body_layer) = (self.ladder, self.size.side, self.body_layer());
        let (cascade, needed) =
            (&mut self.cascades[index], |slant| ladder.needed(index, &shot.reach, shot.lens, slant));
        let may_stay = |old: &Slant| match shot.is_exact {
            true => *old == shot.slant,
            false => old.light == shot.slant.light || !has_turn && old.light.distance(shot.slant.light) < JUMP,
        };
        let kept = cascade.slant.filter(may_stay).map(|old| (old, needed(old)));
        let kept = kept.filter(|(_, needed)| needed.size().max_element() <= (side / TILE).into());
        let (slant, needed) = kept.unwrap_or_else(|| (shot.slant, needed(shot.slant)));
        if kept.is_none() {
            cascade.maps.iter_mut().for_each(|map| map.reset(side, needed.min));
        }
        (cascade.slant, cascade.needed) = (Some(slant), needed);

        let (texel, state) = (ladder.texel(index), if has_turn { State::Stale } else { State::Missing });
        let maps = cascade.maps.iter_mut().zip([false, true]).take(1 + usize::from(shot.has_bodies));
        for (map, is_of_bodies) in maps.filter(|_| needed != Tiles::default()) {
            map.cover(needed);
            map.find(needed, state, &mut |tiles| {
                let rectangle = [tiles.min, tiles.end].map(|tile| tile.as_dvec2() * f64::from(TILE) * texel);
                let [origin, size] = [map.place_of(tiles.min), tiles.size()].map(|tiles| tiles.as_uvec2() * TILE);
                self.redraws.push(Redraw {
                    layer: index + if is_of_bodies { body_layer } else { 0 },
                    is_of_bodies,
                    viewport: Viewport { origin, size },
                    clip_from_eye: slant.clip_from_eye(shot.reach.eye, rectangle, self.depths).as_mat4(),
                    light: slant.light,
                    texel: texel as f32,
                    cascade: index,
                    tiles,
                });
            });
        }
        let is_behind = !has_turn && (cascade.lags(shot) || cascade.maps[0].has(needed, State::Stale));
        cascade.waited = if is_behind { cascade.waited + 1 } else { 0 };
    }
}

impl Cascade {
    fn lags(&self, shot: Shot) -> bool {
        self.needed != Tiles::default() && self.slant.is_some_and(|slant| slant.light != shot.slant.light)
    }
}
