//! Runs all conflict checks on a stack and caches the per-skill analysis.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::budget::{self, Budget};
use super::finding::{Conflict, ConflictLevel};
use super::profile::{Participant, Profile};
use super::similarity::{TermCache, detect_same_purpose};
use super::subjects::SubjectTable;
use super::{contradiction, declared};
use crate::skill::Skill;
use crate::stack::{PERSONA, Stack};

/// When the cache exceeds either limit, profiles that the current stack does not use are evicted.
const MAX_CACHE_ENTRIES: usize = 1_000;
const MAX_CACHE_BYTES: usize = 32 << 20;
/// Further contradictions that quote the same line are downgraded to notes.
const MAX_WARNINGS_PER_LINE: usize = 2;

pub struct Detector {
    table: SubjectTable,
    /// Profiles, keyed by a hash of the skill's name, its text and whether it is the persona.
    cache: Mutex<FxHashMap<u64, Arc<CachedProfile>>>,
}

struct CachedProfile {
    skill: Arc<Skill>,
    profile: Profile,
}

impl Detector {
    /// Creates a detector. `user_subjects` is the content of `subjects.toml`; a parse error includes its line number.
    pub fn new(user_subjects: Option<&str>) -> Result<Self, String> {
        Ok(Self { table: SubjectTable::new(user_subjects)?, cache: Mutex::default() })
    }

    /// Returns the conflicts in `stack`, sorted by descending severity.
    pub fn find_conflicts(&self, stack: &Stack, budget: &Budget) -> Vec<Conflict> {
        let mut persona = Skill::default();
        persona.text.clone_from(&stack.persona);
        let persona = Arc::new(persona);
        let mut members = vec![(PERSONA, "", &persona)];
        members
            .extend(stack.iter_active().map(|stacked| (stacked.name.as_str(), stacked.path.as_str(), &stacked.skill)));
        let profiles = self.load_profiles(members.iter().map(|(.., skill)| *skill));
        let participants: Vec<_> = std::iter::zip(&members, &profiles)
            .map(|((name, path, skill), cached)| Participant { name, path, skill, profile: &cached.profile })
            .collect();

        let (mut contradictions, mut conflicts) = (Vec::new(), Vec::new());
        for (index, left) in participants.iter().enumerate() {
            for right in &participants[index + 1..] {
                contradictions.extend(contradiction::detect_contradictions(&self.table, stack, left, right));
                conflicts.extend((index > 0).then(|| detect_same_purpose(&self.table.scopes, left, right)).flatten());
            }
        }
        contradictions.sort_by_key(|(weight, _)| Reverse(*weight));
        conflicts.extend(downgrade_repeats(contradictions.into_iter().map(|(_, conflict)| conflict)));
        conflicts.extend(declared::detect_duplicate_tools(stack));
        conflicts.extend(declared::detect_missing_calls(stack));
        conflicts.extend(declared::detect_model_mismatches(stack));
        let categories = participants[1..].iter().map(|skill| (skill.name, skill.profile.category.as_str()));
        conflicts.extend(declared::detect_scope_overlap(categories));
        conflicts.extend(budget::detect_overruns(stack, budget));
        conflicts.sort_by_key(|conflict| (conflict.level, conflict.kind));
        conflicts
    }

    /// Returns the cached or newly computed profile of each of `skills`, the first of which must be the persona.
    fn load_profiles<'a>(&self, skills: impl Iterator<Item = &'a Arc<Skill>>) -> Vec<Arc<CachedProfile>> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let mut terms = TermCache::default();
        let mut profiles = Vec::new();
        for skill in skills {
            let is_persona = profiles.is_empty();
            let key = FxBuildHasher.hash_one((is_persona, &skill.name, &skill.text));
            let cached =
                cache.get(&key).filter(|cached| Arc::ptr_eq(&cached.skill, skill) || cached.skill == *skill).cloned();
            let entry = cached.unwrap_or_else(|| {
                let profile = Profile::from_skill(skill, is_persona, &self.table, &mut terms);
                Arc::new(CachedProfile { skill: Arc::clone(skill), profile })
            });
            cache.insert(key, Arc::clone(&entry));
            profiles.push(entry);
        }
        let bytes: usize = cache.values().map(|cached| cached.skill.text.len()).sum();
        if cache.len() > MAX_CACHE_ENTRIES || bytes > MAX_CACHE_BYTES {
            cache.retain(|_, cached| Arc::strong_count(cached) > 1);
        }
        profiles
    }
}

fn downgrade_repeats(contradictions: impl Iterator<Item = Conflict>) -> impl Iterator<Item = Conflict> {
    let mut counts: FxHashMap<(String, String, usize), usize> = FxHashMap::default();
    contradictions.map(move |mut conflict| {
        for quote in conflict.evidence.iter().take(2) {
            let count = counts.entry((conflict.subject.clone(), quote.skill.clone(), quote.line)).or_default();
            *count += 1;
            if *count > MAX_WARNINGS_PER_LINE {
                conflict.level = ConflictLevel::Note;
            }
        }
        conflict
    })
}
