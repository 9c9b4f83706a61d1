//! Takes the census of a whole save on all cores: from the cache where a region is unchanged, and else by a scan.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::census::{Census, Depth};
use super::levels::Levels;
use super::region::{self, Region};
use super::regions::Regions;
use super::revision::{Revision, Revisions};
use super::scan::{Findings, Scan};
use super::stash::{self, Stash};
use super::{locate, record};
use crate::import::cache::{Cache, Key, Scratch};
use crate::import::error::Outcome;
use crate::import::options::Options;

struct Survey<'a> {
    regions: &'a Regions,
    depth: Depth,
    cache: Option<(Cache, Revisions)>,
    scratch: Scratch,
    stash: Option<&'a Stash>,
    /// Is given a number of columns that are done.
    advance: &'a (dyn Fn(u64) + Sync),
}

/// What is known of some regions.
struct Surveyed {
    census: Census,
    /// Of those whose coarse columns are in the cache.
    cached: Vec<Key>,
}

impl Surveyed {
    fn new() -> Self {
        Self { census: Census::new(), cached: Vec::new() }
    }

    fn merge(mut self, other: Self) -> Outcome<Self> {
        self.census.merge(other.census)?;
        self.cached.extend(other.cached);
        Ok(self)
    }
}

/// There are levels only at [`Depth::Levels`].
pub fn survey(
    path: &Path,
    regions: &Regions,
    options: &Options,
    depth: Depth,
    stash: &Stash,
) -> Outcome<(Census, Option<Levels>)> {
    // The tables are read again for each region, so that only the threads' lists of columns are held.
    let count = |region| (region, regions.wanted_columns(region).map_or(0, |columns| columns.len() as u64));
    let wanted: Vec<_> = regions.wanted_regions().into_par_iter().map(count).collect();
    let (done, total) = (AtomicU64::new(0), wanted.iter().map(|(_, columns)| columns).sum());
    let advance = |columns| {
        options.progress.iter().for_each(|report| report(done.fetch_add(columns, Ordering::Relaxed) + columns, total));
    };
    let cache =
        options.cache.as_ref().filter(|_| options.crop.is_none() && depth != Depth::Blocks).and_then(|folder| {
            let (path, save) = regions.files.archive().map_or((path, &*regions.path), |archive| (archive, archive));
            let opened = locate::own_folders(path, save).and_then(|own| Cache::open(folder, save, &own));
            opened.inspect_err(|cause| log::warn!("{} is not used as a cache: {cause}", folder.display())).ok()
        });
    let cache = cache.map(|cache| (cache, Revisions::new(regions, depth)));
    // With levels, a renderer reads few columns at full detail.
    let stash = (depth == Depth::Palettes && total <= stash::MOST_COLUMNS).then_some(stash);
    let mut survey = Survey { regions, depth, cache, scratch: Scratch::default(), stash, advance: &advance };

    if let Some((cache, revisions)) = &mut survey.cache {
        let is_cached = |region| {
            revisions.of(region).is_ok_and(|it| cached_census(cache, revisions, it.key, region, regions).is_some())
        };
        if !wanted.par_iter().all(|&(region, columns)| columns == 0 || is_cached(region)) {
            cache.begin_writing(|position| regions.holding(position * region::SIDE).is_some());
        }
    }
    let parts = wanted.into_par_iter().map(|(region, columns)| survey.region(region, columns));
    let surveyed = parts.try_reduce(Surveyed::new, Surveyed::merge);
    let Survey { cache, scratch, .. } = survey;
    let cache = cache.map(|(cache, _)| cache.end_writing());
    let Surveyed { census, cached } = surveyed?;
    // A world may come back to a column any number of times.
    regions.allowance.lift();
    Ok((census, (depth == Depth::Levels).then(|| Levels::new(cache, cached, scratch))))
}

fn cached_census(
    cache: &Cache,
    revisions: &Revisions,
    key: Key,
    region: &Region,
    regions: &Regions,
) -> Option<(Census, usize)> {
    record::census(&cache.summary(key)?, || revisions.around(region, regions)).ok()
}

impl Survey<'_> {
    fn region(&self, region: &Region, columns: u64) -> Outcome<Surveyed> {
        let cache = self.cache.as_ref().filter(|_| columns > 0);
        let cache = cache.and_then(|(cache, revisions)| Some((cache, revisions, revisions.of(region).ok()?)));
        if let Some((cache, revisions, Revision { key, .. })) = cache
            && let Some((census, spent)) = cached_census(cache, revisions, key, region, self.regions)
        {
            self.regions.allowance.spend(spent)?;
            (self.advance)(columns);
            return Ok(Surveyed { census: census.blame(&region.path), cached: vec![key] });
        }

        let surroundings = cache.map_or(0, |(_, revisions, _)| revisions.around(region, self.regions));
        let (mut findings, allowance) = (Findings::new(), &self.regions.allowance.part());
        let columns = self.regions.wanted_columns(region).unwrap_or_else(|damage| {
            findings.census.note(&damage);
            findings.has_read_errors = true;
            Vec::new()
        });
        let advance = &|| (self.advance)(1);
        let (regions, depth, stash) = (self.regions, self.depth, self.stash);
        let scan = Scan { region, regions, depth, allowance, stash, is_parallel: true, advance };
        scan.node(region.node(), &columns, &mut findings)?;

        let Findings { census, records, has_read_errors, .. } = findings;
        let cached = cache.filter(|&(cache, revisions, before)| {
            // The game may have written to the region meanwhile.
            let is_sound = !has_read_errors && before.is_settled && revisions.of(region).is_ok_and(|now| now == before);
            let summary = || record::of_census(&census, allowance.spent_here(), surroundings);
            is_sound && summary().is_ok_and(|summary| cache.put(before.key, &summary, &records))
        });
        if cached.is_none() {
            self.scratch.put(&records);
        }
        Ok(Surveyed { census: census.blame(&region.path), cached: Vec::from_iter(cached.map(|(.., it)| it.key)) })
    }
}
