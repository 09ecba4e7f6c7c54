//! Semantic search. The ignored tests need the real model in `KITBAG_MODEL_DIR`; `./dev test` runs them.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Output;

use serde_json::Value;

use crate::support::{Sandbox, pluck_field};

const MODEL: &str = "onnx/model_quantized.onnx";
const TOKENIZER: &str = "tokenizer.json";
/// A query that shares no term with the expected skill, `loaves`.
const QUERY: &str = "homemade sourdough baguette";

fn read_model_file(file: &str) -> Vec<u8> {
    fs::read(PathBuf::from(std::env::var_os("KITBAG_MODEL_DIR").unwrap()).join(file)).unwrap()
}

fn build_response(status: &str, body: &[u8]) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

/// Runs `index --semantic` against a loopback hub that replies with `respond(path in the model's repository)`.
fn download_model(sandbox: &Sandbox, respond: fn(&str) -> Vec<u8>) -> Output {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let hub = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let path = head[0].split(' ').nth(1).unwrap();
            let _ = stream.write_all(&respond(path.strip_prefix("/Xenova/all-MiniLM-L6-v2/resolve/main/").unwrap()));
        }
    });
    sandbox.build_command(&["index", "--semantic", "--json"]).env("HF_ENDPOINT", hub).output().unwrap()
}

/// Creates a sandbox whose only enabled source contains two skills.
fn create_catalog_sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file(
        "team/loaves/SKILL.md",
        "---\nname: loaves\ndescription: Baking bread with yeast and flour.\n---\nKnead.",
    );
    sandbox
        .write_file("team/tyres/SKILL.md", "---\nname: tyres\ndescription: Mending a bicycle puncture.\n---\nPatch.");
    sandbox.run_ok(&["source", "add", "./team"]);
    for source in pluck_field(&sandbox.run_json(&["source", "list"]), "name").into_iter().filter(|name| *name != "team")
    {
        sandbox.run_ok(&["source", "disable", source]);
    }
    sandbox
}

#[track_caller]
fn assert_rejected(sandbox: &Sandbox, output: &Output, code: &str, message_part: &str) {
    let error: Value = serde_json::from_slice(&output.stderr).unwrap();
    assert_eq!((output.status.code(), error["code"].as_str()), (Some(1), Some(code)), "{error}");
    assert!(error["message"].as_str().unwrap().contains(message_part), "{error}");
    assert!(!sandbox.home.join(".kitbag/cache/meaning").exists());
}

#[test]
fn rejects_the_model_download_offline() {
    let sandbox = Sandbox::new();
    assert_rejected(&sandbox, &sandbox.run_command(&["index", "--semantic", "--json"]), "offline", "huggingface.co");
}

#[test]
fn reports_a_failed_download_and_leaves_no_files() {
    let sandbox = Sandbox::new();
    let expect_error =
        |respond, code, message_part| assert_rejected(&sandbox, &download_model(&sandbox, respond), code, message_part);
    expect_error(|_| build_response("404 Not Found", b""), "not_found", "404");
    expect_error(|_| build_response("429 Too Many Requests", b""), "rate_limited", "429");
    expect_error(|_| build_response("200 OK", &[b'x'; 900])[..500].to_vec(), "network", "failed");
    expect_error(|_| build_response("200 OK", b"{}"), "hash_mismatch", TOKENIZER);
}

#[test]
fn rejects_a_directory_without_a_valid_model() {
    let sandbox = Sandbox::new();
    let expect_error = |code, message_part| {
        let output = sandbox.run_command(&["index", "--semantic", "--model-dir", "model", "--json"]);
        assert_rejected(&sandbox, &output, code, message_part);
    };
    expect_error("not_found", "model");
    sandbox.write_file(format!("model/{TOKENIZER}"), "{}");
    expect_error("not_found", "holds no model");
    sandbox.write_file(format!("model/{MODEL}"), "version https://git-lfs.github.com/spec/v1\n");
    expect_error("invalid", "Git LFS pointer");
    sandbox.write_file(format!("model/{MODEL}"), "not a model");
    expect_error("invalid", "cannot be used");
}

#[test]
fn uses_keyword_search_when_the_cache_is_corrupt() {
    let sandbox = create_catalog_sandbox();
    for file in ["model.onnx", TOKENIZER, "vectors"] {
        sandbox.write_file(sandbox.home.join(".kitbag/cache/meaning").join(file), [7; 1000]);
    }
    assert_eq!(sandbox.run_and_pluck(&["search", "bicycle"], "name"), ["tyres"]);
}

#[test]
#[ignore = "needs the model"]
fn searches_semantically_until_disabled() {
    let sandbox = create_catalog_sandbox();
    let search_names = || pluck_field(&sandbox.run_json(&["search", QUERY]), "name").join(" ");
    assert_eq!(search_names(), "");
    let output = download_model(&sandbox, |file| build_response("200 OK", &read_model_file(file)));
    assert!(output.status.success(), "{output:?}");
    assert_eq!(search_names(), "loaves");

    sandbox.install_skill("mine", "", "Be brief.");
    assert_eq!(sandbox.run_and_pluck(&["search", "mine"], "name"), ["mine"]);
    assert_eq!(
        sandbox.run_json(&["index", "--semantic"]),
        serde_json::json!({ "on": true, "indexed": 3, "skills": 3 })
    );

    assert_eq!(sandbox.run_ok(&["index", "--off"]), "Search by meaning is off\n");
    assert_eq!(search_names(), "");
}

#[test]
#[ignore = "needs the model"]
fn rejects_a_model_with_a_wrong_checksum() {
    let sandbox = Sandbox::new();
    let output = download_model(&sandbox, |file| {
        let mut bytes = read_model_file(file);
        bytes[500_000] ^= u8::from(file == MODEL);
        build_response("200 OK", &bytes)
    });
    assert_rejected(&sandbox, &output, "hash_mismatch", MODEL);
}

#[test]
#[ignore = "needs the model"]
fn finds_the_model_in_a_hub_cache() {
    let sandbox = create_catalog_sandbox();
    sandbox.write_file(format!("hub/models--Acme--other/snapshots/1/{TOKENIZER}"), "{}");
    sandbox.write_file("hub/models--Acme--other/snapshots/1/model.onnx", "another model");
    for file in [TOKENIZER, MODEL] {
        sandbox.write_file(format!("hub/models--Xenova--all-MiniLM-L6-v2/snapshots/2/{file}"), read_model_file(file));
    }
    let output = sandbox.build_command(&["index", "--semantic"]).env("KITBAG_MODEL_DIR", "hub").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "Search by meaning is on, for 2 skills\n", "{output:?}");
    assert_eq!(sandbox.run_and_pluck(&["search", QUERY], "name"), ["loaves"]);
}
