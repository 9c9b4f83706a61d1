//! An egui window over a world, with the mouse and the keyboard. It also shows an outline and a decal.

mod painter;
mod scene;

use std::sync::Arc;

use anyhow::Result;
use ashvox::atlas::Atlases;
use ashvox::glam::DVec2;
use ashvox::sprite::Layer;
use ashvox::{Frame, WindowOptions, WindowTarget};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use painter::Painter;
use scene::Scene;

/// What `Atlases::new` allows.
const MAX_TEXTURE_SIDE: usize = 4096;

struct Game {
    target: WindowTarget,
    window: Arc<Window>,
    atlases: Atlases,
    input: egui_winit::State,
    painter: Painter,
    scene: Scene,
}

impl Game {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let size = winit::dpi::LogicalSize::new(960, 540);
        let window = Arc::new(
            events.create_window(Window::default_attributes().with_title("ashvox with egui").with_inner_size(size))?,
        );
        let (mut target, shown) = (WindowTarget::new(window.clone(), &WindowOptions::default())?, window.clone());
        target.set_before_present(move || shown.pre_present_notify());
        let (context, root, scale) = (egui::Context::default(), egui::ViewportId::ROOT, window.scale_factor() as f32);
        let input = egui_winit::State::new(context, root, &window, Some(scale), window.theme(), Some(MAX_TEXTURE_SIDE));
        let mut atlases = Atlases::new();
        Ok(Self { target, window, input, painter: Painter::default(), scene: Scene::new(&mut atlases)?, atlases })
    }

    fn run_ui(&mut self) -> Result<()> {
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| {
            // The world is a widget behind the others, so it gets the clicks that they leave.
            let world = ui.allocate_rect(ui.max_rect(), egui::Sense::click());
            if let Some(pointer) = world.interact_pointer_pos().filter(|_| world.clicked()) {
                let point = (pointer - world.rect.center()) * 2.0 / world.rect.size();
                self.scene.select(DVec2::new(point.x.into(), point.y.into()), world.rect.aspect_ratio().into());
            }
            egui::Window::new("Scene").show(ui.ctx(), |ui| self.scene.controls(ui));
        });
        self.input.handle_platform_output(&self.window, output.platform_output);
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);
        Ok(self.painter.update(&mut self.atlases, &mut output.textures_delta, &primitives, output.pixels_per_point)?)
    }

    fn draw(&mut self) -> Result<()> {
        self.run_ui()?;
        self.scene.mark()?;
        let layers = [Layer::marks(&self.scene.marks), Layer::triangles(&self.painter.triangles)];
        let frame = Frame::new(&self.scene.world, self.scene.camera()).with_settings(self.scene.settings);
        self.target.draw(&frame.with_sprites(&self.atlases, &layers), <[u32; 2]>::from(self.window.inner_size()))?;
        self.window.request_redraw();
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        // A game with keys of its own would ignore those that this says egui has consumed.
        let _ = self.input.on_window_event(&self.window, &event);
        match event {
            WindowEvent::RedrawRequested => self.draw()?,
            WindowEvent::CloseRequested => events.exit(),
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
