//! The frontend assets. A release build embeds them uncompressed for launch speed; a debug build reads them from disk.

use std::borrow::Cow;

use rust_embed::Embed;
use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, Runtime};

#[derive(Embed)]
#[folder = "../ui/dist"]
pub struct FrontendAssets;

impl<R: Runtime> Assets<R> for FrontendAssets {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        <Self as Embed>::get(key.as_ref().trim_start_matches('/')).map(|file| file.data)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(<Self as Embed>::iter().filter_map(|path| <Self as Embed>::get(&path).map(|file| (path, file.data))))
    }

    /// Returns no hashes, because the page has no inline script or style.
    fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}
