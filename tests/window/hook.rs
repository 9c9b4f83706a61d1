//! A caller's own commands in a window's frame.

#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};

use ashvox::ash::vk;
use ashvox::atlas::Atlases;
use ashvox::glam::{DVec3, UVec2};
use ashvox::image::{Rgba, RgbaImage};
use ashvox::sprite::{Batcher, Layer, Sprite};
use ashvox::*;

use crate::display::{Display, screen, wait_for};
use crate::opener::{Opened, on_a_display};
use crate::stage::validated;

const SIZE: UVec2 = UVec2::new(160, 120);
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Fills a square of 40 pixels in a render pass instance of its own.
fn fill(
    frame: &Recording,
    [view, resolve]: [Option<vk::ImageView>; 2],
    [x, y]: [i32; 2],
    colour: [u8; 4],
    depth: Option<f32>,
) {
    let layout = vk::ImageLayout::ATTACHMENT_OPTIMAL;
    let attachment = |view: Option<_>| {
        vk::RenderingAttachmentInfo::default().image_view(view.unwrap_or_default()).image_layout(layout)
    };
    let colours = [resolve.into_iter().fold(attachment(view), |colour, resolve| {
        colour.resolve_image_view(resolve).resolve_image_layout(layout).resolve_mode(vk::ResolveModeFlags::AVERAGE)
    })];
    let depths = attachment(depth.map(|_| frame.attachments.depth));
    let area = vk::Extent2D { width: frame.size.x, height: frame.size.y }.into();
    let info = vk::RenderingInfo::default()
        .render_area(area)
        .layer_count(1)
        .color_attachments(&colours)
        .depth_attachment(&depths);
    let clear = |aspect_mask, clear_value| vk::ClearAttachment { aspect_mask, color_attachment: 0, clear_value };
    let color = vk::ClearColorValue { float32: colour.map(|byte| f32::from(byte) / 255.0) };
    let mut clears = vec![clear(vk::ImageAspectFlags::COLOR, vk::ClearValue { color })];
    let depth_stencil = depth.map(|depth| vk::ClearDepthStencilValue { depth, stencil: 0 });
    clears.extend(
        depth_stencil.map(|depth_stencil| clear(vk::ImageAspectFlags::DEPTH, vk::ClearValue { depth_stencil })),
    );
    let rect = vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width: 40, height: 40 } };
    let (device, commands) = (frame.gpu.device(), frame.commands);
    // SAFETY: the buffer is recording, and the attachments are in this layout, as `Recording` promises.
    unsafe {
        device.cmd_begin_rendering(commands, &info);
        device.cmd_clear_attachments(commands, &clears, &[vk::ClearRect { rect, base_array_layer: 0, layer_count: 1 }]);
        device.cmd_end_rendering(commands);
    }
}

#[test]
fn a_hook_draws_among_the_blocks_and_over_the_sprites() {
    on_a_display(Display::start, |folder| {
        let mut blocks = RegistryBuilder::new();
        let [stone, glass] = [("stone", [200, 200, 60, 255]), ("glass", [40, 220, 220, 110])].map(|(name, colour)| {
            let block = Block::cube(blocks.add_colour(colour));
            blocks.add_block(name, block).unwrap()
        });
        // The hook's red square spans -2 to 2 at z = 0: behind stone and glass, and before stone and the background.
        let mut world = World::new(&blocks.finish().unwrap());
        for (cell, block) in [([-2, 1, 2], stone), ([1, 1, 2], glass), ([1, -2, -3], stone), ([2, -2, -3], stone)] {
            world.set_block(cell, block).unwrap();
        }
        let camera =
            Camera::look_at([0.0, 0.0, 9.0], [0.0; 3]).with_projection(Projection::Orthographic { height: 12.0 });
        let depth = camera.clip_from_eye(4.0 / 3.0).project_point3(DVec3::NEG_Z * 9.0).z as f32;

        // Sprites stand in for the hook's squares in the reference.
        let mut atlases = Atlases::new();
        let white = atlases.add(RgbaImage::from_pixel(40, 40, Rgba([255; 4]))).unwrap();
        let square = |tint, middle: [f32; 2]| Sprite { tint, ..Sprite::new(white, middle) };
        let [hud, billboard, on_top] = [
            Sprite::new(white, [50.0, 90.0]),
            Sprite { scale: [4.0; 2].into(), ..square(RED, [0.0; 2]) },
            square(GREEN, [30.0, 90.0]),
        ]
        .map(|sprite| {
            let mut batcher = Batcher::new(1).unwrap();
            batcher.add(sprite).and_then(|_| batcher.build().map(drop)).unwrap();
            batcher
        });
        let [hud, billboard, on_top] = [&hud, &billboard, &on_top].map(|batcher| batcher.batches().unwrap());
        let layers = [Layer::screen(hud), Layer::billboards(billboard, [0.0; 3]), Layer::screen(on_top)];

        let mut opened = Opened::new();
        opened.resize(SIZE);
        for (samples, background, has_minimap) in
            [(1, Background::Sky, true), (4, Background::Colour(BLUE), false), (4, Background::Sky, true)]
        {
            let options = WindowOptions { gpu: validated(), samples: Some(samples), ..Default::default() };
            let mut target = WindowTarget::new(opened.window.clone(), &options).unwrap();
            let settings = Settings::default().with_background(background).with_edges(Edges::Exact);
            let main = Frame::new(&world, camera).with_settings(settings);
            let views = |layers| {
                [main.with_sprites(&atlases, layers), main.with_viewport([120, 0], [40, 30])]
                    [..1 + usize::from(has_minimap)]
                    .to_vec()
            };
            let mut reference = Headless::with_samples(target.renderer().gpu(), SIZE, samples).unwrap();
            let expected = reference.render(&views(&layers)).unwrap();
            let RendererOptions { colour_format, depth_format, .. } = *target.renderer().options();

            // A hook that panics costs one frame.
            assert!(
                catch_unwind(AssertUnwindSafe(|| target.draw_with(&main, SIZE, |_| panic!("on purpose")))).is_err()
            );
            let (mut slots, mut moments) = (Vec::new(), Vec::new());
            wait_for("the picture", || {
                moments.clear();
                let hook = |frame: &Recording| {
                    let Attachments { colour, resolve, .. } = frame.attachments;
                    assert_eq!((frame.colour_format, frame.depth_format), (colour_format, depth_format));
                    assert_eq!((frame.samples, frame.size), (samples, SIZE));
                    assert_eq!(resolve.is_some(), samples > 1 && frame.moment == Moment::End);
                    moments.push(frame.moment);
                    match frame.moment {
                        Moment::BeforeView(0) => fill(frame, [Some(colour), None], [60, 40], RED, Some(depth)),
                        // Either way of drawing on a multisampled picture.
                        Moment::End if has_minimap => fill(frame, [Some(colour), resolve], [10, 70], GREEN, None),
                        Moment::End => fill(frame, [resolve, None], [10, 70], GREEN, None),
                        _ => {}
                    }
                    slots.extend((frame.moment == Moment::End).then_some(frame.slot));
                };
                assert!(target.draw_with(&views(&layers[..1]), SIZE, hook).unwrap());
                let is_near = |(is, ought): (&u8, &u8)| is.abs_diff(*ought) <= 1;
                slots.len() > 3 && screen(folder, SIZE.into()).iter().zip(expected.iter()).all(is_near)
            });
            let before = (0..1 + usize::from(has_minimap)).map(Moment::BeforeView);
            assert_eq!(moments, before.chain([Moment::End]).collect::<Vec<_>>());
            assert!(slots.array_windows().all(|[one, next]| one + next == 1), "{slots:?}");
            target.wait().unwrap();
            let log = target.renderer().gpu().validation_log().clone();
            drop((target, reference));
            log.check().unwrap();
        }
    });
}
