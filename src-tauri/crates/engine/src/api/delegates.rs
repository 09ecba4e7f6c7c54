//! The methods that are not called over IPC.

use kitbag_domain::conflicts::Conflict;
use kitbag_domain::prompt::Prompt;
use kitbag_domain::redaction::Redactor;
use kitbag_domain::tools::Tool;
use kitbag_platform::database::CorruptionReport;
use kitbag_platform::{Error, Result};

use super::Engine;
use crate::assistants::{Assistant, AssistantReference, AssistantView};
use crate::catalog::SearchRequest;
use crate::discovery::ScanResult;
use crate::install::{InstallReport, InstallRequest};
use crate::library::{FileLintReport, InstalledSkill, PendingApproval};
use crate::projects::ProjectPromptRequest;
use crate::runs::{Chat, ConnectionReference, InteractiveCommand};
use crate::sharing::{ExposedSkill, IndexDirectory, IndexReport, SkillFilter};

impl Engine {
    pub fn claim_window(&self) -> Result<Option<impl Sized + use<>>> {
        self.desktop.claim_window()
    }

    pub fn create_output_redactor(&self) -> Redactor {
        self.redaction.create_output_redactor()
    }

    pub fn lint_path(&self, typed: &str) -> Result<Vec<FileLintReport>> {
        self.library.lint_path(typed)
    }

    pub fn fix_skill(&self, name: &str) -> Result<usize> {
        self.run_mutation(|| self.library.fix_skill(name))
    }

    pub fn read_corruption_report(&self) -> Option<CorruptionReport> {
        self.library.read_corruption_report()
    }

    pub fn list_library(&self) -> Result<Vec<InstalledSkill>> {
        self.library.list_library()
    }

    pub fn validate_filters(&self, request: &SearchRequest) -> Result<()> {
        self.catalog.validate_filters(request)
    }

    pub fn build_semantic_index(&self) -> Result<()> {
        self.catalog.build_semantic_index()
    }

    pub fn prune_cache(&self) {
        self.catalog.prune_cache();
    }

    pub fn find_conflicts_between(&self, paths: &[String]) -> Result<Vec<Conflict>> {
        self.assistants.find_conflicts_between(paths)
    }

    pub fn enable_skills(&self, assistant: &str, skills: &[String], enabled: bool) -> Result<AssistantView> {
        self.run_mutation(|| self.assistants.enable_skills(assistant, skills, enabled))
    }

    pub fn find_assistant(&self, reference: &str) -> Result<Assistant> {
        self.assistants.find_assistant(reference)
    }

    pub fn get_subjects_error(&self) -> Option<Error> {
        self.assistants.get_subjects_error()
    }

    pub fn scan_skills(&self, project: Option<&str>) -> Result<ScanResult> {
        self.discovery.scan_skills(project)
    }

    pub fn build_project_prompt(&self, request: ProjectPromptRequest) -> Result<Prompt> {
        self.projects.build_project_prompt(request)
    }

    pub fn install_by_name(&self, name: &str, request: InstallRequest) -> Result<InstallReport> {
        self.run_mutation(|| self.install.install_by_name(name, request))
    }

    pub fn install_from_catalog(&self, request: InstallRequest) -> Result<InstallReport> {
        self.run_mutation(|| self.install.install_from_catalog(request))
    }

    pub fn is_in_library(&self, typed: &str) -> bool {
        self.apply.is_in_library(typed)
    }

    pub fn resolve_tools(&self, typed: &[String], project: Option<&str>) -> Result<Vec<&'static Tool>> {
        self.apply.resolve_tools(typed, project)
    }

    pub fn list_connection_approvals(&self, reference: &ConnectionReference) -> Result<Vec<PendingApproval>> {
        self.runs.list_connection_approvals(reference)
    }

    pub fn list_run_approvals(&self, reference: AssistantReference) -> Result<Vec<PendingApproval>> {
        self.runs.list_run_approvals(reference)
    }

    pub fn prepare_interactive_claude(&self, chat: &Chat) -> Result<InteractiveCommand> {
        self.runs.prepare_interactive_claude(chat)
    }

    pub fn find_exposed_skills(
        &self,
        offer: &SkillFilter,
        task: &str,
        limit: usize,
        redactor: &mut Redactor,
    ) -> Result<Vec<ExposedSkill>> {
        self.sharing.find_exposed_skills(offer, task, limit, redactor)
    }

    pub fn index_directory(&self, request: IndexDirectory) -> Result<IndexReport> {
        self.sharing.index_directory(request)
    }

    pub fn load_exposed_skill(
        &self,
        offer: &SkillFilter,
        name: &str,
        arguments: &str,
        redactor: &mut Redactor,
    ) -> Result<String> {
        self.sharing.load_exposed_skill(offer, name, arguments, redactor)
    }

    pub fn read_exposed_file(
        &self,
        offer: &SkillFilter,
        name: &str,
        path: &str,
        redactor: &mut Redactor,
    ) -> Result<String> {
        self.sharing.read_exposed_file(offer, name, path, redactor)
    }
}
