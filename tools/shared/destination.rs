//! What `-o` names: a picture, a folder or a stream.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ashvox::Background;

use super::input::shown;
use super::output::{PICTURE, cannot_write, ensure_replaceable, folder_of};
use super::picture::Format;
use super::view::View;
use super::{WrongUsage, refuse_if};

pub enum Destination {
    Picture(PathBuf, Format),
    /// It need not exist yet.
    Folder(PathBuf),
    Stream(Stream),
}

/// Standard output, an open descriptor, a pipe or a device. Pictures follow one another in it.
pub struct Stream {
    name: PathBuf,
    writer: Box<dyn Write>,
    pub format: Format,
}

impl Stream {
    pub fn write(&mut self, mut content: impl Read) -> Result<()> {
        let copied = io::copy(&mut content, &mut self.writer);
        copied.and_then(|_| self.writer.flush()).with_context(|| cannot_write(&self.name))
    }
}

impl Destination {
    /// Refuses, before any work is done, a name that the view's pictures cannot or must not be written to.
    ///
    /// Call it before opening any file, or a descriptor that the caller left closed could be that file's.
    pub fn open(name: &Path, view: &View) -> Result<Self> {
        let format = || {
            let format = name.extension().map_or(Some(Format::Png), Format::of_extension).ok_or_else(|| {
                WrongUsage(format!(
                    "{}: a picture's name ends in .png, .jpg, .webp, .gif or .apng, and a folder's in /",
                    cannot_write(name)
                ))
            })?;
            check_background(format, view).map(|()| format)
        };
        if let Some(writer) = open_stream(name).with_context(|| cannot_write(name))? {
            return Ok(Self::Stream(Stream { name: name.into(), writer, format: format()? }));
        }
        if name.is_dir() || name.extension().is_none() || name.to_string_lossy().ends_with(path::is_separator) {
            let is_file = name.components().as_path().is_file();
            ensure!(!is_file, "{}: it is a file, but its name is that of a folder", cannot_write(name));
            return Ok(Self::Folder(name.into()));
        }
        ensure_replaceable(name, PICTURE)?;
        let (format, folder) = (format()?, folder_of(name));
        ensure!(folder.is_dir(), "{}: the folder {} does not exist", cannot_write(name), shown(folder));
        Ok(Self::Picture(name.into(), format))
    }
}

pub fn check_background(format: Format, view: &View) -> Result<()> {
    let is_transparent = matches!(view.settings().background, Background::Colour([.., 0]));
    refuse_if(format == Format::Jpeg && is_transparent, "a JPEG cannot be transparent: write a .png or a .webp")
}

fn open_stream(name: &Path) -> Result<Option<Box<dyn Write>>> {
    if name.as_os_str() == "-" {
        refuse_if(io::stdout().is_terminal(), "standard output is a terminal: send it to a file or a program")?;
        return Ok(Some(Box::new(io::stdout())));
    }
    // Opening such a link anew would start at the file's beginning, and fail for a socket.
    #[cfg(unix)]
    if let Some(descriptor) = super::output::links_from(name).find_map(|link| own_descriptor(&link)) {
        let copy = filedescriptor::FileDescriptor::dup(&descriptor);
        return Ok(Some(Box::new(copy.ok().with_context(|| format!("descriptor {descriptor} is not open"))?)));
    }
    let Some(kind) = fs::metadata(name).ok().map(|metadata| metadata.file_type()) else { return Ok(None) };
    #[cfg(unix)]
    ensure!(!std::os::unix::fs::FileTypeExt::is_block_device(&kind), "it is a disk");
    Ok(if kind.is_file() || kind.is_dir() { None } else { Some(Box::new(File::options().write(true).open(name)?)) })
}

/// The number in a path such as `/dev/fd/1`.
#[cfg(unix)]
fn own_descriptor(path: &Path) -> Option<std::os::fd::RawFd> {
    let folder = folder_of(path).canonicalize().ok()?;
    let is_same = |other: &&str| fs::canonicalize(other).is_ok_and(|other| other == folder);
    ["/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"].into_iter().find(is_same)?;
    path.file_name()?.to_str()?.parse().ok()
}
