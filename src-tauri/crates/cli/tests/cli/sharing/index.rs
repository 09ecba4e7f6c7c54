use crate::support::Sandbox;

#[test]
fn groups_skills_by_category_and_detects_a_stale_index() {
    let sandbox = Sandbox::new();
    sandbox.write_skill("team/scan", "category: Security\n", "Scan.");
    sandbox
        .write_file("team/my notes/SKILL.md", "---\nname: a]b\ndescription: See <img> [x](y)\ncategory: Ours\n---\n");
    assert!(sandbox.run_err(&["docs", "team", "--check"]).contains("missing or out of date"));
    assert!(!sandbox.root.join("team/SKILLS.md").exists());

    sandbox.run_ok(&["docs", "team"]);
    let index = sandbox.read_file("team/SKILLS.md");
    let expected = "# Skills\n\n## Ours\n\n- [a\\]b](my%20notes/SKILL.md): See \\<img\\> \\[x\\](y)\n\n\
        ## Security\n\n- [scan](scan/SKILL.md): About scan.\n";
    assert!(index.ends_with(expected), "{index}");
    sandbox.write_file("team/SKILLS.md", index.replace('\n', "\r\n"));
    sandbox.run_ok(&["docs", "team", "--check"]);

    sandbox.write_skill("team/new", "", "New.");
    sandbox.run_err(&["docs", "team", "--check"]);
    assert_eq!(sandbox.run_json(&["docs", "team"])["skills"], 3);
    sandbox.run_ok(&["docs", "team", "--check"]);
}

#[test]
fn preserves_a_user_authored_index() {
    let sandbox = Sandbox::new();
    sandbox.write_file("team/SKILLS.md", "# Our skills\n");
    assert!(sandbox.run_err(&["docs", "team", "--yes"]).contains("Kitbag did not write it"));
    assert_eq!(sandbox.read_file("team/SKILLS.md"), "# Our skills\n");
}
