//! Puts one world's pictures and data sets where `-o` says, each frame as soon as it is finished.

use std::path::{Path, PathBuf};
use std::{fs, mem};

use anyhow::{Context, Result};
use ashvox::{Capture, Registry};

use crate::shared::destination::Stream;
use crate::shared::input::shown;
use crate::shared::output::{Output, PICTURE, Staged, ensure_replaceable, folder_of, make_folder};
use crate::shared::picture::Format;
use crate::{data, frames};

pub enum Place {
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
}

/// Turns captures into files, on any thread.
pub struct Encoder<'a> {
    /// The picture, or the folder of frames.
    path: PathBuf,
    is_sequence: bool,
    format: Format,
    data: &'a [data::Format],
    has_bodies: bool,
}

impl Encoder<'_> {
    /// The picture comes last, so that its data set is in place when it appears.
    pub fn encode(&self, number: usize, capture: Capture) -> Result<Vec<Output>> {
        let path = self.picture(number);
        let mut files =
            capture.data.map_or(Ok(Vec::new()), |set| data::encode(&set, self.data, self.has_bodies, &path))?;
        files.push(Output { path, kind: PICTURE, bytes: self.format.encode(&capture.picture)? });
        Ok(files)
    }

    fn picture(&self, number: usize) -> PathBuf {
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
    pub fn open<'a>(
        place: Place,
        count: usize,
        data: &'a [data::Format],
        has_bodies: bool,
        registry: &Registry,
    ) -> Result<(Encoder<'a>, Self)> {
        let (encoder, block_names, earlier) = match place {
            Place::Stream(stream) => {
                let encoder =
                    Encoder { path: PathBuf::new(), is_sequence: false, format: stream.format, data, has_bodies };
                return Ok((encoder, Self::Stream(stream)));
            }
            Place::Picture(path, format) => {
                let block_names = path.with_extension("blocks.json");
                (Encoder { path, is_sequence: false, format, data, has_bodies }, block_names, Vec::new())
            }
            Place::Frames(path) => {
                let (block_names, earlier) = (frames::block_names(&path), frames::of_earlier_run(&path, count)?);
                (Encoder { path, is_sequence: true, format: Format::Png, data, has_bodies }, block_names, earlier)
            }
        };
        let block_names = (!data.is_empty()).then(|| data::block_names(registry, block_names)).transpose()?;
        let of_frame =
            |picture: PathBuf| data::files(data, has_bodies, &picture).into_iter().chain([(picture, PICTURE)]);
        let files = (0..count).map(|number| encoder.picture(number)).flat_map(of_frame);
        let mut files = files.chain(block_names.iter().map(|names| (names.path.clone(), names.kind)));
        files.try_for_each(|(path, kind)| ensure_replaceable(&path, kind))?;
        let folder = folder_of(&encoder.picture(0)).to_owned();
        Ok((encoder, Self::Files { folder, block_names, earlier }))
    }

    /// Writes the files of the next frame.
    pub fn write(&mut self, frame: Vec<Output>) -> Result<()> {
        match self {
            Self::Stream(stream) => frame.iter().try_for_each(|picture| stream.write(&picture.bytes)),
            Self::Files { folder, block_names, earlier } => {
                make_folder(folder)?;
                let staged = Staged::new(&Vec::from_iter(block_names.take().into_iter().chain(frame)))?;
                // Now rather than at the end, or an interrupted run would end in them.
                for path in mem::take(earlier) {
                    fs::remove_file(&path).with_context(|| format!("cannot remove the earlier {}", shown(&path)))?;
                }
                staged.commit()
            }
        }
    }
}
