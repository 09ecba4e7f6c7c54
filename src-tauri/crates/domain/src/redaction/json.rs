//! Redacts serialized JSON. Only strings that may contain a secret are decoded, and the result is valid JSON.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::{Deserializer, Value, json};

use super::Redactor;
use super::connections::ConnectionPass;
use super::detection::PREFILTER;
use crate::skill::SKILL_FILE;

type RedactField = fn(&mut Redactor, &mut Value);

/// The fields that are redacted as structures, each as a key with the start of its value.
const STRUCTURED_FIELDS: [(&str, RedactField); 3] = [
    (r#""frontmatter":""#, Redactor::redact_frontmatter),
    (r#""connections":[{"#, |redactor, value| ConnectionPass::new(redactor).redact_servers(value)),
    (r#""spans":[{"#, Redactor::redact_spans),
];

impl Redactor {
    pub fn redact_json(&mut self, value: &mut Value) {
        if let Cow::Owned(redacted) = self.redact_serialized_json(&value.to_string()) {
            *value = serde_json::from_str(&redacted).unwrap_or_default();
        }
    }

    /// `json` is the compact output of `serde_json`. It is returned borrowed if it contains no secret.
    pub fn redact_serialized_json<'a>(&mut self, json: &'a str) -> Cow<'a, str> {
        let mut json = Cow::Borrowed(json);
        for (prefix, redact_field) in STRUCTURED_FIELDS {
            let key_length = prefix.find(':').unwrap_or_default() + 1;
            let (mut edits, mut end) = (Vec::new(), 0);
            for start in memchr::memmem::find_iter(json.as_bytes(), prefix).map(|start| start + key_length) {
                let mut values = Deserializer::from_str(&json[start..]).into_iter::<Value>();
                if start >= end
                    && let Some(Ok(original)) = values.next()
                {
                    let mut redacted = original.clone();
                    redact_field(self, &mut redacted);
                    end = start + values.byte_offset();
                    edits.extend((redacted != original).then(|| (start..end, redacted.to_string())));
                }
            }
            json = replace_ranges(json, edits);
        }
        let known_count = self.known_secrets.count_values();
        let mut offsets: Vec<_> = PREFILTER.find_iter(&json).map(|candidate| candidate.start()).collect();
        offsets.extend(self.known_secrets.find_matches(&json).map(|secret| secret.range.start));
        json = self.redact_strings(json, offsets);
        if self.known_secrets.count_values() > known_count {
            let offsets = self.known_secrets.find_matches(&json).map(|secret| secret.range.start).collect();
            json = self.redact_strings(json, offsets);
        }
        json
    }

    /// Redacts each string value that contains one of `offsets`.
    fn redact_strings<'a>(&mut self, json: Cow<'a, str>, mut offsets: Vec<usize>) -> Cow<'a, str> {
        offsets.sort_unstable();
        let (mut edits, mut end) = (Vec::new(), 0);
        for offset in offsets {
            if offset < end {
                continue;
            }
            let Some(range) = find_enclosing_string(json.as_bytes(), offset) else { continue };
            end = range.end - 1;
            // An offset in a number gives the range between two strings, which starts with a delimiter.
            let is_value = json[range.end..].chars().next().is_none_or(|next| ",]}".contains(next))
                && json[..range.start].chars().next_back().is_none_or(|previous| ":,[".contains(previous));
            if is_value && let Ok(text) = serde_json::from_str::<String>(&json[range.clone()]) {
                let redacted = self.redact_text(&text);
                edits.extend((redacted != text).then(|| (range, Value::from(redacted).to_string())));
            }
        }
        replace_ranges(json, edits)
    }

    fn redact_frontmatter(&mut self, frontmatter: &mut Value) {
        *frontmatter = self.redact_file(SKILL_FILE, frontmatter.as_str().unwrap_or_default()).into();
    }

    /// Joins the spans of a quoted line that contains a secret, since a span may end inside the secret.
    fn redact_spans(&mut self, spans: &mut Value) {
        let line: String = spans.as_array().into_iter().flatten().filter_map(|span| span["text"].as_str()).collect();
        let redacted = self.redact_text(&line);
        if redacted != line {
            *spans = json!([{"text": redacted, "marked": false}]);
        }
    }
}

/// Returns the range from the last unescaped quote before `offset` through the next one.
fn find_enclosing_string(json: &[u8], offset: usize) -> Option<Range<usize>> {
    let is_unescaped = |index: &usize| json[..*index].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0;
    let start = memchr::memrchr_iter(b'"', &json[..offset]).find(is_unescaped)?;
    let end = memchr::memchr_iter(b'"', &json[offset..]).map(|index| offset + index).find(is_unescaped)?;
    Some(start..end + 1)
}

fn replace_ranges(json: Cow<'_, str>, edits: Vec<(Range<usize>, String)>) -> Cow<'_, str> {
    if edits.is_empty() {
        return json;
    }
    let (mut replaced, mut offset) = (String::with_capacity(json.len()), 0);
    for (range, replacement) in edits {
        replaced.extend([&json[offset..range.start], &replacement]);
        offset = range.end;
    }
    Cow::Owned(replaced + &json[offset..])
}
