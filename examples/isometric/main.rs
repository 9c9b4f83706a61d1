//! 50,000 moving isometric sprites. Each scene has an atlas of its own, which is freed when the scene ends.
//!
//! Space changes the scene, as does waiting; the wheel zooms; Escape quits.

mod art;
mod scene;

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use ashvox::atlas::{Atlases, ImageId};
use ashvox::glam::Vec2;
use ashvox::image::{Rgba, RgbaImage};
use ashvox::sprite::{Batcher, Camera2d, Font, Layer, Sprite, Text};
use ashvox::{Frame, WindowOptions, WindowTarget};
use winit::application::ApplicationHandler;
use winit::event::{MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use scene::Scene;

const SCENE_SECONDS: f32 = 8.0;

struct Game {
    target: WindowTarget,
    window: Arc<Window>,
    atlases: Atlases,
    scene: Scene,
    camera: Camera2d,
    sprites: Batcher,
    hud: Batcher,
    font: Font,
    /// On the automatic atlas with the glyphs, so it outlives the scenes.
    panel: ImageId,
}

impl Game {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let size = winit::dpi::LogicalSize::new(1280, 720);
        let window = Arc::new(
            events.create_window(Window::default_attributes().with_title("ashvox sprites").with_inner_size(size))?,
        );
        let (mut target, shown) = (WindowTarget::new(window.clone(), &WindowOptions::default())?, window.clone());
        target.set_before_present(move || shown.pre_present_notify());
        let mut atlases = Atlases::new();
        Ok(Self {
            target,
            window,
            scene: Scene::new(&mut atlases, 0)?,
            camera: Camera2d::isometric([f64::from(scene::SIDE) / 2.0; 2], art::TILE.as_dvec2()),
            sprites: Batcher::new(scene::SPRITES)?,
            hud: Batcher::new(500)?,
            font: Font::built_in(16.0)?,
            panel: atlases.add(RgbaImage::from_pixel(1, 1, Rgba([0, 0, 0, 235])))?,
            atlases,
        })
    }

    fn next_scene(&mut self) -> Result<()> {
        // Frames in flight may still read it. Its memory returns when they are done.
        self.atlases.free_atlas(self.scene.atlas)?;
        self.scene = Scene::new(&mut self.atlases, self.scene.number + 1)?;
        Ok(())
    }

    fn draw(&mut self) -> Result<()> {
        if self.scene.seconds() > SCENE_SECONDS {
            self.next_scene()?;
        }
        let start = Instant::now();
        self.sprites.begin();
        self.scene.declare(&mut self.sprites)?;
        self.sprites.build()?;
        self.declare_hud(start.elapsed().as_secs_f64() * 1e3)?;
        let layers = [Layer::plane(self.sprites.batches()?, self.camera), Layer::screen(self.hud.build()?)];
        self.target.draw(&Frame::of_sprites(&self.atlases, &layers), <[u32; 2]>::from(self.window.inner_size()))?;
        self.window.request_redraw();
        Ok(())
    }

    fn declare_hud(&mut self, milliseconds: f64) -> Result<()> {
        let (renderer, usage) = (self.target.renderer(), self.atlases.usage(self.scene.atlas)?);
        let drawn = renderer.sprite_statistics();
        let report = format!(
            "{} sprites in {} draws, moved and sorted in {milliseconds:.2} ms\n\
             {}: {} KiB used, {} KiB wasted\n\
             {} KiB of atlases and {} KiB in all on the device\n\
             Space: next scene   Wheel: zoom   Esc: quit",
            drawn.sprites,
            drawn.draws,
            usage.name,
            usage.used_bytes >> 10,
            usage.wasted_bytes >> 10,
            drawn.atlas_bytes >> 10,
            renderer.gpu().allocated_bytes() >> 10,
        );
        self.hud.begin();
        let scale = self.font.measure(&report) + 24.0;
        self.hud.add(Sprite { scale, anchor: Vec2::ZERO, ..Sprite::new(self.panel, [8.0, 8.0]) })?;
        Ok(self.font.add_text(&mut self.atlases, &mut self.hud, Text::new(&report, [20.0, 20.0]))?)
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => self.draw()?,
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => match event.logical_key {
                Key::Named(NamedKey::Space) => self.next_scene()?,
                Key::Named(NamedKey::Escape) => events.exit(),
                _ => {}
            },
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => f64::from(lines),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 50.0,
                };
                self.camera.zoom = (self.camera.zoom * (notches / 4.0).exp2()).clamp(0.125, 8.0);
            }
            _ => {}
        }
        Ok(())
    }
}

/// The game, from when it has a window until it ends or fails.
struct App(Result<Option<Game>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Ok(None) = self.0 {
            self.0 = Game::new(events).map(Some);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Ok(Some(game)) = &mut self.0
            && let Err(error) = game.handle(events, event)
        {
            self.0 = Err(error);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.0.is_err() {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The window's surface must go before its display does.
        if let Ok(game) = &mut self.0 {
            *game = None;
        }
    }
}

fn main() -> Result<()> {
    let mut app = App(Ok(None));
    EventLoop::new()?.run_app(&mut app)?;
    app.0.map(drop)
}
