//! Small isometric pictures of blocks, drawn without a device.

use glam::{Mat2, Mat3, Vec2, Vec3, Vec3Swizzles};
use image::RgbaImage;
use image::imageops::{FilterType, resize};

use super::shape::Piece;
use crate::geom::Face;
use crate::model::Vertex;

const SIDE: u32 = 48;

/// From the cell, seen from the north-east, to pixels and nearness. Edges slope one in two, as in pixel art.
const VIEW: Mat3 =
    Mat3::from_cols(Vec3::new(-22.0, 11.0, 1.0), Vec3::new(0.0, -26.0, 0.85), Vec3::new(-22.0, -11.0, -1.0));

pub fn draw(pieces: &[Piece]) -> RgbaImage {
    if let Some(piece) = pieces.first().filter(|piece| piece.is_flat()) {
        return resize(&piece.paint.image(), SIDE, SIDE, FilterType::Nearest);
    }
    let mut canvas = Canvas { image: RgbaImage::new(SIDE, SIDE), nearness: vec![f32::MIN; (SIDE * SIDE) as usize] };
    for piece in pieces {
        let (model, textures) = (piece.model(), Face::ALL.map(|face| piece.paint.on(face).image()));
        for quad in &model.quads {
            let [a, b, c, d] = quad.corners;
            [[a, b, c], [c, d, a]].into_iter().for_each(|half| canvas.fill(half, &textures[quad.surface.slot]));
        }
        for mesh in &model.meshes {
            for triangle in &mesh.triangles {
                canvas.fill(triangle.map(|index| mesh.vertices[index as usize]), &textures[mesh.surface.slot]);
            }
        }
    }
    canvas.image
}

struct Canvas {
    image: RgbaImage,
    nearness: Vec<f32>,
}

impl Canvas {
    fn fill(&mut self, corners @ [first, second, third]: [Vertex; 3], texture: &RgbaImage) {
        let [a, b, c] = corners.map(|corner| VIEW * (corner.position - 0.5));
        let edges = Mat2::from_cols((b - a).xy(), (c - a).xy());
        if edges.determinant() > -1e-3 {
            return;
        }
        let normal = (second.position - first.position).cross(third.position - first.position).normalize();
        let shade = Vec3::new(0.82, 1.0, 0.66).dot(normal * normal);
        let to_weights = edges.inverse();
        for ((x, y, pixel), nearest) in self.image.enumerate_pixels_mut().zip(&mut self.nearness) {
            let along = to_weights * (Vec2::new(x as f32, y as f32) + 0.5 - SIDE as f32 / 2.0 - a.xy());
            let weights = Vec3::new(1.0 - along.element_sum(), along.x, along.y);
            let nearness = weights.dot(Vec3::new(a.z, b.z, c.z));
            let uv = first.uv * weights.x + second.uv * weights.y + third.uv * weights.z;
            let texel = (uv * 16.0).as_uvec2().min(glam::UVec2::splat(15));
            let [r, g, b, alpha] = texture.get_pixel(texel.x, texel.y).0;
            if weights.min_element() > -1e-4 && nearness > *nearest && alpha > 0 {
                let [r, g, b] = [r, g, b].map(|channel| (f32::from(channel) * shade) as u8);
                (pixel.0, *nearest) = ([r, g, b, alpha], nearness);
            }
        }
    }
}
