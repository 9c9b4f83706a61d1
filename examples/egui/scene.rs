//! A small world, and the controls that change how it is shown.

use anyhow::Result;
use ashvox::atlas::{Atlases, ImageId};
use ashvox::glam::{DVec2, DVec3, IVec3};
use ashvox::image::{Rgba, RgbaImage};
use ashvox::sprite::{Marks, Stroke, UvRect};
use ashvox::{Bounds, Camera, RegistryBuilder, Settings, World, builtin};
use egui::{Color32, Slider, Ui};

pub struct Scene {
    pub world: World,
    pub settings: Settings,
    pub marks: Marks,
    cracks: ImageId,
    /// Degrees around the world's middle.
    bearing: f64,
    selected: IVec3,
    is_cracked: bool,
    outline: Color32,
    width: f32,
    note: String,
}

impl Scene {
    pub fn new(atlases: &mut Atlases) -> Result<Self> {
        let mut blocks = RegistryBuilder::new();
        let mut add = |name| builtin::block(&mut blocks, name).and_then(|block| blocks.add_block(name, block));
        let (grass, bricks, planks) = (add("grass_block")?, add("bricks")?, add("oak_planks")?);
        let mut world = World::new(&blocks.finish()?);
        world.fill(Bounds::new([-6, -1, -6], [5, -1, 5]), grass)?;
        world.fill(Bounds::new([-3, 0, -3], [2, 2, -2]), bricks)?;
        world.set_block([1, 0, 1], planks)?;
        let crack = |x: u32, y: u32| x == y || x + y / 2 == 12;
        let cracks = RgbaImage::from_fn(16, 16, |x, y| Rgba([40, 30, 20, if crack(x, y) { 230 } else { 0 }]));
        Ok(Self {
            world,
            settings: Settings::default(),
            marks: Marks::new(),
            cracks: atlases.add(cracks)?,
            bearing: 25.0,
            selected: IVec3::new(1, 0, 1),
            is_cracked: false,
            outline: Color32::WHITE,
            width: 3.0,
            note: String::new(),
        })
    }

    pub fn camera(&self) -> Camera {
        let (sine, cosine) = self.bearing.to_radians().sin_cos();
        Camera::look_at(DVec3::new(sine, 0.55, cosine) * 7.0, DVec3::ZERO)
    }

    pub fn controls(&mut self, ui: &mut Ui) {
        ui.label("Click a block to select it.");
        ui.add(Slider::new(&mut self.settings.time_of_day, 0.0..=24.0).text("hour"));
        ui.add(Slider::new(&mut self.bearing, -180.0..=180.0).text("bearing"));
        ui.horizontal(|ui| {
            ui.color_edit_button_srgba(&mut self.outline);
            ui.add(Slider::new(&mut self.width, 1.0..=10.0).text("outline"));
        });
        ui.checkbox(&mut self.is_cracked, "cracked");
        ui.add(egui::TextEdit::singleline(&mut self.note).hint_text("a note"));
    }

    /// Selects the block at a point of the picture, which runs from (-1, -1) to (1, 1).
    pub fn select(&mut self, point: DVec2, aspect: f64) {
        let (origin, direction) = self.camera().ray(point, aspect);
        if let Some(hit) = self.world.cast_ray(origin, direction, 50.0, |_| true) {
            self.selected = hit.position;
        }
    }

    pub fn mark(&mut self) -> Result<()> {
        self.marks.clear();
        let stroke = Stroke { colour: self.outline.to_srgba_unmultiplied(), width: self.width };
        self.marks.outline_block(&self.world, self.selected, stroke)?;
        if self.is_cracked {
            self.marks.decal_on_block(&self.world, self.selected, self.cracks, UvRect::WHOLE)?;
        }
        Ok(())
    }
}
