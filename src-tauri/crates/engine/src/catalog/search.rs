//! Filters, counts, sorts and paginates ranked search results.

use std::cmp::{Ordering, Reverse};
use std::collections::{HashMap, HashSet};

use kitbag_domain::category;
use kitbag_domain::search::{self, Hit, Index};
use kitbag_domain::summary::SkillSummary;
use kitbag_platform::{Error, Result};
use kitbag_sources::BUILTIN_SOURCE_SPEC;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::segment_cache::CatalogSnapshot;
use super::{Catalog, CatalogEntry, LIBRARY_SOURCE, Segment, SkillReference};

const SIMILAR_SKILL_COUNT: usize = 6;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct SearchRequest {
    pub query: String,
    pub category: Option<String>,
    /// A complete tag, a `namespace:` prefix, or a value in any namespace.
    pub tag: Option<String>,
    pub source: Option<String>,
    pub official: Option<bool>,
    pub installed: Option<bool>,
    pub model: Option<String>,
    pub sort: Option<SearchSortOrder>,
    pub offset: usize,
    /// The maximum number of results, or 0 for no limit.
    pub limit: usize,
}

#[derive(Debug, Clone, Copy, Default, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SearchSortOrder {
    /// By descending score. Without a query: starters, then official sources, then the others, interleaved.
    #[default]
    Best,
    Name,
    Smallest,
}

#[derive(Debug, Serialize, TS)]
pub struct SearchResults {
    pub cards: Vec<CatalogItem>,
    /// The number of matches on all pages.
    pub total: usize,
    /// The match count per category, in descending order. The category filter does not apply to it.
    pub categories: Vec<CategoryCount>,
    pub catalog_size: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct CategoryCount {
    pub name: String,
    pub count: usize,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct CatalogItem {
    pub id: String,
    #[serde(flatten)]
    pub summary: SkillSummary,
    pub source: String,
    pub official: bool,
    pub path: String,
    pub copies: Vec<String>,
    pub installed: bool,
    /// The name under which the skill is installed.
    pub local_name: Option<String>,
}

impl Catalog {
    pub fn search_catalog(&self, request: SearchRequest) -> Result<SearchResults> {
        let catalog = self.load_catalog()?;
        let mut hits = match request.query.trim() {
            "" => catalog.list_all_hits(),
            query => {
                self.merge_semantic_hits(&catalog.segments, query, search::rank_skills(&catalog.list_indexes(), query))
            }
        };
        catalog.filter_hits(&mut hits, &request);
        let categories = catalog.count_categories(&hits);
        if let Some(category) = &request.category {
            hits.retain(|hit| catalog.get_entry(hit).1.summary.category.eq_ignore_ascii_case(category));
        }
        Ok(SearchResults {
            total: hits.len(),
            cards: catalog.build_page(hits, &request),
            categories,
            catalog_size: catalog.segments.iter().map(|segment| segment.entries.len()).sum(),
        })
    }

    /// Fails if `request.source` or `request.category` does not exist, so that a typo is not reported as no match.
    pub fn validate_filters(&self, request: &SearchRequest) -> Result<()> {
        request
            .source
            .as_deref()
            .filter(|name| *name != LIBRARY_SOURCE)
            .map(|name| self.get_source_record(name))
            .transpose()?;
        let Some(requested_category) = &request.category else { return Ok(()) };
        let library = self.library.load_snapshot()?;
        let library_categories = library.records.iter().map(|record| record.summary.category.as_str());
        if category::BUILT_IN_CATEGORIES
            .into_iter()
            .chain(library_categories)
            .any(|name| name.eq_ignore_ascii_case(requested_category))
        {
            return Ok(());
        }
        let error = Error::not_found(format!("There is no category named {requested_category}"));
        Err(error.with_hint(format!("Choose from: {}.", category::BUILT_IN_CATEGORIES.join(", "))))
    }

    pub fn find_similar_skills(&self, reference: SkillReference) -> Result<Vec<CatalogItem>> {
        let task = self.tasks.start_task(format!("skill:{}", reference.skill));
        let resolved = self.resolve_skill(&reference.skill, &task)?;
        let skill = resolved.source_tree.read_skill(&resolved.path, true);
        let catalog = self.load_catalog()?;
        let hits = search::find_similar_skills(&catalog.list_indexes(), &skill);
        let mut items =
            catalog.build_page(hits, &SearchRequest { limit: SIMILAR_SKILL_COUNT + 2, ..SearchRequest::default() });
        items.retain(|item| {
            item.id != resolved.id && (item.local_name.is_none() || item.local_name != resolved.local_name)
        });
        items.truncate(SIMILAR_SKILL_COUNT);
        Ok(items)
    }
}

impl CatalogSnapshot {
    fn list_indexes(&self) -> Vec<&Index> {
        self.segments.iter().map(|segment| &segment.index).collect()
    }

    fn get_entry(&self, hit: &Hit) -> (&Segment, &CatalogEntry) {
        let segment = &self.segments[hit.index];
        (segment, &segment.entries[hit.document])
    }

    fn is_official(&self, segment: &Segment) -> bool {
        self.sources.iter().any(|source| source.official && source.name == segment.source)
    }

    fn list_all_hits(&self) -> Vec<Hit> {
        let hits = self.segments.iter().enumerate().flat_map(|(index, segment)| {
            let score = if segment.link == BUILTIN_SOURCE_SPEC { 2.0 } else { f32::from(self.is_official(segment)) };
            (0..segment.entries.len()).map(move |document| Hit { index, document, score })
        });
        hits.collect()
    }

    fn filter_hits(&self, hits: &mut Vec<Hit>, request: &SearchRequest) {
        let is_segment_selected = |segment: &Segment| {
            request.source.as_ref().is_none_or(|source| source.eq_ignore_ascii_case(&segment.source))
                && request.official.is_none_or(|official| official == self.is_official(segment))
        };
        let selected_segments: Vec<bool> = self.segments.iter().map(|segment| is_segment_selected(segment)).collect();
        // An edited skill has a library entry, which replaces the entry of its source.
        let edited_skills: HashSet<_> =
            self.library.iter_edited_origins().map(|origin| (&origin.source, &origin.path)).collect();
        let hides_edited = !edited_skills.is_empty() && request.source.is_none() && request.official.is_none();
        hits.retain(|hit| {
            let (segment, entry) = self.get_entry(hit);
            selected_segments[hit.index]
                && request
                    .tag
                    .as_ref()
                    .is_none_or(|tag_filter| entry.summary.tags.iter().any(|tag| matches_tag(tag, tag_filter)))
                && entry.summary.model_scope.allows_model(request.model.as_deref())
                && request
                    .installed
                    .is_none_or(|installed| installed == self.find_library_name(segment, entry).is_some())
                && !(hides_edited && edited_skills.contains(&(&segment.source, &entry.path)))
        });
    }

    fn count_categories(&self, hits: &[Hit]) -> Vec<CategoryCount> {
        let mut counts: HashMap<&str, usize> = HashMap::new();
        hits.iter().for_each(|hit| *counts.entry(&self.get_entry(hit).1.summary.category).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(name, count)| (name == category::OTHER, Reverse(count), name));
        counts.into_iter().map(|(name, count)| CategoryCount { name: name.to_owned(), count }).collect()
    }

    fn build_page(&self, mut hits: Vec<Hit>, request: &SearchRequest) -> Vec<CatalogItem> {
        let order = |left: &Hit, right: &Hit| self.compare_hits(left, right, request.sort.unwrap_or_default());
        let end = request.offset.saturating_add(request.limit);
        if request.limit > 0 && end < hits.len() {
            hits.select_nth_unstable_by(end, order);
            hits.truncate(end);
        }
        hits.sort_unstable_by(order);
        hits.iter().skip(request.offset).map(|hit| self.build_item(hit)).collect()
    }

    fn compare_hits(&self, left: &Hit, right: &Hit, sort: SearchSortOrder) -> Ordering {
        let get_summary = |hit| &self.get_entry(hit).1.summary;
        let get_name_bytes = |hit| get_summary(hit).name.bytes().map(|byte| byte.to_ascii_lowercase());
        let primary_order = match sort {
            SearchSortOrder::Best => right.score.total_cmp(&left.score),
            SearchSortOrder::Name => get_name_bytes(left).cmp(get_name_bytes(right)),
            SearchSortOrder::Smallest => get_summary(left).tokens.cmp(&get_summary(right).tokens),
        };
        primary_order.then((left.document, left.index).cmp(&(right.document, right.index)))
    }

    fn find_library_name<'a>(&'a self, segment: &Segment, entry: &'a CatalogEntry) -> Option<&'a str> {
        if segment.source == LIBRARY_SOURCE {
            Some(&entry.summary.name)
        } else {
            self.library.find_local_name(&segment.link, &entry.path, &entry.digest)
        }
    }

    fn build_item(&self, hit: &Hit) -> CatalogItem {
        let (segment, entry) = self.get_entry(hit);
        let local_name = self.find_library_name(segment, entry).map(str::to_owned);
        CatalogItem {
            id: segment.format_id(entry),
            summary: entry.summary.clone(),
            source: segment.source.clone(),
            official: self.is_official(segment),
            path: entry.path.clone(),
            copies: entry.copies.clone(),
            installed: local_name.is_some(),
            local_name,
        }
    }
}

fn matches_tag(tag: &str, tag_filter: &str) -> bool {
    let (namespace, value) = tag.split_once(':').unwrap_or(("", tag));
    tag.eq_ignore_ascii_case(tag_filter)
        || value.eq_ignore_ascii_case(tag_filter)
        || tag_filter.strip_suffix(':').is_some_and(|tag_filter| namespace.eq_ignore_ascii_case(tag_filter))
}
