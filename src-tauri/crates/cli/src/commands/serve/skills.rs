//! `/api/skills`: the catalog and the library.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use kitbag_domain::capabilities;
use kitbag_domain::edit::NewSkill;
use kitbag_domain::skill::Skill;
use kitbag_engine::catalog::{SearchRequest, SkillReference};
use kitbag_engine::install::InstallRequest;
use kitbag_engine::library::{Approval, InstallStatus, RemoveSkills};
use kitbag_engine::{Engine, Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::redaction::OmittedFrontmatter;
use super::response::{ApiBody, ApiError, ApiPath, ApiQuery, ApiResult, Paging, respond_with_data};
use crate::commands::server_runtime::run_blocking_task;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct InstallBody {
    #[serde(alias = "id")]
    name: String,
    source: Option<SourceKind>,
    git_url: Option<String>,
    #[serde(rename = "as")]
    local_name: Option<String>,
    approve: Option<ApproveField>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SourceKind {
    Marketplace,
    Git,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "approve must be true, or the hash of the reviewed files")]
enum ApproveField {
    Everything(bool),
    Reviewed(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CreateSkillBody {
    name: String,
    description: String,
    category: Option<String>,
    content: String,
    approve: Option<ApproveField>,
}

impl From<ApproveField> for Approval {
    fn from(approve: ApproveField) -> Self {
        match approve {
            ApproveField::Everything(true) => Self::Everything,
            ApproveField::Everything(false) => Self::Nothing,
            ApproveField::Reviewed(hash) => Self::Reviewed(vec![hash]),
        }
    }
}

pub async fn search_catalog(State(engine): State<Arc<Engine>>, ApiQuery(search): ApiQuery<SearchRequest>) -> ApiResult {
    let paging = Paging { offset: search.offset, limit: search.limit };
    let results = run_blocking_task(&engine, |engine| engine.search_catalog(search)).await?;
    paging.respond_with_page(&results.cards, results.total)
}

pub async fn list_skills(State(engine): State<Arc<Engine>>, ApiQuery(paging): ApiQuery<Paging>) -> ApiResult {
    let skills = run_blocking_task(&engine, Engine::list_library).await?;
    paging.respond_with_slice(
        &skills.iter().map(|skill| serialize_with_id(&skill.summary.name, skill)).collect::<Vec<_>>(),
    )
}

pub async fn get_skill(State(engine): State<Arc<Engine>>, ApiPath(id): ApiPath<String>) -> ApiResult {
    let show = |engine: &Engine| {
        let name = resolve_local_name(engine, id)?;
        let detail = engine.get_skill_detail(SkillReference { skill: name.clone() })?;
        let mut skill =
            serialize_with_id(&name, engine.list_library()?.iter().find(|skill| skill.summary.name == name));
        // The response omits the frontmatter, whose connections may contain secrets.
        (skill["body"], skill["files"], skill["used_by"]) =
            (json!(detail.body), json!(detail.files), json!(detail.used_by));
        Ok((skill, OmittedFrontmatter(detail.frontmatter)))
    };
    let (skill, frontmatter) = run_blocking_task(&engine, show).await?;
    let mut response = respond_with_data(StatusCode::OK, skill)?;
    response.extensions_mut().insert(frontmatter);
    Ok(response)
}

pub async fn install_from_git(engine: State<Arc<Engine>>, ApiBody(request): ApiBody<InstallBody>) -> ApiResult {
    install_skill(engine, ApiBody(InstallBody { source: Some(SourceKind::Git), ..request })).await
}

pub async fn install_skill(State(engine): State<Arc<Engine>>, ApiBody(request): ApiBody<InstallBody>) -> ApiResult {
    let InstallBody { name, source, git_url, local_name, approve } = request;
    let request =
        InstallRequest { name: local_name, approval: approve.map(Approval::from), ..InstallRequest::default() };
    let install = move |engine: &Engine| match (source, git_url) {
        (Some(SourceKind::Marketplace), _) | (None, None) => {
            engine.install_from_catalog(InstallRequest { from: name, ..request })
        }
        (_, Some(from)) if !from.trim().is_empty() => engine.install_by_name(&name, InstallRequest { from, ..request }),
        _ => Err(Error::invalid("Installing from git needs a gitUrl")),
    };
    let outcome = run_blocking_task(&engine, install)
        .await?
        .skills
        .pop()
        .ok_or_else(|| Error::not_found("No skill was found"))?;
    let data = serialize_with_id(&outcome.name, &outcome);
    match outcome.failure {
        Some(error) => Err(ApiError::from(error).with_data(data)),
        None if outcome.status == InstallStatus::Installed => respond_with_data(StatusCode::CREATED, data),
        None => respond_with_data(StatusCode::OK, data),
    }
}

pub async fn create_skill(State(engine): State<Arc<Engine>>, ApiBody(request): ApiBody<CreateSkillBody>) -> ApiResult {
    let CreateSkillBody { name, description, category, content, approve } = request;
    let parsed = Skill::parse(&name, content.as_bytes(), None);
    if let Some(field) = parsed.fields.keys().find(|field| !["name", "description"].contains(&field.as_str())) {
        let error = Error::invalid(format!("content takes the instructions alone, so its {field} field would be lost"));
        return Err(error.with_hint("Install a whole SKILL.md from a repository or a folder.").into());
    }
    let instructions = if parsed.fields.is_empty() { content } else { parsed.get_body().to_owned() };
    let skill = NewSkill { name, description, category, instructions };
    if skill.validate_fields().is_empty() {
        let directory = skill.to_directory().map_err(Error::from)?;
        let (name, hash) = (skill.name.trim(), directory.compute_hash());
        let review = capabilities::list_capabilities(&directory.parse_skill(name), &directory);
        if !approve.map(Approval::from).unwrap_or_default().permits_capabilities(&review, &hash) {
            let error = Error::new(ErrorCode::NeedsApproval, format!("The skill {name} needs approval"))
                .with_hint("Read data.review, and send the request again with approve set to data.hash.");
            return Err(
                ApiError::from(error).with_data(json!({"id": name, "name": name, "review": review, "hash": hash}))
            );
        }
    }
    let created = run_blocking_task(&engine, |engine| engine.create_skill(skill)).await?;
    respond_with_data(StatusCode::CREATED, serialize_with_id(&created.name, &created))
}

pub async fn remove_skill(State(engine): State<Arc<Engine>>, ApiPath(id): ApiPath<String>) -> ApiResult {
    let remove = |engine: &Engine| {
        engine.remove_skills(RemoveSkills { names: vec![resolve_local_name(engine, id)?], dry_run: None })
    };
    let removal =
        run_blocking_task(&engine, remove).await?.pop().ok_or_else(|| Error::not_found("No skill was removed"))?;
    removal.failure.clone().map_or_else(
        || respond_with_data(StatusCode::OK, serialize_with_id(&removal.name, &removal)),
        |error| Err(error.into()),
    )
}

/// Returns the local name of the installed skill whose local name or catalog id is `id`.
pub fn resolve_local_name(engine: &Engine, id: String) -> Result<String> {
    let installed = if id.contains(':') {
        engine.get_skill_detail(SkillReference { skill: id.clone() })?.local_name
    } else {
        engine.list_library()?.into_iter().map(|skill| skill.summary.name).find(|name| *name == id)
    };
    installed.ok_or_else(|| Error::not_found(format!("No skill named {id} is installed")))
}

/// Serializes `skill`, with the field `id` set to its local `name`.
fn serialize_with_id(name: &str, skill: impl Serialize) -> Value {
    let mut value = json!(skill);
    value["id"] = name.into();
    value
}
