//! The results as a table and as a chart.

use std::fmt::Write;

/// One kernel as one compiler built it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    /// The median time.
    pub microseconds: f64,
    /// Registers for each thread.
    pub registers: u32,
    /// Bytes of local memory for each thread.
    pub local: u32,
}

/// Every measurement of a run. The first variant is CUDA C++, which the others are divided by.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// The columns' names.
    pub variants: Vec<String>,
    /// Each kernel's name, and its measurement in each variant that has one.
    pub rows: Vec<(String, Vec<Option<Measurement>>)>,
}

impl Results {
    fn ratios(&self, variant: usize) -> impl Iterator<Item = (&str, f64)> {
        self.rows
            .iter()
            .filter_map(move |(name, row)| Some((&**name, row[variant]?.microseconds / row[0]?.microseconds)))
    }

    fn geometric_mean(&self, variant: usize) -> f64 {
        let logs: Vec<f64> = self.ratios(variant).map(|(_, ratio)| ratio.ln()).collect();
        (logs.iter().sum::<f64>() / logs.len() as f64).exp()
    }

    /// A Markdown table: CUDA C++'s time, the others' time over it, and (registers, bytes of local memory).
    pub fn table(&self) -> String {
        let line = |first: &str, cell: &dyn Fn(usize) -> String| {
            let cells: String =
                (0..self.variants.len()).map(|variant| format!(" {:>19} |", cell(variant))).collect();
            format!("| {first:<14} |{cells}\n")
        };
        let mut table = line("kernel", &|variant| self.variants[variant].clone());
        table += &line("---", &|_| "---:".into());
        for (name, row) in &self.rows {
            table += &line(name, &|variant| match (row[variant], row[0]) {
                (Some(Measurement { microseconds, registers, local }), Some(base)) => match variant {
                    0 => format!("{microseconds:.1} µs ({registers}, {local})"),
                    _ => format!("{:.3} ({registers}, {local})", microseconds / base.microseconds),
                },
                _ => "-".into(),
            });
        }
        let count = |variant| self.ratios(variant).count();
        table += &line("geometric mean", &|variant| {
            format!("{:.3} of {}", self.geometric_mean(variant), count(variant))
        });
        table
            + &line("worst", &|variant| {
                format!("{:.3}", self.ratios(variant).map(|row| row.1).fold(0.0, f64::max))
            })
    }

    /// A bar chart of one variant's time over CUDA C++'s, as SVG.
    pub fn chart(&self, variant: usize, device: &str) -> String {
        let mut bars: Vec<_> = self.ratios(variant).collect();
        bars.sort_by(|a, b| a.1.total_cmp(&b.1));
        bars.push(("geometric mean", self.geometric_mean(variant)));
        let scale = 480.0 / bars.iter().map(|bar| bar.1).fold(1.1, f64::max);
        let (left, bottom) = (130.0, 60 + 20 * bars.len());
        let device = device.replace(['<', '&'], " ");
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='680' height='{}' font-family='sans-serif' font-size='12'>\n\
             <rect width='100%' height='100%' fill='white'/>\n\
             <text x='12' y='24' font-size='15' font-weight='bold'>Checked Rust's time over unchecked CUDA C++'s</text>\n\
             <text x='12' y='42' fill='#555'>{device}; shorter is faster</text>\n",
            bottom + 24
        );
        for (row, (name, ratio)) in bars.iter().enumerate() {
            let (y, width) = (56 + 20 * row, ratio * scale);
            let colour = if row + 1 == bars.len() { "#333" } else { "#ce5c2b" };
            let _ = writeln!(
                svg,
                "<text x='{}' y='{text}' text-anchor='end'>{name}</text>\
                 <rect x='{left}' y='{y}' width='{width:.1}' height='15' fill='{colour}'/>\
                 <text x='660' y='{text}' text-anchor='end'>{ratio:.2}</text>",
                left - 8.0,
                text = y + 12
            );
        }
        let one = left + scale;
        svg + &format!(
            "<line x1='{one:.1}' x2='{one:.1}' y1='52' y2='{bottom}' stroke='#3b7d00' stroke-width='2'/>\n\
             <text x='{one:.1}' y='{}' text-anchor='middle' fill='#3b7d00'>nvcc</text>\n</svg>\n",
            bottom + 14
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_kernel_is_left_out_of_the_mean() {
        let time = |microseconds| Some(Measurement { microseconds, registers: 8, local: 0 });
        let rows = [("a", time(40.0)), ("b", time(10.0)), ("c", None)];
        let rows = rows.map(|(name, rust)| (name.to_owned(), vec![time(10.0), rust])).to_vec();
        let table = Results { variants: vec!["cuda".into(), "rust".into()], rows }.table();
        assert!(table.contains("2.000 of 2 |") && table.ends_with("4.000 |\n"), "{table}");
    }
}
