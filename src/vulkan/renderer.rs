//! The renderer that records into a caller's command buffer. The targets are built on it.

use std::fmt;

use ash::vk;
use glam::UVec2;

use super::Gpu;
use super::blocks::{BlockRenderer, SpriteLayers, Statistics, Transient, TypeRange};
use super::options::RendererOptions;
use super::recorder::{FrameSlot, Recorder, Scope};
use super::rendering::Attachments;
use super::sprites::{Offscreen, SpritePass, Stage};
use super::stopwatch::PassTimes;
use crate::error::{Result, ensure};
use crate::frame::{Atmosphere, Edges, Frame, Views};
use crate::scene::Scene;
use crate::sprite::{SpriteStatistics, Sprites};

/// Draws frames into command buffers and attachments that the caller owns.
///
/// [`Headless`](super::Headless) and `WindowTarget` wrap it with no `unsafe`; use it directly to draw inside
/// another engine's frame. It keeps one world's instances on the device, and follows that world's changes, until the
/// world is dropped or a frame shows another.
pub struct Renderer {
    blocks: BlockRenderer,
    sprites: SpritePass,
    slots: Vec<FrameSlot>,
    /// The slot of the latest frame.
    current: usize,
    /// Of the latest frame known to have finished.
    pass_times: Option<PassTimes>,
    options: RendererOptions,
    gpu: Gpu,
}

impl Renderer {
    /// Checks the options against the device. It builds no pipeline yet: see [`Self::warm_up`].
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`](crate::Error::Unsupported) lists the formats or sample counts that would do.
    pub fn new(gpu: &Gpu, options: RendererOptions) -> Result<Self> {
        let frames = options.frames_in_flight;
        ensure!((1..=16).contains(&frames), Invalid, "frames_in_flight must be from 1 to 16, not {frames}");
        let formats = options.formats();
        formats.check(gpu)?;
        let slots = (0..options.frames_in_flight).map(|_| FrameSlot::new()).collect();
        Ok(Self {
            blocks: BlockRenderer::new(
                gpu,
                formats,
                options.frames_in_flight,
                Scene::new(options.thread_pool.clone()),
            )?,
            sprites: SpritePass::default(),
            slots,
            current: 0,
            pass_times: None,
            options,
            gpu: gpu.clone(),
        })
    }

    /// Builds every pipeline that views like these can need, whatever comes into view, at any hour and in any fog. Call
    /// it behind a loading screen, with a view for each projection, lighting, filter, material and kind of sprite layer
    /// that the game will use. The worlds and layers may be empty.
    ///
    /// Without it, the first frame with a new kind of view builds all that the view's blocks can need, and a sprite
    /// pipeline is built when it is first used.
    ///
    /// # Errors
    ///
    /// If a pipeline cannot be built. Nothing is lost.
    pub fn warm_up<'a>(&mut self, views: &(impl AsRef<[Frame<'a>]> + ?Sized)) -> Result<()> {
        views.as_ref().iter().try_for_each(|frame| {
            self.blocks.pipelines.warm_up(&self.gpu, frame)?;
            self.sprites.warm_up(stage(frame, UVec2::ONE, &self.options), &self.gpu)
        })
    }

    /// Records the uploads for a frame's views: one [`Frame`], or several. `size` is the picture's, in pixels.
    ///
    /// # Errors
    ///
    /// A mistake in the views or the size records nothing. After any other error, discard the command buffer. The next
    /// frame uploads again what this one was to upload, and all blocks if it had got as far as those.
    ///
    /// # Safety
    ///
    /// - `commands` is recording, outside a render pass, for a queue of this device that draws and computes.
    /// - Unless this call or the draw fails, it is submitted once, after the earlier frames and to the same queue.
    /// - Every frame but the last `frames_in_flight - 1` has finished on the device. Frames that failed count too.
    /// - After a failed submission, or a panic that you catch, the renderer is only dropped.
    /// - The renderer is not dropped while any of its frames is on the device.
    pub unsafe fn prepare<'a>(
        &mut self,
        commands: vk::CommandBuffer,
        views: &(impl AsRef<[Frame<'a>]> + ?Sized),
        size: impl Into<UVec2>,
    ) -> Result<Prepared<'_>> {
        let size = size.into();
        self.gpu.check_image_size("the picture", size)?;
        // SAFETY: the caller's promises are these.
        unsafe { self.prepare_checked(commands, Views::check(views.as_ref(), size)?) }
    }

    /// # Safety
    ///
    /// As for [`Self::prepare`].
    pub(super) unsafe fn prepare_checked(&mut self, commands: vk::CommandBuffer, views: Views) -> Result<Prepared<'_>> {
        self.current = (self.current + 1) % self.slots.len();
        self.collect(self.current);
        // SAFETY: the caller's promises are these.
        unsafe { self.record_uploads(commands, views) }.inspect_err(|_| self.discard_frame())?;
        Ok(Prepared { renderer: self, views: views.list.len(), failed: false })
    }

    /// Starts to record into the current slot, whose last frame has finished.
    fn begin(&mut self) -> Result<()> {
        let slot = &mut self.slots[self.current];
        let reset = slot.reset(&self.gpu);
        self.sprites.begin();
        self.blocks.begin(slot);
        reset
    }

    /// Reads what the device has reported of a slot's frame, which has finished.
    fn collect(&mut self, slot: usize) {
        if self.blocks.collect(slot, &mut self.slots[slot]) {
            self.pass_times = self.slots[slot].stopwatch.read(&self.gpu);
        }
    }

    /// # Safety
    ///
    /// As for [`Self::recorder`], and the slot's last frame has finished.
    unsafe fn record_uploads(&mut self, commands: vk::CommandBuffer, views: Views) -> Result<()> {
        self.begin()?;
        let Self { blocks, sprites, slots, current, options, gpu, .. } = self;
        blocks.take_failure()?;
        if views.list.iter().any(|frame| frame.settings.timed) {
            // SAFETY: the caller's promise.
            unsafe { slots[*current].stopwatch.start(gpu, commands)? };
        }
        // Sprites come first, as the blocks make do with the memory that is left.
        // SAFETY: the caller's promise.
        let mut recorder = unsafe { Recorder::new(gpu, commands, &mut slots[*current]) };
        sprites.prepare(&mut recorder, views.list.iter().map(|frame| stage(frame, views.picture, options)))?;
        // A picture that is waited for builds only the pipelines that it turns out to need.
        if !options.wait_for_chunks {
            views.list.iter().try_for_each(|frame| blocks.pipelines.warm_up(gpu, frame))?;
        }
        let transient = Transient {
            staging: slots.iter().map(|slot| slot.staging.bytes()).sum(),
            arenas: slots.iter().map(|slot| slot.data.bytes() + slot.readback.bytes()).sum(),
            retired: slots.iter().map(|slot| slot.retired_instance_bytes).sum(),
        };
        // SAFETY: the caller's promise.
        let mut recorder = unsafe { Recorder::new(gpu, commands, &mut slots[*current]) };
        blocks.prepare(&mut recorder, *current, views, transient, options.wait_for_chunks)?;
        for view in 0..views.list.len() {
            sprites.link(gpu, view, blocks.shared(view));
        }
        recorder.lap(|times| &mut times.upload);
        Ok(())
    }

    /// Records sprites into an offscreen sheet, apart from any frame.
    ///
    /// # Safety
    ///
    /// `commands` is recording, [`Self::frames_finished`] has been called since the last frame, and the device
    /// finishes these commands before the next.
    pub(super) unsafe fn record_offscreen(
        &mut self,
        commands: vk::CommandBuffer,
        offscreen: &Offscreen,
        sprites: Sprites,
    ) -> Result<()> {
        self.begin()?;
        let slot = &mut self.slots[self.current];
        // SAFETY: the caller's promise.
        offscreen.record(&mut unsafe { Recorder::new(&self.gpu, commands, slot) }, &mut self.sprites, sprites)
    }

    /// Frees what the frames in flight were keeping, and makes the latest frame's counts readable.
    ///
    /// # Safety
    ///
    /// Every frame that was prepared has finished on the device, or was discarded.
    pub unsafe fn frames_finished(&mut self) {
        self.sprites.retire_unused(&mut self.slots[self.current]);
        self.blocks.forget_if_dropped(&mut self.slots[self.current]);
        for age in (0..self.slots.len()).rev() {
            let index = (self.current + self.slots.len() - age) % self.slots.len();
            self.collect(index);
            self.slots[index].free_retired();
        }
    }

    /// What is resident, and what was drawn.
    pub fn statistics(&self) -> Statistics {
        Statistics { pass_times: self.pass_times, ..self.blocks.statistics() }
    }

    /// What the latest frame's sprites took.
    pub fn sprite_statistics(&self) -> SpriteStatistics {
        self.sprites.statistics()
    }

    /// The map from block type to its range of the world instance buffer, in the first view of the latest frame
    /// known to have finished. It ascends by fill, then by block type and first record together.
    ///
    /// A fluid counts under the block that is that fluid and nothing else, wherever it is. If the registry has no such
    /// block, it counts under air.
    pub fn type_ranges(&self) -> Vec<TypeRange> {
        self.blocks.type_ranges()
    }

    /// The device that it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// What it draws into.
    pub fn options(&self) -> &RendererOptions {
        &self.options
    }

    /// As [`Headless::warm_up`](super::Headless::warm_up).
    pub(super) fn build_for(&mut self, views: Views) -> Result<()> {
        views.list.iter().try_for_each(|frame| self.blocks.pipelines.build_for(&self.gpu, frame))
    }

    /// Says what [`Edges::Auto`] stands for.
    pub(super) fn set_auto_edges(&mut self, edges: Edges) {
        self.blocks.pipelines.auto_edges = edges;
    }

    /// The recorder of the latest frame.
    ///
    /// # Safety
    ///
    /// `commands` is recording, and is part of that frame.
    pub(super) unsafe fn recorder(&mut self, commands: vk::CommandBuffer) -> Recorder<'_> {
        // SAFETY: the caller's promise.
        unsafe { Recorder::new(&self.gpu, commands, &mut self.slots[self.current]) }
    }

    /// Frees all that is on the device for the world and the atlases, once the frames in flight have finished. A frame
    /// that shows them uploads them again.
    ///
    /// Without this call they stay until they are dropped, also through frames that do not show them.
    pub fn release_memory(&mut self) {
        let slot = &mut self.slots[self.current];
        self.blocks.forget(slot);
        self.sprites.forget(slot);
    }

    /// Forgets what relies on the latest frame's commands, which will never run.
    pub(super) fn discard_frame(&mut self) {
        let slot = &mut self.slots[self.current];
        self.blocks.discard_frame(slot);
        self.sprites.discard_frame(slot);
        slot.stopwatch.cancel();
    }

    /// Whether the latest frame blends translucent blocks, and so can turn out to need [another try](Self::overflowed).
    pub(super) fn blends(&self) -> bool {
        self.blocks.blends()
    }

    /// Whether the last finished frame had more translucent surfaces than it could order. The next has more room.
    pub(super) fn overflowed(&self) -> bool {
        self.blocks.overflowed()
    }

    /// Whether another frame would upload more of the chunks that the world has now.
    pub(super) fn is_loading(&self) -> bool {
        self.blocks.is_loading()
    }
}

fn stage<'a>(frame: &'a Frame, picture: UVec2, options: &RendererOptions) -> Stage<'a> {
    let (sprites, camera, size) = (frame.sprites, &frame.camera, frame.viewport_in(picture).size);
    Stage {
        sprites,
        formats: options.formats(),
        size,
        camera,
        depth: frame.reach(f64::from(size.x) / f64::from(size.y)),
        among_blocks: frame.world.is_some(),
        daylight: frame.is_lit().then(|| {
            Atmosphere::of(&Frame { exposure: None, ..*frame }, 0)
                .day
                .on_the_ground()
                .extend(frame.settings.least_light())
        }),
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Renderer")
            .field("gpu", &self.gpu)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}

/// A frame whose uploads are recorded. Dropping it draws nothing, and the uploads still count.
#[derive(Debug)]
pub struct Prepared<'a> {
    renderer: &'a mut Renderer,
    views: usize,
    /// Set when a draw has failed, after which the renderer has forgotten the frame.
    failed: bool,
}

impl Prepared<'_> {
    /// Records the drawing of every view, in their order, into one set of attachments. It begins and ends its own
    /// render pass instances, since occlusion culling reads the depth buffer between them.
    ///
    /// # Errors
    ///
    /// If a pipeline cannot be built. Discard the command buffers, as after [`Renderer::prepare`].
    ///
    /// # Safety
    ///
    /// `commands` is as for [`Renderer::prepare`], and is the same buffer or is submitted after it. The
    /// attachments are as [`Attachments`] describes, and live until the frame has finished.
    pub unsafe fn draw(mut self, commands: vk::CommandBuffer, attachments: &Attachments) -> Result<()> {
        // SAFETY: the caller's promises are these.
        (0..self.views).try_for_each(|view| unsafe { self.draw_view(commands, view, attachments) })
    }

    /// Records the drawing of one view, so that each can have attachments of its own.
    ///
    /// # Errors
    ///
    /// As for [`Self::draw`], or if there is no such view.
    ///
    /// # Safety
    ///
    /// As for [`Self::draw`]. Views run on the device in the order in which they were recorded.
    pub unsafe fn draw_view(
        &mut self,
        commands: vk::CommandBuffer,
        view: usize,
        attachments: &Attachments,
    ) -> Result<()> {
        // SAFETY: the caller's promises are these.
        unsafe { self.record_view(commands, view, attachments, true) }
    }

    /// As [`Self::draw_view`]. Without `keeps`, the depth and a colour that is resolved are undefined afterwards.
    ///
    /// # Safety
    ///
    /// The same.
    pub(super) unsafe fn record_view(
        &mut self,
        commands: vk::CommandBuffer,
        view: usize,
        attachments: &Attachments,
        keeps: bool,
    ) -> Result<()> {
        ensure!(view < self.views, Invalid, "there is no view {view}: the frame has {}", self.views);
        ensure!(!self.failed, Invalid, "an earlier view of this frame has failed: prepare another frame");
        let Renderer { blocks, sprites, slots, current, gpu, .. } = self.renderer;
        // SAFETY: the caller's promises are the recorder's.
        let mut recorder = unsafe { Recorder::new(gpu, commands, &mut slots[*current]) };
        // The view before may have used the same attachments.
        let attached = Scope::COLOUR.and(Scope::DEPTH);
        recorder.barrier(attached, attached);
        let drawn = blocks.view_recorder(view).record(&mut recorder, attachments, keeps, &mut |recorder, layers| {
            sprites
                .draw(recorder, view, layers == SpriteLayers::Billboards)
                .map(|()| recorder.lap(|times| &mut times.sprites))
        });
        recorder.lap(|times| &mut times.sprites);
        self.failed = drawn.is_err();
        drawn.inspect_err(|_| self.renderer.discard_frame())
    }

    /// The linear colour that a view is cleared to.
    pub(super) fn background(&mut self, view: usize) -> [f32; 4] {
        self.renderer.blocks.view_recorder(view).view.background
    }

    pub(super) fn renderer(&mut self) -> &mut Renderer {
        self.renderer
    }
}
