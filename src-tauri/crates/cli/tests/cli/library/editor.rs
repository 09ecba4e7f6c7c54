//! Editor operations, which only the desktop app exposes.

use kitbag_domain::merge::MergeSide;
use kitbag_engine::library::{InstalledName, MergeDraft, RestoreSkillFile, SaveSkillFile, SkillDraft, SkillPath};
use kitbag_engine::{Engine, ErrorCode, Result};

use super::{edit_skill, read_skill, read_tree};
use crate::support::{Sandbox, open_engine};

fn build_draft(engine: &Engine, old: &str, new: &str) -> SkillDraft {
    let (name, path) = ("demo".to_owned(), "SKILL.md".to_owned());
    let file = engine.open_skill_file(SkillPath { name: name.clone(), path: path.clone() }).unwrap();
    SkillDraft { name, path, text: file.text.unwrap().replace(old, new), version: file.version }
}

fn save_draft_file(engine: &Engine, draft: SkillDraft) -> Result<()> {
    engine.save_skill_file(SaveSkillFile { draft, as_utf8: None }).map(drop)
}

#[test]
fn preserves_formatting_and_line_endings_on_save() {
    let sandbox = Sandbox::new();
    let original =
        "\u{feff}---\r\nname: demo\r\ndescription: >-\r\n  Two\r\n  lines\r\nodd: {a:   1} # why\n---\r\nOld\r\n";
    sandbox.write_file("src/demo/SKILL.md", original);
    sandbox.run_ok(&["add", "./src/demo"]);
    let engine = open_engine(&sandbox);
    save_draft_file(&engine, build_draft(&engine, "Old", "New\nlines")).unwrap();
    assert_eq!(read_skill(&sandbox, "demo"), original.replace("Old", "New\r\nlines"));
}

#[test]
fn detects_an_external_edit_and_persists_the_draft() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Old");
    let engine = open_engine(&sandbox);
    let draft = build_draft(&engine, "Old", "Typed");
    engine.save_draft(draft.clone()).unwrap();
    edit_skill(&sandbox, "demo", "Old", "Outside");
    assert_eq!(save_draft_file(&engine, draft.clone()).unwrap_err().code, ErrorCode::WouldOverwrite);
    assert!(read_skill(&sandbox, "demo").contains("Outside"));

    let engine = open_engine(&sandbox);
    let list_drafts = || engine.list_drafts(InstalledName { name: "demo".into() }).unwrap();
    save_draft_file(&engine, build_draft(&engine, "About", "All about")).unwrap();
    assert_eq!(list_drafts()[0].text, draft.text, "saving other text leaves the draft");
    save_draft_file(&engine, SkillDraft { text: draft.text, ..build_draft(&engine, "", "") }).unwrap();
    assert!(list_drafts().is_empty());
    sandbox.run_ok(&["restore", "demo"]);
    assert!(read_skill(&sandbox, "demo").contains("Outside"));
}

#[test]
fn coalesces_versions_only_for_minor_edits() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "End");
    let engine = open_engine(&sandbox);
    let save_and_count_versions = |old, new| {
        save_draft_file(&engine, build_draft(&engine, old, new)).unwrap();
        engine.list_versions(InstalledName { name: "demo".into() }).unwrap().len()
    };
    let paragraph = "A paragraph that took some time and thought to write.";
    assert_eq!([save_and_count_versions("End", "Start End"), save_and_count_versions("Start", paragraph)], [1, 1]);
    assert_eq!([save_and_count_versions(paragraph, ""), save_and_count_versions("End", "Last")], [2, 3]);
    edit_skill(&sandbox, "demo", "Last", "Outside");
    assert_eq!(save_and_count_versions("Outside", "Inside"), 4);
}

#[test]
fn confines_supporting_files_and_restores_a_deleted_one() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Text");
    let engine = open_engine(&sandbox);
    let create_file = |path: &str| {
        save_draft_file(
            &engine,
            SkillDraft { name: "demo".into(), path: path.into(), text: "New".into(), version: None },
        )
    };
    for path in ["../escaped.md", "/escaped.md", ".git/config", "SKILL.md"] {
        assert!(create_file(path).is_err(), "{path}");
    }
    create_file("docs/notes.md").unwrap();
    let before = read_tree(&sandbox.locate_skill("demo"));
    engine.delete_skill_file(SkillPath { name: "demo".into(), path: "docs/notes.md".into() }).unwrap();
    assert_eq!(read_tree(&sandbox.locate_skill("demo")).len(), 1);
    sandbox.run_ok(&["restore", "demo"]);
    assert_eq!(read_tree(&sandbox.locate_skill("demo")), before);
}

#[cfg(unix)]
#[test]
fn saves_a_skill_without_modifying_its_virtual_environment() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Old");
    let config_file = sandbox.write_file(sandbox.locate_skill("demo").join(".venv/pyvenv.cfg"), "home = /usr/bin");
    std::os::unix::fs::symlink("/no/such/python", sandbox.locate_skill("demo").join("python")).unwrap();
    let engine = open_engine(&sandbox);
    save_draft_file(&engine, build_draft(&engine, "Old", "New")).unwrap();
    assert!(read_skill(&sandbox, "demo").contains("New"));

    for path in [".venv/pyvenv.cfg", "python"] {
        let draft = SkillDraft { name: "demo".into(), path: path.into(), text: "Over".into(), version: None };
        assert_eq!(save_draft_file(&engine, draft).unwrap_err().code, ErrorCode::WouldOverwrite);
        assert!(engine.delete_skill_file(SkillPath { name: "demo".into(), path: path.into() }).is_err());
    }
    assert_eq!(sandbox.read_file(config_file), "home = /usr/bin");
}

fn save_new_file(engine: &Engine, path: &str) -> Result<()> {
    save_draft_file(engine, SkillDraft { name: "demo".into(), path: path.into(), text: "New".into(), version: None })
}

fn delete_file(engine: &Engine, path: &str) -> Result<String> {
    engine.delete_skill_file(SkillPath { name: "demo".into(), path: path.into() })
}

/// Merges `draft` with its file, asserts that nothing conflicts, and saves the result.
fn save_merged_draft(engine: &Engine, draft: SkillDraft) {
    let merged = engine.merge_draft(MergeDraft { draft: draft.clone(), newer_draft: None }).unwrap();
    assert!(!merged.text_merge.has_conflicts(), "{merged:?}");
    save_draft_file(
        engine,
        SkillDraft { text: merged.text_merge.render_text(|_| MergeSide::Mine), version: merged.version, ..draft },
    )
    .unwrap();
}

#[test]
fn merges_a_draft_with_an_update_and_an_external_edit() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "One\nTwo\nThree");
    edit_skill(&sandbox, "demo", "Three", "Intermediate");
    let draft = build_draft(&open_engine(&sandbox), "One", "Typed");
    open_engine(&sandbox).save_draft(draft.clone()).unwrap();
    edit_skill(&sandbox, "demo", "Intermediate", "Outside");
    sandbox.write_skill("src/demo", "", "One\nUpstream\nThree");
    sandbox.run_ok(&["update"]);
    save_merged_draft(&open_engine(&sandbox), draft);
    assert!(read_skill(&sandbox, "demo").contains("Typed\nUpstream\nOutside"));
}

#[test]
fn merges_a_draft_without_a_base_against_a_previous_version() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "One\nTwo");
    let engine = open_engine(&sandbox);
    let draft = build_draft(&engine, "One", "Typed");
    sandbox.write_skill("src/demo", "", "One\nUpstream");
    sandbox.run_ok(&["update"]);
    save_merged_draft(&engine, draft);
    assert!(read_skill(&sandbox, "demo").contains("Typed\nUpstream"));

    let draft = build_draft(&engine, "Typed", "Retyped");
    edit_skill(&sandbox, "demo", "Upstream", "Outside");
    assert!(engine.merge_draft(MergeDraft { draft, newer_draft: None }).unwrap().text_merge.has_conflicts());
}

#[test]
fn merges_a_discarded_draft_with_a_newer_one() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "One\nTwo");
    let engine = open_engine(&sandbox);
    let (draft, newer_draft) = (build_draft(&engine, "One", "Discarded"), Some(build_draft(&engine, "Two", "Newer")));
    engine.save_draft(draft.clone()).unwrap();
    engine.discard_draft(SkillPath { name: "demo".into(), path: "SKILL.md".into() }).unwrap();
    let text_merge = engine.merge_draft(MergeDraft { draft, newer_draft }).unwrap().text_merge;
    assert!(text_merge.render_text(|_| MergeSide::Mine).contains("Discarded\nNewer"));
}

#[test]
fn saves_the_draft_of_a_deleted_file_as_a_new_file() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Text");
    let draft =
        SkillDraft { name: "demo".into(), path: "a.md".into(), text: "Typed".into(), version: Some("old".into()) };
    save_merged_draft(&open_engine(&sandbox), draft);
    assert_eq!(sandbox.read_file(sandbox.locate_skill("demo").join("a.md")), "Typed");
}

#[cfg(unix)]
#[test]
fn restores_only_the_deleted_file_without_overwriting() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Old");
    let script = sandbox.write_file(sandbox.locate_skill("demo").join("scripts/run.sh"), "true\r\n");
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
    let engine = open_engine(&sandbox);
    let version_id = delete_file(&engine, "scripts/run.sh").unwrap();
    save_draft_file(&engine, build_draft(&engine, "Old", "Saved")).unwrap();
    let restore_script = || {
        let (name, path) = ("demo".into(), "scripts/run.sh".into());
        engine.restore_skill_file(RestoreSkillFile { name, path, version_id: version_id.clone() })
    };

    restore_script().unwrap();
    assert!(read_skill(&sandbox, "demo").contains("Saved"));
    assert_eq!(sandbox.read_file(&script), "true\r\n");
    assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o755);

    sandbox.write_file(&script, "newer");
    assert_eq!(restore_script().unwrap_err().code, ErrorCode::WouldOverwrite);
    assert_eq!(sandbox.read_file(&script), "newer");
}

#[test]
fn rejects_a_path_that_differs_only_in_case() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Text");
    let engine = open_engine(&sandbox);
    save_new_file(&engine, "docs/a.md").unwrap();
    for path in ["skill.md", "docs/A.md", "Docs/b.md", "docs/a.md/b.md"] {
        assert!(save_new_file(&engine, path).is_err(), "{path}");
    }
    save_new_file(&engine, "docs/b.md").unwrap();
    assert_eq!(
        Vec::from_iter(read_tree(&sandbox.locate_skill("demo")).into_keys()),
        ["SKILL.md", "docs/a.md", "docs/b.md"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn rejects_deleting_the_last_skill_file() {
    let sandbox = Sandbox::new();
    sandbox.install_skill("demo", "", "Text");
    sandbox.write_file(sandbox.locate_skill("demo").join("skill.md"), "Second");
    let engine = open_engine(&sandbox);
    delete_file(&engine, "skill.md").unwrap();
    assert_eq!(delete_file(&engine, "SKILL.md").unwrap_err().code, ErrorCode::Invalid);
    assert_eq!(Vec::from_iter(read_tree(&sandbox.locate_skill("demo")).into_keys()), ["SKILL.md"]);
}
