//! A caller's own commands in a window's frame.

#![cfg_attr(not(feature = "window"), allow(dead_code, reason = "only a window takes a hook"))]

use ash::vk;
use glam::UVec2;

use crate::vulkan::{Attachments, Gpu};

pub type Hook<'a> = &'a mut dyn FnMut(&Recording);

/// When in a frame a hook is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// The view of this index is about to be drawn. Its viewport has been cleared, to its background colour and a depth
    /// of 0. Opaque geometry belongs here: it hides blocks, shows through translucent ones, and lies under the
    /// sprites. Write its depth, or the sky covers it. There is no `resolve`.
    BeforeView(usize),
    /// Every view and its sprites are drawn and resolved. The depth is defined within the views' viewports. With a
    /// `resolve` image, which is what the window shows, draw into that, or into `colour` and resolve again.
    End,
}

/// A window's frame while it is being recorded, for `WindowTarget::draw_with`.
///
/// - The command buffer is outside any render pass instance. Leave it so, and recording. Bind all the state that you
///   need; none has to be restored.
/// - The attachments are in `ATTACHMENT_OPTIMAL`, and must be left in it. Barriers before and after the hook cover all
///   access to them as attachments. Any between your own instances, or for another kind of access, are yours to record.
/// - The colour images can only be attachments. The depth image can be sampled too.
/// - The handles are good for this call alone. The size and the samples can differ in the next frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Recording<'a> {
    /// Where in the frame the commands go.
    pub moment: Moment,
    /// The device.
    pub gpu: &'a Gpu,
    /// The frame's command buffer.
    pub commands: vk::CommandBuffer,
    /// The images. `clear` is false, since they are to be loaded.
    pub attachments: Attachments,
    /// Of `colour` and `resolve`.
    pub colour_format: vk::Format,
    /// Of `depth`. It has no stencil.
    pub depth_format: vk::Format,
    /// Of `colour` and `depth`.
    pub samples: u32,
    /// Of every attachment.
    pub size: UVec2,
    /// Which of the renderer's `frames_in_flight` this is. The last frame with the same number has finished, so what
    /// that one used can be written to or destroyed.
    pub slot: usize,
}
