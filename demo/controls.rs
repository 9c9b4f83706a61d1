//! What each key and button does.

use std::collections::HashSet;

use ashvox::glam::{DVec2, DVec3};
use winit::event::MouseButton;
use winit::keyboard::KeyCode as Key;

use crate::player::Intent;

pub const HELP: &str = "\
Mouse, arrows  look
W A S D        move (Ctrl: fast)
Space, Shift   jump or rise, sink
F              fly or walk
E              steer the ship
Left (hold)    dig
Right          place
Middle, Q      pick
1-9, wheel     choose a block
Tab            more blocks
- +            render distance
[ ]            time of day
F2             screenshot
F4             export edits
F1, F3         help, statistics
Esc            free mouse, quit";

const SLOT_KEYS: [Key; 9] = {
    use Key::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]
};

/// What a single press asks for.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Break,
    Place,
    Pick,
    Choose(usize),
    Scroll(isize),
    MoreBlocks,
    Fly,
    Steer,
    Nearer,
    Further,
    Export,
    Screenshot,
    Help,
    Statistics,
    Leave,
}

impl Action {
    pub fn of_key(key: Key, repeat: bool) -> Option<Self> {
        Some(match key {
            Key::Minus | Key::NumpadSubtract => Self::Nearer,
            Key::Equal | Key::NumpadAdd => Self::Further,
            _ if repeat => return None,
            Key::KeyQ => Self::Pick,
            Key::Tab => Self::MoreBlocks,
            Key::KeyF => Self::Fly,
            Key::KeyE => Self::Steer,
            Key::F1 => Self::Help,
            Key::F2 => Self::Screenshot,
            Key::F3 => Self::Statistics,
            Key::F4 => Self::Export,
            Key::Escape => Self::Leave,
            _ => Self::Choose(SLOT_KEYS.iter().position(|&digit| digit == key)?),
        })
    }

    pub fn of_button(button: MouseButton) -> Option<Self> {
        match button {
            MouseButton::Left => Some(Self::Break),
            MouseButton::Right => Some(Self::Place),
            MouseButton::Middle => Some(Self::Pick),
            _ => None,
        }
    }
}

/// The keys that count as held in this frame: a tap between two frames counts for one.
#[derive(Default)]
pub struct Keys {
    /// Whether the left button is down.
    pub is_digging: bool,
    down: HashSet<Key>,
    tapped: HashSet<Key>,
}

impl Keys {
    pub fn set(&mut self, key: Key, down: bool) {
        if down {
            self.down.insert(key);
            self.tapped.insert(key);
        } else {
            self.down.remove(&key);
        }
    }

    pub fn end_frame(&mut self) {
        self.tapped.clear();
    }

    pub fn intent(&self) -> Intent {
        let pairs = [[Key::KeyA, Key::KeyD], [Key::ShiftLeft, Key::Space], [Key::KeyW, Key::KeyS]];
        Intent { motion: DVec3::from(pairs.map(|pair| self.axis(pair))), hurry: self.holds(Key::ControlLeft) }
    }

    /// Right and down, each from -1 to 1.
    pub fn turning(&self) -> DVec2 {
        DVec2::new(self.axis([Key::ArrowLeft, Key::ArrowRight]), self.axis([Key::ArrowUp, Key::ArrowDown]))
    }

    /// Earlier or later, from -1 to 1.
    pub fn winding(&self) -> f64 {
        self.axis([Key::BracketLeft, Key::BracketRight])
    }

    fn holds(&self, key: Key) -> bool {
        self.down.contains(&key) || self.tapped.contains(&key)
    }

    fn axis(&self, [less, more]: [Key; 2]) -> f64 {
        f64::from(self.holds(more)) - f64::from(self.holds(less))
    }
}
