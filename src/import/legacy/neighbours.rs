//! The properties that a block takes from its neighbours, as the game sets them when it upgrades a chunk.

use glam::IVec3;

use super::kinds::{Kind, Role};
use crate::builtin::FACE_NAMES;
use crate::error::BoxError;
use crate::game;
use crate::geom::{Bounds, Face};
use crate::import::state::State;
use crate::world::Chunk;

/// Clockwise, seen from above.
const SIDES: [Face; 4] = [Face::North, Face::East, Face::South, Face::West];
const UP: IVec3 = IVec3::Y;

type Property = (&'static str, &'static str);

/// New values for some of a state's properties, and perhaps another block.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Change {
    name: Option<&'static str>,
    properties: [Option<Property>; 6],
}

impl Change {
    fn of(properties: impl IntoIterator<Item = Property>) -> Self {
        let mut properties = properties.into_iter().fuse();
        Self { name: None, properties: std::array::from_fn(|_| properties.next()) }
    }

    fn into_block(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    pub fn apply(self, state: &State) -> String {
        let other = self.name.map(|name| State::new(name, game::defaults("", name).into_iter().flatten()));
        other.as_ref().unwrap_or(state).with(self.properties.into_iter().flatten()).to_text()
    }
}

/// Replaces each of a chunk's cells, which are indices into `kinds`, by the variant that its neighbours imply.
///
/// `outside` is given offsets from the chunk's corner. They leave its column along only one axis.
pub fn connect(
    cells: &mut [u16; Chunk::VOLUME],
    kinds: &[Kind],
    outside: impl Fn(IVec3) -> Kind,
    mut variant: impl FnMut(u16, Change) -> Result<u16, BoxError>,
) -> Result<(), BoxError> {
    let (before, inside) = (*cells, Bounds::of_chunk(IVec3::ZERO));
    let kind_at =
        |cell| if inside.contains(cell) { kinds[usize::from(before[Chunk::index(cell)])] } else { outside(cell) };
    for (index, cell) in cells.iter_mut().enumerate() {
        let own = kinds[usize::from(*cell)];
        if own.depends_on_neighbours()
            && let Some(change) = (Around { own, at: |offset| kind_at(Chunk::cell(index) + offset) }).change()
        {
            *cell = variant(*cell, change)?;
        }
    }
    Ok(())
}

fn word(face: Face) -> &'static str {
    FACE_NAMES[face.index()]
}

fn flag(is_set: bool) -> &'static str {
    if is_set { "true" } else { "false" }
}

/// A side, after a number of quarter turns clockwise.
fn turned(side: Face, quarters: usize) -> Face {
    SIDES[(SIDES.iter().position(|&other| other == side).unwrap_or(0) + quarters) % 4]
}

/// Whether a fence, a pane or a wall joins the block on one of its sides.
fn joins(own: Role, other: Kind, side: Face) -> bool {
    match (own, other.role) {
        (Role::Fence { .. }, Role::Fence { .. }) => own == other.role,
        (Role::Fence { .. } | Role::Wall, Role::Gate) => other.facing.axis() != side.axis(),
        (Role::Pane | Role::Wall, Role::Pane | Role::Wall) => true,
        _ => other.is_joined && other.fills(side.opposite()),
    }
}

/// A block, and the kind of block at each offset from it.
struct Around<F> {
    own: Kind,
    at: F,
}

impl<F: Fn(IVec3) -> Kind> Around<F> {
    fn beside(&self, face: Face) -> Kind {
        (self.at)(face.normal())
    }

    fn flags(&self, faces: &[Face], is_set: impl Fn(Kind, Face) -> bool) -> Change {
        Change::of(faces.iter().map(|&face| (word(face), flag(is_set(self.beside(face), face)))))
    }

    fn change(&self) -> Option<Change> {
        let Kind { role, facing, is_upper, .. } = self.own;
        let (right, left) = (turned(facing, 1), turned(facing, 3));
        let one = |property, value| Change::of([(property, value)]);
        Some(match role {
            Role::Grass | Role::Soil => (self.beside(Face::Up).role == Role::Snow).then(|| one("snowy", "true"))?,
            // All pumpkins had faces, and the game takes those on the ground for grown ones.
            Role::CarvedPumpkin if matches!(self.beside(Face::Down).role, Role::Grass | Role::Dirt) => {
                Change::default().into_block("pumpkin")
            }
            Role::Fence { .. } | Role::Pane => self.flags(&SIDES, |other, side| joins(role, other, side)),
            Role::Wall => self.wall(),
            Role::Gate => one("in_wall", flag([left, right].iter().any(|&side| self.beside(side).role == Role::Wall))),
            Role::Stairs => one("shape", self.stairs()),
            Role::Door { .. } => self.door()?,
            Role::TallPlant(_) if is_upper => {
                let Role::TallPlant(name) = self.beside(Face::Down).role else { return None };
                one("half", "upper").into_block(name)
            }
            Role::Chest { .. } => {
                let is_mate = |other: Kind| other.role == role && other.facing == facing;
                one(
                    "type",
                    [(right, "left"), (left, "right")].into_iter().find(|&(side, _)| is_mate(self.beside(side)))?.1,
                )
            }
            Role::Wire => self.wire(),
            Role::Repeater => {
                let is_diode = |other: Kind| matches!(other.role, Role::Repeater | Role::Comparator);
                let locks = |other: Kind, side| is_diode(other) && other.is_powered && other.facing == side;
                one("locked", flag([left, right].into_iter().any(|side| locks(self.beside(side), side))))
            }
            Role::Tripwire => self.flags(&SIDES, |other, side| {
                other.role == Role::Tripwire || other.role == Role::Hook && other.facing == side.opposite()
            }),
            Role::RipeStem { of_melon } => {
                let (fruits, name): (&[_], _) = match of_melon {
                    true => (&[Role::Melon], "attached_melon_stem"),
                    false => (&[Role::Pumpkin, Role::CarvedPumpkin], "attached_pumpkin_stem"),
                };
                one("facing", word(SIDES.into_iter().find(|&side| fruits.contains(&self.beside(side).role))?))
                    .into_block(name)
            }
            Role::Chorus => self.flags(&Face::ALL, |other, face| {
                matches!(other.role, Role::Chorus | Role::ChorusFlower)
                    || other.role == Role::EndStone && face == Face::Down
            }),
            Role::Vine => one("up", flag(self.beside(Face::Up).fills(Face::Down))),
            Role::Fire if !self.beside(Face::Down).fills(Face::Up) => self
                .flags(&[&SIDES[..], &[Face::Up]].concat(), |other, _| !matches!(other.role, Role::Empty | Role::Fire)),
            _ => return None,
        })
    }

    fn wall(&self) -> Change {
        let above = self.beside(Face::Up);
        let is_thin_above = matches!(above.role, Role::Wall | Role::Pane | Role::Fence { .. });
        let own = SIDES.map(|side| joins(Role::Wall, self.beside(side), side));
        let over = SIDES.map(|side| is_thin_above && joins(above.role, (self.at)(side.normal() + UP), side));
        let is_tall = |index: usize| own[index] && (over[index] || above.fills(Face::Down));
        let is_straight = |[north, east, south, west]: [bool; 4]| north == south && east == west && (north || east);
        let has_post = !is_straight(own)
            || above.role == Role::Wall && !is_straight(over)
            || !(is_tall(0) && is_tall(2) || is_tall(1) && is_tall(3)) && above.role != Role::Empty;
        let height = |index| {
            if is_tall(index) {
                "tall"
            } else if own[index] {
                "low"
            } else {
                "none"
            }
        };
        Change::of((0..4).map(|index| (word(SIDES[index]), height(index))).chain([("up", flag(has_post))]))
    }

    fn stairs(&self) -> &'static str {
        let Kind { facing, is_upper, .. } = self.own;
        let stairs_on = |side| Some(self.beside(side)).filter(|it| it.role == Role::Stairs && it.is_upper == is_upper);
        let crossing = |side| stairs_on(side).map(|other| other.facing).filter(|other| other.axis() != facing.axis());
        // Stairs that go on in a row stay straight on that side.
        let is_free = |side| stairs_on(side).is_none_or(|other| other.facing != facing);
        let hand = |other, [left, right]: [&'static str; 2]| if other == turned(facing, 3) { left } else { right };
        let outer = crossing(facing)
            .filter(|other| is_free(other.opposite()))
            .map(|it| hand(it, ["outer_left", "outer_right"]));
        let inner = || {
            crossing(facing.opposite())
                .filter(|&other| is_free(other))
                .map(|it| hand(it, ["inner_left", "inner_right"]))
        };
        outer.or_else(inner).unwrap_or("straight")
    }

    /// The lower half knew the facing and whether it is open, and the upper one the hinge and the power.
    fn door(&self) -> Option<Change> {
        let other = self.beside(if self.own.is_upper { Face::Down } else { Face::Up });
        let Role::Door { is_open, is_hinged_right } = other.role else { return None };
        (other.is_upper != self.own.is_upper).then(|| match other.is_upper {
            true => Change::of([
                ("hinge", if is_hinged_right { "right" } else { "left" }),
                ("powered", flag(other.is_powered)),
            ]),
            false => Change::of([("facing", word(other.facing)), ("open", flag(is_open))]),
        })
    }

    fn wire(&self) -> Change {
        let can_climb = !self.beside(Face::Up).conducts;
        let links = SIDES.map(|side| {
            let (other, has_wire) =
                (self.beside(side), |step: IVec3| (self.at)(side.normal() + step).role == Role::Wire);
            let takes_wire = match other.role {
                Role::Wire => true,
                Role::Repeater => other.facing.axis() == side.axis(),
                Role::Observer => other.facing == side,
                _ => other.is_signal_source,
            };
            if can_climb && other.fills(Face::Up) && has_wire(UP) {
                Some(if other.fills(side.opposite()) { "up" } else { "side" })
            } else {
                (takes_wire || !other.conducts && has_wire(-UP)).then_some("side")
            }
        });
        // With no link across it, a wire runs on to its cell's edge.
        let unlinked =
            |index: usize| if links[(index + 1) % 4].or(links[(index + 3) % 4]).is_none() { "side" } else { "none" };
        Change::of((0..4).map(|index| (word(SIDES[index]), links[index].unwrap_or_else(|| unlinked(index)))))
    }
}
