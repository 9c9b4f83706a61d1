//! Puts one world's pictures and data sets where `-o` says, each frame as soon as it is finished.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek};
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ashvox::Capture;

use crate::shared::destination::Stream;
use crate::shared::input::shown;
use crate::shared::output::{
    Output, PICTURE, Staged, cannot_write, ensure_replaceable, folder_of, links_from, make_folder,
};
use crate::shared::picture::Format;
use crate::{data, frames};

pub enum Place {
    /// A still, or an animation.
    Picture(PathBuf, Format),
    /// A folder of numbered frames.
    Frames(PathBuf),
    Stream(Stream),
}

impl Place {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Picture(path, _) | Self::Frames(path) => Some(path),
            Self::Stream(_) => None,
        }
    }

    pub fn format(&self) -> Format {
        match self {
            Self::Picture(_, format) | Self::Stream(Stream { format, .. }) => *format,
            Self::Frames(_) => Format::Png,
        }
    }

    /// Whether it takes a sequence as one animation, and not frame by frame.
    pub fn animates(&self) -> bool {
        matches!(self, Self::Picture(..)) || self.format().is_chosen_to_animate()
    }
}

/// Turns captures into files, on any thread.
pub struct Encoder<'a> {
    /// The picture, or the folder of frames.
    path: PathBuf,
    is_sequence: bool,
    format: Format,
    data: data::Request<'a>,
}

impl Encoder<'_> {
    /// The picture comes last, so that its data set is in place when it appears.
    pub fn encode(&self, number: usize, capture: Capture) -> Result<Vec<Output>> {
        let path = self.picture(number);
        let mut files = capture.data.map_or(Ok(Vec::new()), |set| self.data.encode(&set, &path))?;
        files.push(Output { path, kind: PICTURE, bytes: self.format.encode(&capture.picture)? });
        Ok(files)
    }

    pub fn picture(&self, number: usize) -> PathBuf {
        if self.is_sequence { frames::picture(&self.path, number) } else { self.path.clone() }
    }
}

pub enum Sink {
    Stream(Stream),
    /// With the first frame, `block_names` is written and `earlier` is removed.
    Files {
        folder: PathBuf,
        block_names: Option<Output>,
        earlier: Vec<PathBuf>,
    },
}

impl Sink {
    /// Checks that every file of `count` frames may be written, and changes nothing.
    pub fn open(place: Place, count: usize, data: data::Request) -> Result<(Encoder, Self)> {
        let (format, is_sequence) = (place.format(), matches!(place, Place::Frames(_)));
        let (block_names, earlier, path) = match place {
            Place::Stream(stream) => {
                return Ok((Encoder { path: PathBuf::new(), is_sequence, format, data }, Self::Stream(stream)));
            }
            Place::Picture(path, _) => (path.with_extension("blocks.json"), Vec::new(), path),
            Place::Frames(path) => (frames::block_names(&path), frames::of_earlier_run(&path, count)?, path),
        };
        let encoder = Encoder { path, is_sequence, format, data };
        let data::Request { formats, has_bodies, .. } = encoder.data;
        let block_names = (!formats.is_empty()).then(|| encoder.data.block_names(block_names)).transpose()?;
        let of_frame =
            |picture: PathBuf| data::files(formats, has_bodies, &picture).into_iter().chain([(picture, PICTURE)]);
        let files = (0..if is_sequence { count } else { 1 }).map(|number| encoder.picture(number)).flat_map(of_frame);
        let mut files = files.chain(block_names.iter().map(|names| (names.path.clone(), names.kind)));
        files.try_for_each(|(path, kind)| ensure_replaceable(&path, kind))?;
        let folder = folder_of(&encoder.picture(0)).to_owned();
        Ok((encoder, Self::Files { folder, block_names, earlier }))
    }

    /// Writes the files of the next frame.
    pub fn write(&mut self, frame: Vec<Output>) -> Result<()> {
        self.deliver(frame, None)
    }

    /// The same for a picture that takes long to make, and may not fit in memory. Until it is whole it goes to a file
    /// without a name, of which no way of ending the program leaves anything.
    pub fn spool(&mut self, path: &Path, make: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
        let folder = match self {
            Self::Stream(_) => std::env::temp_dir(),
            Self::Files { .. } => {
                let place = links_from(path).last().expect("the path itself comes first");
                // The folders on the way are made only for a finished picture.
                place.ancestors().map(folder_of).find(|folder| folder.is_dir()).unwrap_or(folder_of(&place)).into()
            }
        };
        let failure = || cannot_write(if matches!(self, Self::Stream(_)) { &folder } else { path });
        let mut out = BufWriter::new(tempfile::tempfile_in(&folder).with_context(failure)?);
        make(&mut out).map_err(|error| match error.chain().any(|cause| cause.is::<io::Error>()) {
            true => error.context(failure()),
            false => error,
        })?;
        out.rewind().with_context(failure)?;
        self.deliver(Vec::new(), Some((path, out.into_parts().0)))
    }

    fn deliver(&mut self, outputs: Vec<Output>, spooled: Option<(&Path, File)>) -> Result<()> {
        match self {
            Self::Stream(stream) => {
                outputs.iter().try_for_each(|picture| stream.write(&*picture.bytes))?;
                spooled.map_or(Ok(()), |(_, file)| stream.write(file))
            }
            Self::Files { folder, block_names, earlier } => {
                make_folder(folder)?;
                let mut staged = Staged::new(&Vec::from_iter(block_names.take().into_iter().chain(outputs)))?;
                spooled.map_or(Ok(()), |(path, file)| staged.add(path, PICTURE, file))?;
                // Now rather than at the end, or an interrupted run would end in them.
                for path in mem::take(earlier) {
                    fs::remove_file(&path).with_context(|| format!("cannot remove the earlier {}", shown(&path)))?;
                }
                staged.commit()
            }
        }
    }
}
