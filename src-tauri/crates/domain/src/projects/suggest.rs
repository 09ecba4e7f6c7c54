//! Scores the relevance of a skill to a project's technologies.

use rustc_hash::FxHashMap;

use super::{Technology, list_technologies};

const NAME_WEIGHT: u32 = 12;
const TAG_WEIGHT: u32 = 8;
const FIRST_SENTENCE_WEIGHT: u32 = 6;
/// Later sentences have a low weight, because they often list examples and integrations.
const LATER_SENTENCE_WEIGHT: u32 = 3;
const RELATED_WEIGHT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Relevance {
    pub score: u32,
    /// The id of the best-matching technology.
    pub technology: &'static str,
    /// True if the skill's name, tags or first sentence names a technology of the project.
    pub is_direct: bool,
    pub reason: String,
}

pub struct TechnologyMatcher {
    used: Vec<&'static Technology>,
    /// The terms of all technologies, keyed by their first word.
    terms: FxHashMap<String, Vec<TechnologyTerm>>,
}

struct TechnologyTerm {
    technology: &'static Technology,
    text: &'static str,
    words: Vec<String>,
    strength: Strength,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Strength {
    Exact,
    Ambiguous,
    Related,
}

/// The references to one technology in a skill's metadata.
struct Mention {
    technology: &'static Technology,
    /// The highest weight among the fields that name the technology, or 0 if none does.
    weight: u32,
    related: Vec<&'static str>,
}

impl TechnologyMatcher {
    pub fn new(used: Vec<&'static Technology>) -> Self {
        let mut terms: FxHashMap<String, Vec<TechnologyTerm>> = FxHashMap::default();
        for technology in list_technologies() {
            let lists = [
                (&technology.words, Strength::Exact),
                (&technology.ambiguous, Strength::Ambiguous),
                (&technology.related, Strength::Related),
            ];
            for (text, strength) in lists.into_iter().flat_map(|(list, kind)| list.iter().map(move |text| (text, kind)))
            {
                let words = split_words(text);
                let first = words.first().cloned().unwrap_or_default();
                // Only related terms match in the plural: "reacts" is not React.
                let plural = (strength == Strength::Related && words.len() == 1).then(|| format!("{first}s"));
                for key in plural.into_iter().chain([first]) {
                    terms.entry(key).or_default().push(TechnologyTerm {
                        technology,
                        text,
                        words: words.clone(),
                        strength,
                    });
                }
            }
        }
        Self { used, terms }
    }

    pub fn compute_relevance(&self, name: &str, description: &str, tags: &[String]) -> Option<Relevance> {
        let (first, rest) = description.split_once(". ").unwrap_or((description, ""));
        let mentions = self.find_mentions([
            (name, NAME_WEIGHT),
            (&tags.join(" "), TAG_WEIGHT),
            (first, FIRST_SENTENCE_WEIGHT),
            (rest, LATER_SENTENCE_WEIGHT),
        ]);
        let (mut matching, mut unrelated): (Vec<_>, Vec<_>) =
            mentions.into_iter().partition(|mention| self.used.iter().any(|used| used.id == mention.technology.id));
        unrelated.retain(|mention| mention.weight > 0);
        matching.sort_by_key(|mention| std::cmp::Reverse(mention.compute_score()));
        let best = matching.first()?;
        let is_competing = |other: &Mention| {
            let layer = other.technology.layer;
            self.used.iter().any(|used| used.layer == layer)
                && !matching.iter().any(|mention| mention.weight > 0 && mention.technology.layer == layer)
        };
        if unrelated.iter().any(|other| best.weight == 0 || other.weight == NAME_WEIGHT || is_competing(other)) {
            return None;
        }
        let names: Vec<_> =
            matching.iter().filter(|mention| mention.weight > 0).map(|mention| &*mention.technology.name).collect();
        let is_direct = best.weight > LATER_SENTENCE_WEIGHT;
        let reason = match names.as_slice() {
            [] => format!("Mentions {}, related to {}", best.related.join(", "), best.technology.name),
            names if !is_direct => format!("Mentions {}", names.join(", ")),
            names => format!("This project uses {}", names.join(", ")),
        };
        // Each technology that the project does not use lowers the score.
        let others = matching[1..].iter().map(|mention| mention.weight / 3).sum::<u32>();
        let score = (best.compute_score() + others).saturating_sub(unrelated.len() as u32).max(RELATED_WEIGHT);
        Some(Relevance { score, technology: &best.technology.id, is_direct, reason })
    }

    fn find_mentions(&self, fields: [(&str, u32); 4]) -> Vec<Mention> {
        let mut hits = Vec::new();
        for (text, weight) in fields {
            let words = split_words(text);
            for (position, word) in words.iter().enumerate() {
                let terms = self.terms.get(word).into_iter().flatten();
                hits.extend(
                    terms.filter(|term| words[position + 1..].starts_with(&term.words[1..])).map(|term| (term, weight)),
                );
            }
        }
        hits.sort_by_key(|(term, _)| (&term.technology.id, term.text));
        let groups = hits.chunk_by(|(left, _), (right, _)| left.technology.id == right.technology.id);
        let mention = |group: &[(&TechnologyTerm, u32)]| {
            let with_strength = |strength| group.iter().filter(move |(term, _)| term.strength == strength);
            let mut related: Vec<_> = with_strength(Strength::Related).map(|(term, _)| term.text).collect();
            related.dedup();
            let is_confirmed = !related.is_empty() || with_strength(Strength::Exact).next().is_some();
            let direct =
                with_strength(Strength::Exact).chain(with_strength(Strength::Ambiguous).filter(|_| is_confirmed));
            let weight = direct.map(|(_, weight)| *weight).max().unwrap_or(0);
            Mention { technology: group[0].0.technology, weight, related }
        };
        groups.map(mention).filter(|mention| mention.compute_score() > 0).collect()
    }
}

impl Mention {
    fn compute_score(&self) -> u32 {
        self.weight + RELATED_WEIGHT * self.related.len() as u32
    }
}

fn split_words(text: &str) -> Vec<String> {
    let words = text.split(|ch: char| !ch.is_alphanumeric() && ch != '#');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}
