//! Caches the conflict detector, and rebuilds it when the user's `subjects.toml` changes.

use std::sync::Arc;

use fs_err as fs;
use kitbag_domain::conflicts::Detector;
use kitbag_domain::text::decode_text;
use kitbag_platform::Error;
use kitbag_platform::files::ignore_not_found;
use parking_lot::Mutex;

use super::Assistants;

#[derive(Default)]
pub(crate) struct DetectorCache(Mutex<Option<CachedDetector>>);

#[derive(Clone)]
struct CachedDetector {
    /// The content of `subjects.toml`, or the read error.
    subjects: Result<Option<String>, String>,
    detector: Arc<Detector>,
    error: Option<String>,
}

impl CachedDetector {
    /// Falls back to the built-in subjects if `subjects` is an error or is invalid.
    fn new(subjects: Result<Option<String>, String>) -> Self {
        let (detector, error) = match subjects.clone().and_then(|text| Detector::new(text.as_deref())) {
            Ok(detector) => (detector, None),
            Err(error) => (Detector::new(None).expect("the built-in subjects are valid"), Some(error)),
        };
        Self { subjects, detector: Arc::new(detector), error }
    }
}

impl Assistants {
    /// Returns the error that prevents the use of the user's `subjects.toml`.
    pub fn get_subjects_error(&self) -> Option<Error> {
        let error = Error::invalid(self.load_detector().error?).with_context("Your own conflict subjects are left out");
        Some(error.with_hint(format!(
            "Correct {}. Until then only the built-in subjects count.",
            self.home.get_subjects_path().display()
        )))
    }

    pub(super) fn get_detector(&self) -> Arc<Detector> {
        self.load_detector().detector
    }

    fn load_detector(&self) -> CachedDetector {
        let bytes = ignore_not_found(fs::read(self.home.get_subjects_path())).map_err(|error| error.message);
        let subjects = bytes.map(|bytes| bytes.map(|bytes| decode_text(&bytes).0));
        let mut cached = self.state.0.lock();
        cached.take_if(|cached| cached.subjects != subjects);
        cached.get_or_insert_with(|| CachedDetector::new(subjects)).clone()
    }
}
