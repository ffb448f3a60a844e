//! How a [`Decision`] is written and read.
//!
//! Format 2 has the six fields of format 1, and then `draw` and `terms`. A binary format names no fields and
//! cannot tell where a record ends, so a bit above the mark says that those follow.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Decision;
use crate::change::Terms;
use crate::decision::{Draw, Few};

const HAS_DRAW: u64 = 1 << 52;
const FIELDS: &[&str] =
    &["components", "probabilities", "mark", "round", "divisors", "notes", "draw", "terms"];

#[derive(Deserialize)]
struct Written {
    components: Few<usize>,
    probabilities: Option<Few<f64>>,
    mark: u64,
    round: u64,
    divisors: Option<Vec<f64>>,
    /// Empty since format 2.
    notes: Vec<f64>,
    draw: Option<Box<Draw>>,
    terms: Option<Box<Terms>>,
}

impl From<Written> for Decision {
    fn from(written: Written) -> Self {
        let Written { components, probabilities, mark, round, divisors, notes, draw, terms } =
            written;
        let draw = if notes.is_empty() { draw } else { Some(Box::new(Draw::Format1(notes))) };
        Self { components, probabilities, mark: mark & !HAS_DRAW, round, divisors, draw, terms }
    }
}

impl Serialize for Decision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_struct("Decision", FIELDS.len())?;
        record.serialize_field("components", &self.components)?;
        record.serialize_field("probabilities", &self.probabilities)?;
        record.serialize_field("mark", &(self.mark | HAS_DRAW))?;
        record.serialize_field("round", &self.round)?;
        record.serialize_field("divisors", &self.divisors)?;
        record.serialize_field("notes", &Vec::<f64>::new())?;
        record.serialize_field("draw", &self.draw)?;
        record.serialize_field("terms", &self.terms)?;
        record.end()
    }
}

impl<'de> Deserialize<'de> for Decision {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(deserializer.deserialize_struct("Decision", FIELDS, EitherFormat)?.into())
    }
}

struct EitherFormat;

impl<'de> Visitor<'de> for EitherFormat {
    type Value = Written;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a decision")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Written, A::Error> {
        Written::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Written, A::Error> {
        let mut written = Written {
            components: next(&mut fields)?,
            probabilities: next(&mut fields)?,
            mark: next(&mut fields)?,
            round: next(&mut fields)?,
            divisors: next(&mut fields)?,
            notes: next(&mut fields)?,
            draw: None,
            terms: None,
        };
        if written.mark & HAS_DRAW != 0 {
            written.draw = next(&mut fields)?;
            written.terms = next(&mut fields)?;
        }
        Ok(written)
    }
}

fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(fields: &mut A) -> Result<T, A::Error> {
    fields.next_element()?.ok_or_else(|| A::Error::custom("a decision ends too soon"))
}
