//! Turns egui's output into atlas images and triangles. Copy this file into your own program.

use std::collections::HashMap;

use ashvox::atlas::{Atlases, ImageId, Placement};
use ashvox::glam::Vec2;
use ashvox::image::RgbaImage;
use ashvox::sprite::{Paint, Triangles, Vertex2d, Wrap};
use ashvox::{Error, Result};
use egui::epaint::{ClippedPrimitive, ImageDelta, Primitive};
use egui::{ImageData, Pos2, TextureFilter, TextureId, TextureWrapMode, TexturesDelta};

#[derive(Default)]
pub struct Painter {
    pub triangles: Triangles,
    textures: HashMap<TextureId, Paint>,
    /// egui is done with these, but the latest triangles may still show them.
    retired: Vec<ImageId>,
}

impl Painter {
    /// Replaces the triangles with those of egui's next frame.
    pub fn update(
        &mut self,
        atlases: &mut Atlases,
        changes: &mut TexturesDelta,
        primitives: &[ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<()> {
        let (set, free) = (std::mem::take(&mut changes.set), std::mem::take(&mut changes.free));
        self.triangles.clear();
        self.retired.drain(..).try_for_each(|image| atlases.free(image))?;
        for (id, deltas) in set {
            deltas.iter().try_for_each(|delta| self.set_texture(atlases, id, delta))?;
        }

        let in_pixels = |Pos2 { x, y }| Vec2::new(x, y) * pixels_per_point;
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            // The other kinds are for a back end's own callbacks, and for native views under the window.
            let Primitive::Mesh(mesh) = primitive else { continue };
            let paint = Paint { clip: [clip_rect.min, clip_rect.max].map(in_pixels), ..self.paint(mesh.texture_id)? };
            let vertices = mesh.vertices.iter().map(|vertex| Vertex2d {
                position: in_pixels(vertex.pos),
                uv: Vec2::new(vertex.uv.x, vertex.uv.y),
                colour: vertex.color.to_array(),
            });
            self.triangles.add(paint, vertices, &mesh.indices)?;
        }
        self.retired.extend(free.iter().filter_map(|id| Some(self.textures.remove(id)?.image)));
        Ok(())
    }

    fn paint(&self, id: TextureId) -> Result<Paint> {
        self.textures.get(&id).copied().ok_or_else(|| Error::Invalid(format!("egui never set the texture {id:?}")))
    }

    fn set_texture(&mut self, atlases: &mut Atlases, id: TextureId, delta: &ImageDelta) -> Result<()> {
        let ImageData::Color(source) = &delta.image;
        let [width, height] = source.resolution().map(|side| side as u32);
        // egui's texels are multiplied by their alpha, and an atlas's are not.
        let texels = source.pixels().iter().flat_map(|texel| texel.to_srgba_unmultiplied()).collect();
        let pixels = RgbaImage::from_raw(width, height, texels).expect("an image has all its texels");
        if let Some(corner) = delta.pos {
            return atlases.write(self.paint(id)?.image, corner.map(|at| at as u32), &pixels);
        }
        let paint = Paint {
            smooth: delta.options.magnification == TextureFilter::Linear,
            wrap: match delta.options.wrap_mode {
                TextureWrapMode::ClampToEdge => Wrap::Clamp,
                TextureWrapMode::Repeat => Wrap::Repeat,
                TextureWrapMode::MirroredRepeat => Wrap::Mirror,
            },
            ..Paint::new(atlases.add_to(Placement::Unmanaged, pixels)?)
        };
        self.textures.insert(id, paint).map_or(Ok(()), |replaced| atlases.free(replaced.image))
    }
}

#[cfg(test)]
mod tests {
    use ashvox::sprite::Layer;
    use ashvox::{Frame, Gpu, GpuOptions, Headless};
    use egui::{Color32, ColorImage, Context, FontId, RawInput, Rect, TextureOptions, pos2, vec2};

    use super::*;

    #[test]
    fn a_picture_has_eguis_colours_through_new_glyphs_and_freed_textures() {
        let gpu = Gpu::new(&GpuOptions { validate: true, ..GpuOptions::default() }).unwrap();
        let mut target = Headless::new(&gpu, [200, 100]).unwrap();
        let (context, mut atlases, mut painter) = (Context::default(), Atlases::new(), Painter::default());
        context.set_pixels_per_point(2.0);
        let (panel, veil) = (Color32::from_rgb(27, 60, 90), Color32::from_rgba_unmultiplied(250, 200, 20, 100));
        let mut lit = Vec::new();
        for text in ["i", "i", "W", "WM"] {
            let mut output = context.run_ui(RawInput::default(), |ui| {
                let whole = Rect::from_min_size(Pos2::ZERO, vec2(1.0, 1.0));
                // Its handle is dropped within the frame that shows it.
                let texture =
                    ui.ctx().load_texture("veil", ColorImage::new([1, 1], vec![veil]), TextureOptions::LINEAR);
                ui.painter().rect_filled(whole * 100.0, 0.0, panel);
                ui.painter().image(texture.id(), whole * 10.0, whole, Color32::WHITE);
                ui.painter().text(
                    pos2(20.0, 0.0),
                    egui::Align2::LEFT_TOP,
                    text,
                    FontId::proportional(30.0),
                    Color32::WHITE,
                );
            });
            let primitives = context.tessellate(output.shapes, output.pixels_per_point);
            painter.update(&mut atlases, &mut output.textures_delta, &primitives, output.pixels_per_point).unwrap();
            let picture = target.render(&Frame::of_sprites(&atlases, &[Layer::triangles(&painter.triangles)])).unwrap();
            for (pixel, colour) in [((19, 19), panel.blend(veil)), ((20, 20), panel)] {
                let is_near = picture[pixel].0.iter().zip(colour.to_array()).all(|(is, ought)| is.abs_diff(ought) <= 1);
                assert!(is_near, "{:?} at {pixel:?} is not {colour:?}", picture[pixel]);
            }
            lit.push(picture.pixels().filter(|pixel| pixel.0 == [255; 4]).count());
            // The font's, and this frame's veil.
            assert_eq!(atlases.ids().count(), 2);
        }
        assert!(lit[0] > 0 && lit[0] == lit[1] && lit[1] < lit[2] && lit[2] < lit[3], "{lit:?}");
    }
}
