//! Turning a lead into an expected score, for the games' estimates.

/// Rises smoothly from 0 to 1 with `lead`: 0.5 when level, and 0.75 at a lead of 1.
pub(crate) fn expected_score(lead: f32) -> f32 {
    0.5 + 0.5 * lead / (1.0 + lead.abs())
}
