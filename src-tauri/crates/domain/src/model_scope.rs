//! Parses `model-scope`, which restricts a skill to certain model families.

use serde::{Deserialize, Serialize};

/// The model families in ascending order of capability.
const TIERS: [&str; 3] = ["haiku", "sonnet", "opus"];

/// The value of `model-scope`: absent or `all`, a list (`haiku,sonnet`), or a minimum (`sonnet+`).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct ModelScope {
    excluded: [bool; TIERS.len()],
}

impl ModelScope {
    /// Parses the items of `model-scope`. If any of `parts` is unrecognized, every model is allowed.
    pub fn parse(parts: &[String]) -> Self {
        let mut excluded = [!parts.is_empty(); TIERS.len()];
        for part in parts {
            let Some(tier) = find_tier_index(part) else { return Self::default() };
            let last_tier = if part.ends_with('+') { TIERS.len() - 1 } else { tier };
            excluded[tier..=last_tier].fill(false);
        }
        Self { excluded }
    }

    /// Returns whether `model` is in scope. An unrecognized or absent model always is.
    pub fn allows_model(self, model: Option<&str>) -> bool {
        model.and_then(find_tier_index).is_none_or(|tier| !self.excluded[tier])
    }

    /// Returns the model families that are in scope.
    pub fn list_models(self) -> Vec<&'static str> {
        TIERS.into_iter().filter(|tier| self.allows_model(Some(tier))).collect()
    }
}

impl From<Vec<String>> for ModelScope {
    fn from(models: Vec<String>) -> Self {
        Self::parse(&models)
    }
}

impl From<ModelScope> for Vec<String> {
    fn from(scope: ModelScope) -> Self {
        if scope == ModelScope::default() {
            Vec::new()
        } else {
            scope.list_models().into_iter().map(str::to_owned).collect()
        }
    }
}

fn find_tier_index(model: &str) -> Option<usize> {
    let model = model.to_lowercase();
    model
        .split(|character: char| !character.is_alphabetic())
        .find_map(|word| TIERS.iter().position(|tier| *tier == word))
}
