//! Builds model input for a run: invoked skills, MCP configuration and the deep review prompt.

mod arguments;
mod connection_digest;
mod review;
mod servers;
mod skills;
mod variables;

pub use self::arguments::fill_arguments;
pub use self::connection_digest::compute_connection_digest;
pub use self::review::{ModelFinding, Quote, REVIEW_REQUEST, build_review_prompt, parse_model_findings};
pub use self::servers::{build_mcp_config, make_server_names, parse_connection_input};
pub use self::skills::{
    SlashCommand, find_mentioned_skills, format_loaded_skill, format_skill_message, is_model_invocable,
    is_supporting_file, render_plugin_skill_file,
};
pub use self::variables::{Variable, expand_variables, to_variable_name};
