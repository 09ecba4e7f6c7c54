use std::env;

const CPU_RENDERING_VARIABLE: &str = "WEBKIT_SKIA_ENABLE_CPU_RENDERING";
const DISABLE_COMPOSITING_VARIABLE: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";

/// Disables WebKitGTK's GPU emulation, which doubles memory and CPU use. Call it before any thread starts.
#[expect(clippy::disallowed_methods, reason = "WebKitGTK reads the process environment")]
pub fn disable_gpu_emulation() {
    let mut devices = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    let has_gpu = devices.any(|device| device.file_name().to_string_lossy().starts_with("render"));
    // WebDriver takes screenshots from the compositor, and hangs if compositing is disabled.
    let is_automated = env::var_os("TAURI_WEBVIEW_AUTOMATION").is_some();
    let variables: &[&str] =
        if is_automated { &[CPU_RENDERING_VARIABLE] } else { &[CPU_RENDERING_VARIABLE, DISABLE_COMPOSITING_VARIABLE] };
    for variable in
        variables.iter().filter(|variable| cfg!(target_os = "linux") && !has_gpu && env::var_os(variable).is_none())
    {
        #[expect(unsafe_code, reason = "no other thread exists yet")]
        unsafe {
            env::set_var(variable, "1");
        }
    }
}
