//! Vertex colours. The renderer gives a triangle one colour, so a gradient is cut into small triangles.

use glam::{Vec2, Vec3};

use super::parts::Submesh;
use crate::colour;
use crate::model::{Mesh, Surface, Vertex};

/// The step in sRGB from one small triangle to the next that cutting aims at.
const STEP: u8 = 4;
/// Cutting stops short of giving a file more triangles than this.
const MOST_TRIANGLES: usize = 1 << 15;

/// Into how many pieces each edge of a part is cut, in a file of so many triangles. It is the same for all, so that no
/// crack opens between them.
fn cuts(part: &Submesh, triangles: usize) -> u32 {
    let difference = |&[a, b, c]: &[u32; 3]| {
        let [a, b, c] = [a, b, c].map(|index| part.colours[index as usize]);
        let [least, greatest] = [a.min(b).min(c), a.max(b).max(c)].map(to_srgb);
        (0..3).map(|channel| greatest[channel] - least[channel]).max().unwrap_or(0)
    };
    let wanted = part.triangles.iter().map(difference).max().unwrap_or(0).div_ceil(STEP);
    u32::from(wanted).min((MOST_TRIANGLES / triangles).isqrt() as u32).max(1)
}

fn to_srgb(light: Vec3) -> [u8; 3] {
    light.to_array().map(colour::to_srgb)
}

/// A part of a file of so many triangles, as the renderer takes it.
pub fn mesh(part: &Submesh, triangles: usize, surface: Surface) -> Mesh {
    let mut mesh =
        Mesh { vertices: part.vertices.clone(), triangles: part.triangles.clone(), colours: Vec::new(), surface };
    if part.colours.is_empty() {
        return mesh;
    }
    let (cuts, mut colours) = (cuts(part, triangles), part.colours.clone());
    if cuts > 1 {
        (mesh.vertices, mesh.triangles, colours) = Default::default();
        for triangle in &part.triangles {
            let first = mesh.vertices.len() as u32;
            // Each row has one vertex more than the last.
            for (row, column) in (0..=cuts).flat_map(|row| (0..=row).map(move |column| (row, column))) {
                let weights = [cuts - row, row - column, column].map(|steps| steps as f32 / cuts as f32);
                let corners = || triangle.iter().map(|&index| index as usize).zip(weights);
                let position: Vec3 = corners().map(|(index, weight)| part.vertices[index].position * weight).sum();
                let uv: Vec2 = corners().map(|(index, weight)| part.vertices[index].uv * weight).sum();
                mesh.vertices.push(Vertex { position, uv });
                colours.push(corners().map(|(index, weight)| part.colours[index] * weight).sum());
                if column < row {
                    let here = first + row * (row + 1) / 2 + column;
                    mesh.triangles.push([here - row, here, here + 1]);
                    mesh.triangles.extend((column > 0).then(|| [here - row - 1, here, here - row]));
                }
            }
        }
    }
    let mean = |triangle: &[u32; 3]| to_srgb(triangle.iter().map(|&index| colours[index as usize]).sum::<Vec3>() / 3.0);
    mesh.colours = mesh.triangles.iter().map(mean).collect();
    mesh
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gradient_is_cut_into_triangles_that_fill_it_and_follow_its_colours() {
        // Each corner's colour is its position, and so is that of any point between them.
        let vertices = Vec3::AXES.map(|position| Vertex { position, uv: position.truncate() }).into();
        let part = Submesh { vertices, colours: Vec3::AXES.into(), triangles: vec![[0, 1, 2]], ..Submesh::default() };
        for (triangles, pieces) in [(1, 64 * 64), (1 << 11, 16), (1 << 18, 1)] {
            let mesh = mesh(&part, triangles, Surface::default());
            assert_eq!(mesh.triangles.len(), pieces);
            let mut middles = std::collections::HashSet::new();
            for (triangle, colour) in mesh.triangles.iter().zip(&mesh.colours) {
                let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize].position);
                assert!(((b - a).cross(c - a) * pieces as f32).abs_diff_eq(Vec3::ONE, 1e-3));
                assert_eq!(*colour, to_srgb((a + b + c) / 3.0));
                assert!(middles.insert(((a + b + c) * 64.0).round().as_ivec3()));
            }
            assert!(mesh.vertices.iter().all(|vertex| vertex.uv == vertex.position.truncate()));
        }
    }
}
