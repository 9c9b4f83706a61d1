//! The attachments of a frame, and the render pass instances that draw into them.

use ash::vk;

use super::memory::extent;
use super::recorder::Recorder;
use crate::frame::Viewport;

/// The images that [`Prepared::draw`](super::Prepared::draw) draws into.
///
/// They have the renderer's formats and sample count and hold the viewport of each view that is drawn. They are in
/// `ATTACHMENT_OPTIMAL` and ready for attachment access when the draw begins, and are left in that layout.
#[derive(Clone, Copy, Debug)]
pub struct Attachments {
    /// Receives linear, premultiplied colour.
    pub colour: vk::ImageView,
    /// A single-sampled image that a multisampled colour is resolved into at the end. MoltenVK resolves from the
    /// top left of the image, not of the viewport, so give all views one multisampled image that has been cleared.
    pub resolve: Option<vk::ImageView>,
    /// Reversed depth, as from [`Camera::clip_from_eye`](crate::Camera::clip_from_eye).
    /// The view has the depth aspect alone, even if the format has stencil.
    pub depth: vk::ImageView,
    /// The image of `depth`, of one level and one layer. Occlusion culling reads it, so it needs `SAMPLED` usage.
    pub depth_image: vk::Image,
    /// Whether each view first clears its viewport of both. If not, what is already there hides blocks as blocks would.
    pub clear: bool,
}

/// One render pass instance.
#[derive(Clone, Copy)]
pub struct Rendering {
    pub viewport: Viewport,
    /// Null for none.
    pub colour: vk::ImageView,
    pub resolve: Option<vk::ImageView>,
    pub depth: Option<vk::ImageView>,
    /// A linear colour to start from, with the farthest depth. `None` keeps what is there.
    pub clear: Option<[f32; 4]>,
    /// Whether the depth is in the read-only layout.
    pub reads_depth: bool,
    /// Whether the depth, and a colour that is resolved, are needed afterwards. A tiler need not store them otherwise.
    pub keeps: bool,
}

impl Rendering {
    /// Over what a colour attachment holds.
    pub fn new(viewport: Viewport, colour: vk::ImageView) -> Self {
        Self { viewport, colour, resolve: None, depth: None, clear: None, reads_depth: false, keeps: true }
    }
}

impl Recorder<'_> {
    /// Limits the draws that follow to a part of the picture.
    pub fn scissor(&self, part: Viewport) {
        // SAFETY: the command buffer is recording.
        unsafe { self.gpu.device().cmd_set_scissor(self.commands, 0, &[rectangle(part)]) };
    }

    /// Records `draw` inside a render pass instance whose viewport is the whole of its area.
    pub fn render<T>(&mut self, rendering: Rendering, draw: impl FnOnce(&mut Self) -> T) -> T {
        let layout = vk::ImageLayout::ATTACHMENT_OPTIMAL;
        let attachment = |view| {
            vk::RenderingAttachmentInfo::default()
                .image_view(view)
                .image_layout(layout)
                .load_op(if rendering.clear.is_some() {
                    vk::AttachmentLoadOp::CLEAR
                } else {
                    vk::AttachmentLoadOp::LOAD
                })
                .store_op(vk::AttachmentStoreOp::STORE)
        };
        let store = if rendering.keeps { vk::AttachmentStoreOp::STORE } else { vk::AttachmentStoreOp::DONT_CARE };
        let float32 = rendering.clear.unwrap_or_default();
        let mut colour =
            attachment(rendering.colour).clear_value(vk::ClearValue { color: vk::ClearColorValue { float32 } });
        if let Some(view) = rendering.resolve {
            colour = colour
                .store_op(store)
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(view)
                .resolve_image_layout(layout);
        }
        let (colours, mut depth) = ([colour], attachment(rendering.depth.unwrap_or_default()).store_op(store));
        if rendering.reads_depth {
            depth = depth.image_layout(vk::ImageLayout::READ_ONLY_OPTIMAL).store_op(vk::AttachmentStoreOp::NONE);
        }
        let area = rectangle(rendering.viewport);
        let info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(&colours[..usize::from(rendering.colour != vk::ImageView::null())])
            .depth_attachment(&depth);
        let (origin, size) = (rendering.viewport.origin.as_vec2(), rendering.viewport.size.as_vec2());
        let viewport = vk::Viewport::default().x(origin.x).y(origin.y).width(size.x).height(size.y).max_depth(1.0);
        let device = self.gpu.device();
        // SAFETY: the command buffer is recording, outside any render pass instance, and the views are live.
        unsafe {
            device.cmd_begin_rendering(self.commands, &info);
            device.cmd_set_viewport(self.commands, 0, &[viewport]);
        }
        self.scissor(rendering.viewport);
        let result = draw(self);
        // SAFETY: it ends the instance that was begun above.
        unsafe { device.cmd_end_rendering(self.commands) };
        result
    }
}

fn rectangle(Viewport { origin, size }: Viewport) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: origin.x as i32, y: origin.y as i32 }, extent: extent(size) }
}
