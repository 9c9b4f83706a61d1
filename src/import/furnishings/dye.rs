//! The sixteen dyes.

use serde::{Deserialize, Serialize};

use crate::builtin::channels;

/// By number: the name, the colour of cloth and the colour of a sign's text.
const DYES: [(&str, u32, u32); 16] = [
    ("white", 0xf9fffe, 0xffffff),
    ("orange", 0xf9801d, 0xff681f),
    ("magenta", 0xc74ebd, 0xff00ff),
    ("light_blue", 0x3ab3da, 0x9ac0cd),
    ("yellow", 0xfed83d, 0xffff00),
    ("lime", 0x80c71f, 0xbfff00),
    ("pink", 0xf38baa, 0xff69b4),
    ("gray", 0x474f52, 0x808080),
    ("light_gray", 0x9d9d97, 0xd3d3d3),
    ("cyan", 0x169c9c, 0x00ffff),
    ("purple", 0x8932b8, 0xa020f0),
    ("blue", 0x3c44aa, 0x0000ff),
    ("brown", 0x835432, 0x8b4513),
    ("green", 0x5e7c16, 0x00ff00),
    ("red", 0xb02e26, 0xff0000),
    ("black", 0x1d1d21, 0x000000),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub struct Dye(usize);

impl Dye {
    pub const WHITE: Self = Self(0);
    pub const BLACK: Self = Self(15);

    pub fn named(name: &str) -> Option<Self> {
        DYES.iter().position(|dye| dye.0 == name).map(Self)
    }

    pub fn numbered(number: i32) -> Self {
        Self(number as usize % DYES.len())
    }

    pub fn cloth(self) -> [u8; 3] {
        channels(DYES[self.0].1)
    }

    pub fn ink(self) -> [u8; 3] {
        channels(DYES[self.0].2)
    }
}

impl From<Dye> for &str {
    fn from(dye: Dye) -> Self {
        DYES[dye.0].0
    }
}

impl TryFrom<String> for Dye {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        Self::named(&name).ok_or("it is not a dye")
    }
}
