//! Users' fragment shaders.

#![allow(unsafe_code)]

use ashvox::atlas::Atlases;
use ashvox::sprite::{Layer, MaterialId, Materials, Sprite, Submission};
use ashvox::{Error, Frame};

use crate::support::*;

#[test]
fn a_material_from_spirv_keeps_its_place_in_the_order_and_in_the_groups() {
    let (mut atlases, mut materials) = (Atlases::new(), Materials::new());
    // SAFETY: the one is the built-in material's code, and the other is refused.
    let (material, refused) = unsafe {
        (
            materials.add_spirv(include_bytes!("../../shaders/spirv/sprite.frag.spv")).unwrap(),
            materials.add_spirv(&[7; 64]),
        )
    };
    assert!(refused.is_err());
    let [red, green] = [RED, GREEN].map(|colour| atlases.add(plain([2, 1], colour)).unwrap());
    let batcher = built(&[
        unscaled(green, [0.0; 2]),
        Sprite { material, ..unscaled(red, [1.0, 0.0]) },
        unscaled(green, [2.0, 0.0]),
    ]);
    let exact = Layer { materials: Some(&materials), ..Layer::screen(batcher.batches().unwrap()) };
    assert!(batcher.batches().unwrap().groups().map(|group| group.material).eq([MaterialId::BUILT_IN, material]));
    with_target([4, 1], |_, target| {
        for (submission, third, draws) in [(Submission::Exact, GREEN, 3), (Submission::Grouped, RED, 2)] {
            let picture = target.render(&Frame::of_sprites(&atlases, &[Layer { submission, ..exact }])).unwrap();
            assert_eq!(picture.into_raw(), [GREEN, RED, third, GREEN].concat());
            assert_eq!(target.renderer().sprite_statistics().draws, draws);
        }
        for materials in [None, Some(&Materials::new())] {
            let refused = target.submit(&Frame::of_sprites(&atlases, &[Layer { materials, ..exact }]));
            assert!(matches!(refused, Err(Error::Invalid(_))));
        }
    });
}

#[cfg(feature = "shaderc")]
#[test]
fn a_material_from_glsl_reads_its_inputs_and_can_be_dropped_in_flight() {
    const SOURCE: &str = "#version 450\n#include \"sprite.glsl\"\n\
        void main() { sprite_output(vec4(sprite_sample(sprite_uv).g, sprite_frame, sprite_parameters.z, 1)); }";
    let (mut atlases, mut materials) = (Atlases::new(), Materials::new());
    // SAFETY: the one uses only what the header declares, and the other is refused.
    let (material, refused) =
        unsafe { (materials.add_glsl("swap", SOURCE).unwrap(), materials.add_glsl("typo", "#version 450\nvoid")) };
    assert!(refused.unwrap_err().to_string().contains("typo"));
    let sprite = unscaled(atlases.add(plain([1, 1], GREEN)).unwrap(), [0.0; 2]);
    let batcher = built(&[Sprite { material, frame: 1, ..sprite }]);
    with_target([1, 1], |_, target| {
        let parameters = [0.0, 0.0, 1.0, 0.0];
        let layers = [Layer { materials: Some(&materials), parameters, ..Layer::screen(batcher.batches().unwrap()) }];
        assert_eq!(target.render(&Frame::of_sprites(&atlases, &layers)).unwrap(), plain([1, 1], [255; 4]));
        target.submit(&Frame::of_sprites(&atlases, &layers)).unwrap();
        drop(materials);
        assert_eq!(picture(target, &atlases, &[sprite]), plain([1, 1], GREEN));
    });
}
