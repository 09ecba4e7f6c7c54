//! The operations that the desktop app calls. `mutates` ones reconcile applied targets afterwards, and `reads` lists
//! the topics that invalidate a query's result.

use kitbag_domain::conflicts::Conflict;
use kitbag_domain::edit::{FieldError, NewSkill};
use kitbag_domain::merge::FileDiff;
use kitbag_domain::prompt::Prompt;
use kitbag_platform::Error;
use kitbag_platform::database::CorruptionReport;
use kitbag_platform::tasks::CancelTaskRequest;
use kitbag_sources::{ListedSkill, RegistrySearchRequest, RegistrySkill, SourceSpecSkillsRequest};

use super::desktop::OpenInEditor;
use crate::apply::{Applied, ApplyPlan, ApplyRequest, CreateProjectSkill, UnapplyRequest};
use crate::assistants::{
    Assistant, AssistantReference, AssistantSummary, AssistantView, AttachSkills, CreateAssistant, DetachSkills,
    DuplicateAssistant, EditAssistant, MoveSkill, SettleConflict,
};
use crate::catalog::{
    AddSourceRequest, AddedSource, CatalogItem, EnableSourceRequest, FileContent, ReadFileRequest, SearchRequest,
    SearchResults, SemanticSearchStatus, SkillDetail, SkillReference, Source, SourceName, SyncSourcesRequest,
};
use crate::discovery::{
    DirectoryReference, DiscoveredSkillDetail, DiscoveredSkillReference, DiscoveryPage, DiscoveryRequest, ToolSummary,
    ToolView, ToolViewRequest,
};
use crate::install::{AdoptRequest, InstallReport, InstallRequest, PreviewConflicts, Template};
use crate::library::{
    ApproveSkill, CreatedSkill, DiffSkill, DraftMerge, EditorFile, FixText, InstallOutcome, InstalledName,
    InstalledSkill, LibraryFilter, LibraryPage, LibraryPageRequest, LintText, MergeDraft, PendingApproval, PinSkills,
    PreviousVersion, RemovalOutcome, RemoveSkills, RestoreSkillFile, RestoreSkillRequest, RestoredSkill, SaveSkillFile,
    SkillDraft, SkillPath, TextLintReport, TrashItem, UndoChange, UpdateOutcome, UpdateSkills,
};
use crate::projects::{
    EditProject, Project, ProjectReference, ProjectView, RemovedProject, SuggestSkills, Suggestion, TechnologyView,
    TrustProject,
};
use crate::runs::{
    AddConnection, AnswerPermission, Chat, ChatReference, ChatScope, ChatView, ConnectionReference, ConnectionRow,
    ConnectionTool, CreateChat, DeepReview, DeepReviewPlan, LoadedSkill, ProviderStatus, SaveConnectionSecret,
    SaveProviderKey, SendMessage, Turn,
};
use crate::semantic::EnableSemanticSearchRequest;
use crate::settings::{PreferenceChanges, Settings};
use crate::sharing::{ExportReport, ExportRequest, FindSharedFiles, ImportPlan, ImportRequest, SharedFile};

operations! {
    tasks {
        cancel_task(CancelTaskRequest) -> ();
    }
    sources {
        list_source_spec_skills(SourceSpecSkillsRequest) -> Vec<ListedSkill>;
        search_registry(RegistrySearchRequest) -> Vec<RegistrySkill>, reads [];
    }
    settings {
        get_settings() -> Settings, reads [Settings];
        save_preferences(PreferenceChanges) -> (), mutates;
    }
    library {
        validate_new_skill(NewSkill) -> Vec<FieldError>, reads [Library];
        create_skill(NewSkill) -> CreatedSkill, mutates;
        remove_skills(RemoveSkills) -> Vec<RemovalOutcome>, mutates;
        restore_skill(RestoreSkillRequest) -> RestoredSkill, mutates;
        undo_change(UndoChange) -> RestoredSkill, mutates;
        get_pending_approval(InstalledName) -> PendingApproval, reads [Library];
        approve_skill(ApproveSkill) -> (), mutates;
        list_versions(InstalledName) -> Vec<PreviousVersion>, reads [Library];
        list_trash() -> Vec<TrashItem>, reads [Library, Assistants];
        empty_trash() -> usize, mutates;
        get_library_page(LibraryPageRequest) -> LibraryPage, reads [Library];
        list_library_names(LibraryFilter) -> Vec<String>, reads [Library];
        get_installed_skill(InstalledName) -> InstalledSkill, reads [Library];
        update_skills(UpdateSkills) -> Vec<UpdateOutcome>, mutates;
        pin_skills(PinSkills) -> (), mutates;
        diff_skill(DiffSkill) -> Vec<FileDiff>;
        open_skill_file(SkillPath) -> EditorFile, reads [Library];
        save_skill_file(SaveSkillFile) -> EditorFile, mutates;
        delete_skill_file(SkillPath) -> String, mutates;
        restore_skill_file(RestoreSkillFile) -> (), mutates;
        merge_draft(MergeDraft) -> DraftMerge;
        list_drafts(InstalledName) -> Vec<SkillDraft>, reads [Library];
        save_draft(SkillDraft) -> ();
        discard_draft(SkillPath) -> ();
        lint_text(LintText) -> TextLintReport, reads [Library];
        fix_text(FixText) -> String;
        get_corruption_report() -> Option<CorruptionReport>, reads [Library, Assistants, Catalog, Settings];
        list_journal_errors() -> Vec<Error>, reads [Library];
        restore_backup() -> (), mutates;
        dismiss_corruption_report() -> (), mutates;
    }
    semantic {
        enable_semantic_search(EnableSemanticSearchRequest) -> ();
        disable_semantic_search() -> ();
    }
    catalog {
        search_catalog(SearchRequest) -> SearchResults, reads [Catalog, Library];
        find_similar_skills(SkillReference) -> Vec<CatalogItem>, reads [Catalog, Library];
        get_skill_detail(SkillReference) -> SkillDetail, reads [Catalog, Library, Assistants];
        read_catalog_file(ReadFileRequest) -> FileContent, reads [Catalog, Library];
        list_sources() -> Vec<Source>, reads [Catalog, Settings];
        get_source(SourceName) -> Source;
        add_source(AddSourceRequest) -> AddedSource;
        sync_sources(SyncSourcesRequest) -> Vec<Source>;
        enable_source(EnableSourceRequest) -> ();
        remove_source(SourceName) -> ();
        restore_source(SourceName) -> ();
        get_semantic_search_status() -> SemanticSearchStatus, reads [Catalog, Library];
    }
    assistants {
        list_assistants() -> Vec<AssistantSummary>, reads [Assistants, Library];
        get_assistant_view(AssistantReference) -> AssistantView, reads [Assistants, Library];
        edit_assistant(EditAssistant) -> Assistant, mutates;
        duplicate_assistant(DuplicateAssistant) -> Assistant, mutates;
        remove_assistant(AssistantReference) -> Assistant, mutates;
        restore_assistant(AssistantReference) -> Assistant, mutates;
        attach_skills(AttachSkills) -> AssistantView, mutates;
        detach_skills(DetachSkills) -> AssistantView, mutates;
        move_skill(MoveSkill) -> AssistantView, mutates;
        get_prompt(AssistantReference) -> Prompt, reads [Assistants, Library];
        get_combined_prompt(AssistantReference) -> String;
        settle_conflict(SettleConflict) -> AssistantView, mutates;
    }
    discovery {
        discover_skills(DiscoveryRequest) -> DiscoveryPage, reads [Discovery];
        get_discovered_skill(DiscoveredSkillReference) -> DiscoveredSkillDetail, reads [Discovery, Library];
        list_tools() -> Vec<ToolSummary>, reads [Discovery];
        get_tool_view(ToolViewRequest) -> ToolView, reads [Discovery, Settings];
        list_scan_directories() -> Vec<String>, reads [Discovery];
        add_scan_directory(DirectoryReference) -> ();
        remove_scan_directory(DirectoryReference) -> ();
    }
    projects {
        list_projects() -> Vec<Project>, reads [Projects];
        add_project(ProjectReference) -> Project;
        remove_project(ProjectReference) -> RemovedProject;
        restore_project(RemovedProject) -> ();
        get_project_view(ProjectReference) -> ProjectView, reads [Projects, Discovery, Chats];
        edit_project(EditProject) -> ProjectView;
        trust_project(TrustProject) -> ProjectView;
        list_technologies() -> Vec<TechnologyView>, reads [];
        suggest_skills(SuggestSkills) -> Vec<Suggestion>, reads [Projects, Catalog, Library];
    }
    install {
        adopt_skills(AdoptRequest) -> Vec<InstallOutcome>, mutates;
        install_skills(InstallRequest) -> InstallReport, mutates;
        list_templates() -> Vec<Template>, reads [];
        create_assistant(CreateAssistant) -> Assistant, mutates;
        preview_conflicts(PreviewConflicts) -> Vec<Conflict>, reads [Assistants, Library, Catalog];
    }
    apply {
        apply_to_tools(ApplyRequest) -> ApplyPlan, mutates, reads [Discovery, Assistants, Library];
        unapply_from_tools(UnapplyRequest) -> ApplyPlan, mutates;
        list_applied() -> Vec<Applied>, reads [Discovery, Assistants, Library];
        create_project_skill(CreateProjectSkill) -> CreatedSkill;
    }
    runs {
        list_chats(AssistantReference) -> Vec<Chat>, reads [Chats];
        create_chat(CreateChat) -> Chat;
        view_chat(ChatReference) -> ChatView, reads [Chats];
        remove_chat(ChatReference) -> ();
        restore_chat(ChatReference) -> ();
        list_loaded_skills(ChatScope) -> Vec<LoadedSkill>, reads [Assistants, Library, Projects, Discovery];
        send_message(SendMessage) -> Turn;
        answer_permission(AnswerPermission) -> ();
        stop_chat(ChatReference) -> ();
        get_provider_status(AssistantReference) -> ProviderStatus, reads [Assistants, Settings];
        save_provider_key(SaveProviderKey) -> ();
        list_connections(AssistantReference) -> Vec<ConnectionRow>, reads [Assistants, Library, Settings];
        add_connection(AddConnection) -> (), mutates;
        remove_connection(ConnectionReference) -> (), mutates;
        save_connection_secret(SaveConnectionSecret) -> ();
        test_connection(ConnectionReference) -> Vec<ConnectionTool>;
        plan_deep_review(AssistantReference) -> DeepReviewPlan;
        run_deep_review(AssistantReference) -> DeepReview, mutates;
    }
    sharing {
        export_item(ExportRequest) -> ExportReport;
        plan_import(ImportRequest) -> ImportPlan, reads [];
        import_assistant(ImportRequest) -> ImportPlan, mutates;
        find_shared_files(FindSharedFiles) -> Vec<SharedFile>, reads [Projects, Assistants, Library];
    }
    desktop {
        open_in_editor(OpenInEditor) -> ();
    }
}
