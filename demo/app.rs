//! The window and its events.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use ashvox::glam::{DVec2, UVec2};
use ashvox::{Filter, Headless, WindowOptions, WindowTarget};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::PhysicalKey;
use winit::window::{CursorGrabMode, Window, WindowId};

use crate::controls::{Action, Keys};
use crate::game::{self, Game};
use crate::hud::Hud;
use crate::level::Level;
use crate::pace::Pace;
use crate::shared::device;
use crate::shared::input::shown;
use crate::shared::signals::Postponed;
use crate::shared::view::View;
use crate::{files, shared};

const RADIANS_PER_MOUSE_COUNT: f64 = 0.0022;
const RADIANS_PER_SECOND: f64 = 1.8;
const HOURS_PER_SECOND: f64 = 2.5;
const PIXELS_PER_NOTCH: f64 = 40.0;
/// After a longer stall, in seconds, the game goes on from where it was.
const LONGEST_FRAME: f64 = 0.25;
/// How often a hidden window, which draws nothing, looks for a signal to quit.
const SIGNAL_CHECK: Duration = Duration::from_millis(200);

/// Plays until the window is closed, a signal comes or something fails, and then saves the edits.
pub fn run(events: EventLoop<()>, level: Level, view: &View) -> Result<()> {
    let signals = Postponed::new().with_hang_up();
    let mut app = App { view, signals, level: Some(level), session: None, outcome: Ok(()) };
    let ran = events.run_app(&mut app);
    if app.signals.is_waiting() {
        // The signal ends the program before an error could be returned.
        std::mem::replace(&mut app.outcome, Ok(())).unwrap_or_else(shared::warn);
    }
    app.outcome.and(ran.map_err(Into::into))
}

/// Saves the game. If it has no save or that fails, exports what the player has not: to the temporary folder if the
/// working folder takes no files.
fn save_edits(game: &mut Game) -> Result<()> {
    match game.save() {
        Ok(Some(path)) => {
            shared::tell(format_args!("The game is saved in {}", shown(&path)));
            Ok(())
        }
        Ok(None) => export_edits(game),
        Err(error) => {
            export_edits(game).unwrap_or_else(shared::warn);
            Err(error)
        }
    }
}

fn export_edits(game: &mut Game) -> Result<()> {
    if !game.has_unsaved_edits() {
        return Ok(());
    }
    files::working_folder().and_then(|folder| game.export_unsaved(&folder)).or_else(|error| {
        shared::warn(error);
        game.export_unsaved(&std::env::temp_dir()).context("the edits are lost")
    })
}

struct App<'a> {
    view: &'a View,
    signals: Postponed,
    /// Until there is a window to play it in.
    level: Option<Level>,
    session: Option<Session>,
    outcome: Result<()>,
}

impl App<'_> {
    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() && self.outcome.is_ok() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(level) = self.level.take() {
            let outcome = Session::open(events, level, self.view).map(|session| self.session = Some(session));
            self.stop_on_error(events, outcome);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.session.as_mut().map_or(Ok(()), |session| session.handle(events, event));
        self.stop_on_error(events, outcome);
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (Some(session), DeviceEvent::MouseMotion { delta }) = (&mut self.session, event)
            && session.has_mouse
        {
            session.game.player.turn(DVec2::from(delta) * RADIANS_PER_MOUSE_COUNT);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        events.set_control_flow(ControlFlow::wait_duration(SIGNAL_CHECK));
        if self.signals.is_waiting() {
            events.exit();
        }
    }

    /// The surface must go while the display is still open, and the layer reports leaks only then.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        let Some(mut session) = self.session.take() else { return };
        // Losing the edits matters more than whatever ended the game.
        if let Err(error) = save_edits(&mut session.game) {
            std::mem::replace(&mut self.outcome, Err(error)).unwrap_or_else(shared::warn);
        }
        device::keep_pipelines(session.target.renderer().gpu());
        let log = session.target.renderer().gpu().validation_log().clone();
        drop(session);
        self.stop_on_error(events, log.check().map_err(Into::into));
    }
}

struct Session {
    window: Arc<Window>,
    target: WindowTarget,
    game: Game,
    hud: Hud,
    keys: Keys,
    has_mouse: bool,
    hidden: bool,
    /// Whether the pipelines that the game can need have been built.
    is_warm: bool,
    /// The part of a notch that a touchpad has scrolled.
    scrolled: f64,
    last_frame: Instant,
    /// Until the player chooses a distance.
    pace: Option<Pace>,
}

impl Session {
    fn open(events: &ActiveEventLoop, level: Level, view: &View) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title(format!("ashvox: {}", level.name))
            .with_inner_size(PhysicalSize::new(view.size().x, view.size().y));
        let window = Arc::new(events.create_window(attributes).context("cannot open a window")?);
        let options = WindowOptions { gpu: view.gpu_options(), samples: view.msaa, ..WindowOptions::default() };
        let (mut target, shown) = (WindowTarget::new(window.clone(), &options)?, window.clone());
        target.set_before_present(move || shown.pre_present_notify());
        device::keep_the_heap_between_frames(target.renderer().gpu());
        let in_software = device::is_software(target.renderer().gpu());
        let (distance, filter) = if in_software { (game::NEAR, Filter::Fast) } else { (game::FAR, Filter::Best) };
        let mut game = Game::new(level, view, distance)?;
        game.settings.filter = view.filter.unwrap_or(filter);
        game.settings.shadows = view.sunlight.shadows.unwrap_or(!in_software);
        let (hud, keys, last_frame) = (Hud::new()?, Keys::default(), Instant::now());
        window.request_redraw();
        Ok(Self {
            window,
            target,
            game,
            hud,
            keys,
            has_mouse: false,
            hidden: false,
            is_warm: false,
            scrolled: 0.0,
            last_frame,
            pace: (in_software && view.distance.is_none()).then(Pace::default),
        })
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        let mut action = None;
        match event {
            WindowEvent::RedrawRequested => self.draw()?,
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::Resized(_) => self.window.request_redraw(),
            WindowEvent::Occluded(hidden) => {
                self.hidden = hidden;
                self.window.request_redraw();
            }
            WindowEvent::Focused(false) => {
                self.keys = Keys::default();
                self.hold_mouse(false);
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat, .. },
                is_synthetic,
                ..
            } => {
                self.keys.set(key, state.is_pressed());
                action = Action::of_key(key, repeat).filter(|_| state.is_pressed() && !is_synthetic);
            }
            WindowEvent::MouseInput { state, .. } if state.is_pressed() && !self.has_mouse => self.hold_mouse(true),
            WindowEvent::MouseInput { state, button, .. } => {
                if button == MouseButton::Left {
                    self.keys.is_digging = state.is_pressed();
                }
                action = Action::of_button(button).filter(|_| state.is_pressed());
            }
            WindowEvent::MouseWheel { delta, .. } => {
                self.scrolled -= match delta {
                    MouseScrollDelta::LineDelta(_, notches) => f64::from(notches),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
                };
                action = Some(Action::Scroll(self.scrolled as isize));
                self.scrolled = self.scrolled.fract();
            }
            _ => {}
        }
        let outcome = action.map_or(Ok(()), |action| self.act(events, action));
        self.report(outcome);
        Ok(())
    }

    /// A full disk or a damaged chunk is no reason to lose what was built.
    fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            shared::warn(&error);
            self.hud.announce(format!("{error:#}"));
        }
    }

    fn act(&mut self, events: &ActiveEventLoop, action: Action) -> Result<()> {
        let (size, game, mut saved) = (self.size(), &mut self.game, Vec::new());
        self.pace.take_if(|_| matches!(action, Action::Nearer | Action::Further));
        match action {
            Action::Break => game.strike()?,
            Action::Place => game.place_block()?,
            Action::Pick => game.pick_block(),
            Action::Choose(slot) => game.hotbar.choose(slot),
            Action::Scroll(slots) => game.hotbar.scroll(slots),
            Action::MoreBlocks => game.hotbar.turn_page(),
            Action::Fly => game.toggle_flight(),
            Action::Steer => game.toggle_helm(),
            Action::Nearer => game.look_nearer(),
            Action::Further => game.look_further(),
            Action::Export => saved = game.export(&files::working_folder()?)?,
            Action::Screenshot => {
                let renderer = self.target.renderer();
                let mut target = Headless::with_samples(renderer.gpu(), size, renderer.options().samples)?;
                saved.push(files::save_picture(&game.photograph(&mut target)?, &files::working_folder()?)?);
                files::announce(&saved[0]);
            }
            Action::Help => self.hud.shows_help ^= true,
            Action::Statistics => self.hud.shows_statistics ^= true,
            Action::Leave if self.has_mouse => self.hold_mouse(false),
            Action::Leave => events.exit(),
        }
        if let [first, others @ ..] = &saved[..] {
            let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
            self.hud.announce(format!("Saved {}{more}", first.display()));
        }
        Ok(())
    }

    fn hold_mouse(&mut self, hold: bool) {
        // Each platform has only some of the modes. With none, the mouse still turns the view.
        let modes = if hold { [CursorGrabMode::Locked, CursorGrabMode::Confined] } else { [CursorGrabMode::None; 2] };
        let grabbed = modes.into_iter().any(|mode| self.window.set_cursor_grab(mode).is_ok());
        self.window.set_cursor_visible(!(hold && grabbed));
        self.has_mouse = hold;
    }

    fn size(&self) -> UVec2 {
        UVec2::from_array(self.window.inner_size().into())
    }

    fn draw(&mut self) -> Result<()> {
        let size = self.size();
        // Without a request for another frame, the program sleeps until the window shows again.
        if self.hidden || size.min_element() == 0 {
            return Ok(());
        }
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let seconds = elapsed.as_secs_f64().min(LONGEST_FRAME);
        self.game.player.turn(self.keys.turning() * RADIANS_PER_SECOND * seconds);
        self.game.move_clock(self.keys.winding() * HOURS_PER_SECOND * seconds);
        self.game.advance(self.keys.intent(), seconds)?;
        let outcomes = [self.game.dig(self.keys.is_digging && self.has_mouse, seconds), self.game.save_if_due()];
        outcomes.into_iter().for_each(|outcome| self.report(outcome));
        self.keys.end_frame();

        if let Some(news) = self.game.news.take() {
            self.hud.announce(news);
        }
        for news in self.game.materials.reload() {
            shared::tell(&news);
            self.hud.announce(news);
        }
        self.hud.count_frame(elapsed);
        let is_loaded = self.target.renderer().statistics().complete;
        if self.pace.as_mut().is_some_and(|pace| pace.has_time_to_spare(elapsed, is_loaded))
            && self.game.settings.distance < game::FAR
        {
            self.game.look_further();
        }
        let (atlases, layers) = self.hud.compose(&self.game, self.target.renderer(), size, self.has_mouse)?;
        let materials = self.game.materials.assigned();
        let bodies = self.game.bodies_in_play(f64::from(size.x) / f64::from(size.y));
        let frame = self.game.frame(&bodies).with_materials(&materials).with_sprites(atlases, &layers);
        if !std::mem::replace(&mut self.is_warm, true) {
            self.target.warm_up(&frame, size)?;
        }
        self.target.draw(&frame, size)?;
        self.window.request_redraw();
        Ok(())
    }
}
