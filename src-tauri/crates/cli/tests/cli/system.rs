use crate::support::Sandbox;

#[test]
fn reports_missing_programs_and_invalid_subjects_as_warnings() {
    let sandbox = Sandbox::new();
    let run_doctor = || {
        let output =
            sandbox.build_command(&["doctor"]).env("PATH", "").env("KITBAG_CLAUDE", "/nowhere").output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    let (status, report) = run_doctor();
    assert!(
        status == Some(0) && report.contains("Install git.") && report.contains("Claude Code was not found"),
        "{report}"
    );

    sandbox.write_file("home/.kitbag/subjects.toml", "[[subject");
    let (status, report) = run_doctor();
    assert!(status == Some(0) && report.contains("subjects.toml, line 1"), "{report}");
}

#[test]
fn generates_completions_with_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Sandbox::new().run_ok(&["completions", shell]);
        assert!(script.contains("settle") && script.contains("on-demand"), "{shell}");
    }
}

#[cfg(unix)]
#[test]
fn prints_engine_warnings_to_stderr_redacted_and_escaped() {
    let (sandbox, token) = (Sandbox::new(), format!("ghp_{}", "a1B2".repeat(9)));
    let home = format!("{token} \u{202e}");
    sandbox.run_shell(&format!("mkdir -m 1777 '{home}'"));
    for (arguments, expected_stdout) in [(&["trash"][..], ""), (&["trash", "--json"], "[]\n")] {
        let output = sandbox.build_command(arguments).env("KITBAG_HOME", &home).output().unwrap();
        assert!(output.status.success() && output.stdout == expected_stdout.as_bytes(), "{output:?}");
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(stderr.contains("it is a shared directory") && stderr.contains("${"), "{stderr}");
        assert!(!stderr.contains(&token) && !stderr.contains('\u{202e}'), "{stderr}");
        let is_json = stderr.lines().all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok());
        assert!(if expected_stdout.is_empty() { stderr.starts_with("warning: ") } else { is_json }, "{stderr}");
    }
}
