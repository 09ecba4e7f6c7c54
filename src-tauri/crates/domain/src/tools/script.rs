//! Parses skills that are declared in the comments of a `skills.sh` file, without executing it.

use crate::skill::Skill;

pub const SCRIPT_FILE: &str = "skills.sh";

/// Returns a skill and a line number for each `# Skill: Name` line in `text`. The comments directly below it are the
/// description, and the lines up to the next declaration are the body.
pub fn parse_script_skills(text: &str) -> Vec<(Skill, usize)> {
    let lines: Vec<_> = text.lines().collect();
    let starts: Vec<_> = lines
        .iter()
        .enumerate()
        .filter_map(|(index, line)| Some((index, parse_labeled_comment(line, "skill")?)))
        .collect();
    let ends = starts.iter().skip(1).map(|(index, _)| *index).chain([lines.len()]);
    let parse_section = |(&(start, name), end): (&(usize, &str), usize)| {
        let section = &lines[start + 1..end];
        let comments =
            section.iter().map_while(|line| parse_labeled_comment(line, "description").or_else(|| parse_comment(line)));
        let comments: Vec<_> = comments.filter(|comment| comment.contains(char::is_alphanumeric)).collect();
        let description = if comments.is_empty() { name.to_owned() } else { comments.join(" ") };
        let fields = serde_json::json!({ "name": name, "description": description });
        let file = format!("---\n{fields}\n---\n{}\n", section.join("\n").trim());
        (Skill::parse(name, file.as_bytes(), None), start + 1)
    };
    starts.iter().zip(ends).map(parse_section).collect()
}

fn parse_comment(line: &str) -> Option<&str> {
    Some(line.trim().strip_prefix('#')?.trim_start_matches('#').trim())
}

fn parse_labeled_comment<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let (key, value) = parse_comment(line)?.split_once(':')?;
    Some(value.trim()).filter(|value| key.trim().eq_ignore_ascii_case(label) && !value.is_empty())
}
