//! Prints the rows as a Markdown table, each as soon as it is measured.

use anyhow::{Context, Result};
use ashvox::{Gpu, GpuOptions};

use crate::row::{Figure, Row, Unset};

/// A time may grow this much more than its input before it is flagged, for the caches and the noise.
const TOLERANCE: f64 = 1.3;

pub fn print(rows: &[Row]) -> Result<()> {
    let (gpu, cores) = (Gpu::new(&GpuOptions::default())?, std::thread::available_parallelism()?);
    println!("{}, with {cores} cores\n", gpu.info().name);
    line(["row", "input", "small", "large", "small, ms", "large, ms", "input grows", "time grows"]);
    line(["---", "---", "--:", "--:", "--:", "--:", "--:", "--:"]);
    let mut flagged = Vec::new();
    for row in rows {
        let [small, large] = match row.measure() {
            Err(unset) if unset.is::<Unset>() => {
                line([&row.name, &unset.to_string(), "", "", "", "", "", ""]);
                continue;
            }
            figures => figures.context(row.name.clone())?,
        };
        let (input, time) = (large.amount as f64 / small.amount as f64, large.time.div_duration_f64(small.time));
        let is_flagged = time > TOLERANCE * input;
        flagged.extend(is_flagged.then_some(&*row.name));
        let [few, many] = [&small, &large].map(|figure| indicatif::HumanCount(figure.amount).to_string());
        let [input, time] = [format!("{input:.1}"), format!("{}{time:.1}", if is_flagged { "! " } else { "" })];
        line([&row.name, row.unit, &few, &many, &milliseconds(&small), &milliseconds(&large), &input, &time]);
    }
    println!(
        "\nGrowing faster than the input (!): {}",
        if flagged.is_empty() { "none".into() } else { flagged.join(", ") }
    );
    Ok(())
}

fn line([name, unit, few, many, small, large, input, time]: [&str; 8]) {
    println!("| {name:34} | {unit:14} | {few:>9} | {many:>10} | {small:>9} | {large:>9} | {input:>11} | {time:>10} |");
}

/// To three digits, or whole.
fn milliseconds(figure: &Figure) -> String {
    let time = figure.time.as_secs_f64() * 1e3;
    format!("{time:.*}", (2.0 - time.log10().floor()).clamp(0.0, 3.0) as usize)
}
