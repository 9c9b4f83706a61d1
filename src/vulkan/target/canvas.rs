//! What both targets share: a renderer, its command buffers, and the attachments that nobody looks at.

use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout, ImageUsageFlags as Usage};
use glam::UVec2;

use super::hook::{Hook, Moment, Recording};
use super::queue::CommandRing;
use crate::atlas::{Atlases, ImageId};
use crate::error::{Error, Result};
use crate::frame::{ViewKind, Viewport, Views};
use crate::sprite::{Layer, Sprites};
use crate::vulkan::memory::{Buffer, Image, ImageDescription};
use crate::vulkan::recorder::{Recorder, Scope};
use crate::vulkan::rendering::Rendering;
use crate::vulkan::sprites::Offscreen;
use crate::vulkan::{Attachments, Gpu, Prepared, Renderer, RendererOptions};

/// The image that a frame ends up in.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    pub image: vk::Image,
    pub view: vk::ImageView,
    /// What reads it afterwards, and in which layout.
    pub then: (Scope, ImageLayout),
    /// To wait for, and to signal.
    pub semaphores: Option<[vk::Semaphore; 2]>,
    /// What the last view draws into, if it shows data. The first is left as `then` says.
    pub data: Option<&'a [Image; 2]>,
    /// Made once all is drawn.
    pub copies: &'a [(&'a Image, &'a Buffer)],
}

struct Hidden {
    depth: Image,
    multisampled: Option<Image>,
}

pub struct Canvas {
    /// First, since dropping it waits for the device.
    pub ring: CommandRing,
    pub renderer: Renderer,
    hidden: Option<Hidden>,
    /// Whether the renderer may have recorded what the device never got. A panic leaves it set.
    unsubmitted: bool,
}

impl Canvas {
    pub fn new(gpu: &Gpu, options: RendererOptions) -> Result<Self> {
        let ring = CommandRing::new(gpu, options.frames_in_flight)?;
        let renderer = Renderer::new(gpu, RendererOptions { depth_format: gpu.best_depth_format(), ..options })?;
        Ok(Self { ring, renderer, hidden: None, unsubmitted: false })
    }

    pub fn wait(&mut self) -> Result<()> {
        self.ring.wait_for_all()?;
        // SAFETY: every frame went through the ring.
        unsafe { self.renderer.frames_finished() };
        self.renderer.gpu().validation_log().check()
    }

    pub fn release_memory(&mut self) -> Result<()> {
        self.renderer.release_memory();
        self.wait()
    }

    /// If the budget caused the error, frees the instances for a second try; they load again. Other errors are returned.
    fn make_way_after(&mut self, error: Error) -> Result<()> {
        if !error.is_over_budget() {
            return Err(error);
        }
        self.release_memory()
    }

    /// Makes the renderer forget a recording that was never submitted.
    fn recover(&mut self) -> Result<()> {
        if self.unsubmitted {
            self.renderer.discard_frame();
            // The renderer has moved on to its next slot and the ring has not, so nothing may stay in flight.
            self.wait()?;
            self.unsubmitted = false;
        }
        Ok(())
    }

    fn begin_recording(&mut self) -> Result<()> {
        self.recover().map(|()| self.unsubmitted = true)
    }

    /// Allocates for the target, even if the instances have taken the budget.
    pub fn make_room_for<T>(&mut self, allocate: impl Fn(&Gpu) -> Result<T>) -> Result<T> {
        allocate(self.renderer.gpu()).or_else(|error| {
            self.make_way_after(error)?;
            allocate(self.renderer.gpu())
        })
    }

    pub fn image(&mut self, description: ImageDescription) -> Result<Image> {
        self.make_room_for(|gpu| Image::new(gpu, description))
    }

    pub fn resize(&mut self, size: UVec2) -> Result<()> {
        if self.hidden.as_ref().is_some_and(|hidden| hidden.depth.size == size) {
            return Ok(());
        }
        self.wait()?;
        self.hidden = None;
        let RendererOptions { colour_format, depth_format, samples, .. } = *self.renderer.options();
        let mut image = |name, format, usage| {
            self.image(ImageDescription { samples, ..ImageDescription::new(name, size, format, usage) })
        };
        let depth = image("the depth buffer", depth_format, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED)?;
        let multisampled =
            (samples > 1).then(|| image("the multisampled picture", colour_format, Usage::COLOR_ATTACHMENT));
        self.hidden = Some(Hidden { depth, multisampled: multisampled.transpose()? });
        Ok(())
    }

    /// Records a frame into the command buffer that the ring has begun, and submits it. If the renderer waits for
    /// chunks and more are to come, the frame only uploads. Returns whether it drew.
    pub fn submit(&mut self, commands: vk::CommandBuffer, views: Views, output: Output) -> Result<bool> {
        self.submit_with(commands, views, output, &mut None)
    }

    /// As [`Self::submit`], with a caller's own commands.
    pub fn submit_with(
        &mut self,
        commands: vk::CommandBuffer,
        views: Views,
        output: Output,
        hook: &mut Option<Hook>,
    ) -> Result<bool> {
        self.begin_recording()?;
        let recorded = self.record(commands, views, output, hook).or_else(|error| {
            // A new atlas, or a larger picture, may find the budget taken by instances.
            self.make_way_after(error)?;
            let commands = self.ring.begin()?;
            self.record(commands, views, output, hook)
        });
        self.submit_recorded(recorded, output.semaphores)
    }

    pub fn draw_into(&mut self, atlases: &mut Atlases, image: ImageId, layers: &[Layer]) -> Result<()> {
        let sprites = Sprites { atlases, layers };
        sprites.check_target(image)?;
        self.wait()?;
        let offscreen = self.make_room_for(|gpu| Offscreen::new(gpu, atlases.read(image)?))?;
        let commands = self.ring.begin()?;
        self.begin_recording()?;
        // SAFETY: the buffer is recording, and there is a wait on either side, whatever fails.
        let recorded = unsafe { self.renderer.record_offscreen(commands, &offscreen, sprites) };
        self.submit_recorded(recorded, None).and(self.wait())?;
        atlases.write(image, UVec2::ZERO, &offscreen.finish())
    }

    fn submit_recorded<T>(&mut self, recorded: Result<T>, semaphores: Option<[vk::Semaphore; 2]>) -> Result<T> {
        let submitted = recorded.and_then(|value| self.ring.submit(semaphores).map(|()| value));
        self.unsubmitted = submitted.is_err();
        self.recover()?;
        self.renderer.gpu().validation_log().check()?;
        submitted
    }

    fn record(
        &mut self,
        commands: vk::CommandBuffer,
        views: Views,
        output: Output,
        hook: &mut Option<Hook>,
    ) -> Result<bool> {
        let Hidden { depth, multisampled } = self.hidden.as_ref().expect("the target has set the size");
        let RendererOptions { wait_for_chunks: waits, colour_format, depth_format, samples, .. } =
            *self.renderer.options();
        // SAFETY: the ring has begun the buffer after waiting for the frame that last used it, and submits it next.
        // The attachments are put in their layouts here, and are freed only after a wait.
        unsafe {
            let mut prepared = self.renderer.prepare_checked(commands, views)?;
            if waits && prepared.renderer().is_loading() {
                return Ok(false);
            }
            let recorder = prepared.renderer().recorder(commands);
            let renew = |image, aspect, before, scope| {
                recorder.transition(
                    image,
                    aspect,
                    (before, ImageLayout::UNDEFINED),
                    (scope, ImageLayout::ATTACHMENT_OPTIMAL),
                );
            };
            let outputs = || [output.image].into_iter().chain(output.data.map(|[data, _]| data.raw()));
            for depth in [depth].into_iter().chain(output.data.map(|[_, depth]| depth)) {
                renew(depth.raw(), Aspect::DEPTH, Scope::DEPTH, Scope::DEPTH);
            }
            for image in multisampled.iter().map(Image::raw).chain(outputs()) {
                renew(image, Aspect::COLOR, Scope::COLOUR.and(output.then.0), Scope::COLOUR);
            }

            let (colour, resolve) =
                multisampled.as_ref().map_or((output.view, None), |image| (image.view(), Some(output.view)));
            let attachments =
                Attachments { colour, resolve, depth: depth.view(), depth_image: depth.raw(), clear: true };
            let (size, slot) = (views.picture, self.ring.next);
            let mut call = hook.as_mut().map(|hook| {
                move |Recorder { gpu, .. }: &Recorder, moment, attachments| {
                    hook(&Recording {
                        moment,
                        gpu,
                        commands,
                        attachments,
                        colour_format,
                        depth_format,
                        samples,
                        size,
                        slot,
                    });
                }
            });
            draw_views(&mut prepared, commands, views, attachments, output.data, call.as_mut())?;

            let (recorder, drawn) =
                (self.renderer.recorder(commands), (Scope::COLOUR, ImageLayout::ATTACHMENT_OPTIMAL));
            outputs().for_each(|image| recorder.transition(image, Aspect::COLOR, drawn, output.then));
            output.copies.iter().for_each(|(image, buffer)| recorder.read_back(image, buffer));
        }
        Ok(true)
    }
}

/// Draws the colour views into the attachments, which are resolved once, and a data view into its own images.
///
/// # Safety
///
/// As for [`Prepared::draw`].
unsafe fn draw_views(
    prepared: &mut Prepared,
    commands: vk::CommandBuffer,
    views: Views,
    attachments: Attachments,
    data: Option<&[Image; 2]>,
    mut hook: Option<impl FnMut(&Recorder, Moment, Attachments)>,
) -> Result<()> {
    const ATTACHED: Scope = Scope::COLOUR.and(Scope::DEPTH);
    let whole = Rendering::new(Viewport::whole(views.picture), attachments.colour);
    let covers_all = |view: usize| views.list[view].viewport_in(views.picture) == whole.viewport;
    let last = views.list.iter().rposition(|frame| frame.kind == ViewKind::Colour).unwrap_or(0);
    // SAFETY: the caller's promises.
    unsafe {
        if !covers_all(0) {
            // What no view covers is left transparent.
            prepared.renderer().recorder(commands).render(Rendering { clear: Some([0.0; 4]), ..whole }, |_| ());
        }
        for (view, frame) in views.list.iter().enumerate() {
            let (mut attachments, is_final) = match data.filter(|_| frame.kind == ViewKind::Data) {
                Some([pixels, depth]) => (
                    Attachments {
                        colour: pixels.view(),
                        resolve: None,
                        depth: depth.view(),
                        depth_image: depth.raw(),
                        clear: true,
                    },
                    true,
                ),
                None if view == last && covers_all(last) => (attachments, true),
                None => (Attachments { resolve: None, ..attachments }, false),
            };
            if let Some(hook) = &mut hook {
                let (viewport, clear) = (frame.viewport_in(views.picture), Some(prepared.background(view)));
                let mut recorder = prepared.renderer().recorder(commands);
                recorder.barrier(ATTACHED, ATTACHED);
                recorder.render(Rendering { viewport, depth: Some(attachments.depth), clear, ..whole }, |_| ());
                recorder.barrier(ATTACHED, ATTACHED);
                attachments.clear = false;
                // A view begins with a barrier of its own.
                hook(&recorder, Moment::BeforeView(view), Attachments { resolve: None, ..attachments });
            }
            prepared.record_view(commands, view, &attachments, !is_final || hook.is_some())?;
        }
        // Some drivers resolve more than the render area, so a view of part of the picture does not resolve.
        if attachments.resolve.is_some() && !covers_all(last) {
            let mut recorder = prepared.renderer().recorder(commands);
            recorder.barrier(Scope::COLOUR, Scope::COLOUR);
            recorder.render(Rendering { resolve: attachments.resolve, keeps: hook.is_some(), ..whole }, |_| ());
        }
        if let Some(hook) = &mut hook {
            let recorder = prepared.renderer().recorder(commands);
            recorder.barrier(ATTACHED, ATTACHED);
            hook(&recorder, Moment::End, Attachments { clear: false, ..attachments });
        }
    }
    Ok(())
}
