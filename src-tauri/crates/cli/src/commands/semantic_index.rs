use clap::{ArgGroup, Subcommand};
use kitbag_engine::Result;
use kitbag_engine::catalog::SemanticSearchStatus;
use kitbag_engine::semantic::EnableSemanticSearchRequest;

use crate::context::Context;
use crate::output::format_count;

#[derive(Subcommand)]
pub enum Command {
    /// Turn search by meaning on or off, and bring its index up to date
    #[command(group = ArgGroup::new("action").required(true))]
    Index {
        /// Get the model (24 MB, from Hugging Face) if it is missing, and index every skill
        #[arg(long, group = "action")]
        semantic: bool,
        /// Take the model from this folder, as KITBAG_MODEL_DIR does
        #[arg(long, value_name = "FOLDER", conflicts_with = "off")]
        model_dir: Option<String>,
        /// Delete the model and its index, and search by words alone
        #[arg(long, group = "action")]
        off: bool,
    },
}

impl Command {
    pub fn run_command(self, context: &Context) -> Result<()> {
        let (Self::Index { semantic, model_dir, .. }, engine) = (self, &context.engine);
        if semantic {
            engine.enable_semantic_search(EnableSemanticSearchRequest { folder: model_dir })?;
            engine.build_semantic_index()?;
        } else {
            engine.disable_semantic_search()?;
        }
        context.print_result(&engine.get_semantic_search_status()?, |status| match status {
            SemanticSearchStatus { on: false, .. } => "Search by meaning is off".to_owned(),
            SemanticSearchStatus { indexed, .. } => {
                format!("Search by meaning is on, for {}", format_count(*indexed, "skill"))
            }
        })
    }
}
