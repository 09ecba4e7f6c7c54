//! Creates the redactors for exports and for output to a terminal or another program.

use std::path::Path;
use std::sync::Arc;

use kitbag_domain::redaction::{HOME_VARIABLE, Omission, OmissionReason, Redactor, Replacement};
use kitbag_platform::database::Database;
use kitbag_platform::environment::Environment;
use kitbag_platform::files::{find_skill_file, read_skill};
use kitbag_platform::home::Home;

use crate::store::attachments::list_attached_skill_names;

/// Creates redactors from the environment and the library.
pub(crate) struct Redactors {
    pub home: Arc<Home>,
    pub environment: Arc<Environment>,
    pub database: Arc<Database>,
}

impl Redactors {
    /// Returns a redactor with the secrets of the environment and of attached skills' connections registered, because
    /// quoted lines and prompts can contain their bare values.
    pub fn create_output_redactor(&self) -> Redactor {
        let mut redactor = Redactor::default();
        let skills_directory = self.home.get_skills_directory();
        if skills_directory.is_dir() {
            // A database error is ignored, so that commands that do not use the database can still print.
            let names = self.database.with_connection(list_attached_skill_names).unwrap_or_default();
            names.iter().for_each(|name| register_skill(&mut redactor, &skills_directory.join(name)));
        }
        for (name, value) in self.environment.list_variables() {
            redactor.register_secrets(&format!("{}={}", name.display(), value.display()));
        }
        redactor
    }

    pub(crate) fn create_export_redactor(&self) -> Redactor {
        Redactor::with_home_directory(self.home.user_directory.to_str().unwrap_or_default())
    }
}

/// Registers the connections of the skill whose file or directory is `path`.
pub fn register_skill(redactor: &mut Redactor, path: &Path) {
    let file = find_skill_file(path).unwrap_or_else(|| path.to_owned());
    redactor.register_connections(&read_skill(&file).connections);
}

/// Returns one line for each omitted file and each replaced value.
pub(crate) fn describe_redactions(redactor: &Redactor) -> Vec<String> {
    let omissions = redactor.omissions().iter().map(|Omission { path, reason }| match reason {
        OmissionReason::SecretFile => format!("{path} was left out, as such files hold secrets."),
        OmissionReason::Gitignore => format!("{path} was left out, as the skill's .gitignore excludes it."),
    });
    let replacements = redactor.replacements().iter().map(|Replacement { path, line, variable }| {
        let original = if variable == HOME_VARIABLE { "your home folder" } else { "a secret" };
        format!("{path}:{line}: ${{{variable}}} stands for {original}.")
    });
    let mut lines: Vec<_> = omissions.chain(replacements).collect();
    lines.dedup();
    lines
}

/// Returns a random bearer token for one server process.
pub fn generate_token() -> String {
    format!("{}{}", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple())
}

#[cfg(test)]
mod tests {
    use crate::api::fixture::Fixture;

    #[test]
    fn redacts_secret_environment_values_from_output() {
        let (secret, text) = ("Gx7mQ2vK9pL4wT6z", "Log in with Gx7mQ2vK9pL4wT6z");
        let redact_with = |name| Fixture::new(&[(name, secret)]).engine.create_output_redactor().redact_text(text);
        assert!(!redact_with("SERVICE_PASSWORD").contains(secret));
        assert_eq!(redact_with("SERVICE_NAME"), text);
    }
}
