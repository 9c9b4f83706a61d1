//! `ashvox render`.

use std::path::PathBuf;
use std::thread;

use anyhow::{Context, Result, ensure};
use ashvox::glam::UVec2;
use ashvox::{Detail, Planes};

use crate::builds::{self, Shelf};
use crate::composition::Composition;
use crate::drawing::Drawing;
use crate::labels::{Scheme, UNLISTED};
use crate::painter::Painter;
use crate::plan::Work;
use crate::shared::input::{Input, listed, shown};
use crate::shared::picture::{Format, MOST_WHOLE_SIDE};
use crate::shared::view::View;
use crate::shared::{device, print, refuse_if, tell, values};
use crate::shots::{Request, Sequence, Shots};
use crate::sink::{Place, Sink};
use crate::studio::Studio;
use crate::tiles::{self, Tiling};
use crate::{animation, data, layers, poster};

/// A data set looks its blocks up in the world within this many chunks, and reads those beyond from the file again.
const HELD_FOR_DATA: u32 = 32;
/// The frames a second of an animation, which are the game's ticks, and of a guide.
const USUAL_FPS: f64 = 20.0;
const GUIDE_FPS: f64 = 2.0;

#[derive(clap::Args)]
pub struct Args {
    /// A .vox, .schem, .litematic, .nbt or .mca file, a save or region folder, or a folder of builds
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// A .png, .jpg, .webp, .gif or .apng file, which a sequence animates; a folder, for NAME.png or for frames
    /// (0000.png, ...); or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The format in a folder or a stream. With webp, gif or apng, a sequence is one animated file [default: png]
    #[arg(long)]
    format: Option<Format>,
    /// Draw in tiles of this size [default: only pictures larger than 4096x2304]
    #[arg(long, value_name = "WxH", value_parser = tiles::size, conflicts_with = "data")]
    tile: Option<UVec2>,
    /// Also write each pixel's depth, normal, block type and block position, and the camera's matrices
    #[arg(long, value_name = "FORMAT", value_delimiter = ',')]
    data: Vec<data::Format>,
    /// Number a data set's blocks by state, by block, or as a file lists them for every world [default: state]
    #[arg(long, value_name = "state|block|LIST.json", requires = "data")]
    labels: Option<PathBuf>,
    #[command(flatten)]
    sequence: Sequence,
    /// A frame for each layer of blocks, from the bottom up, with one camera
    #[arg(long, value_name = "SHOWN", group = "cameras")]
    layers: Option<layers::Shown>,
    /// Frames a second, at which textures move too [default: 20 in an animated file, or 2 for --layers]
    #[arg(long, value_parser = values::within(0.1..=240.0), requires = "cameras")]
    fps: Option<f64>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    composition: Composition,
    #[command(flatten)]
    studio: Studio,
}

/// What the pictures of all the worlds have in common.
struct Run<'a> {
    args: &'a Args,
    scheme: Scheme,
    /// Only if a sequence goes into one file.
    animation_fps: Option<f64>,
}

pub fn run(args: &Args) -> Result<()> {
    let worlds = args.worlds.iter().map(|path| builds::within(path)).collect::<Result<Vec<_>>>()?.concat();
    let (is_bulk, has_data) = (worlds.len() > 1 || worlds != args.worlds, !args.data.is_empty());
    let is_sequence = args.sequence.is_given() || args.layers.is_some();
    let jobs = Work { worlds: &worlds, is_bulk, is_sequence, has_data }.plan(&args.output, args.format, &args.view)?;
    args.view.check()?;
    args.composition.check(&args.view)?;
    args.studio.check(&args.view)?;
    args.input.check(&worlds, args.view.places.files())?;
    let (animation_fps, count) =
        (is_sequence.then(|| args.animation_fps(&jobs[0].1)).transpose()?.flatten(), jobs.len());
    let run = Run { args, scheme: Scheme::open(args.labels.as_deref())?, animation_fps };

    // The driver starts up while the first file is read.
    let view = args.view();
    let mut starting = Some(thread::spawn({
        let (view, size) = (view.clone(), args.tiling(view.size()).tile);
        let largest = if args.composition.sizes_picture(&view) { tiles::LARGEST_WHOLE } else { size };
        let exposures = args.studio.exposures();
        move || Painter::new(&view, exposures, size, largest)
    }));
    let request = Request {
        sequence: &args.sequence,
        input: &args.input,
        view: &view,
        composition: &args.composition,
        studio: Some(args.studio),
        layers: args.layers,
        seconds_per_frame: animation_fps.or(args.fps).map_or(0.0, f64::recip),
        held: if has_data { HELD_FOR_DATA } else { 0 },
    };
    // A data set names the blocks of its own world alone.
    let mut shelf = (count > 1 && !args.input.packs.is_empty() && !has_data).then(Shelf::default);
    let (mut painter, mut failures, mut listing) = (None, 0, Ok(()));
    for (file, place) in jobs {
        let library = shelf.as_mut().map(|shelf| shelf.library(&args.input.packs)).transpose()?;
        let opened = request.open(file, library);
        shelf.iter_mut().filter(|_| args.input.strict).for_each(Shelf::forget_if_lacking);
        if let Some(starting) = starting.take() {
            painter = Some(starting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        let chosen_name = place.path().filter(|&path| path != args.output).map(shown);
        let rendered = match (opened, painter.as_mut().expect("it was joined above")) {
            (Ok(shots), Ok(painter)) => run.render(painter, shots, place),
            (Ok(_), Err(_)) => break,
            (Err(error), _) => Err(error),
        };
        match (rendered, chosen_name) {
            // Neither a bad file nor a full standard output may cost the pictures of the others.
            (Err(error), _) if count > 1 => {
                tell(format_args!("error: {error:#}"));
                failures += 1;
            }
            (Ok(()), Some(name)) => listing = listing.and(print(format_args!("{}\t{name}", shown(file)))),
            (result, _) => result?,
        }
    }
    if let Some(painter) = painter.transpose()? {
        let gpu = painter.target.renderer().gpu();
        device::keep_pipelines(gpu);
        let log = gpu.validation_log().clone();
        drop(painter);
        log.check()?;
    }
    ensure!(failures == 0, "{failures} of {count} worlds could not be drawn");
    listing
}

impl Args {
    /// The flags with the defaults of this command.
    fn view(&self) -> View {
        let detail = match self.view.detail {
            None if self.data.is_empty() => Some(Detail::Pixels(1.0)),
            // The same blocks, but only those in view are loaded.
            None | Some(Detail::Full) => Some(Detail::Pixels(0.0)),
            given => given,
        };
        let mut view = self.view.clone().with_detail(detail);
        view.sunlight.shadows.get_or_insert(true);
        view
    }

    fn tiling(&self, size: UVec2) -> Tiling {
        if self.data.is_empty() { Tiling::new(size, self.tile) } else { Tiling::whole(size) }
    }

    /// For a sequence that goes to a place: its frames a second, if it is animated there.
    fn animation_fps(&self, place: &Place) -> Result<Option<f64>> {
        if !place.animates() {
            return Ok(None);
        }
        refuse_if(!self.data.is_empty(), "--data needs numbered frames, and not one animated file: name a folder")?;
        let fps = self.fps.unwrap_or(if self.layers.is_some() { GUIDE_FPS } else { USUAL_FPS });
        let most = animation::FASTEST_GIF;
        refuse_if(place.format() == Format::Gif && fps > most, format!("a GIF shows at most --fps {most}"))?;
        Ok(Some(fps))
    }
}

impl Run<'_> {
    fn render<'a>(&self, painter: &'a mut Painter, shots: Shots<'a>, place: Place) -> Result<()> {
        let (format, size, count) = (place.format(), shots.size, shots.cameras.len());
        format.check_size(size).with_context(|| shown(shots.file))?;
        let can_be_held = size.max_element() <= MOST_WHOLE_SIDE;
        ensure!(self.animation_fps.is_none() || can_be_held, "an animation may have {MOST_WHOLE_SIDE} pixels a side");
        let (encoder, mut sink) = Sink::open(place, count, self.data_request(&shots)?)?;
        let planes = if self.args.data.is_empty() { Planes::Colour } else { Planes::ColourAndData };
        let mut drawing = Drawing::new(painter, shots, self.args.tiling(size), planes)?;

        if let Some(fps) = self.animation_fps {
            sink.spool(&encoder.picture(0), |out| animation::write(format, fps, drawing, out))
        } else if drawing.tiling.is_whole() || !poster::can_write(format) {
            drawing.encode_each(|number, capture| encoder.encode(number, capture), |files| sink.write(files))
        } else {
            (0..count).try_for_each(|number| {
                sink.spool(&encoder.picture(number), |out| poster::write(format, size, || drawing.next_strip(), out))
            })
        }
    }

    fn data_request(&self, shots: &Shots) -> Result<data::Request<'_>> {
        let registry = shots.world.registry().latest();
        let labels = self.scheme.labels(&registry);
        let unlisted = Vec::from_iter(labels.unlisted(&registry));
        self.args.input.report((!unlisted.is_empty()).then(|| {
            format!("{}: --labels lacks {}, so they are {UNLISTED}", shown(shots.file), listed(&unlisted, ""))
        }))?;
        Ok(data::Request { formats: &self.args.data, has_bodies: !shots.placed.bodies().is_empty(), labels })
    }
}
