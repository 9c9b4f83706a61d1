//! Encodes data sets, for NumPy and for image tools.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ashvox::glam::UVec2;
use ashvox::{DataSet, Projection};
use serde_json::json;
use tiff::encoder::colortype::{ColorType, Gray16, Gray32, Gray32Float, RGB32Float};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, TiffValue};
use tiff::tags::{PhotometricInterpretation, SampleFormat};

use crate::labels::Labels;
use crate::shared::output::{Kind, Output};

const NPY_MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
const NPY: Kind = Kind { name: "an array for NumPy", starts: |start| start.starts_with(NPY_MAGIC) };
const TIFF: Kind =
    Kind { name: "a TIFF image", starts: |start| start.starts_with(b"II*\0") || start.starts_with(b"MM\0*") };
const CAMERA: Kind = Kind {
    name: "the camera of a data set",
    starts: |start| start.starts_with(b"{") && String::from_utf8_lossy(start).contains("\"clip_from_eye\":"),
};
pub const BLOCK_NAMES: Kind =
    Kind { name: "the block names of a data set", starts: |start| start.starts_with(b"[\n  \"air\"") };
/// The last is only for pictures with bodies.
const PLANES: [&str; 5] = ["depth", "normal", "block", "position", "body"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Arrays for NumPy
    Npy,
    /// Images of 16 and 32 bits
    Tiff,
}

/// Three signed words a pixel, which TIFF has and the crate does not name.
struct RgbI32;

impl ColorType for RgbI32 {
    type Inner = i32;
    const TIFF_VALUE: PhotometricInterpretation = PhotometricInterpretation::RGB;
    const BITS_PER_SAMPLE: &'static [u16] = &[32; 3];
    const SAMPLE_FORMAT: &'static [SampleFormat] = &[SampleFormat::Int; 3];

    fn horizontal_predict(_: &[i32], _: &mut Vec<i32>) {
        unreachable!("no predictor is asked for")
    }
}

impl Format {
    pub const ALL: [Self; 2] = [Self::Npy, Self::Tiff];

    /// The file of one plane beside a picture.
    fn file(self, picture: &Path, plane: &str) -> (PathBuf, Kind) {
        let (extension, kind) = if self == Self::Npy { ("npy", NPY) } else { ("tiff", TIFF) };
        (picture.with_extension(format!("{plane}.{extension}")), kind)
    }
}

/// The files that [`Request::encode`] makes.
pub fn files(formats: &[Format], has_bodies: bool, picture: &Path) -> Vec<(PathBuf, Kind)> {
    let names = &PLANES[..PLANES.len() - usize::from(!has_bodies)];
    let planes = formats.iter().flat_map(|format| names.iter().map(|plane| format.file(picture, plane)));
    planes.chain((!formats.is_empty()).then(|| (camera_file(picture), CAMERA))).collect()
}

/// What to write of one world's data sets.
pub struct Request<'a> {
    pub formats: &'a [Format],
    pub has_bodies: bool,
    pub labels: Labels,
}

impl Request<'_> {
    /// The planes and the camera that go beside a picture, as `NAME.depth.npy` and so on.
    pub fn encode(&self, data: &DataSet, picture: &Path) -> Result<Vec<Output>> {
        let planes = Planes { formats: self.formats, picture, size: data.size() };
        let labels = Vec::from_iter(data.blocks().into_iter().map(|block| self.labels.of(block)));
        let [depth, normal, block, position, body] = PLANES;
        let mut files = vec![encode_camera(data, picture)];
        planes.encode::<Gray32Float>(depth, &data.depths(), &mut files)?;
        planes.encode::<RGB32Float>(normal, bytemuck::cast_slice(&data.normals()), &mut files)?;
        planes.encode::<Gray16>(block, &labels, &mut files)?;
        planes.encode::<RgbI32>(position, bytemuck::cast_slice(&data.positions()), &mut files)?;
        if self.has_bodies {
            planes.encode::<Gray32>(body, &data.bodies(), &mut files)?;
        }
        Ok(files)
    }

    /// The list that the numbers of a block plane index.
    pub fn block_names(&self, path: PathBuf) -> Result<Output> {
        Ok(Output { path, kind: BLOCK_NAMES, bytes: serde_json::to_vec_pretty(&self.labels.classes)? })
    }
}

fn camera_file(picture: &Path) -> PathBuf {
    picture.with_extension("camera.json")
}

fn encode_camera(data: &DataSet, picture: &Path) -> Output {
    let (camera, size) = (data.camera(), data.size());
    let is_perspective = matches!(camera.projection, Projection::Perspective { .. });
    let rows = json!({
        "size": size,
        "projection": if is_perspective { "perspective" } else { "orthographic" },
        "eye": camera.eye,
        "intrinsics": data.intrinsics().transpose().to_cols_array_2d(),
        "camera_from_world": data.camera_from_world().transpose().to_cols_array_2d(),
        "clip_from_eye": camera.clip_from_eye(f64::from(size.x) / f64::from(size.y)).transpose().to_cols_array_2d(),
    });
    Output { path: camera_file(picture), kind: CAMERA, bytes: format!("{rows}\n").into_bytes() }
}

struct Planes<'a> {
    formats: &'a [Format],
    picture: &'a Path,
    size: UVec2,
}

impl Planes<'_> {
    fn encode<Pixel: ColorType>(&self, name: &str, values: &[Pixel::Inner], files: &mut Vec<Output>) -> Result<()>
    where
        Pixel::Inner: bytemuck::Pod,
        [Pixel::Inner]: TiffValue,
    {
        for format in Format::ALL.into_iter().filter(|format| self.formats.contains(format)) {
            let bytes = match format {
                Format::Npy => [&npy_header::<Pixel>(self.size), bytemuck::cast_slice(values)].concat(),
                Format::Tiff => {
                    let mut bytes = Cursor::new(Vec::new());
                    let mut encoder =
                        TiffEncoder::new(&mut bytes)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
                    encoder.write_image::<Pixel>(self.size.x, self.size.y, values)?;
                    bytes.into_inner()
                }
            };
            let (path, kind) = format.file(self.picture, name);
            files.push(Output { path, kind, bytes });
        }
        Ok(())
    }
}

/// What comes before the values in version 1.0 of NumPy's format: a Python literal, padded to 128 bytes.
fn npy_header<Pixel: ColorType>(size: UVec2) -> Vec<u8> {
    let kind = match Pixel::SAMPLE_FORMAT[0] {
        SampleFormat::IEEEFP => 'f',
        SampleFormat::Int => 'i',
        _ => 'u',
    };
    let (order, bytes) = (if cfg!(target_endian = "big") { '>' } else { '<' }, size_of::<Pixel::Inner>());
    let channels = if Pixel::BITS_PER_SAMPLE.len() == 3 { ", 3" } else { "" };
    let literal = format!(
        "{{'descr': '{order}{kind}{bytes}', 'fortran_order': False, 'shape': ({}, {}{channels}), }}",
        size.y, size.x
    );
    [NPY_MAGIC, b"\x76\x00", format!("{literal:117}\n").as_bytes()].concat()
}
