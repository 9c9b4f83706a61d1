//! `prepare` and `draw` in a caller's own command buffer, and proof that the validation layer is listening.

#![allow(unsafe_code)]

use ashvox::ash::vk;
use ashvox::image::RgbaImage;
use ashvox::{Attachments, Camera, Error, Frame, GpuOptions, Renderer, RendererOptions};

use crate::host::{BYTES, Host, SIZE};
use crate::oracle::{OPAQUE, random_world, trace};
use crate::support::{differing, gpu, unlit};

#[test]
fn a_frame_recorded_into_a_hosts_command_buffer_equals_the_ray_cast() {
    use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
    let (_listener, gpu) = gpu(GpuOptions::default());
    let (world, camera) = (random_world(10, OPAQUE, 20), Camera::look_at([33.3, 21.7, 30.1], [0.0; 3]));
    let options = RendererOptions { wait_for_chunks: true, ..RendererOptions::default() };
    let (mut renderer, mut host) = (Renderer::new(&gpu, options.clone()).unwrap(), Host::new(&gpu));
    let (colour_image, colour) =
        host.attachment(options.colour_format, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC, Aspect::COLOR, 1);
    let (depth_image, depth) =
        host.attachment(options.depth_format, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED, Aspect::DEPTH, 1);
    let frame = Frame::new(&world, camera).with_settings(unlit());
    // SAFETY: the command buffer is recording and is submitted once, and everything outlives the wait.
    unsafe {
        let prepared = renderer.prepare(host.commands, &frame, SIZE).unwrap();
        prepared.draw(host.commands, &Attachments { colour, resolve: None, depth, depth_image, clear: true }).unwrap();
        let readable = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
        host.transition(colour_image, Aspect::COLOR, vk::ImageLayout::ATTACHMENT_OPTIMAL, readable);
        host.read(colour_image, readable, Aspect::COLOR);
    }
    let picture = RgbaImage::from_raw(SIZE[0], SIZE[1], host.finish()).unwrap();
    assert_eq!(differing(&picture, &trace(&world, camera, SIZE), 2), 0);
}

#[test]
fn the_layer_reports_a_planted_hazard() {
    let (_listener, gpu) = gpu(GpuOptions::default());
    let host = Host::new(&gpu);
    // SAFETY: two writes with no barrier between them, which are never submitted.
    (1..=2).for_each(|value| unsafe { gpu.device().cmd_fill_buffer(host.commands, host.buffer, 0, BYTES, value) });
    let Err(Error::Validation(errors)) = gpu.validation_log().check() else { panic!("the layer saw no hazard") };
    assert!(errors.iter().any(|error| error.contains("WRITE-AFTER-WRITE")), "{errors:?}");
}
