//! An engine's own formats and sample count give the picture that a headless target draws.

#![allow(unsafe_code)]

use ashvox::ash::vk::{self, Format, ImageAspectFlags as Aspect, ImageLayout as Layout, ImageUsageFlags as Usage};
use ashvox::image::RgbaImage;
use ashvox::{Attachments, Camera, Error, Frame, Gpu, GpuOptions, Headless, Renderer, RendererOptions};

use crate::host::{Host, SIZE, range};
use crate::oracle::{ALL, random_world};
use crate::support::{differing, gpu, unlit};

const STENCIL: u8 = 0x5a;

/// The host's unsubmitted frame, and the single-sampled colour image and the depth image that it ends up in.
fn record<'a>(gpu: &'a Gpu, renderer: &mut Renderer, frame: &Frame, aspects: Aspect) -> (Host<'a>, [vk::Image; 2]) {
    let (RendererOptions { colour_format, depth_format, samples, .. }, mut host) =
        (renderer.options().clone(), Host::new(gpu));
    let mut colour =
        |samples| host.attachment(colour_format, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC, Aspect::COLOR, samples);
    let (drawn, resolved) = (colour(samples), (samples > 1).then(|| colour(1)));
    let usage = Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let (depth_image, depth) = host.attachment(depth_format, usage, aspects, samples);
    let resolve = resolved.map(|(_, view)| view);
    // SAFETY: the command buffer is recording, and the caller submits it before it drops the renderer.
    unsafe {
        let value = vk::ClearDepthStencilValue { depth: 1.0, stencil: STENCIL.into() };
        host.transition(depth_image, aspects, Layout::ATTACHMENT_OPTIMAL, Layout::GENERAL);
        gpu.device().cmd_clear_depth_stencil_image(
            host.commands,
            depth_image,
            Layout::GENERAL,
            &value,
            &[range(aspects)],
        );
        host.transition(depth_image, aspects, Layout::GENERAL, Layout::ATTACHMENT_OPTIMAL);
        let prepared = renderer.prepare(host.commands, frame, SIZE).unwrap();
        prepared
            .draw(host.commands, &Attachments { colour: drawn.1, resolve, depth, depth_image, clear: true })
            .unwrap();
    }
    (host, [resolved.unwrap_or(drawn).0, depth_image])
}

/// Lets the device convert a colour image to sRGB.
fn picture(gpu: &Gpu, mut host: Host, image: vk::Image) -> RgbaImage {
    let usage = Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let (srgb, _) = host.attachment(Format::R8G8B8A8_SRGB, usage, Aspect::COLOR, 1);
    for image in [image, srgb] {
        host.transition(image, Aspect::COLOR, Layout::ATTACHMENT_OPTIMAL, Layout::GENERAL);
    }
    let layers = vk::ImageSubresourceLayers::default().aspect_mask(Aspect::COLOR).layer_count(1);
    let corners = [vk::Offset3D::default(), vk::Offset3D { x: SIZE[0] as i32, y: SIZE[1] as i32, z: 1 }];
    let whole = vk::ImageBlit::default().src_subresource(layers).dst_subresource(layers);
    let (whole, general) = ([whole.src_offsets(corners).dst_offsets(corners)], Layout::GENERAL);
    // SAFETY: the command buffer is recording, and both images have this size and layout.
    unsafe { gpu.device().cmd_blit_image(host.commands, image, general, srgb, general, &whole, vk::Filter::NEAREST) };
    host.transition(srgb, Aspect::COLOR, general, general);
    host.read(srgb, general, Aspect::COLOR);
    RgbaImage::from_raw(SIZE[0], SIZE[1], host.finish()).unwrap()
}

fn renderer(gpu: &Gpu, options: RendererOptions) -> ashvox::Result<Renderer> {
    Renderer::new(gpu, RendererOptions { wait_for_chunks: true, ..options })
}

fn camera() -> Camera {
    Camera::look_at([13.3, 9.7, 12.1], [0.0; 3])
}

#[test]
fn every_kind_of_colour_format_holds_the_same_light() {
    let ((_listener, gpu), world) = (gpu(GpuOptions::default()), random_world(3, ALL, 8));
    let frame = Frame::new(&world, camera()).with_settings(unlit());
    // The packed floats have five or six bits of mantissa, and round on the way in and in each blend.
    for (colour_format, samples, tolerance) in [
        (Format::B8G8R8A8_SRGB, 1, 0),
        (Format::R16G16B16A16_UNORM, 1, 2),
        (Format::R16G16B16A16_SFLOAT, 1, 2),
        (Format::R16G16B16A16_SFLOAT, 4, 2),
        (Format::B10G11R11_UFLOAT_PACK32, 1, 8),
    ] {
        let expected = Headless::with_samples(&gpu, SIZE, samples).unwrap().render(&frame).unwrap();
        let mut renderer = renderer(&gpu, RendererOptions { colour_format, samples, ..Default::default() }).unwrap();
        let (host, [colour, _]) = record(&gpu, &mut renderer, &frame, Aspect::DEPTH);
        assert_eq!(differing(&picture(&gpu, host, colour), &expected, tolerance), 0, "{colour_format:?} x{samples}");
    }
}

#[test]
fn depth_with_stencil_gives_the_same_picture_and_keeps_the_stencil() {
    let ((_listener, gpu), world) = (gpu(GpuOptions::default()), random_world(3, ALL, 8));
    let (frame, both) = (Frame::new(&world, camera()).with_settings(unlit()), Aspect::DEPTH | Aspect::STENCIL);
    let expected = Headless::new(&gpu, SIZE).unwrap().render(&frame).unwrap();
    let formats = [Format::D32_SFLOAT_S8_UINT, Format::D24_UNORM_S8_UINT].into_iter();
    let renderers =
        formats.flat_map(|depth_format| renderer(&gpu, RendererOptions { depth_format, ..Default::default() }));
    let checked = renderers.map(|mut renderer| {
        let (host, [colour, _]) = record(&gpu, &mut renderer, &frame, both);
        assert_eq!(differing(&picture(&gpu, host, colour), &expected, 0), 0, "{:?}", renderer.options());

        let (host, [_, depth]) = record(&gpu, &mut renderer, &frame, both);
        host.transition(depth, both, Layout::ATTACHMENT_OPTIMAL, Layout::GENERAL);
        host.read(depth, Layout::GENERAL, Aspect::STENCIL);
        assert!(host.finish()[..(SIZE[0] * SIZE[1]) as usize].iter().all(|&value| value == STENCIL));
    });
    assert!(checked.count() > 0, "every device has one of the two");
}

#[test]
fn formats_that_would_spoil_the_picture_are_refused_with_those_that_will_do() {
    let (_listener, gpu) = gpu(GpuOptions::default());
    for (options, advice) in [
        (RendererOptions { colour_format: Format::B8G8R8A8_UNORM, ..Default::default() }, "B8G8R8A8_SRGB"),
        (RendererOptions { depth_format: Format::D16_UNORM, ..Default::default() }, "D32_SFLOAT"),
    ] {
        let refused = renderer(&gpu, options);
        assert!(matches!(&refused, Err(Error::Unsupported(text)) if text.contains(advice)), "{refused:?}");
    }
}
