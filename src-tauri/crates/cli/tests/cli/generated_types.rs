use std::fs;
use std::path::Path;

#[test]
fn matches_the_generated_typescript() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../ui/src/api/generated");
    for (name, expected) in kitbag_engine::api::generate_typescript() {
        let file = directory.join(&name);
        if std::env::var_os("KITBAG_WRITE_TYPES").is_some()
            && fs::read_to_string(&file).ok().as_ref() != Some(&expected)
        {
            fs::create_dir_all(&directory).unwrap();
            fs::write(&file, &expected).unwrap();
        }
        assert!(fs::read_to_string(&file).unwrap() == expected, "{name} is out of date: run ./dev types");
    }
}
