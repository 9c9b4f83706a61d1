use std::collections::{BTreeMap, BTreeSet};

use spirv::{Decoration, Op};

const HEADER_WORDS: usize = 5;

/// The name, member offsets and array stride, if any, of each struct that a module lays out in memory.
fn laid_out_structs(words: &[u32]) -> Vec<(String, Vec<usize>, Option<usize>)> {
    let (mut names, mut offsets, mut strides, mut arrays) =
        (BTreeMap::new(), BTreeMap::<u32, Vec<usize>>::new(), BTreeMap::new(), BTreeMap::new());
    let mut rest = &words[HEADER_WORDS..];
    while let Some(&head) = rest.first() {
        let (instruction, after) = rest.split_at(head as usize >> 16);
        match (Op::from_u32(head & 0xffff), &instruction[1..]) {
            (Some(Op::Name), [id, text @ ..]) => {
                names.insert(*id, String::from_utf8_lossy(bytemuck::cast_slice(text)).replace('\0', ""));
            }
            (Some(Op::MemberDecorate), &[id, _, kind, offset]) if kind == Decoration::Offset as u32 => {
                offsets.entry(id).or_default().push(offset as usize);
            }
            (Some(Op::Decorate), &[id, kind, stride]) if kind == Decoration::ArrayStride as u32 => {
                strides.insert(id, stride as usize);
            }
            (Some(Op::TypeRuntimeArray | Op::TypeArray), &[array, element, ..]) => {
                arrays.insert(element, array);
            }
            _ => {}
        }
        rest = after;
    }
    let stride = |id| strides.get(arrays.get(&id)?).copied();
    offsets.into_iter().map(|(id, offsets)| (names[&id].clone(), offsets, stride(id))).collect()
}

#[test]
fn rust_and_spirv_agree_on_every_offset_and_stride() {
    let structs = [super::STRUCTS, super::lists::STRUCTS, super::sprites::STRUCTS].concat();
    let mut checked = BTreeSet::new();
    for path in std::fs::read_dir(env!("ASHVOX_SPIRV")).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_none_or(|extension| extension != "spv") {
            continue;
        }
        let words = ash::util::read_spv(&mut std::fs::File::open(&path).unwrap()).unwrap();
        for (name, offsets, stride) in laid_out_structs(&words) {
            if let Some(&(name, size, expected)) = structs.iter().find(|(known, ..)| *known == name) {
                assert_eq!((&offsets[..], stride.unwrap_or(size)), (expected, size), "{name} in {}", path.display());
                checked.insert(name);
            }
        }
    }
    assert_eq!(checked, structs.iter().map(|&(name, ..)| name).collect());
}
