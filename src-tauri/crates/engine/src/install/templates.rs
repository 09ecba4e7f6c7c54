//! Assistant templates, which use the starter skills.

use std::sync::LazyLock;

use kitbag_domain::stack::Mode;
use kitbag_platform::{Error, Result};
use kitbag_sources::BUILTIN_SOURCE_SPEC;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{InstallRequest, InstallService};
use crate::assistants::{Assistant, CreateAssistant};

static TEMPLATES: LazyLock<Vec<Template>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct TemplateFile {
        template: Vec<Template>,
    }
    toml::from_str::<TemplateFile>(include_str!("../../../../builtin/templates.toml"))
        .expect("the built-in templates are valid")
        .template
});

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Template {
    pub id: String,
    pub name: String,
    pub description: String,
    pub persona: String,
    pub always: Vec<String>,
    pub on_demand: Vec<String>,
}

fn find_template(id: &str) -> Result<&'static Template> {
    TEMPLATES.iter().find(|template| template.id == id).ok_or_else(|| {
        let ids: Vec<_> = TEMPLATES.iter().map(|template| template.id.as_str()).collect();
        Error::not_found(format!("There is no template {id}")).with_hint(format!("Choose from: {}", ids.join(", ")))
    })
}

impl InstallService {
    pub fn create_assistant(&self, request: CreateAssistant) -> Result<Assistant> {
        let template = request.template.as_deref().map(find_template).transpose()?;
        let persona = request.persona.clone().or(template.map(|template| template.persona.clone()));
        let default_name = template.map_or("Assistant", |template| &template.name);
        let assistant = self.assistants.insert_assistant(CreateAssistant { persona, ..request }, default_name)?;
        template.map(|template| self.install_template_skills(&assistant, template)).transpose()?;
        Ok(assistant)
    }

    pub fn list_templates(&self) -> Result<Vec<Template>> {
        Ok(TEMPLATES.clone())
    }

    fn install_template_skills(&self, assistant: &Assistant, template: &Template) -> Result<()> {
        for (skills, mode) in [(&template.always, Mode::Always), (&template.on_demand, Mode::OnDemand)] {
            for skill in skills {
                let request = InstallRequest {
                    from: BUILTIN_SOURCE_SPEC.to_owned(),
                    skills: Some(vec![skill.clone()]),
                    assistant: Some(assistant.id.clone()),
                    mode: Some(mode),
                    ..InstallRequest::default()
                };
                // If a different skill has the starter's name, install the starter under the suggested name.
                let suggested_name =
                    self.install_skills(request.clone())?.skills.pop().and_then(|outcome| outcome.suggested_name);
                if suggested_name.is_some() {
                    self.install_skills(InstallRequest { name: suggested_name, ..request })?;
                }
            }
        }
        Ok(())
    }
}
