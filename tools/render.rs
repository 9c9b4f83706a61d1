//! `ashvox render`.

use std::collections::{HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, ensure};
use ashvox::{Capture, Frame, Gpu, Headless, Planes};

use crate::data;
use crate::shared::input::{Input, progress_bar, shown};
use crate::shared::output::{Pending, ensure_apart};
use crate::shared::view::View;
use crate::shots::{Sequence, load_around};

#[derive(clap::Args)]
pub struct Args {
    /// A .vox, .schem, .litematic, .nbt or .mca file, or a save or region folder
    #[arg(value_name = "WORLD", required = true)]
    worlds: Vec<PathBuf>,
    /// The picture; or a folder, for several worlds (NAME.png) or frames (0000.png, ...)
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
    let destinations = destinations(args)?;
    // The driver starts up while the first file is read.
    let (options, size, samples) = (args.view.gpu_options(), args.view.size, args.view.msaa.unwrap_or(4));
    let mut starting = Some(thread::spawn(move || Headless::with_samples(&Gpu::new(&options)?, size, samples)));
    let mut target = None;
    let mut failures = 0;
    for (file, destination) in args.worlds.iter().zip(destinations) {
        let opened = args.sequence.open(file, &args.input, &args.view);
        if let Some(starting) = starting.take() {
            target = Some(starting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        let rendered = match (opened, target.as_mut().expect("it was joined above")) {
            (Ok((world, cameras)), Ok(target)) => render(args, target, file, world, &cameras, &destination),
            (Ok(_), Err(_)) => break,
            (Err(error), _) => Err(error),
        };
        match rendered {
            // One bad file must not cost the pictures of the others.
            Err(error) if args.worlds.len() > 1 => {
                eprintln!("error: {error:#}");
                failures += 1;
            }
            result => result?,
        }
    }
    if let Some(target) = target.transpose()? {
        let log = target.renderer().gpu().validation_log().clone();
        drop(target);
        log.check()?;
    }
    ensure!(failures == 0, "{failures} of {} worlds could not be drawn", args.worlds.len());
    Ok(())
}

/// For each world, its picture or its folder of frames.
fn destinations(args: &Args) -> Result<Vec<PathBuf>> {
    if let [world] = &args.worlds[..]
        && (args.sequence.is_given() || !args.output.is_dir())
    {
        ensure_apart(Some(world), &args.output)?;
        return Ok(vec![args.output.clone()]);
    }
    let mut taken = HashSet::new();
    let destination = |world: &PathBuf| {
        let world = world.canonicalize().unwrap_or_else(|_| world.clone());
        let stem =
            if world.is_dir() { world.file_name() } else { world.file_stem() }.unwrap_or_default().to_string_lossy();
        let names = (1..).map(|number| if number == 1 { stem.to_string() } else { format!("{stem}-{number}") });
        let name = names.into_iter().find(|name| taken.insert(name.to_lowercase())).expect("the numbers do not end");
        args.output.join(if args.sequence.is_given() { name } else { name + ".png" })
    };
    Ok(args.worlds.iter().map(destination).collect())
}

fn render(
    args: &Args,
    target: &mut Headless,
    file: &Path,
    mut world: ashvox::World,
    cameras: &[ashvox::Camera],
    destination: &Path,
) -> Result<()> {
    let settings = args.view.settings();
    let folder = if args.sequence.is_given() {
        Some(destination)
    } else {
        destination.parent().filter(|_| args.worlds.len() > 1)
    };
    let bar = progress_bar("Drawing", cameras.len() as u64);
    let planes = if args.data.is_empty() { Planes::Colour } else { Planes::ColourAndData };
    let write = |number: usize, capture: Capture| {
        if let Some(folder) = folder {
            fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", shown(folder)))?;
        }
        let name = if args.sequence.is_given() { &destination.join(format!("{number:04}.png")) } else { destination };
        let mut files = vec![Pending::png(&capture.picture, name)?];
        files.extend(capture.data.map_or(Ok(Vec::new()), |data| data::write(&data, &args.data, name))?);
        anyhow::Ok(files)
    };

    // What an earlier world's failure left behind.
    while target.next_capture()?.is_some() {}
    let (mut files, mut shortest) = (Vec::new(), None);
    // The device draws each frame while the one before is read back and earlier ones are encoded.
    thread::scope(|scope| {
        let (mut encoding, most) = (VecDeque::new(), thread::available_parallelism().map_or(1, usize::from).min(8));
        for next in 0..=cameras.len() {
            if let Some(&camera) = cameras.get(next) {
                load_around(&mut world, camera.eye, settings.distance, file, &args.input)?;
                let frame = Frame::new(&world, camera).with_settings(settings);
                target.start_capture(&frame, planes).with_context(|| shown(file))?;
                shortest = shortest.into_iter().chain(target.renderer().statistics().distance_that_fits).min();
            }
            if let Some(number) = next.checked_sub(1) {
                let capture = target.next_capture().with_context(|| shown(file))?.expect("it was started");
                encoding.push_back(scope.spawn(move || write(number, capture)));
            }
            let done = encoding.len().saturating_sub(if next < cameras.len() { most } else { 0 });
            for thread in encoding.drain(..done) {
                files.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
                bar.inc(1);
            }
        }
        anyhow::Ok(())
    })?;
    if planes == Planes::ColourAndData {
        let name = if args.sequence.is_given() {
            destination.join("blocks.json")
        } else {
            destination.with_extension("blocks.json")
        };
        files.push(data::write_block_names(world.registry(), &name)?);
    }
    if let Some(distance) = shortest {
        eprintln!("warning: {}: the memory budget holds only a render distance of {distance}", shown(file));
    }
    files.into_iter().try_for_each(Pending::commit)
}
