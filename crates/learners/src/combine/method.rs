//! The ways to combine that can be asked for by name.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// How a [`Combiner`](super::Combiner) weighs its forecasters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// `auto`: six rules with different memories, weighed by MLpol, with a watch and a guard.
    #[default]
    Auto,
    /// `mlpol`: polynomial weights, the default of the R package opera.
    MlPol,
    /// `boa`: Bernstein online aggregation.
    Boa,
    /// `average`: equal weights.
    Average,
    /// `ons`: the online Newton step, for at most 2,000 forecasters.
    Ons,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 5] = [Self::Auto, Self::MlPol, Self::Boa, Self::Average, Self::Ons];

    /// The name as users write it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::MlPol => "mlpol",
            Self::Boa => "boa",
            Self::Average => "average",
            Self::Ons => "ons",
        }
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|method| method.as_str().eq_ignore_ascii_case(word));
        found.ok_or_else(|| {
            Error::custom(format!(
                "{word:?} is not one of: {}",
                Self::ALL.map(Self::as_str).join(", ")
            ))
        })
    }
}
