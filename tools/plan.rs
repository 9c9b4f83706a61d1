//! Decides where the pictures of each world go.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::names;
use crate::shared::destination::{Destination, check_background};
use crate::shared::input::shown;
use crate::shared::picture::Format;
use crate::shared::refuse_if;
use crate::shared::view::View;
use crate::sink::Place;

/// What there is to write.
pub struct Work<'a> {
    pub worlds: &'a [PathBuf],
    /// Whether there are several, or a folder of them.
    pub is_bulk: bool,
    pub is_sequence: bool,
    pub has_data: bool,
}

impl<'a> Work<'a> {
    /// Each world, and its place under the flags `-o` and `--format`.
    pub fn plan(&self, output: &Path, format: Option<Format>, view: &View) -> Result<Vec<(&'a Path, Place)>> {
        let Self { worlds, is_bulk, is_sequence, has_data } = *self;
        format.map_or(Ok(()), |format| check_background(format, view))?;
        let only = |place| Ok(vec![(&*worlds[0], place)]);
        let folder = match Destination::open(output, view)? {
            Destination::Picture(path, named) => {
                let message = format!("{} names one picture, but there are several: name a folder", shown(&path));
                refuse_if(is_bulk, &message)?;
                refuse_if(is_sequence && named == Format::Jpeg, message + ", or a .gif, .webp or .png to animate")?;
                refuse_if(format.is_some_and(|it| it != named), "--format differs from the extension of -o")?;
                return only(Place::Picture(path, named));
            }
            Destination::Stream(mut stream) => {
                refuse_if(is_bulk, "a stream takes the pictures of one world: name a folder")?;
                refuse_if(has_data, "--data writes files beside the picture, so -o cannot be a stream")?;
                stream.format = format.unwrap_or(stream.format);
                return only(Place::Stream(stream));
            }
            Destination::Folder(folder) => folder,
        };
        // As after `-o saves/*`, with the name forgotten.
        ensure!(!folder.join("level.dat").exists(), "{} is a save: give -o another folder", shown(&folder));
        let format = format.unwrap_or(Format::Png);
        refuse_if(is_sequence && format == Format::Jpeg, "a folder's numbered frames are PNG: leave --format out")?;
        let has_frames = is_sequence && !format.is_chosen_to_animate();
        if has_frames && !is_bulk {
            return only(Place::Frames(folder));
        }
        let place = |name| match has_frames {
            true => Place::Frames(folder.join(name)),
            false => Place::Picture(folder.join(name).with_added_extension(format.extension()), format),
        };
        Ok(names::of_worlds(worlds).into_iter().map(|(world, name)| (world, place(name))).collect())
    }
}
