//! `ashvox inspect`.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::Result;
use ashvox::import;
use serde_json::json;

use crate::print;
use crate::shared::input::{Input, describe_lacking};

#[derive(clap::Args)]
pub struct Args {
    /// The world to read
    world: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: &Args) -> Result<()> {
    args.input.check(std::slice::from_ref(&args.world), [])?;
    let import::Summary { blocks, bounds, counts, unresolved, warnings, left_out, has_game_assets, .. } =
        args.input.read(None, false, |options| import::inspect(&args.world, options))?;
    let (size, min) = (bounds.size(), (!bounds.is_empty()).then_some(bounds.min));
    if args.json {
        print(
            json!({"blocks": blocks, "size": size, "min": min, "counts": counts, "unresolved": unresolved, "left_out": left_out}),
        )?;
    } else {
        let from = min.map(|min| format!(", from {},{},{}", min.x, min.y, min.z)).unwrap_or_default();
        print(format_args!("{blocks} blocks in {} x {} x {}{from}", size.x, size.y, size.z))?;
        let mut commonest: Vec<_> = counts.iter().collect();
        commonest.sort_by_key(|&(_, count)| Reverse(count));
        commonest.into_iter().try_for_each(|(name, count)| print(format_args!("{count:>12}  {name}")))?;
        unresolved.iter().try_for_each(|name| print(format_args!("  unresolved  {name}")))?;
        left_out.iter().try_for_each(|(kind, count)| print(format_args!("    left out  {count} {kind}")))?;
    }
    args.input.report(warnings.into_iter().chain(describe_lacking(&args.world, &unresolved, has_game_assets)))
}
