//! All that is drawn over the blocks: crosshair, hotbar, statistics, help and notices.

mod aim;
mod icons;
mod painter;
mod statistics;

use std::time::{Duration, Instant};

use anyhow::Result;
use ashvox::Renderer;
use ashvox::atlas::Atlases;
use ashvox::glam::{UVec2, Vec2};
use ashvox::sprite::Layer;

use self::aim::AimMarks;
use self::icons::Icons;
use self::painter::{Painter, SHADE, WHITE};
use self::statistics::FrameRate;
use crate::controls::HELP;
use crate::game::Game;

const NOTICE_TIME: Duration = Duration::from_secs(5);
/// Lengths on screen, in the painter's units.
const MARGIN: f32 = 10.0;
const OUTLINE: f32 = 2.0;
const SLOT: f32 = 56.0;
/// A narrower window has no room for the help beside the statistics.
const WIDTH_FOR_HELP: f32 = 640.0;

pub struct Hud {
    pub shows_help: bool,
    pub shows_statistics: bool,
    painter: Painter,
    aim: AimMarks,
    icons: Icons,
    frame_rate: FrameRate,
    notice: Option<(String, Instant)>,
}

impl Hud {
    pub fn new() -> Result<Self> {
        let mut painter = Painter::new()?;
        Ok(Self {
            shows_help: true,
            shows_statistics: true,
            aim: AimMarks::new(&mut painter.atlases)?,
            painter,
            icons: Icons::default(),
            frame_rate: FrameRate::default(),
            notice: None,
        })
    }

    /// Shows a line for a few seconds.
    pub fn announce(&mut self, notice: String) {
        self.notice = Some((notice, Instant::now()));
    }

    pub fn count_frame(&mut self, time: Duration) {
        self.frame_rate.count(time);
    }

    /// The sprites of one frame.
    pub fn compose(
        &mut self,
        game: &Game,
        renderer: &Renderer,
        pixels: UVec2,
        has_mouse: bool,
    ) -> Result<(&Atlases, [Layer<'_>; 2])> {
        let size = self.painter.begin(pixels)?;
        for (border, tint) in [(2.0, SHADE), (0.0, WHITE)] {
            self.painter.rectangle(size / 2.0, Vec2::new(18.0, 2.0) + border, tint)?;
            self.painter.rectangle(size / 2.0, Vec2::new(2.0, 18.0) + border, tint)?;
        }
        self.paint_hotbar(game, renderer, Vec2::new(size.x / 2.0, size.y - MARGIN - SLOT / 2.0))?;
        if self.shows_statistics {
            self.painter.label(&statistics::text(game, renderer, &self.frame_rate), Vec2::splat(MARGIN), Vec2::ZERO)?;
        }
        if self.shows_help && (size.x >= WIDTH_FOR_HELP || !self.shows_statistics) {
            self.painter.label(HELP, Vec2::new(size.x - MARGIN, MARGIN), Vec2::X)?;
        }
        let notice = self.notice.as_ref().filter(|(_, since)| since.elapsed() < NOTICE_TIME);
        let hint = if has_mouse { game.hint() } else { Some("Click to play") };
        if let Some(line) = notice.map(|(line, _)| &**line).or(hint) {
            self.painter.label(line, Vec2::new(size.x / 2.0, size.y - 2.2 * SLOT), Vec2::splat(0.5))?;
        }
        let (atlases, screen) = self.painter.finish()?;
        Ok((atlases, [Layer::marks(self.aim.compose(game, OUTLINE * pixels.y as f32 / size.y)?), screen]))
    }

    fn paint_hotbar(&mut self, game: &Game, renderer: &Renderer, middle: Vec2) -> Result<()> {
        let (hotbar, registry) = (&game.hotbar, game.world.registry());
        for (slot, &block) in hotbar.slots.iter().enumerate() {
            let centre = middle + Vec2::X * (SLOT + 4.0) * (slot as f32 - (hotbar.slots.len() - 1) as f32 / 2.0);
            self.painter.rectangle(centre, Vec2::splat(SLOT), SHADE)?;
            if slot == hotbar.chosen {
                self.painter.frame(centre, SLOT)?;
            }
            let icon = self.icons.get(block, registry, renderer.gpu(), &mut self.painter.atlases)?;
            self.painter.image(centre, icon)?;
        }
        let Some(state) = hotbar.in_hand().and_then(|block| registry.name(block)) else { return Ok(()) };
        let name = ashvox::BlockState::parse(state).id;
        self.painter.label(name, middle - Vec2::Y * 0.62 * SLOT, Vec2::new(0.5, 1.0))
    }
}
