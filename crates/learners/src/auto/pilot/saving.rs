//! What is saved of the pilot.

use std::collections::BTreeMap;

use polytopes::Polytope;
use serde::{Deserialize, Serialize};

use super::Pilot;
use crate::ada_hedge::{PerMember, Standings};
use crate::auto::hindsight::HindsightState;
use crate::auto::weighing::UsualSpread;
use crate::forecast::Follower;
use crate::save::ensure;
use crate::{Error, LoadError, Save, State};

#[derive(Serialize, Deserialize)]
pub(crate) struct PilotState {
    hindsight: HindsightState,
    members: BTreeMap<String, MemberState>,
    gaps: f64,
    spread: UsualSpread,
    /// Whether every member has a forecaster of its own, and whether they have seen a round.
    #[serde(default)]
    is_loose: bool,
    #[serde(default)]
    has_played: bool,
}

#[derive(Serialize, Deserialize)]
struct MemberState {
    lag: f64,
    forecaster: Option<State>,
}

impl Pilot {
    pub(crate) fn state(&self) -> Result<PilotState, Error> {
        let Standings { lags, gaps } = self.weighing.standings();
        let mut members = BTreeMap::new();
        for (k, name) in self.names().into_iter().enumerate() {
            let follower = k.checked_sub(self.borrowed).map(|k| &self.followers[k]);
            let forecaster = follower.map(Follower::state).transpose()?;
            members.insert(name, MemberState { lag: lags[k], forecaster });
        }
        Ok(PilotState {
            hindsight: self.hindsight.state(),
            members,
            gaps,
            spread: self.weighing.spread(),
            is_loose: self.is_loose(),
            has_played: self.has_played,
        })
    }

    pub(crate) fn load(
        &mut self,
        polytope: &impl Polytope,
        state: PilotState,
    ) -> Result<(), Error> {
        if state.is_loose {
            self.loosen()?;
        }
        let names = self.names();
        let mut sorted_names: Vec<&String> = names.iter().collect();
        sorted_names.sort();
        LoadError::unless_same("members", &state.members.keys().collect(), &sorted_names)?;

        for (follower, name) in self.followers.iter_mut().zip(&names[self.borrowed..]) {
            match &state.members[name].forecaster {
                Some(saved) => follower.load(saved)?,
                // JSON cannot tell a state that is `null` from none.
                None => follower.load(&State::of(&())?)?,
            }
        }
        let lags: PerMember = names.iter().map(|name| state.members[name].lag).collect();
        ensure("the members' losses", lags.iter().sum::<f64>().is_finite())?;
        self.weighing.load(Standings { lags, gaps: state.gaps }, state.spread)?;
        self.hindsight.load(polytope, state.hindsight)?;
        self.has_played = (state.is_loose && state.has_played) || self.hindsight.rounds() > 0;
        Ok(())
    }
}
