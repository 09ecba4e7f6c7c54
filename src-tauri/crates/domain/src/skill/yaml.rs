//! Parses YAML into JSON values, with size and depth limits. No other module uses the YAML library.

use std::cell::Cell;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

use crate::limits::{FRONTMATTER_BYTES, FRONTMATTER_DEPTH, FRONTMATTER_VALUES, Limit};

pub enum YamlError {
    OverLimit(Limit),
    /// A syntax error. `line` is 1-based and relative to the parsed text.
    Syntax {
        line: usize,
        reason: String,
    },
}

/// Parses `yaml`. Numbers are returned as their source text, so that version `1.10` does not become `1.1`.
pub fn parse(yaml: &str) -> Result<Value, YamlError> {
    FRONTMATTER_BYTES.check_amount(yaml.len()).map_err(YamlError::OverLimit)?;
    // Check the depth first, because the scanner takes quadratic time on unclosed brackets.
    FRONTMATTER_DEPTH.check_amount(measure_bracket_depth(yaml)).map_err(YamlError::OverLimit)?;
    let (value, has_numbers) = run_pass(yaml, &Value::Null)?;
    if has_numbers { Ok(run_pass(yaml, &value)?.0) } else { Ok(value) }
}

fn measure_bracket_depth(yaml: &str) -> usize {
    let depths = yaml.bytes().scan(0usize, |depth, byte| {
        match byte {
            b'[' | b'{' => *depth += 1,
            b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn run_pass(yaml: &str, shape: &Value) -> Result<(Value, bool), YamlError> {
    let state = ParseState::default();
    match (ValueSeed { state: &state, depth: 0, shape }).deserialize(serde_yaml::Deserializer::from_str(yaml)) {
        Ok(value) => Ok((value, state.has_numbers.get())),
        Err(error) => Err(state.exceeded.get().map(YamlError::OverLimit).unwrap_or_else(|| {
            let message = error.to_string();
            let reason = message.split(" at line ").next().unwrap_or_default().to_owned();
            YamlError::Syntax { line: error.location().map_or(1, |location| location.line()), reason }
        })),
    }
}

#[derive(Default)]
struct ParseState {
    values: Cell<usize>,
    has_numbers: Cell<bool>,
    exceeded: Cell<Option<Limit>>,
}

#[derive(Clone, Copy)]
struct ValueSeed<'a> {
    state: &'a ParseState,
    depth: usize,
    /// The value that the first pass produced at this position.
    shape: &'a Value,
}

impl<'a> ValueSeed<'a> {
    fn make_child(self, shape: &'a Value) -> Self {
        Self { depth: self.depth + 1, shape, ..self }
    }

    fn record_number<E>(self) -> Result<Value, E> {
        self.state.has_numbers.set(true);
        Ok(0.into())
    }
}

impl<'de> DeserializeSeed<'de> for ValueSeed<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.state.values.update(|values| values + 1);
        if let Err(limit) =
            FRONTMATTER_VALUES.check_amount(self.state.values.get()).and(FRONTMATTER_DEPTH.check_amount(self.depth))
        {
            self.state.exceeded.set(Some(limit));
            return Err(de::Error::custom(limit));
        }
        if self.shape.is_number() {
            String::deserialize(deserializer).map(Value::String)
        } else {
            deserializer.deserialize_any(self)
        }
    }
}

impl<'de> Visitor<'de> for ValueSeed<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, _: i64) -> Result<Value, E> {
        self.record_number()
    }

    fn visit_u64<E>(self, _: u64) -> Result<Value, E> {
        self.record_number()
    }

    fn visit_u128<E>(self, _: u128) -> Result<Value, E> {
        self.record_number()
    }

    fn visit_f64<E>(self, _: f64) -> Result<Value, E> {
        self.record_number()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = sequence.next_element_seed(self.make_child(&self.shape[items.len()]))? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut mapping: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = mapping.next_key::<String>()? {
            let value = mapping.next_value_seed(self.make_child(&self.shape[&key]))?;
            fields.insert(key, value);
        }
        Ok(fields.into())
    }

    /// Deserializes a value with a `!tag`, ignoring the tag.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        tagged.variant::<String>()?.1.newtype_variant_seed(self)
    }
}
