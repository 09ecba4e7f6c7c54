//! The entries and the search index of one source.

use kitbag_domain::catalog::make_canonical_sort_key;
use kitbag_domain::name;
use kitbag_domain::search::{Index, Terms};
use kitbag_domain::skill::Diagnostic;
use kitbag_domain::skill_directory::split_path;
use kitbag_domain::summary::SkillSummary;
use kitbag_domain::text::compute_sha256_hex;
use kitbag_platform::Result;
use kitbag_platform::tasks::Task;
use kitbag_sources::{ResolvedSource, ScannedSkill};
use serde::{Deserialize, Serialize};

use crate::catalog::{ExcludedSkill, SourceProblem, SyncReport};

#[derive(Serialize, Deserialize)]
pub struct Segment {
    pub source: String,
    pub link: String,
    pub revision: Option<String>,
    /// The fingerprint of a local source's files, computed before they were read.
    pub fingerprint: Option<String>,
    /// The catalog entries, sorted by name. An entry's index is its document id in `index`.
    pub entries: Vec<CatalogEntry>,
    pub index: Index,
}

#[derive(Serialize, Deserialize)]
pub struct CatalogEntry {
    /// The path of `SKILL.md`, relative to the source root.
    pub path: String,
    /// The paths of mirrors and translations.
    pub copies: Vec<String>,
    /// The SHA-256 of the text of `SKILL.md`.
    pub digest: String,
    pub summary: SkillSummary,
}

impl Segment {
    pub fn from_tree(source: &str, source_tree: &ResolvedSource, task: &Task) -> Result<Self> {
        Ok(Self::build_with_report(source, source_tree, [("", source_tree)].into_iter(), task)?.0)
    }

    /// Indexes the skills in `parts`, each a path prefix and a tree, and reports the files that get no entry.
    pub fn build_with_report<'a>(
        source: &str,
        source_tree: &ResolvedSource,
        parts: impl Iterator<Item = (&'a str, &'a ResolvedSource)>,
        task: &Task,
    ) -> Result<(Self, SyncReport)> {
        let fingerprint = source_tree.tree.compute_fingerprint();
        let (mut candidates, mut report) = (Vec::new(), SyncReport::default());
        for (prefix, part) in parts {
            let (scanned, skipped) = part.scan_with_skipped(
                task,
                |ScannedSkill { path, skill, files, is_symlink: is_link, exclusion_reason: left_out }| {
                    let (terms, category) = Terms::analyze_catalog_skill(&skill);
                    let summary = SkillSummary::from_skill(&skill, category, files.into_iter());
                    let entry = CatalogEntry {
                        path: format!("{prefix}{path}"),
                        copies: Vec::new(),
                        digest: compute_sha256_hex(&skill.text),
                        summary,
                    };
                    ((skill.to_local_name(), is_link), entry, terms, left_out)
                },
            )?;
            report.skipped.extend(skipped);
            for (key, entry, terms, left_out) in scanned {
                let to_source_problem =
                    |problem: &Diagnostic| SourceProblem { path: entry.path.clone(), problem: problem.clone() };
                report.problems.extend(entry.summary.problems.iter().map(to_source_problem));
                match left_out {
                    Some(reason) => report.left_out.push(ExcludedSkill { path: entry.path, reason: reason.to_owned() }),
                    None => candidates.push((key, entry, terms)),
                }
            }
        }
        candidates.sort_by_cached_key(|(key, entry, _)| (key.clone(), make_canonical_sort_key(&entry.path)));
        candidates.dedup_by(|((name, _), copy, terms), ((canonical_name, _), canonical, canonical_terms)| {
            let is_copy = name == canonical_name;
            if is_copy {
                canonical.copies.push(copy.path.clone());
                canonical_terms.merge_translation(terms);
            }
            is_copy
        });
        let (entries, terms) = candidates.into_iter().map(|(_, entry, terms)| (entry, terms)).unzip();
        let (link, revision) = (source_tree.source_spec.clone(), source_tree.revision.clone());
        Ok((Self { source: source.to_owned(), link, revision, fingerprint, entries, index: Index::new(terms) }, report))
    }

    pub fn find_entry_index(&self, local_name: &str) -> Option<usize> {
        self.entries.binary_search_by(|entry| name::to_local_name(&entry.summary.name).as_str().cmp(local_name)).ok()
    }

    /// Returns the catalog id of `entry`, `source:directory`.
    pub fn format_id(&self, entry: &CatalogEntry) -> String {
        let directory = split_path(&entry.path).0;
        format!("{}:{}", self.source, if directory.is_empty() { "." } else { directory })
    }
}
