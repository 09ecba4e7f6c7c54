//! Lists the permissions in an imported assistant's settings, for the import review.

use serde::Serialize;
use ts_rs::TS;

use super::SharedSettings;
use crate::capabilities::CapabilityKind;
use crate::connection::Connection;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Grant {
    pub label: String,
    /// The verbatim command, tool list or URL.
    pub text: String,
}

impl SharedSettings {
    pub fn list_grants(&self) -> Vec<Grant> {
        let make_grant = |label: &str, text| Grant { label: label.to_owned(), text };
        let get_label = |server: &Connection| {
            if server.command.is_some() { CapabilityKind::Connection.get_label() } else { "connects to a server" }
        };
        let servers = self.connections.iter().map(|server| make_grant(get_label(server), server.format_with_env()));
        let tools = Some(self.allowed_tools.join(", ")).filter(|tools| !tools.is_empty());
        let tools = tools.map(|tools| make_grant(CapabilityKind::AllowedTools.get_label(), tools));
        let base_url = self.base_url.clone().map(|base_url| make_grant("sends your messages and key to", base_url));
        servers.chain(tools).chain(base_url).collect()
    }
}
