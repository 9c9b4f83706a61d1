//! The draws of a layer of lines and decals.

use ash::vk;

use super::pipelines::{Program, Variant};
use super::{Draw, SpritePass, Stage, descriptor_set, write_storage};
use crate::atlas::Atlases;
use crate::error::Result;
use crate::layout::sprites::ShapeDraw;
use crate::sprite::{Layer, Marks, Precision, Projector};
use crate::vulkan::recorder::Recorder;

/// In steps of the rasteriser's grid. Overhangs come forward by four, and the corners of both surfaces snap.
const SLIP_STEPS: f64 = 6.0;

/// For lines, decals, and what lies in front of decals.
pub fn variants(layer: &Layer, stage: Stage) -> [Variant; 3] {
    [(Program::Lines, 0), (Program::Decals, 1), (Program::DecalFronts, 1)]
        .map(|(program, bound)| Variant::new(program, bound, layer, stage))
}

impl SpritePass {
    pub(super) fn prepare_marks(
        &mut self,
        recorder: &mut Recorder,
        atlases: &Atlases,
        layer: &Layer,
        marks: &Marks,
        stage: Stage,
    ) -> Result<()> {
        let (gpu, [lines, decals, fronts]) = (recorder.gpu, variants(layer, stage));
        let precision = Precision {
            slip: SLIP_STEPS / f64::from(1 << gpu.device_limits().sub_pixel_precision_bits.min(8)),
            multisampled: stage.formats.samples > 1,
            float_depth: matches!(stage.formats.depth, vk::Format::D32_SFLOAT | vk::Format::D32_SFLOAT_S8_UINT),
        };
        let projector = Projector::new(stage.camera, stage.depth, stage.size, precision);
        projector.project(marks, &mut self.projected);
        let constants = projector.constants();

        if !self.projected.decals.is_empty() {
            let vertices = write_storage(recorder, "decals", &self.projected.vertices)?;
            // One blend cannot both multiply each channel and add to it.
            for variant in [decals].into_iter().chain(stage.among_blocks.then_some(fronts)) {
                let pipeline = self.pipelines.get(gpu, variant, layer)?;
                for index in 0..self.projected.decals.len() {
                    let (image, uv, range) = self.projected.decals[index].clone();
                    let (set, region) = self.bind_image(recorder, atlases, (image, uv), vertices)?;
                    let shape = Some(ShapeDraw { region, ..constants });
                    self.draws.push(Draw { pipeline, set, bound: variant.bound, shape, range });
                }
            }
        }
        if !self.projected.lines.is_empty() {
            let (records, bound) = (write_storage(recorder, "lines", &self.projected.lines)?, lines.bound);
            let set = descriptor_set(recorder, self.pipelines.layout(gpu, bound)?, [], records, records)?;
            let (pipeline, range) = (self.pipelines.get(gpu, lines, layer)?, 0..6 * self.projected.lines.len() as u32);
            self.draws.push(Draw { pipeline, set, bound, shape: Some(constants), range });
        }
        Ok(())
    }
}
