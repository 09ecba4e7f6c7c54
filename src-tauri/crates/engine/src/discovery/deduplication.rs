//! Pure functions that merge duplicate scan entries and mark shadowed skills.

use std::collections::HashMap;
use std::ffi::OsStr;

use kitbag_domain::tools::ToolScope;

use super::walk::ScanEntry;
use super::{DiscoveredSkill, RootKind};
use crate::tools::CLAUDE_CODE;

/// Merges the `entries` that are the same file, or that are usable and have the same name, text and scope.
pub(super) fn deduplicate_entries(entries: &[ScanEntry], usage_counts: &HashMap<String, u64>) -> Vec<DiscoveredSkill> {
    let mut skills: Vec<DiscoveredSkill> = Vec::with_capacity(entries.len());
    let mut index_by_file: HashMap<&OsStr, usize> = HashMap::with_capacity(entries.len());
    let mut index_by_content = HashMap::with_capacity(entries.len());
    for entry @ ScanEntry { root, file, real_path, metadata, .. } in entries {
        let path = file.to_string_lossy().into_owned();
        let content_key = (root.scope, &metadata.name, &metadata.digest);
        let duplicate_index = index_by_file
            .get(real_path.as_os_str())
            .or_else(|| index_by_content.get(&content_key).filter(|_| metadata.is_usable()));
        let index = duplicate_index.copied().unwrap_or(skills.len());
        index_by_file.insert(real_path.as_os_str(), index);
        index_by_content.insert(content_key, index);
        if index == skills.len() {
            skills.push(DiscoveredSkill {
                name: metadata.name.clone(),
                description: metadata.description.clone(),
                path: path.clone(),
                scope: root.scope,
                kind: root.kind,
                tools: Vec::new(),
                shadowed: false,
                shadowed_by: None,
                places: Vec::new(),
                problems: metadata.problems.clone(),
                uses: None,
                local_name: metadata.local_name.clone(),
            });
        }
        let skill = &mut skills[index];
        let new_tools: Vec<_> = root.tools.iter().filter(|tool| !skill.tools.contains(tool)).collect();
        skill.tools.extend(new_tools);
        skill.places.extend((!skill.places.contains(&path)).then_some(path));
        if !usage_counts.is_empty() && root.tools.contains(&CLAUDE_CODE) {
            skill.uses = skill.uses.or(usage_counts.get(&entry.format_directory_name()).copied());
        }
    }
    skills
}

/// Marks each user skill that a usable project skill of the same name overrides.
pub(super) fn mark_shadowed(skills: &mut [DiscoveredSkill]) {
    // A plugin's skills are namespaced by the plugin, so their names cannot collide.
    let (project_skills, user_skills): (Vec<_>, Vec<_>) = skills
        .iter_mut()
        .filter(|skill| skill.kind != RootKind::Plugin)
        .partition(|skill| skill.scope == ToolScope::Project);
    let usable =
        project_skills.iter().rev().filter(|skill| !skill.problems.iter().any(|problem| problem.kind.is_fatal()));
    let overriding_paths: HashMap<_, _> = usable.map(|skill| (&skill.local_name, &skill.path)).collect();
    for skill in user_skills {
        skill.shadowed_by = overriding_paths.get(&skill.local_name).map(|&path| path.clone());
        skill.shadowed = skill.shadowed_by.is_some();
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;
    use std::sync::Arc;

    use kitbag_domain::skill::Skill;

    use super::*;
    use crate::discovery::metadata::ScanMetadata;
    use crate::discovery::roots::Root;

    const VALID_TEXT: &str = "---\nname: pdf\ndescription: Reads PDFs\n---\nRead.";
    const EMPTY_TEXT: &str = "";

    fn make_root(path: &str, scope: ToolScope, tool: &'static str) -> Root {
        Root { tools: vec![tool], ..Root::new(path.into(), scope, RootKind::Folder) }
    }

    fn make_entry<'a>(root: &'a Root, text: &str) -> ScanEntry<'a> {
        let file = root.path.join("pdf/SKILL.md");
        let metadata = Arc::new(ScanMetadata::new(Skill::parse("pdf", text.as_bytes(), None), Vec::new()));
        ScanEntry { root, real_path: file.clone(), file, issues: Vec::new(), metadata }
    }

    #[test]
    fn merges_equal_text_only_if_usable_and_in_one_scope() {
        let roots = [
            ("/a", ToolScope::User, "codex"),
            ("/b", ToolScope::User, CLAUDE_CODE),
            ("/c", ToolScope::Project, "codex"),
        ];
        let roots = roots.map(|(path, scope, tool)| make_root(path, scope, tool));
        let usage_counts = HashMap::from([("pdf".to_owned(), 3)]);
        let deduplicate =
            |text| deduplicate_entries(&roots.each_ref().map(|root| make_entry(root, text)), &usage_counts);
        let skills = deduplicate(VALID_TEXT);
        assert_eq!(
            Vec::from_iter(skills.iter().map(|skill| (skill.places.len(), skill.uses))),
            [(2, Some(3)), (1, None)]
        );
        assert_eq!(skills[0].tools, ["codex", CLAUDE_CODE]);
        assert_eq!(deduplicate(EMPTY_TEXT).len(), 3);
    }

    #[test]
    fn merges_symlinks_to_one_file_across_scopes() {
        let roots = [make_root("/a", ToolScope::User, "codex"), make_root("/b", ToolScope::Project, "codex")];
        let entries =
            roots.each_ref().map(|root| ScanEntry { real_path: PathBuf::from("/c"), ..make_entry(root, VALID_TEXT) });
        assert_eq!(deduplicate_entries(&entries, &HashMap::new()).len(), 1);
    }

    #[test]
    fn shadows_only_with_a_usable_project_skill_and_never_a_plugin() {
        let project_root = make_root("/b", ToolScope::Project, "codex");
        let is_shadowed = |kind, project_text| {
            let user_root = Root::new("/a".into(), ToolScope::User, kind);
            let entries = [make_entry(&user_root, VALID_TEXT), make_entry(&project_root, project_text)];
            let mut skills = deduplicate_entries(&entries, &HashMap::new());
            mark_shadowed(&mut skills);
            skills[0].shadowed
        };
        assert!(is_shadowed(RootKind::Folder, VALID_TEXT));
        assert!(!is_shadowed(RootKind::Folder, EMPTY_TEXT));
        assert!(!is_shadowed(RootKind::Plugin, VALID_TEXT));
    }
}
