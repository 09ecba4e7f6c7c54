fn main() {
    // A macro embeds this directory, which cargo cannot detect.
    println!("cargo::rerun-if-changed=migrations");
}
