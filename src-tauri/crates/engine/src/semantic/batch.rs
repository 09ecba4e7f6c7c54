//! Embeds a batch of texts in parallel.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use kitbag_platform::Result;
use kitbag_platform::files::write_unsynced;
use parking_lot::Mutex;

use super::embedder::{Embedder, InferencePool};
use super::vectors::{VectorKey, VectorMap};
use super::{SemanticIndex, VECTORS_FILE};

/// The interval between saves, which bounds the work that is lost if the process exits.
const SAVE_INTERVAL: Duration = Duration::from_secs(10);

impl SemanticIndex {
    pub(crate) fn embed_batch(
        &self,
        embedder: &Arc<Embedder>,
        entries: &[(VectorKey, String)],
        thread_count: usize,
        vectors: &mut VectorMap,
    ) -> Result<()> {
        let task = self.tasks.start_task("meaning:index");
        task.start_step("Indexing by meaning", entries.len());
        let queue = Mutex::new(entries.iter());
        let pop_entry = || queue.lock().next();
        thread::scope(|scope| {
            let (sender, embedded) = mpsc::channel();
            for sender in std::iter::repeat_n(sender, thread_count.min(entries.len())) {
                scope.spawn(move || {
                    let pool = InferencePool::new();
                    while let Some((key, text)) = pop_entry()
                        && sender.send((*key, embedder.embed_text(text, &pool))).is_ok()
                    {}
                });
            }
            let mut last_save_time = Instant::now();
            for (key, vector) in embedded {
                vectors.insert_vector(key, vector?);
                task.advance_progress(1)?;
                if !self.is_current_embedder(embedder)? {
                    break;
                }
                if last_save_time.elapsed() > SAVE_INTERVAL {
                    self.save_vectors(embedder, vectors)?;
                    last_save_time = Instant::now();
                }
            }
            Ok(())
        })
    }

    pub(crate) fn save_vectors(&self, embedder: &Arc<Embedder>, vectors: &VectorMap) -> Result<()> {
        if self.is_current_embedder(embedder)? {
            write_unsynced(&self.get_cache_path(VECTORS_FILE), &vectors.to_bytes())?;
        }
        Ok(())
    }

    /// Returns `false` if any process has removed or replaced the model since `embedder` was loaded.
    fn is_current_embedder(&self, embedder: &Arc<Embedder>) -> Result<bool> {
        Ok(self.load_embedder()?.is_some_and(|current| Arc::ptr_eq(&current, embedder)))
    }
}
