//! What a user says about a block, and the handles that name blocks, models and textures.

use glam::IVec3;
use rustc_hash::FxHashSet;

use super::scatter::Scatter;
use super::{BiomeTint, FluidId, Glow, MAX_LIGHT};
use crate::colour;
use crate::geom::Face;

/// A block type, or one state of a block. Ids count up from [`Self::AIR`] in the order of registration.
///
/// An id is a plain number, so that chunks stay small and games can store it. In another registry it means whichever
/// block has that number there, and a world refuses one that its registry lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u16);

impl BlockId {
    /// Nothing. Every registry has it, under the name `air`.
    pub const AIR: Self = Self(0);

    /// The id as an index into a table.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A texture of one [`RegistryBuilder`](super::RegistryBuilder).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId {
    pub(super) builder: u32,
    pub(super) index: u32,
}

/// A model of one [`RegistryBuilder`](super::RegistryBuilder).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModelId {
    pub(super) builder: u32,
    pub(super) index: u32,
}

/// A model with its textures.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    /// `None` is the unit cube.
    pub model: Option<ModelId>,
    pub textures: Vec<TextureId>,
    pub tint: [u8; 3],
    pub biome_tint: Option<BiomeTint>,
}

impl Piece {
    pub fn texture(&self, slot: usize) -> TextureId {
        self.textures[slot.min(self.textures.len() - 1)]
    }
}

/// One way for a block to look.
#[derive(Clone, Debug)]
pub(super) struct Variant {
    pub weight: u32,
    pub pieces: Vec<Piece>,
}

/// How a block looks: models, and the textures in their slots.
///
/// Whether a surface is opaque, cut out or translucent follows from the alpha of the texels that it shows.
#[derive(Clone, Debug)]
#[must_use]
pub struct Block {
    pub(super) variants: Vec<Variant>,
    pub(super) family: Option<String>,
    pub(super) glow: Option<Glow>,
    /// With its height in sixteenths.
    pub(super) fluid: Option<(FluidId, u8)>,
    /// The way to the cell whose position picks its variant.
    pub(super) chooser: IVec3,
    pub(super) scatter: Option<Scatter>,
}

impl Block {
    /// A block that draws nothing.
    pub fn invisible() -> Self {
        let variants = vec![Variant { weight: 1, pieces: Vec::new() }];
        Self { variants, family: None, glow: None, fluid: None, chooser: IVec3::ZERO, scatter: None }
    }

    /// A cube with one texture on every face.
    pub fn cube(texture: TextureId) -> Self {
        Self::of(None, vec![texture])
    }

    /// A model with a texture for each slot. Slots past the last texture show the last.
    pub fn new(model: ModelId, textures: impl IntoIterator<Item = TextureId>) -> Self {
        Self::of(Some(model), textures.into_iter().collect())
    }

    fn of(model: Option<ModelId>, textures: Vec<TextureId>) -> Self {
        let pieces = vec![Piece { model, textures, tint: [255; 3], biome_tint: None }];
        Self { variants: vec![Variant { weight: 1, pieces }], ..Self::invisible() }
    }

    /// A block that looks like one of several, chosen by its position in proportion to their weights.
    pub fn one_of(choices: impl IntoIterator<Item = (u32, Self)>) -> Self {
        let mut block = Self { variants: Vec::new(), ..Self::invisible() };
        for (weight, mut choice) in choices {
            let weigh = |variant: Variant| Variant { weight: variant.weight.saturating_mul(weight), ..variant };
            block.variants.extend(std::mem::take(&mut choice.variants).into_iter().map(weigh));
            block = block.or(choice);
        }
        block
    }

    /// Changes the texture on one face of a cube, or of a model made of cuboids.
    pub fn face(mut self, face: Face, texture: TextureId) -> Self {
        for piece in self.pieces() {
            let last = piece.textures.last().copied().unwrap_or(texture);
            piece.textures.resize(piece.textures.len().max(Face::ALL.len()), last);
            piece.textures[face.index()] = texture;
        }
        self
    }

    /// Multiplies the tinted surfaces by an sRGB colour.
    pub fn tint(mut self, colour: [u8; 3]) -> Self {
        self.pieces().for_each(|piece| piece.tint = colour);
        self
    }

    /// Draws another block in the same cell. Where both have choices, the result has every pairing.
    pub fn with(mut self, mut other: Self) -> Self {
        if let ([only], [another]) = (&mut self.variants[..], &mut other.variants[..]) {
            only.weight = only.weight.saturating_mul(another.weight);
            only.pieces.append(&mut another.pieces);
            return self.or(other);
        }
        let pair = |a: &Variant, b: &Variant| Variant {
            weight: a.weight.saturating_mul(b.weight),
            pieces: [&a.pieces[..], &b.pieces].concat(),
        };
        let variants = self.variants.iter().flat_map(|a| other.variants.iter().map(|b| pair(a, b))).collect();
        Self { variants, ..self.or(other) }
    }

    /// Takes from another block what is not set on this one.
    fn or(self, other: Self) -> Self {
        Self {
            family: self.family.or(other.family),
            glow: self.glow.or(other.glow),
            fluid: self.fluid.or(other.fluid),
            ..self
        }
    }

    /// Lets a biome's colour replace the tint, wherever the world has biomes.
    pub fn biome_tint(mut self, kind: BiomeTint) -> Self {
        self.pieces().for_each(|piece| piece.biome_tint = Some(kind));
        self
    }

    /// Gives light of an sRGB colour, which reaches as many blocks as its level, up to 15. From level 7, the block
    /// itself is drawn at full brightness.
    pub fn emit(mut self, level: u8, colour: [u8; 3]) -> Self {
        self.glow = (level > 0).then(|| Glow { level: level.min(MAX_LIGHT), colour: colour.map(colour::to_root) });
        self
    }

    /// Fills the cell with a fluid, around any model, to a height from 1 to 16 sixteenths. A still surface is at 14,
    /// which is also the fastest to draw. The top slopes up to higher neighbours, and a cell under more is full.
    pub fn holding(mut self, fluid: FluidId, sixteenths: u8) -> Self {
        self.fluid = Some((fluid, sixteenths.clamp(1, 16)));
        self
    }

    /// Leaves out see-through faces between blocks of one family, such as every state of a glass pane.
    /// Without a family, only translucent faces between two of the very same block are left out.
    pub fn family(mut self, name: impl Into<String>) -> Self {
        self.family = Some(name.into());
        self
    }

    /// Lets another cell's position pick its variant, and moves it off-centre by its own.
    #[cfg(feature = "import")]
    pub(crate) fn placed(self, chooser: IVec3, scatter: Option<Scatter>) -> Self {
        Self { chooser, scatter, ..self }
    }

    /// Whether its variants differ by more than their shapes.
    pub(super) fn varies_in_colour(&self) -> bool {
        let paints = |variant: &Variant| -> FxHashSet<_> {
            variant
                .pieces
                .iter()
                .flat_map(|piece| piece.textures.iter().map(|&texture| (texture, piece.tint)))
                .collect()
        };
        self.variants.windows(2).any(|pair| paints(&pair[0]) != paints(&pair[1]))
    }

    pub(super) fn textures(&self) -> impl Iterator<Item = TextureId> {
        self.variants.iter().flat_map(|variant| &variant.pieces).flat_map(|piece| piece.textures.iter().copied())
    }

    fn pieces(&mut self) -> impl Iterator<Item = &mut Piece> {
        self.variants.iter_mut().flat_map(|variant| &mut variant.pieces)
    }
}
