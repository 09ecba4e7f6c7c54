//! Tests of the conflict detector's public API.

mod contradictions;
mod decisions;
mod declared;
mod informal_phrasing;
mod properties;
mod same_purpose;
mod starters;
mod subjects;
mod support;
