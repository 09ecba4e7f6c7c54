//! External fault injection: `strace` kills the process, and `unshare` limits its disk space or privileges.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::{edit_skill, get_prompt, read_tree};
use crate::support::{Sandbox, pluck_field};

const INSTALL: &[&str] = &["add", "./src/fresh"];
const UPDATE: &[&str] = &["update", "demo"];
const REMOVE: &[&str] = &["remove", "demo"];
const RESTORE: &[&str] = &["restore", "removed"];

/// A library with one edited, attached and outdated skill and one trashed skill, plus a copy for `reset_home`.
struct FaultFixture {
    sandbox: Sandbox,
    command: &'static [&'static str],
    old: State,
    new: State,
}

/// The library's files, the `list` output, the prompt, and the names in the trash.
type State = (BTreeMap<String, String>, String, String, Vec<String>);

impl FaultFixture {
    fn new(command: &'static [&'static str]) -> Self {
        let sandbox = Sandbox::new();
        let publish_skill = |name: &str, version: &str| {
            sandbox.write_skill(&format!("src/{name}"), "", &format!("Start\n\n{version}"));
            sandbox.write_file(format!("src/{name}/docs/guide.md"), version.repeat(4000));
        };
        ["demo", "removed", "fresh"].iter().for_each(|name| publish_skill(name, "Old"));
        sandbox.run_ok(&["assistant", "create", "Web"]);
        sandbox.run_ok(&["add", "./src", "--skill", "demo", "--skill", "removed", "--to", "Web"]);
        sandbox.run_ok(&["remove", "removed"]);
        edit_skill(&sandbox, "demo", "Start", "Mine");
        publish_skill("demo", "New");
        sandbox.run_ok(&["outdated"]);
        sandbox.run_shell("cp -a home start");
        let old = capture_state(&sandbox);
        sandbox.run_ok(command);
        let new = capture_state(&sandbox);
        assert_ne!(old, new);
        Self { sandbox, command, old, new }
    }

    fn reset_home(&self) {
        self.sandbox.run_shell("rm -r home && cp -a start home");
    }

    /// Asserts that recovery after `fault` yields exactly the old or the new state, and returns whether it is new.
    #[track_caller]
    fn is_new(&self, fault: &str) -> bool {
        let actual = capture_state(&self.sandbox);
        assert!(
            actual == self.old || actual == self.new,
            "{fault} left {:?}",
            (actual.0.keys(), actual.1, actual.2, actual.3)
        );
        assert!(!self.sandbox.home.join(".kitbag/staging/library").exists(), "{fault}");
        if actual == self.new && self.command == UPDATE {
            let previous = self.sandbox.run_json(&["versions", "demo"])[0]["dir"].as_str().unwrap().to_owned();
            assert_eq!(read_tree(previous.as_ref())["SKILL.md"], self.old.0["demo/SKILL.md"], "{fault}");
        }
        actual == self.new
    }

    /// Kills the command at each system call in `kinds`, and asserts that both the old and the new state occur.
    fn kill_at_each_step(&self, kinds: &[(&str, usize)], options: &[&str]) {
        let mut outcomes = Vec::new();
        self.reset_home();
        self.sandbox.kill_at_each_call(self.command, kinds, options, |fault| match fault {
            Some(fault) => outcomes.push(self.is_new(fault)),
            None => assert!(self.is_new("no fault")),
        });
        assert!(outcomes.contains(&true) && outcomes.contains(&false), "{outcomes:?}");
    }
}

fn capture_state(sandbox: &Sandbox) -> State {
    // Every command runs journal recovery, including `prompt`.
    let prompt = get_prompt(sandbox, "Web");
    let files = read_tree(&sandbox.home.join(".kitbag/skills"));
    let trash = sandbox.run_and_pluck(&["trash"], "name");
    (files, sandbox.run_ok(&["list"]), prompt, trash)
}

/// The system calls that modify files, each with its stride. SQLite's `pwrite64` is sampled at every fourth call.
const WRITE_CALLS: [(&str, usize); 6] = [
    ("?mkdir,mkdirat", 1),
    ("write", 1),
    ("?rename,?renameat", 1),
    ("renameat2", 1),
    ("?unlink,unlinkat", 1),
    ("pwrite64", 4),
];

#[test]
fn installs_atomically_when_killed() {
    FaultFixture::new(INSTALL).kill_at_each_step(&WRITE_CALLS, &[]);
}

#[test]
fn updates_atomically_when_killed() {
    FaultFixture::new(UPDATE).kill_at_each_step(&WRITE_CALLS, &[]);
}

#[test]
fn updates_atomically_without_rename_exchange() {
    FaultFixture::new(UPDATE).kill_at_each_step(&WRITE_CALLS[2..3], &["--inject=renameat2:error=EINVAL"]);
}

#[test]
fn removes_atomically_when_killed() {
    FaultFixture::new(REMOVE).kill_at_each_step(&WRITE_CALLS, &[]);
}

#[test]
fn restores_atomically_when_killed() {
    FaultFixture::new(RESTORE).kill_at_each_step(&WRITE_CALLS[2..5], &[]);
}

#[test]
fn returns_an_accurate_exit_status_on_a_full_disk() {
    let script = r#"mount -t tmpfs -o size=4m tmpfs home && cp -a start/. home || exit 99
        head -c "$0" /dev/zero > home/room; cat /dev/zero > home/filler 2> /dev/null; rm home/room
        "$@"; status=$?
        rm home/filler; "$1" trash > /dev/null && cp -a home after && exit $status; exit 98"#;
    for command in [INSTALL, UPDATE, REMOVE] {
        let fixture = FaultFixture::new(command);
        let is_successful = |free_bytes: &usize| {
            let output = fixture
                .sandbox
                .run_with_wrapper(&["unshare", "-rm", "sh", "-c", script, &free_bytes.to_string()], command);
            assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
            fixture.sandbox.run_shell("rm -r home && mv after home");
            assert_eq!(fixture.is_new(&format!("{free_bytes} bytes")), output.status.success(), "{output:?}");
            assert!(!fixture.sandbox.home.join(".kitbag/damaged").exists(), "{output:?}");
            output.status.success()
        };
        assert!((0..1 << 20).step_by(8192).find(is_successful).unwrap() > 0);
    }
}

#[test]
fn fails_without_changes_in_a_read_only_directory() {
    let cases: [(_, &[&str]); 3] = [
        (INSTALL, &["skills", "staging", "versions/bases"]),
        (UPDATE, &["skills", "skills/demo", "staging", "versions"]),
        (REMOVE, &["skills", "skills/demo", "versions/trash"]),
    ];
    for (command, directories) in cases {
        let fixture = FaultFixture::new(command);
        for directory in directories {
            fixture.reset_home();
            let set_mode = |mode| {
                fs::set_permissions(
                    fixture.sandbox.home.join(".kitbag").join(directory),
                    fs::Permissions::from_mode(mode),
                )
            };
            set_mode(0o555).unwrap();
            let output = fixture.sandbox.run_with_wrapper(&["unshare", "--map-user=1000", "--map-group=1000"], command);
            set_mode(0o755).unwrap();
            assert!(
                output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("permissions"),
                "{directory}: {output:?}"
            );
            assert!(!fixture.is_new(directory));
        }
    }
}

#[test]
fn serializes_concurrent_library_changes() {
    let fixture = FaultFixture::new(UPDATE);
    let sandbox = &fixture.sandbox;
    fixture.reset_home();
    for number in 0..40 {
        sandbox.write_skill(&format!("batch{}/skill-{number}", number % 2), "", "Text");
    }
    let commands =
        [&["add", "./batch0", "--all"], &["add", "./batch1", "--all"], UPDATE, UPDATE, INSTALL, INSTALL, RESTORE];
    let children = commands.map(|command| sandbox.build_command(command).stdout(Stdio::null()).spawn().unwrap());
    assert_eq!(children.map(|mut child| child.wait().unwrap().code()), [Some(0); 7]);
    let listed = sandbox.run_json(&["list"]);
    assert_eq!(pluck_field(&listed, "source").len(), 43);
    assert_eq!(read_tree(&sandbox.locate_skill("demo"))["SKILL.md"], fixture.new.0["demo/SKILL.md"]);
    assert_eq!(sandbox.run_and_pluck(&["versions", "demo"], "reason"), ["updated"]);
}
