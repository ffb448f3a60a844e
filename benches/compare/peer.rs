//! What was measured of another implementation.

#[derive(serde::Deserialize)]
pub struct Peer {
    pub name: String,
    /// One published call, and not a few lines over published kernels.
    pub library: bool,
    /// None if its answer was not ours, or not accurate enough.
    pub seconds: Option<f64>,
}

/// The callers of these have checked the peer's answers.
impl Peer {
    pub fn library(name: &str, seconds: f64) -> Self {
        Self { name: name.into(), library: true, seconds: Some(seconds) }
    }

    pub fn recipe(name: &str, seconds: f64) -> Self {
        Self { name: name.into(), library: false, seconds: Some(seconds) }
    }
}
