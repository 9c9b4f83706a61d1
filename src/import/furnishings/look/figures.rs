//! Heads and copper golem statues. As in all models of creatures, y is down and the face is towards -z.

use super::cuboid::{Cuboid, cuboid};
use super::{Furnisher, scale, shift, stance, turn};
use crate::import::error::Outcome;
use crate::registry::{Block, BlockState};

impl Furnisher<'_> {
    pub(super) fn head(&mut self, state: BlockState) -> Outcome<Option<Block>> {
        let kind = state.name.trim_end_matches("_head").trim_end_matches("_skull");
        let skull = cuboid([0, 0], [-4, -8, -4], [8; 3]);
        let with_hat = vec![skull, cuboid([32, 0], [-4, -8, -4], [8; 3]).grown(0.25)];
        let (ids, width, parts): (&[_], _, _) = match kind.trim_end_matches("_wall") {
            "skeleton" => (&["entity/skeleton/skeleton"], 64, vec![skull.hollow()]),
            "wither_skeleton" => (&["entity/skeleton/wither_skeleton"], 64, vec![skull.hollow()]),
            "creeper" => (&["entity/creeper/creeper"], 64, vec![skull]),
            "zombie" => (&["entity/zombie/zombie"], 64, with_hat),
            "player" => (&["entity/player/wide/steve", "entity/steve"], 64, with_hat),
            "piglin" => (&["entity/piglin/piglin"], 64, piglin()),
            "dragon" => (&["entity/enderdragon/dragon"], 256, dragon()),
            _ => return Ok(None),
        };
        // On the floor, a head's rotation is that of whoever placed it, and so it looks the other way.
        let place = if kind.ends_with("_wall") { shift(0.0, 0.25, -0.25) } else { turn(0.0, 180.0, 0.0) };
        self.carve(ids, width, &parts, stance(state) * place * scale(1.0, -1.0, -1.0))
    }

    pub(super) fn statue(&mut self, state: BlockState) -> Outcome<Option<Block>> {
        let Some(age) = state.name.trim_start_matches("waxed_").strip_suffix("copper_golem_statue") else {
            return Ok(None);
        };
        let [new, old] = [format!("copper_golem_{age}"), format!("{age}copper_golem")]
            .map(|name| format!("entity/copper_golem/{}", name.trim_end_matches('_')));
        self.carve(
            &[&new, &old],
            64,
            &golem(state.property("copper_golem_pose")),
            stance(state) * scale(1.0, -1.0, -1.0),
        )
    }
}

fn piglin() -> Vec<Cuboid> {
    vec![
        cuboid([0, 0], [-5, -8, -4], [10, 8, 8]),
        cuboid([31, 1], [-2, -4, -5], [4, 4, 1]),
        cuboid([2, 4], [2, -2, -5], [1, 2, 1]),
        cuboid([2, 0], [-3, -2, -5], [1, 2, 1]),
        cuboid([51, 6], [0, 0, -2], [1, 5, 4]).turned(0.0, 0.0, -40.0).at(4.5, -6.0, 0.0),
        cuboid([39, 6], [-1, 0, -2], [1, 5, 4]).turned(0.0, 0.0, 40.0).at(-4.5, -6.0, 0.0),
    ]
}

fn dragon() -> Vec<Cuboid> {
    let (horn, nostril) = (cuboid([0, 0], [3, -12, -4], [2, 4, 6]), cuboid([112, 0], [3, -3, -22], [2, 2, 4]));
    let parts = [
        cuboid([112, 30], [-8, -8, -10], [16; 3]),
        cuboid([176, 44], [-6, -1, -24], [12, 5, 16]),
        cuboid([176, 65], [-6, 0, -16], [12, 4, 16]).turned(11.5, 0.0, 0.0).at(0.0, 4.0, -8.0),
        horn,
        horn.mirrored().at(-8.0, 0.0, 0.0),
        nostril,
        nostril.mirrored().at(-8.0, 0.0, 0.0),
    ];
    parts.map(|part| part.moved(scale(0.75, 0.75, 0.75)).at(0.0, -6.0, 0.0)).into()
}

/// A joint's place, and its angles about x, y and z.
type Joint = [f32; 6];

fn golem(pose: Option<&str>) -> Vec<Cuboid> {
    let still = |x, y, z| [x, y, z, 0.0, 0.0, 0.0];
    // The neck, the waist, the shoulders and the hips.
    let [neck, waist, right_arm, left_arm, right_leg, left_leg]: [Joint; 6] = match pose {
        Some("sitting") => [
            still(0.0, -7.0, -0.2),
            still(0.0, 0.0, 1.8),
            [-4.0, -8.6, 0.7, -35.0, 0.0, 0.0],
            [4.0, -8.6, 0.7, -35.0, 0.0, 0.0],
            [-2.05, -2.0, -2.0, -90.0, 0.0, 0.0],
            [2.05, -2.0, -2.0, -90.0, 0.0, 0.0],
        ],
        Some("running") => [
            still(-0.4, -10.7, -1.8),
            [0.0, -5.0, 0.2, 7.0, 0.0, -4.5],
            [-4.4, -11.3, -1.6, 57.5, 0.0, 0.0],
            [3.7, -11.0, 0.0, -50.0, -3.0, -2.5],
            [-1.9, -5.7, -0.3, -50.0, 0.0, 0.0],
            [1.9, -5.0, 0.0, 45.0, 0.0, 0.0],
        ],
        Some("star") => [
            still(0.0, -11.0, 0.0),
            still(0.0, -5.0, 0.0),
            [0.25, -7.2, 0.0, 0.0, 0.0, 110.0],
            [-0.25, -7.2, 0.0, 0.0, 0.0, -110.0],
            [-2.0, -5.4, 0.02, 0.0, 0.0, 15.0],
            [2.0, -5.4, 0.04, 0.0, 0.0, -15.0],
        ],
        _ => [(0.0, -11.0), (0.0, -5.0), (-4.0, -11.0), (4.0, -11.0), (-2.0, -5.0), (2.0, -5.0)]
            .map(|(x, y)| still(x, y, 0.0)),
    };
    let lap = (pose == Some("sitting")).then(|| (cuboid([3, 18], [-4, -7, -6], [8, 7, 3]), waist));
    let parts = [
        (cuboid([0, 0], [-4, -5, -5], [8, 5, 10]).grown(0.015), neck),
        (cuboid([56, 0], [-1, -2, -6], [2, 3, 2]), neck),
        (cuboid([37, 8], [-1, -9, -1], [2, 4, 2]), neck),
        (cuboid([37, 0], [-2, -13, -2], [4; 3]), neck),
        (cuboid([0, 15], [-4, -6, -3], [8, 6, 6]), waist),
        (cuboid([36, 16], [-3, -1, -2], [3, 10, 4]), right_arm),
        (cuboid([50, 16], [0, -1, -2], [3, 10, 4]), left_arm),
        (cuboid([0, 27], [-2, 0, -2], [4, 5, 4]), right_leg),
        (cuboid([16, 27], [-2, 0, -2], [4, 5, 4]), left_leg),
    ];
    parts
        .into_iter()
        .chain(lap)
        .map(|(part, [x, y, z, pitch, yaw, roll])| part.turned(pitch, yaw, roll).at(x, y, z))
        .collect()
}
