//! The chunks of a .vox file.

use std::borrow::Cow;

use glam::{DAffine3, DMat3, DVec3, U8Vec3, UVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::import::error::{Outcome, refuse, require};
use crate::import::limits;
use crate::import::material::Material;

pub struct Model<'a> {
    pub size: UVec3,
    /// x, y, z and colour index.
    pub voxels: &'a [[u8; 4]],
    /// The least and the greatest corner of the filled cells, if there are any.
    pub corners: Option<[U8Vec3; 2]>,
}

impl<'a> Model<'a> {
    fn new(size: UVec3, voxels: &'a [[u8; 4]]) -> Self {
        let filled = voxels.iter().filter(|voxel| voxel[3] != 0).map(|voxel| U8Vec3::from_slice(voxel));
        let [min, max] = filled.fold([U8Vec3::MAX, U8Vec3::MIN], |[min, max], cell| [min.min(cell), max.max(cell)]);
        Self { size, voxels, corners: (min.x <= max.x).then_some([min, max]) }
    }
}

/// A node of the scene graph, at its first keyframe.
#[derive(Default)]
pub struct Node<'a> {
    pub hidden: bool,
    pub layer: Option<u32>,
    pub transform: DAffine3,
    /// Their ids, in little-endian.
    pub children: &'a [[u8; 4]],
    pub model: Option<u32>,
}

pub struct File<'a> {
    pub models: Vec<Model<'a>>,
    pub nodes: FxHashMap<u32, Node<'a>>,
    pub hidden_layers: FxHashSet<u32>,
    /// By slot.
    pub cameras: FxHashMap<u8, Dictionary<'a>>,
    /// By colour index. Index 0 is empty space.
    pub materials: [Material; 256],
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8]) -> Outcome<Self> {
        let mut header = Reader(bytes);
        header.take(8)?;
        let (id, _, mut chunks) = header.chunk()?;
        require!(id == b"MAIN", "it has no MAIN chunk");
        let (models, nodes, hidden_layers, cameras) = Default::default();
        let materials = default_colours().map(|colour| Material { colour, light: 0 });
        let mut file = Self { models, nodes, hidden_layers, cameras, materials };
        let mut size = None;
        while !chunks.0.is_empty() {
            let (id, content, _) = chunks.chunk()?;
            file.add(id, content, &mut size).map_err(|cause| format!("chunk {}: {cause}", id.escape_ascii()))?;
            let entries = file.nodes.len().max(file.models.len()).max(file.hidden_layers.len());
            require!(entries <= limits::SCENE_NODES, "it has more than {} nodes", limits::SCENE_NODES);
        }
        require!(!file.models.is_empty(), "it has no model");
        Ok(file)
    }

    fn add(&mut self, id: &[u8], mut content: Reader<'a>, size: &mut Option<UVec3>) -> Outcome<()> {
        match id {
            b"SIZE" => *size = Some(UVec3::new(content.number()?, content.number()?, content.number()?)),
            b"XYZI" => {
                let size = size.ok_or("no SIZE comes before it")?;
                self.models.push(Model::new(size, content.counted(4)?.as_chunks().0));
            }
            b"TDCZ" => refuse!("Teardown's compressed .vox is not supported: save it without compression"),
            b"RGBA" => {
                for (material, stored) in self.materials[1..].iter_mut().zip(content.take(255 * 4)?.chunks(4)) {
                    material.colour[..3].copy_from_slice(&stored[..3]);
                }
            }
            b"MATL" => {
                if let Some(material) = self.materials.get_mut(content.number()? as usize) {
                    let properties = content.dictionary()?;
                    material.set(&properties.get("_type").unwrap_or_default(), |keys| properties.number(keys));
                }
            }
            b"LAYR" => {
                let layer = content.number()?;
                self.hidden_layers.extend(content.dictionary()?.is_hidden().then_some(layer));
            }
            // A damaged camera must not cost the model.
            b"rCAM" => {
                let slot = content.number().ok().and_then(|slot| u8::try_from(slot).ok());
                self.cameras.extend(slot.zip(content.dictionary().ok()));
            }
            b"nTRN" | b"nGRP" | b"nSHP" => drop(self.nodes.insert(content.number()?, content.node(id)?)),
            _ => {}
        }
        Ok(())
    }
}

/// Whether it is in the older format that shares the extension: three sizes, a byte for each cell and a palette.
pub fn is_slab(bytes: &[u8]) -> bool {
    let sizes = bytes.as_chunks().0.iter().take(3).map(|&size| u128::from(u32::from_le_bytes(size)));
    bytes.len() as u128 == 12 + sizes.product::<u128>() + 3 * 256
}

/// The palette of a file without one: a colour cube of six levels, then ramps of red, green, blue and grey.
fn default_colours() -> [[u8; 4]; 256] {
    std::array::from_fn(|index| {
        let [r, g, b] = match index {
            0 => [0; 3],
            1..216 => [36, 6, 1].map(|step| 0xff - 0x33 * ((index - 1) / step % 6) as u8),
            _ => {
                let level = 0x11 * [14, 13, 11, 10, 8, 7, 5, 4, 2, 1][(index - 216) % 10];
                [[level, 0, 0], [0, level, 0], [0, 0, level], [level; 3]][(index - 216) / 10]
            }
        };
        [r, g, b, 255]
    })
}

#[derive(Default)]
pub struct Dictionary<'a>(Vec<(&'a [u8], &'a [u8])>);

impl Dictionary<'_> {
    pub fn get(&self, key: &str) -> Option<Cow<'_, str>> {
        self.0.iter().find(|entry| entry.0 == key.as_bytes()).map(|entry| String::from_utf8_lossy(entry.1))
    }

    /// The first of several keys that has a number.
    pub fn number(&self, keys: &[&str]) -> Option<f32> {
        keys.iter().find_map(|key| self.get(key)?.parse().ok().filter(|number: &f32| number.is_finite()))
    }

    fn is_hidden(&self) -> bool {
        self.get("_hidden").as_deref() == Some("1")
    }

    fn transform(&self) -> Outcome<DAffine3> {
        let mut transform = DAffine3::IDENTITY;
        if let Some(text) = self.get("_r") {
            transform.matrix3 = text.parse().ok().and_then(rotation).ok_or(format!("{text:?} is not a rotation"))?;
        }
        if let Some(text) = self.get("_t") {
            let numbers: Option<Vec<i32>> = text.split_whitespace().map(|number| number.parse().ok()).collect();
            let offset = numbers.and_then(|numbers| <[i32; 3]>::try_from(numbers).ok());
            transform.translation = offset.ok_or(format!("{text:?} is not a translation"))?.map(f64::from).into();
        }
        Ok(transform)
    }
}

/// Two bits each give the column of the first two rows' one entry, and the next three bits the rows' signs.
fn rotation(byte: u8) -> Option<DMat3> {
    let (first, second) = (usize::from(byte & 3), usize::from(byte >> 2 & 3));
    let columns = (first != second && first.max(second) < 3).then(|| [first, second, 3 - first - second])?;
    let [x, y, z] = [0, 1, 2].map(|row| DVec3::AXES[columns[row]] * if byte & 16 << row == 0 { 1.0 } else { -1.0 });
    Some(DMat3::from_cols(x, y, z).transpose())
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Outcome<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| "it is cut short, or lies about a length".into())
    }

    fn number(&mut self) -> Outcome<u32> {
        Ok(u32::from_le_bytes(self.take(4)?.try_into()?))
    }

    /// A count, then that many items of a size.
    fn counted(&mut self, size: usize) -> Outcome<&'a [u8]> {
        let count = self.number()? as usize;
        self.take(count.saturating_mul(size))
    }

    /// The first of a list of keyframes. The others are left unread, as nothing follows them.
    fn first_of<T>(&mut self, frame: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<Option<T>> {
        (self.number()? > 0).then(|| frame(self)).transpose()
    }

    /// A chunk's id, content and children.
    fn chunk(&mut self) -> Outcome<(&'a [u8], Self, Self)> {
        let (id, content, children) = (self.take(4)?, self.number()?, self.number()?);
        Ok((id, Self(self.take(content as usize)?), Self(self.take(children as usize)?)))
    }

    fn dictionary(&mut self) -> Outcome<Dictionary<'a>> {
        let count = self.number()?;
        require!(count as usize <= limits::SCENE_NODES, "a list has more than {} entries", limits::SCENE_NODES);
        (0..count).map(|_| Ok((self.counted(1)?, self.counted(1)?))).collect::<Outcome<_>>().map(Dictionary)
    }

    fn node(&mut self, id: &[u8]) -> Outcome<Node<'a>> {
        let mut node = Node { hidden: self.dictionary()?.is_hidden(), ..Node::default() };
        match id {
            b"nTRN" => {
                let (child, _reserved, layer) = (self.take(4)?, self.number()?, self.number()?);
                node.transform = self.first_of(Self::dictionary)?.unwrap_or_default().transform()?;
                (node.children, node.layer) = (child.as_chunks().0, Some(layer));
            }
            b"nGRP" => node.children = self.counted(4)?.as_chunks().0,
            _ => {
                node.model = self.first_of(|reader| Ok((reader.number()?, reader.dictionary()?)))?.map(|frame| frame.0)
            }
        }
        Ok(node)
    }
}
