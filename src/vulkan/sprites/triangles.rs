//! Draws a layer of triangles into its overlay, ahead of the frame's views.

use ash::vk::{self, ImageAspectFlags, ImageLayout};
use glam::{BVec2, UVec2, Vec2};

use super::overlays::FORMATS;
use super::pipelines::{Program, Variant};
use super::{Draw, GRAPHICS, SpritePass, Stage, descriptor_set, write_storage};
use crate::atlas::Atlases;
use crate::error::Result;
use crate::frame::Viewport;
use crate::layout::sprites::{ShapeDraw, ShapeVertex};
use crate::sprite::{Layer, Triangles, UvRect, Vertex2d};
use crate::vulkan::memory::Slice;
use crate::vulkan::recorder::{Recorder, Scope};
use crate::vulkan::rendering::Rendering;

/// For crisp meshes, smooth ones, and the overlay.
pub fn variants(layer: &Layer, stage: Stage) -> [Variant; 3] {
    let overlay = Variant { smooth: false, ..Variant::new(Program::Overlay, 1, layer, stage) };
    let crisp = Variant { program: Program::Triangles, formats: FORMATS, ..overlay };
    [crisp, Variant { smooth: true, ..crisp }, overlay]
}

impl SpritePass {
    pub(super) fn prepare_triangles(
        &mut self,
        recorder: &mut Recorder,
        atlases: &Atlases,
        layer: &Layer,
        triangles: &Triangles,
        stage: Stage,
    ) -> Result<()> {
        let (gpu, size, [crisp, smooth, overlay]) = (recorder.gpu, stage.size, variants(layer, stage));
        let shown = triangles.meshes.iter().filter_map(|mesh| Some((mesh, mesh.area(size)?)));
        let areas = shown.clone().map(|(_, [origin, size])| [origin, origin + size]);
        let Some(bounds) = areas.reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])]) else {
            return Ok(());
        };
        let constants = ShapeDraw::in_pixels(size.as_dvec2());
        let vertices = write_storage(recorder, "vertices", &triangles.vertices)?;
        let indices = write_storage(recorder, "indices", &triangles.indices)?;
        self.mesh_draws.clear();
        for (mesh, [origin, size]) in shown {
            let pipeline = self.pipelines.get(gpu, if mesh.paint.smooth { smooth } else { crisp }, layer)?;
            let (set, region) = self.bind_image(recorder, atlases, (mesh.paint.image, UvRect::WHOLE), vertices)?;
            let (shape, range) =
                (Some(ShapeDraw { region, wrap: mesh.paint.wrap as u32, ..constants }), mesh.indices.clone());
            self.mesh_draws.push((Draw { pipeline, set, bound: 1, shape, range }, Viewport { origin, size }));
        }
        let view = self.draw_meshes(recorder, indices, size)?;

        let corners = write_storage(recorder, "vertices", &rectangle(bounds))?;
        let set = descriptor_set(recorder, self.pipelines.layout(gpu, 1)?, [view], corners, corners)?;
        let pipeline = self.pipelines.get(gpu, overlay, layer)?;
        self.draws.push(Draw { pipeline, set, bound: 1, shape: Some(constants), range: 0..6 });
        Ok(())
    }

    /// Returns the overlay, which is ready to be read.
    fn draw_meshes(&mut self, recorder: &mut Recorder, indices: Slice, size: UVec2) -> Result<vk::ImageView> {
        let (image, layout) = (self.overlays.take(recorder, size)?, self.pipelines.layout(recorder.gpu, 1)?);
        let (colour, drawing) = (ImageAspectFlags::COLOR, (Scope::COLOUR, ImageLayout::ATTACHMENT_OPTIMAL));
        recorder.transition(image.raw(), colour, (Scope::DRAW_READ, ImageLayout::UNDEFINED), drawing);
        let rendering = Rendering { clear: Some([0.0; 4]), ..Rendering::new(Viewport::whole(size), image.view()) };
        recorder.render(rendering, |recorder| {
            let (device, commands) = (recorder.gpu.device(), recorder.commands);
            // SAFETY: the command buffer is recording, and the indices are this frame's.
            unsafe { device.cmd_bind_index_buffer(commands, indices.buffer, indices.offset, vk::IndexType::UINT32) };
            for (Draw { pipeline, set, shape, range, .. }, clip) in &self.mesh_draws {
                recorder.bind_pipeline(GRAPHICS, *pipeline);
                recorder.bind_set(GRAPHICS, layout, *set);
                shape.iter().for_each(|constants| recorder.push(layout, constants));
                recorder.scissor(*clip);
                // SAFETY: `Triangles::add` has checked each index against the vertices.
                unsafe { device.cmd_draw_indexed(commands, range.len() as u32, 1, range.start, 0, 0) };
            }
        });
        recorder.transition(image.raw(), colour, drawing, (Scope::DRAW_READ, ImageLayout::SHADER_READ_ONLY_OPTIMAL));
        self.counts.draws += self.mesh_draws.len();
        Ok(image.view())
    }
}

/// Two triangles, whose texture coordinates are in pixels too.
fn rectangle([min, max]: [UVec2; 2]) -> [ShapeVertex; 6] {
    super::QUAD.map(|corner| {
        let position = Vec2::select(BVec2::new(corner & 1 != 0, corner & 2 != 0), max.as_vec2(), min.as_vec2());
        Vertex2d { position, uv: position, colour: [255; 4] }.into()
    })
}
