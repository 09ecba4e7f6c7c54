//! Converts an assistant and its skills to their redacted, exportable form.

use kitbag_domain::redaction::Redactor;
use kitbag_domain::sharing::{EmbeddedFile, SharedAssistant, SharedDecision, SharedSettings, SharedSkill};
use kitbag_domain::skill_directory::SkillDirectory;
use kitbag_domain::source_spec::{SourceLocation, SourceSpec};
use kitbag_domain::stack::Stack;
use kitbag_platform::files::read_portable_files;
use kitbag_platform::{Error, Result};
use kitbag_sources::BUILTIN_SOURCE_SPEC;
use serde_json::json;

use super::Sharing;
use crate::assistants::{AssistantSettings, Attachment, Decision, LoadedAssistant, ReviewedConflict};

pub struct ExportableSkill {
    pub directory: SkillDirectory,
    /// The skill's origin, or `None` if it has none or the origin is a local path.
    pub source: Option<SkillProvenance>,
    /// Whether the export references `source` by commit instead of embedding the files.
    pub is_pinned: bool,
}

pub struct SkillProvenance {
    pub link: String,
    pub path: String,
    pub commit: Option<String>,
}

impl Sharing {
    /// Reads and redacts the skill `name`. With `allow_pinning`, a skill that its source can supply is not redacted,
    /// since only its hash is exported.
    pub(super) fn read_exportable_skill(
        &self,
        name: &str,
        allow_pinning: bool,
        redactor: &mut Redactor,
    ) -> Result<ExportableSkill> {
        self.to_exportable_skill(name, self.read_library_skill(name)?, allow_pinning, redactor)
    }

    pub(super) fn read_library_skill(&self, name: &str) -> Result<SkillDirectory> {
        self.library.find_installed_skill_file(name)?;
        read_portable_files(&self.home.get_skills_directory().join(name)).map_err(|error| error.with_context(name))
    }

    /// Like `read_exportable_skill`, for a `directory` that `read_library_skill` returned.
    pub(super) fn to_exportable_skill(
        &self,
        name: &str,
        directory: SkillDirectory,
        allow_pinning: bool,
        redactor: &mut Redactor,
    ) -> Result<ExportableSkill> {
        let origin = self
            .library
            .find_origin(name)?
            .filter(|origin| origin.link == BUILTIN_SOURCE_SPEC || parse_remote_location(&origin.link).is_some());
        let is_published = origin.as_ref().is_some_and(|origin| origin.matches_directory(&directory));
        let source = origin.map(|origin| SkillProvenance {
            commit: origin.revision.filter(|_| is_remote_repository(&origin.link)),
            link: redactor.redact_url(name, &origin.link),
            path: origin.path,
        });
        let is_pinned = allow_pinning && is_published && source.as_ref().is_some_and(|source| source.commit.is_some());
        let directory = match (is_pinned, is_published) {
            (true, _) => directory,
            (false, true) => redactor.redact_published_directory(name, directory)?,
            (false, false) => redactor.redact_directory(name, directory)?,
        };
        Ok(ExportableSkill { directory, source, is_pinned })
    }

    pub(super) fn build_shared_assistant(
        &self,
        loaded: &LoadedAssistant,
        redactor: &mut Redactor,
    ) -> Result<SharedAssistant> {
        let skills = loaded.attachments.iter().map(|attachment| self.build_shared_skill(attachment, redactor));
        let skills = skills.collect::<Result<_>>()?;
        let decisions =
            self.list_settled_conflicts(loaded)?.into_iter().map(|ReviewedConflict { conflict, decision, .. }| {
                let follow = if let Some(Decision::Follow(skill)) = decision { Some(skill) } else { None };
                let mut shared = SharedDecision::from_conflict(&conflict, follow);
                shared.lines.iter_mut().for_each(|line| line.text = redactor.redact_text(&line.text));
                shared
            });
        Ok(SharedAssistant {
            decisions: decisions.collect(),
            name: loaded.assistant.name.clone(),
            persona: redactor.redact_document("persona", &loaded.assistant.persona),
            settings: to_shared_settings(&loaded.assistant.settings, redactor),
            skills,
        })
    }

    /// Returns the settled conflicts of `loaded`, including those that involve muted skills.
    pub(super) fn list_settled_conflicts(&self, loaded: &LoadedAssistant) -> Result<Vec<ReviewedConflict>> {
        let mut conflicts = loaded.settled.clone();
        if loaded.attachments.iter().any(|attachment| !attachment.enabled) {
            let mut muted_conflicts =
                self.assistants.list_reviewed_conflicts(&loaded.assistant, &unmute_skills(&loaded.stack))?;
            muted_conflicts.retain(|other| conflicts.iter().all(|existing| existing.conflict.id != other.conflict.id));
            conflicts.extend(muted_conflicts);
        }
        conflicts.retain(|reviewed| reviewed.decision.is_some());
        Ok(conflicts)
    }

    fn build_shared_skill(&self, attachment: &Attachment, redactor: &mut Redactor) -> Result<SharedSkill> {
        let Attachment { name, priority, enabled, mode } = attachment.clone();
        let add_hint = |error: Error| error.with_hint(format!("Repair {name} or detach it, then export again."));
        let ExportableSkill { directory, source, is_pinned } =
            self.read_exportable_skill(&name, true, redactor).map_err(add_hint)?;
        if let Some(diagnostic) = directory.parse_skill(&name).find_fatal_diagnostic() {
            return Err(add_hint(Error::invalid(diagnostic.to_string()).with_context(&name)));
        }
        let (source, path, commit) =
            source.map(|SkillProvenance { link, path, commit }| (Some(link), Some(path), commit)).unwrap_or_default();
        let files = if is_pinned { Vec::new() } else { EmbeddedFile::pack_directory(&directory) };
        Ok(SharedSkill { name, priority, mode, enabled, source, path, commit, hash: directory.compute_hash(), files })
    }
}

pub fn is_remote_repository(link: &str) -> bool {
    matches!(parse_remote_location(link), Some(SourceLocation::Git(_)))
}

fn parse_remote_location(link: &str) -> Option<SourceLocation> {
    SourceSpec::parse(link).ok().map(|link| link.target).filter(|target| match target {
        SourceLocation::Path(_) => false,
        SourceLocation::Git(repository) => !repository.url.is_local(),
        SourceLocation::Web(url) => !url.is_local(),
    })
}

pub fn unmute_skills(stack: &Stack) -> Stack {
    let mut stack = stack.clone();
    stack.skills.iter_mut().for_each(|stacked| stacked.enabled = true);
    stack
}

pub fn to_shared_settings(settings: &AssistantSettings, redactor: &mut Redactor) -> SharedSettings {
    SharedSettings {
        provider: json!(settings.provider).as_str().map(str::to_owned),
        model: settings.model.clone(),
        base_url: settings.base_url.as_deref().map(|url| redactor.redact_url("provider URL", url)),
        keep_tool_instructions: settings.keep_tool_instructions,
        allowed_tools: settings
            .allowed_tools
            .iter()
            .map(|rule| redactor.redact_document("allowed tools", rule))
            .collect(),
        connections: settings.connections.iter().map(|connection| redactor.redact_connection(connection)).collect(),
    }
}

pub fn parse_shared_settings(shared: SharedSettings) -> Result<AssistantSettings> {
    let provider = shared.provider.map(|provider| serde_json::from_value(provider.into())).transpose();
    Ok(AssistantSettings {
        provider: provider.map_err(|error| Error::from(error).with_context("provider"))?.unwrap_or_default(),
        model: shared.model,
        base_url: shared.base_url,
        keep_tool_instructions: shared.keep_tool_instructions,
        allowed_tools: shared.allowed_tools,
        connections: shared.connections,
        ..AssistantSettings::default()
    })
}
