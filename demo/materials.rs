//! Block materials from files, which are compiled again whenever they change.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use ashvox::{BlockId, BlockMaterial, BlockState, Registry};

use crate::shared::input::shown;

const CHECK_EVERY: Duration = Duration::from_millis(200);

struct Watched {
    file: PathBuf,
    blocks: Vec<BlockId>,
    /// What was last compiled, well or not.
    source: String,
    material: BlockMaterial,
}

#[derive(Default)]
pub struct Materials {
    watched: Vec<Watched>,
    last_check: Option<Instant>,
}

/// Parses `BLOCK=FILE`.
pub fn assignment(text: &str) -> Result<(String, PathBuf)> {
    let (block, file) = text.split_once('=').context("expected BLOCK=FILE, such as water=ripples.frag")?;
    Ok((block.into(), file.into()))
}

impl Materials {
    /// A block's name needs no namespace, and stands for all its states.
    pub fn load(assignments: &[(String, PathBuf)], registry: &Registry) -> Result<Self> {
        let watch = |(wanted, file): &(String, PathBuf)| {
            let is_wanted = |state: &str| {
                let state = BlockState::parse(state);
                state.id == wanted || state.name == wanted
            };
            let blocks: Vec<_> = registry.blocks().filter(|(_, state)| is_wanted(state)).map(|(id, _)| id).collect();
            ensure!(!blocks.is_empty(), "the world has no block named {wanted:?}");
            let source = read(file)?;
            Ok(Watched { material: compile(file, &source)?, file: file.clone(), blocks, source })
        };
        Ok(Self { watched: assignments.iter().map(watch).collect::<Result<_>>()?, last_check: None })
    }

    /// Compiles the files that have changed, and returns what to tell the player. After an error the last good
    /// shader stays.
    pub fn reload(&mut self) -> Vec<String> {
        if self.last_check.is_some_and(|last| last.elapsed() < CHECK_EVERY) {
            return Vec::new();
        }
        self.last_check = Some(Instant::now());
        let reload = |watched: &mut Watched| {
            // An editor may remove the file for a moment while it saves.
            watched.source = read(&watched.file).ok().filter(|source| *source != watched.source)?;
            let compiled = compile(&watched.file, &watched.source).map(|material| watched.material = material);
            Some(compiled.map_or_else(|error| format!("{error:#}"), |()| format!("Reloaded {}", shown(&watched.file))))
        };
        self.watched.iter_mut().filter_map(reload).collect()
    }

    pub fn assigned(&self) -> Vec<(BlockId, &BlockMaterial)> {
        self.watched.iter().flat_map(|watched| watched.blocks.iter().map(|&block| (block, &watched.material))).collect()
    }
}

fn read(file: &Path) -> Result<String> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", shown(file)))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

#[cfg(feature = "shaderc")]
#[allow(unsafe_code)]
fn compile(file: &Path, source: &str) -> Result<BlockMaterial> {
    // SAFETY: whoever names a shader on the command line vouches for it, as for any program that they run.
    Ok(unsafe { BlockMaterial::from_glsl(&shown(file), source)? })
}

#[cfg(not(feature = "shaderc"))]
fn compile(file: &Path, _: &str) -> Result<BlockMaterial> {
    anyhow::bail!("cannot compile {}: build the demo with --features shaderc", shown(file))
}
