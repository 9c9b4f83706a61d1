//! What one shadow map holds. It is a window on an endless plane of tiles, and wraps round, so a tile stays where it is
//! for as long as the window covers it.

use glam::{DVec2, I64Vec2};

use super::slant::Box2;

/// The side of a tile, in texels.
pub const TILE: u32 = 32;
/// How often a rectangle is halved to leave out tiles that need no drawing. Each piece costs a round of culling.
const MOST_HALVINGS: u32 = 3;

/// A rectangle of tiles, without its greatest row and column.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tiles {
    pub min: I64Vec2,
    pub end: I64Vec2,
}

impl Tiles {
    /// Those that a rectangle touches, where a texel has this size, with a margin of so many texels.
    pub fn touching([least, greatest]: Box2, texel: f64, margin: f64) -> Self {
        let tile = |at: DVec2| (at / f64::from(TILE)).floor().as_i64vec2();
        Self { min: tile(least / texel - margin), end: tile(greatest / texel + margin).saturating_add(I64Vec2::ONE) }
    }

    pub fn size(self) -> I64Vec2 {
        self.end.saturating_sub(self.min).max(I64Vec2::ZERO)
    }

    fn within(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), end: self.end.min(other.end) }
    }

    fn each(self) -> impl Iterator<Item = I64Vec2> {
        (self.min.y..self.end.y).flat_map(move |y| (self.min.x..self.end.x).map(move |x| I64Vec2::new(x, y)))
    }

    fn cut(self, axis: usize, at: i64) -> [Self; 2] {
        let (mut before, mut after) = (self, self);
        (before.end[axis], after.min[axis]) = (at.min(self.end[axis]), at.max(self.min[axis]));
        [before, after]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub enum State {
    Missing,
    /// It can be used for a few more frames.
    Stale,
    Current,
}

#[derive(Default)]
pub struct Map {
    /// In tiles.
    side: i64,
    /// A tile at the image's top left, less than a side before the window's least.
    origin: I64Vec2,
    window: I64Vec2,
    /// By their places in the image.
    states: Vec<State>,
}

impl Map {
    /// Empties it. A rectangle from `origin` on will not wrap.
    pub fn reset(&mut self, side: u32, origin: I64Vec2) {
        (self.side, self.origin, self.window) = ((side / TILE).into(), origin, origin);
        self.states.clear();
        self.states.resize((self.side * self.side) as usize, State::Missing);
    }

    /// Where a point, in texels of the plane, is in the image.
    pub fn texel_of(&self, point: DVec2) -> DVec2 {
        (point - self.origin.as_dvec2() * f64::from(TILE)).rem_euclid(DVec2::splat(self.side as f64 * f64::from(TILE)))
    }

    /// For a tile in the window.
    pub fn place_of(&self, tile: I64Vec2) -> I64Vec2 {
        (tile - self.origin).map(|place| if place < self.side { place } else { place - self.side })
    }

    /// Moves the window as little as will cover some tiles, which must fit it.
    pub fn cover(&mut self, needed: Tiles) {
        let (old, window) = (self.covered(), self.window.clamp(needed.end - self.side, needed.min));
        if std::mem::replace(&mut self.window, window) != window {
            self.origin = window - (window - self.origin).rem_euclid(I64Vec2::splat(self.side));
            for tile in self.covered().each().filter(|tile| tile.cmplt(old.min).any() || tile.cmpge(old.end).any()) {
                *self.state_mut(tile) = State::Missing;
            }
        }
    }

    pub fn spoil(&mut self, tiles: Tiles, state: State) {
        tiles.within(self.covered()).each().for_each(|tile| *self.state_mut(tile) = self.state(tile).min(state));
    }

    pub fn set_drawn(&mut self, tiles: Tiles) {
        tiles.each().for_each(|tile| *self.state_mut(tile) = State::Current);
    }

    pub fn has(&self, tiles: Tiles, state: State) -> bool {
        tiles.each().any(|tile| self.state(tile) == state)
    }

    /// Gives a few rectangles that do not wrap, and that hold each of the needed tiles that is in a state or a worse one.
    pub fn find(&self, needed: Tiles, state: State, found: &mut impl FnMut(Tiles)) {
        let wrap = needed.min - self.place_of(needed.min) + self.side;
        for piece in needed.cut(0, wrap.x).into_iter().flat_map(|half| half.cut(1, wrap.y)) {
            self.find_in(piece, state, MOST_HALVINGS, found);
        }
    }

    fn find_in(&self, tiles: Tiles, state: State, halvings: u32, found: &mut impl FnMut(Tiles)) {
        let (mut around, mut count) = (Tiles { min: tiles.end, end: tiles.min }, 0);
        for tile in tiles.each().filter(|&tile| self.state(tile) <= state) {
            (around.min, around.end, count) = (around.min.min(tile), around.end.max(tile + 1), count + 1);
        }
        let (size, axis) = (around.size(), around.size().max_position());
        if count > 0 && (halvings == 0 || 3 * count >= 2 * size.element_product()) {
            found(around);
        } else if count > 0 {
            let halves = around.cut(axis, around.min[axis] + size[axis] / 2);
            halves.into_iter().for_each(|half| self.find_in(half, state, halvings - 1, found));
        }
    }

    fn covered(&self) -> Tiles {
        Tiles { min: self.window, end: self.window + self.side }
    }

    fn index(&self, tile: I64Vec2) -> usize {
        self.place_of(tile).dot(I64Vec2::new(1, self.side)) as usize
    }

    fn state(&self, tile: I64Vec2) -> State {
        self.states[self.index(tile)]
    }

    fn state_mut(&mut self, tile: I64Vec2) -> &mut State {
        let index = self.index(tile);
        &mut self.states[index]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;

    /// The oracle is an image that remembers which tile was drawn where, and which version of it.
    #[test]
    fn every_needed_tile_is_in_its_place_and_up_to_date_and_a_still_window_draws_nothing() {
        let (mut random, mut map) = (fastrand::Rng::with_seed(16), Map::default());
        let (mut image, mut versions) = (HashMap::new(), HashMap::<I64Vec2, u32>::new());
        map.reset(8 * TILE, I64Vec2::new(-3, 5));
        let mut rectangle = || {
            let min = I64Vec2::new(random.i64(-9..9), random.i64(-9..9));
            Tiles { min, end: min + I64Vec2::new(random.i64(1..=8), random.i64(1..=8)) }
        };
        for _ in 0..500 {
            let (edited, needed, mut pieces) = (rectangle(), rectangle(), Vec::new());
            edited.each().for_each(|tile| *versions.entry(tile).or_default() += 1);
            map.spoil(edited, State::Missing);
            map.cover(needed);
            map.find(needed, State::Missing, &mut |piece| pieces.push(piece));
            for piece in pieces {
                let corner = map.place_of(piece.min);
                assert!((corner + piece.size()).max_element() <= 8, "it wraps");
                image
                    .extend(piece.each().map(|tile| (corner + tile - piece.min, (tile, versions.get(&tile).copied()))));
                map.set_drawn(piece);
            }
            assert!(needed.each().all(|tile| image[&map.place_of(tile)] == (tile, versions.get(&tile).copied())));
            map.find(needed, State::Stale, &mut |piece| panic!("{piece:?} would be drawn again"));
        }
    }
}
