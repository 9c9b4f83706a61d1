//! Proof that the layer's GPU-assisted checks are running, since they can switch themselves off without a word.

#![allow(unsafe_code)]

use std::process::Command;

use ashvox::sprite::{Batcher, Layer, Materials, Sprite};
use ashvox::{Error, Frame, Gpu, Headless};

use crate::stage::{SIZE, Stage, validated};

#[test]
#[ignore = "it needs the GPU-assisted checks: run scripts/drivers assisted"]
fn the_layer_reports_a_planted_read_beyond_a_buffer() {
    let (mut stage, folder) = (Stage::new(), tempfile::tempdir().unwrap());
    let (source, header) = (folder.path().join("planted.frag"), Materials::GLSL_HEADER);
    let main = "void main() { sprite_output(vec4(list_nodes_[100 + sprite_frame].depth)); }";
    std::fs::write(&source, format!("#version 450\n{header}\n{main}")).unwrap();
    let compiled = Command::new("glslc").args(["--target-env=vulkan1.2", "-o", "-"]).arg(source).output().unwrap();
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));

    let (mut materials, mut batcher) = (Materials::new(), Batcher::new(1).unwrap());
    // SAFETY: the read is past the descriptor's range, but within the buffer behind it.
    let material = unsafe { materials.add_spirv(&compiled.stdout) }.unwrap();
    let image = stage.atlases.add(ashvox::image::RgbaImage::new(2, 2)).unwrap();
    batcher.add(Sprite { material, ..Sprite::new(image, [5.0, 5.0]) }).unwrap();
    let layers = [Layer { materials: Some(&materials), ..Layer::screen(batcher.build().unwrap()) }];
    let mut target = Headless::new(&Gpu::new(&validated()).unwrap(), SIZE).unwrap();
    let drawn = target.render(&Frame::of_sprites(&stage.atlases, &layers)).map(drop);
    assert!(matches!(&drawn, Err(Error::Validation(errors)) if errors[0].contains("out of bounds")), "{drawn:?}");
}
