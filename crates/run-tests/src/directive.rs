//! The `//> KERNEL key=value ..` lines of a test, each of which is one launch. `tests/run/README.md` lists the keys.

use cuda_launch::{Launch, Swizzle, Tiling};

use crate::Result;

#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) kernel: String,
    /// The kernel and its shape, to name the test by.
    pub(crate) label: String,
    pub(crate) launch: Launch,
    /// The parameters after the scratch buffer.
    pub(crate) arguments: Vec<Vec<u8>>,
    /// The parameters after those: tensor maps of the scratch buffer.
    pub(crate) maps: Vec<Tiling>,
    /// The first words of the scratch buffer afterwards.
    pub(crate) expect: Vec<u64>,
    pub(crate) prints: Option<String>,
    pub(crate) panics: Option<String>,
    pub(crate) faults: Option<String>,
    pub(crate) twin: bool,
    pub(crate) gpu_only: bool,
    pub(crate) simulator_only: bool,
}

fn number(text: &str) -> Result<u64> {
    Ok(text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u64::from_str_radix(hex, 16))?)
}

fn shape(text: &str) -> Result<[u32; 3]> {
    let mut shape = [1; 3];
    for (side, text) in shape.iter_mut().zip(text.split(',')) {
        *side = text.parse()?;
    }
    Ok(shape)
}

fn bytes(hex: &str) -> Result<Vec<u8>> {
    hex.as_bytes().chunks(2).map(|pair| Ok(u8::from_str_radix(str::from_utf8(pair)?, 16)?)).collect()
}

/// `SIZES/TILE`, or `SIZES/TILE/SWIZZLE` with the swizzle's width in bytes.
fn tiling(text: &str) -> Result<Tiling> {
    let numbers =
        |part: &str| part.split(',').map(|number| Ok(number.parse()?)).collect::<Result<Vec<usize>>>();
    let parts = text.split('/').map(numbers).collect::<Result<Vec<_>>>()?;
    let swizzle = match parts.get(2).map(Vec::as_slice) {
        None => Swizzle::None,
        Some([32]) => Swizzle::Bytes32,
        Some([64]) => Swizzle::Bytes64,
        Some([128]) => Swizzle::Bytes128,
        Some(_) => return Err("a swizzle is 32, 64 or 128".into()),
    };
    Ok(Tiling::new(&parts[0], parts.get(1).ok_or("a map needs a tile")?).swizzle(swizzle))
}

fn parse(line: &str) -> Result<Run> {
    let words = shlex::split(line).ok_or("a quote is not closed")?;
    let (kernel, keys) = words.split_first().ok_or("no kernel is named")?;
    let label = words
        .iter()
        .filter(|word| *word == kernel || word.starts_with("grid=") || word.starts_with("block="));
    let mut run = Run {
        kernel: kernel.clone(),
        label: label.map(String::as_str).collect::<Vec<_>>().join(" "),
        launch: Launch::new(1, 1),
        arguments: Vec::new(),
        maps: Vec::new(),
        expect: Vec::new(),
        prints: None,
        panics: None,
        faults: None,
        twin: false,
        gpu_only: false,
        simulator_only: false,
    };
    let (mut grid, mut block, mut cluster, mut shared, mut cooperative) = ([1; 3], [1; 3], None, 0, false);
    for word in keys {
        match word.split_once('=').unwrap_or((word, "")) {
            ("grid", value) => grid = shape(value)?,
            ("block", value) => block = shape(value)?,
            ("cluster", value) => cluster = Some(shape(value)?),
            ("shared", value) => shared = value.parse()?,
            ("cooperative", "") => cooperative = true,
            ("arg", value) => run.arguments.push(bytes(value)?),
            ("map", value) => run.maps.push(tiling(value)?),
            ("expect", value) => run.expect = value.split(',').map(number).collect::<Result<_>>()?,
            ("prints", value) => run.prints = Some(value.replace("\\n", "\n")),
            ("panics", value) => run.panics = Some(value.to_owned()),
            ("faults", value) => run.faults = Some(value.to_owned()),
            ("twin", "") => run.twin = true,
            ("gpu-only", "") => run.gpu_only = true,
            ("simulator-only", "") => run.simulator_only = true,
            _ => return Err(format!("`{word}` is not a key").into()),
        }
    }
    run.launch = Launch::new(grid, block).shared_bytes(shared);
    run.launch = cluster.map_or(run.launch, |cluster| run.launch.cluster(cluster));
    run.launch = if cooperative { run.launch.cooperative() } else { run.launch };
    Ok(run)
}

pub(crate) fn runs(source: &str) -> Result<Vec<Run>> {
    let lines = source.lines().filter_map(|line| line.trim_start().strip_prefix("//>"));
    lines.map(|line| parse(line).map_err(|why| format!("`//>{line}`: {why}").into())).collect()
}
