//! A scratch folder with worlds in it, where the programs run. The window's tests use it too.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ashvox::image::RgbaImage;
use ashvox::{Block, Bounds, RegistryBuilder, World, import};
use fastanvil::Region;
use fastnbt::nbt;
use serde_json::Value;
use tempfile::TempDir;

/// A box of blocks: a state and two corners.
type Part<'a> = (&'a str, [i32; 3], [i32; 3]);

/// A stone floor with a brick wall along its north edge.
pub const YARD: [Part; 2] = [("ashvox:stone", [0; 3], [15, 0, 11]), ("ashvox:bricks", [0, 1, 0], [15, 3, 0])];

pub struct Folder(TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Folder {
    /// Holds [`YARD`] as `yard.schem`.
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.schematic("yard.schem", YARD);
        folder
    }

    pub fn schematic<'a>(&self, name: &str, boxes: impl IntoIterator<Item = Part<'a>>) {
        let (boxes, mut builder) = (Vec::from_iter(boxes), RegistryBuilder::new());
        let (look, mut states) = (Block::cube(builder.add_colour([255; 4])), HashSet::from(["air"]));
        for &(state, ..) in boxes.iter().filter(|part| states.insert(part.0)) {
            builder.add_block(state, look.clone()).unwrap();
        }
        let registry = builder.finish().unwrap();
        let mut world = World::new(&registry);
        boxes.iter().for_each(|&(state, a, b)| world.fill(Bounds::new(a, b), registry.id(state).unwrap()).unwrap());
        import::write_schem(&world, world.bounds(), self.path(name)).unwrap();
    }

    /// A save with a chunk full of one state at y = 0 in each of these chunk columns.
    pub fn save<'a>(&self, name: &str, columns: impl IntoIterator<Item = (&'a str, [i32; 2])>) {
        let (folder, mut regions) = (self.path(name).join("region"), HashMap::new());
        fs::create_dir_all(&folder).unwrap();
        for (state, [x, z]) in columns {
            let file = folder.join(format!("r.{}.{}.mca", x >> 5, z >> 5));
            let create = |file: &PathBuf| Region::create(fs::File::create_new(file).unwrap()).unwrap();
            let section = nbt!({"Y": 0_i8, "block_states": {"palette": [{"Name": state}]}});
            let column = fastnbt::to_bytes(&nbt!({"DataVersion": 4000, "Status": "full", "sections": [section]}));
            let region = regions.entry(file).or_insert_with_key(create);
            region.write_chunk(x as usize % 32, z as usize % 32, &column.unwrap()).unwrap();
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names in a subfolder, hidden ones too, sorted.
    pub fn list(&self, subfolder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(subfolder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        ashvox::image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// A command line that starts with `ashvox` or `ashvox-demo`, to run here with no display.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let is_demo = words.next() == Some("ashvox-demo");
        let mut command =
            Command::new(if is_demo { env!("CARGO_BIN_EXE_ashvox-demo") } else { env!("CARGO_BIN_EXE_ashvox") });
        command.args(words).current_dir(&self.0);
        command.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command.env("XDG_DATA_HOME", self.path("data"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    #[track_caller]
    pub fn succeed(&self, line: &str) -> Outcome {
        let outcome = run(&mut self.command(line));
        assert_eq!(outcome.status, Some(0), "{line}: {}", outcome.err);
        outcome
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeed(&format!("{line} --json")).out).unwrap()
    }

    /// The picture that a command line writes, under validation.
    #[track_caller]
    pub fn draw(&self, line: &str) -> RgbaImage {
        self.succeed(&format!("{line} --validate -o drawn.png"));
        self.picture("drawn.png")
    }
}

pub fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { status: output.status.code(), out, err }
}

/// Sends a signal, such as `TERM`, to a child.
#[cfg(unix)]
pub fn signal(child: &std::process::Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}
