//! The desktop shell: the window and the IPC bridge to the engine. It contains no business logic.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod allocator;
mod assets;
mod logging;
mod menu;
mod rendering;

use std::sync::Arc;

use kitbag_engine::{Clock, Engine, Environment, Error, ErrorCode, Event, Topic};
use tauri::ipc::Response;
use tauri::plugin::{self, TauriPlugin};
use tauri::{AppHandle, Emitter, Manager, RunEvent, State, WebviewWindow, Wry};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rendering::disable_gpu_emulation();
    allocator::set_mmap_threshold();
    let engine = Engine::open(Environment::from_process(), Clock::System)?;
    let Some(_instance_lock) = engine.claim_window()? else { return Ok(()) };
    if let Err(error) = logging::init_logger(&engine.home().get_log_path()) {
        eprintln!("Cannot open the log file: {error}");
    }
    engine.recover_interrupted_changes();
    // Starts before the webview, so that the catalog loads during the webview's longer startup.
    engine.start_background_work();
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_window_state::Builder::new().build())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::init())
        .plugin(tauri_plugin_clipboard_manager::init())
        .plugin(create_navigation_guard())
        .menu(menu::build_menu)
        .on_menu_event(|app, item| with_main_window(app, |window| handle_menu_item(window, item.id().as_ref())))
        .manage(Arc::clone(&engine))
        .invoke_handler(tauri::generate_handler![call])
        .build(tauri::generate_context!(assets = assets::FrontendAssets))?;
    let handle = app.handle().clone();
    engine.add_listener(move |event| with_main_window(&handle, |window| forward_event(window, event)));
    app.run(move |_, event| {
        if matches!(event, RunEvent::Exit) {
            engine.shut_down();
        }
    });
    Ok(())
}

#[tauri::command]
async fn call(
    engine: State<'_, Arc<Engine>>,
    operation: String,
    request: Option<serde_json::Value>,
) -> Result<Response, Error> {
    let engine = Arc::clone(&engine);
    let result = tauri::async_runtime::spawn_blocking(move || {
        engine
            .call_operation(&operation, request.unwrap_or_default())
            .inspect_err(|error| log::info!("{operation} failed: {:?}", error.code))
    });
    let create_panic_error = |_| {
        Error::new(ErrorCode::Io, "Kitbag had an internal error")
            .with_hint("The log file, named in Settings, has the details.")
    };
    result.await.map_err(create_panic_error)?.map(Response::new)
}

fn forward_event(window: &WebviewWindow, event: &Event) -> tauri::Result<()> {
    match event {
        Event::Changed { topic: Topic::Window } => window.unminimize().and_then(|()| window.set_focus()),
        _ => window.emit("event", event),
    }
}

fn handle_menu_item(window: &WebviewWindow, item_id: &str) -> tauri::Result<()> {
    // Closing the window, instead of exiting, lets the frontend save pending edits.
    if item_id == menu::QUIT { window.close() } else { window.emit("menu", item_id) }
}

fn with_main_window(app: &AppHandle, action: impl FnOnce(&WebviewWindow) -> tauri::Result<()>) {
    if let Some(Err(error)) = app.get_webview_window("main").as_ref().map(action) {
        log::warn!("window operation failed: {error}");
    }
}

/// Blocks navigation to other origins, such as a dropped URL. The content security policy does not cover navigation.
fn create_navigation_guard() -> TauriPlugin<Wry> {
    let is_app_url = |url: &tauri::Url| url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost");
    plugin::Builder::new("navigation").on_navigation(move |_, url| is_app_url(url)).build()
}
