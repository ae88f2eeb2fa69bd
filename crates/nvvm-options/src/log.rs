//! `NVVM_LOG`, which shows how long each step of a build takes.

use tracing::Dispatch;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::layer::SubscriberExt;

/// The variable with a level, such as `info`, or with `MODULE=LEVEL` pairs parted by commas.
pub const LOG_VAR: &str = "NVVM_LOG";

/// What writes a line to `writer` as each span ends, if [`LOG_VAR`] is set.
pub fn logger(
    writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static,
) -> Result<Option<Dispatch>, String> {
    let Some(text) = std::env::var(LOG_VAR).ok().filter(|text| !text.is_empty()) else { return Ok(None) };
    // `Targets` would take any other word for a module's name.
    for level in text.split(',').filter(|part| !part.contains('=')) {
        level.parse::<LevelFilter>().map_err(|error| format!("{LOG_VAR} is `{text}`: {error}"))?;
    }
    let filter: Targets = text.parse().map_err(|error| format!("{LOG_VAR} is `{text}`: {error}"))?;
    let lines = tracing_subscriber::fmt::layer().with_span_events(FmtSpan::CLOSE).with_timer(());
    Ok(Some(Dispatch::new(tracing_subscriber::registry().with(lines.with_writer(writer)).with(filter))))
}
