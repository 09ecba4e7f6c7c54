use std::fs;
use std::path::Path;

use log::LevelFilter;
use simplelog::{ConfigBuilder, WriteLogger};

const MAX_LOG_BYTES: u64 = 1 << 20;

/// Logs Kitbag's messages and panics to `file`, after rotating it if it exceeds `MAX_LOG_BYTES`.
pub fn init_logger(file: &Path) -> std::io::Result<()> {
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_LOG_BYTES) {
        #[expect(clippy::disallowed_methods, reason = "log rotation needs no retry")]
        fs::rename(file, file.with_extension("old.log"))?;
    }
    let file = fs::OpenOptions::new().create(true).append(true).open(file)?;
    let config = ConfigBuilder::new().set_time_format_rfc3339().add_filter_allow_str("kitbag").build();
    WriteLogger::init(LevelFilter::Info, config, file).map_err(std::io::Error::other)?;
    std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    log::info!("Kitbag {} started", env!("CARGO_PKG_VERSION"));
    Ok(())
}
