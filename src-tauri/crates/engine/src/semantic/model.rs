//! Downloads the model and its tokenizer from Hugging Face, or reads them from a directory.

use std::path::{Path, PathBuf};

use fs_err as fs;
use kitbag_domain::limits::MODEL_BYTES;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::tasks::Task;
use kitbag_platform::{Error, ErrorCode, Result};
use kitbag_sources::Downloader;
use url::Url;
use walkdir::WalkDir;

use super::{SemanticIndex, TOKENIZER_FILE};

const DEFAULT_HUB_URL: &str = "https://huggingface.co";
const MODEL_OWNER: &str = "Xenova";
const MODEL_NAME: &str = "all-MiniLM-L6-v2";
const MODEL: RemoteModelFile = RemoteModelFile {
    path: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};
const TOKENIZER: RemoteModelFile = RemoteModelFile {
    path: TOKENIZER_FILE,
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};
const DOWNLOAD_HINT: &str = "Try again, or choose a directory that contains the model.";

/// The model's possible file names, fastest first. It is next to the tokenizer or in the `onnx` subdirectory.
const MODEL_FILES: [&str; 4] = ["model_quantized.onnx", "model_int8.onnx", "model_uint8.onnx", "model.onnx"];
/// The search limits, which cover Hugging Face's cache layout and bound the walk of a large directory.
const MAX_SEARCH_DEPTH: usize = 4;
const MAX_SEARCH_ENTRIES: usize = 5_000;

struct RemoteModelFile {
    path: &'static str,
    bytes: usize,
    sha256: &'static str,
}

pub struct ModelFiles {
    pub model: Vec<u8>,
    pub tokenizer: Vec<u8>,
}

impl ModelFiles {
    pub fn download_from_hub(semantic: &SemanticIndex) -> Result<Self> {
        let hub_url = semantic.environment.get_variable("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_HUB_URL.to_owned());
        let task = semantic.tasks.start_task("meaning:download");
        task.start_step("Downloading the model (kB)", (TOKENIZER.bytes + MODEL.bytes) / 1000);
        let tokenizer = TOKENIZER.download_file(semantic, &hub_url, &task)?;
        Ok(Self { model: MODEL.download_file(semantic, &hub_url, &task)?, tokenizer })
    }

    pub fn from_directory(directory: &Path) -> Result<Self> {
        fs::read_dir(directory)?;
        let find_file_pair = |directory: PathBuf| {
            let tokenizer = Some(directory.join(TOKENIZER_FILE)).filter(|file| file.is_file())?;
            let mut model_paths =
                MODEL_FILES.iter().flat_map(|name| [directory.join(name), directory.join("onnx").join(name)]);
            Some((model_paths.find(|file| file.is_file())?, tokenizer))
        };
        let entries = WalkDir::new(directory)
            .max_depth(MAX_SEARCH_DEPTH)
            .sort_by_file_name()
            .into_iter()
            .take(MAX_SEARCH_ENTRIES);
        let file_pairs = entries.flatten().filter_map(|entry| find_file_pair(entry.into_path()));
        let (model, tokenizer) =
            file_pairs.min_by_key(|(model, _)| !model.to_string_lossy().contains(MODEL_NAME)).ok_or_else(|| {
                Error::not_found(format!("{} holds no model file and tokenizer", directory.display())).with_hint(
                    format!(
                        "It needs {} and {} from {MODEL_OWNER}/{MODEL_NAME} on Hugging Face.",
                        TOKENIZER.path, MODEL.path
                    ),
                )
            })?;
        Ok(Self { model: read_model_file(&model)?, tokenizer: read_model_file(&tokenizer)? })
    }
}

fn read_model_file(file: &Path) -> Result<Vec<u8>> {
    let make_size_error =
        |limit| Error::from(limit).with_context(file.display()).with_hint(format!("Use {MODEL_OWNER}/{MODEL_NAME}."));
    MODEL_BYTES.check_amount(fs::metadata(file)?.len()).map_err(make_size_error)?;
    let content = fs::read(file)?;
    if content.starts_with(b"version https://git-lfs") {
        let message = format!("{} is a Git LFS pointer, not the file itself", file.display());
        return Err(Error::invalid(message).with_hint("Run `git lfs pull` in that directory."));
    }
    Ok(content)
}

impl RemoteModelFile {
    fn download_file(&self, semantic: &SemanticIndex, hub_url: &str, task: &Task) -> Result<Vec<u8>> {
        let raw_url =
            format!("{}/{MODEL_OWNER}/{MODEL_NAME}/resolve/main/{}", hub_url.trim_end_matches('/'), self.path);
        let url = Url::parse(&raw_url)
            .map_err(|cause| Error::invalid(format!("HF_ENDPOINT {hub_url:?} is not a valid URL: {cause}")))?;
        let mut reported_kb = 0;
        let report_progress = |received_bytes: usize| {
            let received_kb = reported_kb.max(received_bytes / 1000);
            // The downloader checks for cancellation.
            let _ = task.advance_progress(received_kb - std::mem::replace(&mut reported_kb, received_kb));
        };
        let content = Downloader::new(&semantic.sources, &url, task)?.download_with_progress(
            &url,
            MODEL_BYTES,
            report_progress,
        )?;
        if compute_sha256_hex(&content) != self.sha256 {
            let message = format!("The downloaded {} does not match its checksum, so it was discarded", self.path);
            return Err(Error::new(ErrorCode::HashMismatch, message).with_hint(DOWNLOAD_HINT));
        }
        Ok(content)
    }
}
