//! Semantic search with a small embedding model. It is enabled while the model is in the cache.

mod batch;
mod embedder;
mod model;
mod vectors;

use std::path::PathBuf;
use std::sync::Arc;

use fs_err as fs;
use kitbag_platform::Result;
use kitbag_platform::environment::Environment;
use kitbag_platform::events::{EventBus, Topic};
use kitbag_platform::files::{ignore_not_found, write_atomically};
use kitbag_platform::home::Home;
use kitbag_platform::metadata_cache::MetadataCache;
use kitbag_platform::tasks::Tasks;
use kitbag_sources::SourceResolver;
use parking_lot::Mutex;
use serde::Deserialize;
use ts_rs::TS;

use self::embedder::Embedder;
use self::model::ModelFiles;
pub(crate) use self::vectors::VectorKey;
use self::vectors::VectorMap;

const MODEL_FILE: &str = "model.onnx";
const TOKENIZER_FILE: &str = "tokenizer.json";
const VECTORS_FILE: &str = "vectors";

#[derive(Debug, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct EnableSemanticSearchRequest {
    /// The model directory. It defaults to `KITBAG_MODEL_DIR`; without either, the model is downloaded.
    pub folder: Option<String>,
}

#[derive(Default)]
pub(crate) struct SemanticState {
    /// The mutex makes concurrent callers share one loaded model, which `is_current_embedder` compares by pointer.
    embedder: Mutex<MetadataCache<Embedder>>,
    vectors: Mutex<MetadataCache<VectorMap>>,
}

/// Manages the embedding model and the stored vectors.
pub(crate) struct SemanticIndex {
    pub home: Arc<Home>,
    pub environment: Arc<Environment>,
    pub events: Arc<EventBus>,
    pub tasks: Arc<Tasks>,
    pub sources: Arc<SourceResolver>,
    pub state: SemanticState,
}

impl SemanticIndex {
    pub(crate) fn is_enabled(&self) -> bool {
        self.get_cache_path(MODEL_FILE).is_file()
    }

    /// Copies or downloads the model. Only the desktop app then starts indexing automatically.
    pub fn enable_semantic_search(&self, request: EnableSemanticSearchRequest) -> Result<()> {
        let model_directory = request.folder.or_else(|| self.environment.get_variable("KITBAG_MODEL_DIR"));
        let files = match model_directory.filter(|directory| !directory.is_empty()) {
            Some(directory) => ModelFiles::from_directory(&self.home.resolve_path(&directory)?)?,
            None if matches!(self.load_embedder(), Ok(Some(_))) => return Ok(()),
            None => ModelFiles::download_from_hub(self)?,
        };
        let is_cached = |name: &str, bytes: &[u8]| {
            fs::read(self.get_cache_path(name)).is_ok_and(|cached_bytes| cached_bytes == bytes)
        };
        if is_cached(TOKENIZER_FILE, &files.tokenizer) && is_cached(MODEL_FILE, &files.model) {
            return Ok(());
        }
        Embedder::from_bytes(files.model.clone(), files.tokenizer.clone())?.embed_query("a test")?;
        self.remove_model()?;
        write_atomically(&self.get_cache_path(TOKENIZER_FILE), &files.tokenizer)?;
        write_atomically(&self.get_cache_path(MODEL_FILE), &files.model)?;
        self.events.publish_topics(&[Topic::Catalog]);
        Ok(())
    }

    /// Deletes the cached model and the vectors.
    pub fn disable_semantic_search(&self) -> Result<()> {
        self.remove_model()?;
        self.events.publish_topics(&[Topic::Catalog]);
        Ok(())
    }

    fn remove_model(&self) -> Result<()> {
        for name in [MODEL_FILE, TOKENIZER_FILE, VECTORS_FILE] {
            ignore_not_found(fs::remove_file(self.get_cache_path(name)))?;
        }
        Ok(())
    }

    fn get_cache_path(&self, name: &str) -> PathBuf {
        self.home.get_cache_directory().join("meaning").join(name)
    }

    pub(crate) fn load_embedder(&self) -> Result<Option<Arc<Embedder>>> {
        let path = self.get_cache_path(MODEL_FILE);
        let load = || Embedder::from_bytes(fs::read(&path)?, fs::read(self.get_cache_path(TOKENIZER_FILE))?).map(Some);
        self.state.embedder.lock().get_or_load(&path, load)
    }

    pub(crate) fn load_vectors(&self) -> Result<Arc<VectorMap>> {
        let path = self.get_cache_path(VECTORS_FILE);
        let load = || Ok(Some(VectorMap::from_bytes(&fs::read(&path)?)));
        Ok(self.state.vectors.lock().get_or_load(&path, load)?.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use kitbag_platform::ErrorCode;

    use super::EnableSemanticSearchRequest;
    use crate::api::fixture::Fixture;

    #[test]
    fn searches_the_model_directory_from_the_environment() {
        let directory = tempfile::tempdir().unwrap();
        let fixture = Fixture::new(&[("KITBAG_MODEL_DIR", directory.path().to_str().unwrap())]);
        let error = fixture.engine.enable_semantic_search(EnableSemanticSearchRequest::default()).unwrap_err();
        assert_eq!(error.code, ErrorCode::NotFound);
        assert!(error.message.contains(directory.path().file_name().unwrap().to_str().unwrap()), "{error}");
    }
}
