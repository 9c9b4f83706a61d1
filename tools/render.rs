//! `ashvox render`.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, ensure};
use ashvox::{Capture, Detail, Frame, Headless, Planes};

use crate::shared::destination::Destination;
use crate::shared::device;
use crate::shared::input::{Input, progress_bar, shown};
use crate::shared::picture::Format;
use crate::shared::sight::{Sight, has_edge};
use crate::shared::view::View;
use crate::shared::{print, refuse_if, tell, warn};
use crate::shots::{Sequence, Shots, frame, load_around, streamed_distance};
use crate::sink::{Place, Sink};
use crate::{data, names, parts};

/// A data set looks its blocks up in the world within this many chunks, and reads those beyond from the file again.
const HELD_FOR_DATA: u32 = 32;

#[derive(clap::Args)]
pub struct Args {
    /// A .vox, .schem, .litematic, .nbt or .mca file, or a save or region folder
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// A .png or .jpg file; a folder, for NAME.png or for frames (0000.png, ...); or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Also write each pixel's depth, normal, block type and block position, and the camera's matrices
    #[arg(long, value_name = "FORMAT", value_delimiter = ',')]
    data: Vec<data::Format>,
    #[command(flatten)]
    sequence: Sequence,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    view: View,
}

pub fn run(args: &Args) -> Result<()> {
    let jobs = plan(args)?;
    args.view.check()?;
    args.input.check(&args.worlds, args.view.places.files())?;
    // The driver starts up while the first file is read.
    let view = args.view();
    let mut starting = Some(thread::spawn({
        let view = view.clone();
        move || start(&view)
    }));
    let (mut target, mut failures, mut listing, count) = (None, 0, Ok(()), jobs.len());
    for (file, place) in jobs {
        let opened = args.sequence.open(file, &args.input, &view);
        if let Some(starting) = starting.take() {
            target = Some(starting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        let chosen_name = place.path().filter(|&path| path != args.output).map(shown);
        let rendered = match (opened, target.as_mut().expect("it was joined above")) {
            (Ok(shots), Ok(target)) => render(args, target, file, shots, place),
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
    if let Some(target) = target.transpose()? {
        device::keep_pipelines(target.renderer().gpu());
        let log = target.renderer().gpu().validation_log().clone();
        drop(target);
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
        self.view.clone().with_detail(detail)
    }
}

fn start(view: &View) -> ashvox::Result<Headless> {
    let target = view.headless()?;
    if view.budget.is_none() {
        parts::fit_the_machine(&target, view.size);
    }
    Ok(target)
}

/// Each world, and where its pictures go.
fn plan(args: &Args) -> Result<Vec<(&Path, Place)>> {
    let (is_sequence, is_bulk) = (args.sequence.is_given(), args.worlds.len() > 1);
    let only = |place| Ok(vec![(&*args.worlds[0], place)]);
    let folder = match Destination::open(&args.output, &args.view)? {
        Destination::Picture(path, format) => {
            let message = format!("{} names one picture, but there are several: name a folder", shown(&path));
            refuse_if(is_sequence || is_bulk, message)?;
            return only(Place::Picture(path, format));
        }
        Destination::Stream(stream) => {
            refuse_if(is_bulk, "a stream takes the pictures of one world: name a folder")?;
            refuse_if(!args.data.is_empty(), "--data writes files beside the picture, so -o cannot be a stream")?;
            return only(Place::Stream(stream));
        }
        Destination::Folder(folder) => folder,
    };
    // As after `-o saves/*`, with the name forgotten.
    ensure!(!folder.join("level.dat").exists(), "{} is a save: give -o another folder", shown(&folder));
    if is_sequence && !is_bulk {
        return only(Place::Frames(folder));
    }
    let place = |name| match is_sequence {
        true => Place::Frames(folder.join(name)),
        false => Place::Picture(folder.join(name).with_added_extension("png"), Format::Png),
    };
    Ok(names::of_worlds(&args.worlds).into_iter().map(|(world, name)| (world, place(name))).collect())
}

fn render(args: &Args, target: &mut Headless, file: &Path, shots: Shots, place: Place) -> Result<()> {
    let Shots { mut world, cameras, sight, placed } = shots;
    let (bodies, around_bodies) = (placed.bodies(), placed.surroundings());
    let (encoder, mut sink) =
        Sink::open(place, cameras.len(), &args.data, !bodies.is_empty(), &world.registry().latest())?;
    let bar = progress_bar("Drawing", cameras.len() as u64);
    let planes = if args.data.is_empty() { Planes::Colour } else { Planes::ColourAndData };

    // What an earlier world's failure left behind.
    while target.next_capture()?.is_some() {}
    let (settings, name) = (sight.settings, shown(file));
    let (mut shortest, mut any_has_edge, mut taken) = (None, false, VecDeque::new());
    // The device draws each frame while the one before is read back and earlier ones are encoded.
    thread::scope(|scope| {
        let (mut encoding, most) = (VecDeque::new(), thread::available_parallelism().map_or(1, usize::from).min(8));
        for next in 0..=cameras.len() {
            if let Some(&camera) = cameras.get(next) {
                let distance = if args.data.is_empty() {
                    streamed_distance(&settings)
                } else {
                    settings.distance.min(HELD_FOR_DATA)
                };
                load_around(&mut world, &[&[(camera.eye, distance)], &around_bodies[..]].concat(), file, &args.input)?;
                let frame = frame(&world, camera, settings, &bodies);
                let fits = capture(target, frame, planes, &sight, &mut taken).with_context(|| shown(file))?;
                shortest = shortest.into_iter().chain(fits).min();
                args.input.report_errors(&mut world, file)?;
            }
            if let Some(number) = next.checked_sub(1) {
                let oldest = taken.pop_front().map_or_else(|| target.next_capture(), |capture| Ok(Some(capture)));
                let capture = oldest.with_context(|| shown(file))?.expect("it was started");
                any_has_edge = any_has_edge || has_edge(&capture.picture);
                if !any_has_edge && next == cameras.len() {
                    let frame = frame(&world, cameras[number], settings, &bodies);
                    sight.check_plain(frame, target, &name).with_context(|| shown(file))?;
                }
                let encoder = &encoder;
                encoding.push_back(scope.spawn(move || encoder.encode(number, capture)));
            }
            let room = if next < cameras.len() { most } else { 0 };
            while let Some(thread) = {
                let must_wait = encoding.len() > room;
                encoding.pop_front_if(|thread| must_wait || thread.is_finished())
            } {
                sink.write(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)?;
                bar.inc(1);
            }
        }
        anyhow::Ok(())
    })?;
    if let Some(distance) = shortest {
        warn(format_args!("{name}: the memory budget holds only a render distance of {distance}"));
    }
    Ok(())
}

/// Starts to capture a frame. One that does not fit the budget is finished in parts, and goes to `taken` after those
/// that were under way. Returns the render distance that is drawn, if even parts do not fit.
fn capture(
    target: &mut Headless,
    frame: Frame,
    planes: Planes,
    sight: &Sight,
    taken: &mut VecDeque<Capture>,
) -> Result<Option<u32>> {
    target.start_capture(&frame, planes)?;
    let Some(fits) = target.renderer().statistics().distance_that_fits else { return Ok(None) };
    let shows_something = sight.check_budget(&frame.camera, target.renderer());
    while let Some(capture) = target.next_capture()? {
        taken.push_back(capture);
    }
    let cut = taken.back_mut().expect("it was started");
    let Some(whole) = parts::draw(target, frame, cut.picture.dimensions().into(), planes)? else {
        return shows_something.map(|()| Some(fits));
    };
    *cut = whole;
    Ok(None)
}
