//! Writes data sets, for NumPy and for image tools.

use std::io::Cursor;
use std::path::Path;

use anyhow::Result;
use ashvox::glam::UVec2;
use ashvox::{DataSet, Projection, Registry};
use serde_json::json;
use tiff::encoder::colortype::{ColorType, Gray16, Gray32Float, RGB32Float};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, TiffValue};
use tiff::tags::{PhotometricInterpretation, SampleFormat};

use crate::shared::output::Pending;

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

/// Writes the planes and the camera beside a picture, as `NAME.depth.npy` and so on.
pub fn write(data: &DataSet, formats: &[Format], picture: &Path) -> Result<Vec<Pending>> {
    let (planes, blocks) = (Planes { formats, picture, size: data.size() }, data.blocks());
    let mut files = vec![write_camera(data, picture)?];
    planes.write::<Gray32Float>("depth", &data.depths(), &mut files)?;
    planes.write::<RGB32Float>("normal", bytemuck::cast_slice(&data.normals()), &mut files)?;
    planes.write::<Gray16>("block", &blocks.iter().map(|block| block.0).collect::<Vec<_>>(), &mut files)?;
    planes.write::<RgbI32>("position", bytemuck::cast_slice(&data.positions()), &mut files)?;
    Ok(files)
}

/// The list that the numbers of a block plane index.
pub fn write_block_names(registry: &Registry, destination: &Path) -> Result<Pending> {
    let names: Vec<_> = registry.blocks().map(|(_, name)| name).collect();
    Pending::new(destination, || Ok(serde_json::to_vec_pretty(&names)?))
}

fn write_camera(data: &DataSet, picture: &Path) -> Result<Pending> {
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
    Pending::new(&picture.with_extension("camera.json"), || Ok(format!("{rows}\n").into_bytes()))
}

struct Planes<'a> {
    formats: &'a [Format],
    picture: &'a Path,
    size: UVec2,
}

impl Planes<'_> {
    fn write<Kind: ColorType>(&self, name: &str, values: &[Kind::Inner], files: &mut Vec<Pending>) -> Result<()>
    where
        Kind::Inner: bytemuck::Pod,
        [Kind::Inner]: TiffValue,
    {
        let UVec2 { x: width, y: height } = self.size;
        let named = |extension| self.picture.with_extension(format!("{name}.{extension}"));
        if self.formats.contains(&Format::Npy) {
            files.push(Pending::new(&named("npy"), || {
                Ok([&npy_header::<Kind>(self.size), bytemuck::cast_slice(values)].concat())
            })?);
        }
        if self.formats.contains(&Format::Tiff) {
            files.push(Pending::new(&named("tiff"), || {
                let mut bytes = Cursor::new(Vec::new());
                let mut encoder =
                    TiffEncoder::new(&mut bytes)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
                encoder.write_image::<Kind>(width, height, values)?;
                Ok(bytes.into_inner())
            })?);
        }
        Ok(())
    }
}

/// What comes before the values in version 1.0 of NumPy's format: a Python literal, padded to 128 bytes.
fn npy_header<Kind: ColorType>(size: UVec2) -> Vec<u8> {
    let kind = match Kind::SAMPLE_FORMAT[0] {
        SampleFormat::IEEEFP => 'f',
        SampleFormat::Int => 'i',
        _ => 'u',
    };
    let (order, bytes) = (if cfg!(target_endian = "big") { '>' } else { '<' }, size_of::<Kind::Inner>());
    let channels = if Kind::BITS_PER_SAMPLE.len() == 3 { ", 3" } else { "" };
    let literal = format!(
        "{{'descr': '{order}{kind}{bytes}', 'fortran_order': False, 'shape': ({}, {}{channels}), }}",
        size.y, size.x
    );
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{literal:117}\n").as_bytes()].concat()
}
