use clap::Args;
use kitbag_domain::lint::LintLevel;
use kitbag_engine::Result;
use kitbag_engine::library::FileLintReport;

use crate::context::Context;
use crate::output::{format_count, print_stderr};

#[derive(Args)]
pub struct Check {
    /// A SKILL.md, a folder with any number of skills, or an installed skill's name
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<String>,
    /// Fail on advice too
    #[arg(long)]
    strict: bool,
    /// Make the mechanical fixes to installed skills, keeping their earlier versions
    #[arg(long)]
    fix: bool,
}

impl Check {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let mut checked = Vec::new();
        for path in &self.paths {
            match self.check_or_fix_path(context, path) {
                Ok(files) => checked.extend(files),
                Err(error) => context.report_error(&error),
            }
        }
        if checked
            .iter()
            .flat_map(|file| &file.findings)
            .any(|finding| self.strict || finding.level == LintLevel::Error)
        {
            context.mark_failed();
        }
        context.print_result(checked.as_slice(), format_findings)
    }

    fn check_or_fix_path(&self, context: &Context, path: &str) -> Result<Vec<FileLintReport>> {
        if !self.fix {
            return context.engine.lint_path(path);
        }
        let fix_count = context.engine.fix_skill(path).map_err(|error| error.with_context("--fix"))?;
        if fix_count > 0 && !context.json {
            print_stderr(&format!(
                "Fixed {} in {path}. Undo: kitbag restore {path}",
                format_count(fix_count, "finding")
            ));
        }
        context.engine.lint_path(&context.engine.home().get_skills_directory().join(path).to_string_lossy())
    }
}

fn format_findings(checked: &[FileLintReport]) -> String {
    let (mut text, mut error_count, mut advice_count) = (String::new(), 0, 0);
    for FileLintReport { path, findings } in checked {
        for finding in findings {
            let (level, counter) = if finding.level == LintLevel::Error {
                ("error", &mut error_count)
            } else {
                ("advice", &mut advice_count)
            };
            *counter += 1;
            text += &format!("{path}:{}: {level}: {}\n", finding.line, finding.message);
        }
    }
    format!(
        "{text}Checked {}: {}, {} of advice",
        format_count(checked.len(), "skill"),
        format_count(error_count, "error"),
        format_count(advice_count, "piece")
    )
}
