//! Draws into an image that can be read back.

use std::collections::VecDeque;
use std::fmt;

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;
use image::RgbaImage;

use super::canvas::{Canvas, Output};
use super::capture::{Capture, Planes, Readback};
use super::film::{Film, READABLE};
use crate::atlas::{Atlases, ImageId};
use crate::error::{Error, Result, ensure};
use crate::frame::DataSet;
use crate::frame::{Background, Detail, Edges, Exposure, Fog, Lighting, Settings};
use crate::frame::{Frame, ViewKind, Views};
use crate::sprite::Layer;
use crate::vulkan::memory::{Buffer, Image, ImageDescription};
use crate::vulkan::{Gpu, Renderer, RendererOptions};

/// The most exposures in a still.
const MOST_EXPOSURES: u32 = 1 << 16;

struct Picture {
    image: Image,
    /// For stills, whose exposures the image holds in turn.
    film: Option<Film>,
    drawn: bool,
}

impl Picture {
    fn finished(&self) -> &Image {
        self.film.as_ref().map_or(&self.image, |film| &film.picture)
    }
}

/// A capture that has been submitted.
struct Started {
    readback: Readback,
    data: Option<DataSet>,
    /// How many submissions must have finished.
    after: u64,
}

/// A target without a window. Each frame shows everything that the world has in range, so the same frame always
/// gives the same picture. With [levels of detail](Detail), a picture from near the last one keeps that one's levels
/// within their hysteresis.
pub struct Headless {
    /// First, since dropping it waits for the device.
    canvas: Canvas,
    /// `None` after a resize that failed.
    picture: Option<Picture>,
    /// The pixels and the depth of a data view.
    data_images: Option<[Image; 2]>,
    started: VecDeque<Started>,
    /// Older than those, and already read.
    finished: VecDeque<Capture>,
    /// Copied into by the submission that is being made. If that fails, it may still be in use.
    filling: Option<Readback>,
    spare: Vec<Readback>,
    /// How many frames each picture is the mean of, if it is a still.
    exposures: Option<u32>,
}

impl Headless {
    /// A target of so many pixels, with one sample each.
    ///
    /// # Errors
    ///
    /// As for [`Self::resize`], or if the `Gpu` was borrowed from an engine.
    pub fn new(gpu: &Gpu, size: impl Into<UVec2>) -> Result<Self> {
        Self::with_samples(gpu, size, 1)
    }

    /// A multisampled target. See [`RendererOptions::samples`].
    ///
    /// # Errors
    ///
    /// As for [`Self::new`], or if the device does not offer the count.
    pub fn with_samples(gpu: &Gpu, size: impl Into<UVec2>, samples: u32) -> Result<Self> {
        Self::with_options(gpu, size.into(), RendererOptions { samples, ..RendererOptions::default() }, None)
    }

    /// A target for stills of the best quality. Each picture is the mean of at least so many frames, of which about 100 are
    /// enough for most. Edges are then fine, and with [`Settings::shadows`] those are soft and the sky's light is
    /// blocked at every scale.
    ///
    /// # Errors
    ///
    /// As for [`Self::new`], or if the number is not from 1 to 65,536.
    pub fn for_stills(gpu: &Gpu, size: impl Into<UVec2>, exposures: u32) -> Result<Self> {
        let is_in_range = (1..=MOST_EXPOSURES).contains(&exposures);
        ensure!(is_in_range, Invalid, "a still has 1 to {MOST_EXPOSURES} exposures, not {exposures}");
        let options = RendererOptions { colour_format: Film::FORMAT, ..RendererOptions::default() };
        Self::with_options(gpu, size.into(), options, Some(exposures))
    }

    fn with_options(gpu: &Gpu, size: UVec2, options: RendererOptions, exposures: Option<u32>) -> Result<Self> {
        let options = RendererOptions { wait_for_chunks: true, ..options };
        let mut target = Self {
            canvas: Canvas::new(gpu, options)?,
            picture: None,
            data_images: None,
            started: VecDeque::new(),
            finished: VecDeque::new(),
            filling: None,
            spare: Vec::new(),
            exposures,
        };
        target.canvas.renderer.set_auto_edges(Edges::Exact);
        target.resize(size)?;
        Ok(target)
    }

    /// About how much device memory a target takes before it draws a world.
    pub fn bytes_for(size: impl Into<UVec2>, samples: u32) -> u64 {
        // The picture and its readback, depth, colour before the resolve, and the depth pyramid.
        let bytes_per_pixel = 8 + 4 * u64::from(samples) * if samples > 1 { 2 } else { 1 } + 1;
        size.into().as_u64vec2().element_product().saturating_mul(bytes_per_pixel)
    }

    /// Changes the size of the pictures to come. Captures that were started keep theirs.
    ///
    /// # Errors
    ///
    /// If a side is zero or more than the device allows, or the budget does not hold the images. In that last case the
    /// target has no size until a call succeeds.
    pub fn resize(&mut self, size: impl Into<UVec2>) -> Result<()> {
        let size = size.into();
        self.renderer().gpu().check_image_size("the picture", size)?;
        self.canvas.wait()?;
        (self.picture, self.data_images, self.filling) = (None, None, None);
        self.spare.clear();
        self.canvas.resize(size)?;
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let usage = self.exposures.map_or(usage, |_| usage | vk::ImageUsageFlags::SAMPLED);
        let image = self.canvas.image(ImageDescription::new(
            "the picture",
            size,
            self.renderer().options().colour_format,
            usage,
        ))?;
        let film = self.exposures.map(|_| Film::new(&mut self.canvas, size)).transpose()?;
        self.picture = Some(Picture { image, film, drawn: false });
        Ok(())
    }

    /// Builds the pipelines of these views' blocks on all cores. Without it, a frame builds each that it lacks in turn.
    ///
    /// # Errors
    ///
    /// For a mistake in the views, or if a pipeline cannot be built.
    pub fn warm_up<'a>(&mut self, views: &(impl AsRef<[Frame<'a>]> + ?Sized)) -> Result<()> {
        self.canvas.renderer.build_for(Views::check(views.as_ref(), self.size()?)?)
    }

    /// Draws a frame of one view or several, and reads it back.
    ///
    /// # Errors
    ///
    /// As for [`Self::submit`].
    pub fn render<'a>(&mut self, views: &(impl AsRef<[Frame<'a>]> + ?Sized)) -> Result<RgbaImage> {
        // This comes first, or the instances could take its share of the budget.
        self.ready_readback(self.size()?, None)?;
        self.submit(views)?;
        self.read()
    }

    /// Starts drawing a frame, and returns without waiting for it. Two frames can be in flight, unless translucent
    /// blocks are in view: then it waits, and draws again if there were more of them than it had room to order.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] for a mistake in the views. The target can draw again after any error but a lost device; see
    /// [`Error::Vulkan`].
    pub fn submit<'a>(&mut self, views: &(impl AsRef<[Frame<'a>]> + ?Sized)) -> Result<()> {
        self.draw(Views::check(views.as_ref(), self.size()?)?, false)
    }

    /// Waits for the frames in flight.
    ///
    /// # Errors
    ///
    /// If the device is lost, or the validation layer has reported anything.
    pub fn wait(&mut self) -> Result<()> {
        self.canvas.wait()
    }

    /// The picture of the last frame that was submitted, in sRGB with straight alpha.
    ///
    /// # Errors
    ///
    /// If no frame has been drawn at this size, or as for [`Self::wait`].
    pub fn read(&mut self) -> Result<RgbaImage> {
        self.ready_readback(self.size()?, None)?;
        let drawn = self.picture.as_ref().filter(|picture| picture.drawn).zip(self.filling.as_mut());
        let (picture, readback) = drawn.ok_or_else(|| Error::Invalid("no frame has been drawn at this size".into()))?;
        let commands = self.canvas.ring.begin()?;
        // SAFETY: the buffer is recording, the last frame left the image in this layout, and the readback holds it.
        unsafe { self.canvas.renderer.recorder(commands) }.read_back(picture.finished(), &readback.picture);
        self.canvas.ring.submit(None)?;
        self.canvas.wait()?;
        Ok(readback.picture())
    }

    /// As [`Self::submit`], and also starts reading the frame back, for [`Self::next_capture`].
    ///
    /// Along a camera path, start each frame before you take the one before it: the device then never waits for you.
    ///
    /// # Errors
    ///
    /// As for [`Self::submit`]. Captures that are not yet taken can count against the budget.
    pub fn start_capture<'a>(&mut self, views: &(impl AsRef<[Frame<'a>]> + ?Sized), planes: Planes) -> Result<()> {
        let (size, views) = (self.size()?, Views::check(views.as_ref(), self.size()?)?);
        let (mut list, first) = (views.list.to_vec(), views.list[0]);
        let data = (planes == Planes::ColourAndData).then(|| DataSet::of(&first, first.viewport_in(size).size));
        if let Some(data) = &data {
            ensure!(first.tile.is_none(), Invalid, "a tile cannot have a data set");
            self.ready_data_images(data.size())?;
            let detail = if first.settings.detail == Detail::Full { Detail::Full } else { Detail::Pixels(0.0) };
            let background = Background::Colour([0; 4]);
            let settings = Settings { detail, lighting: Lighting::None, fog: Fog::Off, background, ..first.settings };
            list.push(Frame {
                settings,
                sprites: None,
                materials: &[],
                kind: ViewKind::Data,
                ..first.with_viewport([0, 0], data.size())
            });
        }
        self.ready_readback(size, data.as_ref().map(DataSet::size))?;
        self.draw(Views { list: &list, ..views }, true)?;
        let after = self.canvas.ring.submitted;
        self.started.extend(self.filling.take().map(|readback| Started { readback, data, after }));
        Ok(())
    }

    /// The oldest capture that was started and not yet taken. It waits for that frame alone.
    ///
    /// # Errors
    ///
    /// As for [`Self::wait`].
    pub fn next_capture(&mut self) -> Result<Option<Capture>> {
        self.finished.pop_front().map_or_else(|| self.read_oldest(), |capture| Ok(Some(capture)))
    }

    fn read_oldest(&mut self) -> Result<Option<Capture>> {
        let Some(oldest) = self.started.front() else { return Ok(None) };
        self.canvas.ring.wait_for(oldest.after)?;
        self.renderer().gpu().validation_log().check()?;
        let size = self.size().ok();
        Ok(self.started.pop_front().map(|Started { mut readback, data, .. }| {
            let capture = readback.capture(data);
            if Some(readback.size) == size && self.spare.len() < 2 {
                self.spare.push(readback);
            }
            capture
        }))
    }

    fn size(&self) -> Result<UVec2> {
        let size = self.picture.as_ref().map(|picture| picture.image.size);
        size.ok_or_else(|| Error::Invalid("the target has no size: resize it".into()))
    }

    fn ready_data_images(&mut self, size: UVec2) -> Result<()> {
        if self.data_images.as_ref().is_none_or(|[pixels, _]| pixels.size != size) {
            self.canvas.wait()?;
            self.data_images = None;
            use vk::ImageUsageFlags as Usage;
            let formats = self.renderer().options().formats().for_data();
            let mut image = |format, usage| self.canvas.image(ImageDescription::new("a data set", size, format, usage));
            let pixels = image(formats.colour, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC)?;
            self.data_images = Some([pixels, image(formats.depth, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED)?]);
        }
        Ok(())
    }

    /// Leaves in `filling` buffers for a picture, and for a data set if its size is given.
    fn ready_readback(&mut self, size: UVec2, data_size: Option<UVec2>) -> Result<()> {
        let allocate = |canvas: &mut Canvas, name, bytes| {
            let usage = vk::BufferUsageFlags::TRANSFER_DST;
            canvas.make_room_for(|gpu| Buffer::new(gpu, name, bytes, usage, MemoryLocation::GpuToCpu))
        };
        let pixels = |size: UVec2| size.as_u64vec2().element_product();
        let readback = match self.filling.take().or_else(|| self.spare.pop()) {
            Some(readback) => readback,
            None => {
                let picture = allocate(&mut self.canvas, "the picture's readback", 4 * pixels(size))?;
                Readback { size, picture, data: None }
            }
        };
        let readback = self.filling.insert(readback);
        if let Some(bytes) = data_size.map(|size| 16 * pixels(size))
            && readback.data.as_ref().is_none_or(|buffer| buffer.size != bytes)
        {
            if readback.data.is_some() {
                self.canvas.wait()?;
            }
            readback.data = Some(allocate(&mut self.canvas, "a data set's readback", bytes)?);
        }
        Ok(())
    }

    /// With `captures`, it copies what it draws into `filling`.
    fn draw(&mut self, views: Views, captures: bool) -> Result<()> {
        let Some(count) = self.exposures else { return self.draw_in_order(views, captures) };
        for exposure in Exposure::all(count) {
            let expose = |frame: &Frame<'_>| (frame.kind == ViewKind::Colour).then_some(exposure);
            let list = views.list.iter().map(|frame| Frame { exposure: expose(frame), ..*frame });
            let list: Vec<_> = list.filter(|frame| frame.exposure.is_some() || exposure.is_last()).collect();
            let captures = captures && exposure.is_last();
            self.draw_in_order(Views { list: &list, ..views }, captures)?;
            self.add_to_film(exposure, captures)?;
        }
        Ok(())
    }

    fn add_to_film(&mut self, exposure: Exposure, captures: bool) -> Result<()> {
        let Some(Picture { image, film: Some(film), drawn }) = &mut self.picture else { return Ok(()) };
        *drawn = false;
        let commands = self.canvas.ring.begin()?;
        // SAFETY: the buffer is recording, and there is a wait before the renderer's next frame.
        let mut recorder = unsafe { self.canvas.renderer.recorder(commands) };
        film.add(&mut recorder, image, exposure)?;
        if let Some(readback) = self.filling.as_ref().filter(|_| captures) {
            recorder.read_back(&film.picture, &readback.picture);
        }
        self.canvas.ring.submit(None)?;
        *drawn = exposure.is_last();
        self.canvas.wait()
    }

    /// Draws until the translucent surfaces have had room to be ordered.
    fn draw_in_order(&mut self, views: Views, captures: bool) -> Result<()> {
        loop {
            self.submit_once(views, captures)?;
            if !self.canvas.renderer.blends() {
                return Ok(());
            }
            // Earlier captures are read while the device draws, so that it does not idle afterwards.
            while let Some(capture) = self.read_oldest()? {
                self.finished.push_back(capture);
            }
            self.canvas.wait()?;
            if !self.canvas.renderer.overflowed() {
                return Ok(());
            }
        }
    }

    /// Submits frames that only upload, until one draws.
    fn submit_once(&mut self, views: Views, captures: bool) -> Result<()> {
        let picture = self.picture.as_mut().expect("the views were checked against its size");
        let data = self.data_images.as_ref().filter(|_| views.list.iter().any(|frame| frame.kind == ViewKind::Data));
        let mut copies = Vec::new();
        if let Some(readback) = self.filling.as_ref().filter(|_| captures) {
            copies.extend(picture.film.is_none().then_some((&picture.image, &readback.picture)));
            copies.extend(data.map(|[pixels, _]| pixels).zip(readback.data.as_ref()));
        }
        let (image, view) = (picture.image.raw(), picture.image.view());
        let output = Output { image, view, then: READABLE, semaphores: None, data, copies: &copies };
        loop {
            let commands = self.canvas.ring.begin()?;
            if self.canvas.submit(commands, views, output)? {
                picture.drawn = picture.film.is_none();
                return Ok(());
            }
        }
    }

    /// Draws layers of sprites over what an image holds, with (0, 0) of the screen at its top left. It waits for
    /// the device, so that the atlases have the new pixels on return.
    ///
    /// # Errors
    ///
    /// For billboards, for a sprite on the image's own atlas, and as for [`Self::submit`].
    pub fn draw_into(&mut self, atlases: &mut Atlases, image: ImageId, layers: &[Layer]) -> Result<()> {
        self.canvas.draw_into(atlases, image, layers)
    }

    /// As [`Renderer::release_memory`]. It waits for the frames in flight, so the memory is free on return.
    ///
    /// # Errors
    ///
    /// As for [`Self::wait`].
    pub fn release_memory(&mut self) -> Result<()> {
        self.canvas.release_memory()
    }

    /// The renderer inside, for its statistics.
    pub fn renderer(&self) -> &Renderer {
        &self.canvas.renderer
    }
}

impl fmt::Debug for Headless {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Headless").field(self.renderer()).finish()
    }
}
