//! Where rays meet boxes and triangles. Distances are in lengths of the ray's direction.

use glam::DVec3;

use super::Face;

/// Triangles are larger by this share, so that no ray slips between two.
const TRIANGLE_MARGIN: f64 = 1e-9;

/// The distance at which a ray enters a box, by which face, and the distance at which it leaves.
pub fn cross_box(origin: DVec3, direction: DVec3, min: DVec3, max: DVec3) -> Option<(f64, Face, f64)> {
    let parallel = direction.cmpeq(DVec3::ZERO);
    if (parallel & (origin.cmplt(min) | origin.cmpgt(max))).any() {
        return None;
    }
    let (a, b) = ((min - origin) / direction, (max - origin) / direction);
    let entries = DVec3::select(parallel, DVec3::NEG_INFINITY, a.min(b));
    let exit = DVec3::select(parallel, DVec3::INFINITY, a.max(b)).min_element();
    let axis = entries.max_position();
    let entry = entries[axis].max(0.0);
    (entry <= exit).then_some((entry, Face::ALL[2 * axis + usize::from(direction[axis] < 0.0)], exit))
}

/// The distance at which a ray meets either side of a triangle, and a normal of that side (Möller and Trumbore).
pub fn cross_triangle(origin: DVec3, direction: DVec3, [a, b, c]: [DVec3; 3]) -> Option<(f64, DVec3)> {
    let (first, second, offset) = (b - a, c - a, origin - a);
    let (normal, swept) = (first.cross(second), offset.cross(direction));
    let determinant = -direction.dot(normal);
    let [u, v, distance] = [second.dot(swept), -first.dot(swept), offset.dot(normal)].map(|part| part / determinant);
    let is_inside = u >= -TRIANGLE_MARGIN && v >= -TRIANGLE_MARGIN && u + v <= 1.0 + TRIANGLE_MARGIN;
    (is_inside && distance >= 0.0).then(|| (distance, normal * determinant.signum()))
}
