//! Random numbers that depend on a place alone, so that chunks agree whichever is made first.

use ashvox::glam::IVec3;

/// A SplitMix64 stream.
#[derive(Clone, Copy)]
pub struct Dice(pub u64);

impl Dice {
    /// A stream of its own for a place.
    pub fn at(self, place: IVec3) -> Self {
        let fold = |dice: Self, coordinate: i32| Self(Self(dice.0 ^ u64::from(coordinate as u32)).bits());
        place.to_array().into_iter().fold(self, fold)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    /// From 0 up to 1.
    pub fn fraction(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.fraction() < probability
    }

    /// From `least` to `most`, both included.
    pub fn between(&mut self, least: i32, most: i32) -> i32 {
        least + (self.fraction() * (most - least + 1) as f32) as i32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0, choices.len() as i32 - 1) as usize]
    }
}
