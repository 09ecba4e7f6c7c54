//! The native menu. Selecting an item emits its id to the frontend, which runs the action.

use tauri::menu::{AboutMetadata, Menu, MenuItem, SubmenuBuilder};
use tauri::{AppHandle, Result, Wry};

pub const QUIT: &str = "quit";

pub fn build_menu(app: &AppHandle) -> Result<Menu<Wry>> {
    let item =
        |id: &str, text: &str, keys: &str| MenuItem::with_id(app, id, text, true, Some(format!("CmdOrCtrl+{keys}")));
    let about = AboutMetadata {
        name: Some("Kitbag".to_owned()),
        version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        comments: Some(env!("CARGO_PKG_DESCRIPTION").to_owned()),
        icon: app.default_window_icon().map(|icon| icon.clone().to_owned()),
        ..AboutMetadata::default()
    };
    let (settings, quit) = (item("settings", "Settings", ",")?, item(QUIT, "Quit Kitbag", "Q")?);
    let file = SubmenuBuilder::new(app, "File")
        .item(&item("new-assistant", "New Assistant…", "N")?)
        .item(&item("new-skill", "New Skill…", "Shift+N")?)
        .item(&item("add-link", "Add from Link…", "L")?);
    let go = SubmenuBuilder::new(app, "Go")
        .item(&item("marketplace", "Marketplace", "1")?)
        .item(&item("library", "Library", "2")?)
        .separator()
        .item(&item("palette", "Find Anything…", "K")?)
        .build()?;
    if cfg!(target_os = "macos") {
        let kitbag = SubmenuBuilder::new(app, "Kitbag").about(Some(about)).separator().item(&settings).separator();
        let kitbag = kitbag.hide().hide_others().separator().item(&quit).build()?;
        // On macOS the editing shortcuts require these items; elsewhere the webview handles them.
        let edit =
            SubmenuBuilder::new(app, "Edit").undo().redo().separator().cut().copy().paste().select_all().build()?;
        let window = SubmenuBuilder::new(app, "Window").minimize().maximize().fullscreen().close_window().build()?;
        Menu::with_items(app, &[&kitbag, &file.build()?, &edit, &go, &window])
    } else {
        let file = file.separator().item(&settings).separator().item(&quit).build()?;
        Menu::with_items(app, &[&file, &go, &SubmenuBuilder::new(app, "Help").about(Some(about)).build()?])
    }
}
