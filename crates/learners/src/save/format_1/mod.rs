//! Turns saved state and decisions of format 1 into those of format 2. Nothing else knows format 1.
//!
//! It writes JSON rather than the learners' types, so that they keep their fields to themselves. The
//! result then passes the same checks as any state of format 2.

mod fields;

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use self::fields::Fields;
use super::{Identity, LogWeight, State};
use crate::backlog::Backlog;
use crate::{Error, Snapshot};

/// The members of full-information `auto` that it still has, with their old numbers.
const KEPT_MEMBERS: [(&str, usize); 4] =
    [("last round", 1), ("average over 4 rounds", 3), ("average over 64 rounds", 5), ("mean", 7)];

/// The averages of semi-bandit `auto` by their old numbers: 4 is the mean, and 3 and 1 have the rates 0.05
/// and 0.3. They come in this order, as long as the component was seen that often.
const REPLAYED_MEMBERS: [usize; 12] = [4, 4, 4, 4, 4, 4, 4, 4, 3, 3, 3, 1];

pub(super) fn migrate(fields: &BTreeMap<String, String>) -> Result<State, Error> {
    State::of(&part(&Fields::new(fields))?)
}

/// The snapshot in the notes of a `Delayed` decision. They began with the d marginals, which are all
/// that the guarantee needs.
pub(crate) fn snapshot(notes: &[f64], d: usize) -> Snapshot {
    Snapshot::Marginals(notes.iter().copied().take(d).collect())
}

fn part(fields: &Fields<'_>) -> Result<Value, Error> {
    let Some(learner) = fields.get("learner") else { return unnamed(fields) };
    match learner {
        "auto" => auto(fields),
        "leader" => leader(fields),
        "rewards" => Ok(labeled(Identity::of_wrapper("rewards"), part(&fields.part("losses"))?)),
        #[cfg(feature = "matrices")]
        "online-pca" => pca(fields),
        "exp2" => {
            let mut learned = totals_and_tuner(fields)?;
            learned["counts"] = counts(fields)?;
            Ok(labeled(fields.identity()?, learned))
        }
        _ if fields.get("observed").is_some() => semi_bandit(fields, learner),
        _ if learner.starts_with("mirror descent") => mirror_descent(fields),
        _ if learner == "expanded-hedge" || learner.starts_with("perturbed-leader") => {
            let mut learned = totals_and_tuner(fields)?;
            learned["backlog"] = json!(Backlog::default());
            Ok(labeled(fields.identity()?, learned))
        }
        _ => as_text(fields),
    }
}

/// The parts that had no name are told apart by their fields.
fn unnamed(fields: &Fields<'_>) -> Result<Value, Error> {
    match fields.names()[..] {
        // `arena::Run`.
        ["learner", "loss", "rounds", "seed"] => Ok(json!({
            "learner": part(&fields.part("learner"))?,
            "seed": fields.count("seed")?,
            "tally": {
                "rounds": fields.count("rounds")?,
                "loss": {"offset": 0.0, "rest": fields.number("loss")?},
            },
        })),
        // `arena::Hindsight`.
        ["rounds", "structure", "totals"] => Ok(json!({
            "structure": fields.structure()?,
            "rounds": fields.count("rounds")?,
            "offset": 0.0,
            "totals": fields.numbers("totals")?,
        })),
        // The command's `pca`.
        ["loss", "online-pca"] => Ok(json!({
            "online-pca": part(&fields.part("online-pca"))?,
            "loss": fields.number("loss")?,
        })),
        _ if fields.get("members").is_some() => ensemble(fields),
        _ => as_text(fields),
    }
}

/// A collection of parts, or a type of the user's own. Its own fields stay text.
fn as_text(fields: &Fields<'_>) -> Result<Value, Error> {
    let mut record = Map::new();
    for name in fields.names() {
        let value = match fields.get(name) {
            Some(text) => text.into(),
            None => part(&fields.part(name))?,
        };
        record.insert(name.into(), value);
    }
    Ok(record.into())
}

fn labeled(identity: Identity, learned: Value) -> Value {
    json!({"identity": identity, "learned": learned})
}

fn tuner(fields: &Fields<'_>) -> Result<Value, Error> {
    Ok(json!({
        "rounds": fields.count("rounds")?,
        "gaps": fields.number("gaps")?,
        "size": fields.number("size")?,
        "norm": fields.number("norm")?,
        "step": fields.number("step")?,
        "next_step": fields.number("next step")?,
    }))
}

fn totals_and_tuner(fields: &Fields<'_>) -> Result<Value, Error> {
    Ok(json!({"tuner": tuner(fields)?, "totals": fields.numbers("totals")?}))
}

fn mirror_descent(fields: &Fields<'_>) -> Result<Value, Error> {
    let position = match fields.get("totals") {
        Some(_) => json!({"Totals": fields.numbers("totals")?}),
        None => {
            let dual: Vec<f64> = fields.list("dual")?;
            dual.iter().all(|&dual| dual < f64::INFINITY).ok_or(fields.unreadable("dual"))?;
            let dual: Vec<LogWeight> = dual.into_iter().map(LogWeight).collect();
            json!({"Point": {"weights": fields.numbers("weights")?, "dual": dual}})
        }
    };
    let learned = json!({
        "tuner": tuner(fields)?,
        "position": position,
        "weights_on_set": fields.get("point").map(|_| fields.numbers("point")).transpose()?,
        "backlog": Backlog::default(),
    });
    Ok(labeled(fields.identity()?, learned))
}

/// Its span follows from the number of `rounds`.
fn moving_average(leader: &Fields<'_>, rounds: u64) -> Result<Value, Error> {
    let discount = leader.text("settings")?.strip_prefix("discount ");
    let discount = discount.and_then(|text| text.parse::<f64>().ok());
    let discount = discount.ok_or_else(|| leader.unreadable("settings"))?;
    let rounds = rounds as f64;
    let span =
        if discount < 1.0 { (1.0 - discount.powf(rounds)) / (1.0 - discount) } else { rounds };
    let span = if rounds > 0.0 { span.max(1.0) } else { 0.0 };
    Ok(
        json!({"discount": discount, "sums": leader.numbers("totals")?, "span": span, "own_spans": []}),
    )
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

fn leader(fields: &Fields<'_>) -> Result<Value, Error> {
    let size = largest(&fields.numbers("totals")?);
    // Its rounds were not counted. Only a new component's first guess depends on them.
    let learned = json!({"forecaster": moving_average(fields, 1)?, "size": size});
    Ok(labeled(fields.bare_identity()?, learned))
}

fn member<'a>(fields: &Fields<'a>, number: usize) -> Fields<'a> {
    fields.part(&format!("member {number}"))
}

/// Each member's total loss in the weighing.
fn member_totals(fields: &Fields<'_>) -> Result<Vec<f64>, Error> {
    let totals = fields.part("shares").numbers("totals")?;
    (totals.len() as u64 == fields.count("members")?).ok_or(fields.unreadable("members"))?;
    Ok(totals)
}

fn ensemble(fields: &Fields<'_>) -> Result<Value, Error> {
    let lags = member_totals(fields)?;
    let members = (0..lags.len()).map(|number| part(&member(fields, number)));
    let learned = json!({
        "members": members.collect::<Result<Vec<_>, _>>()?,
        "weighing": {"lags": lags, "gaps": fields.part("shares").number("gaps")?},
        "backlog": Backlog::default(),
    });
    Ok(labeled(Identity::of_wrapper("ensemble"), learned))
}

/// The watch of a learner whose regret so far is not known, and so starts again from 0.
fn new_watch(guard_is_awake: bool) -> Value {
    let duty = json!({"regret_before": 0.0, "referee": {"lags": [0.0, 0.0], "gaps": 0.0}});
    json!({"regret": 0.0, "norm": 0.0, "duty": guard_is_awake.then_some(duty)})
}

/// The averages and their standing carry over to the pilot. The old bound was the weighing's plus the
/// guard's, and it still covers the old rounds.
fn auto(fields: &Fields<'_>) -> Result<Value, Error> {
    let guard = member(fields, 0);
    let identity = Identity { learner: "auto".into(), form: None, ..guard.identity()? };
    let shares = fields.part("shares");
    let gaps = shares.number("gaps")?;
    let lags = member_totals(fields)?;

    let rounds = shares.count("rounds")?;
    let mut members = Map::new();
    for (name, number) in KEPT_MEMBERS {
        let lag = lags.get(number).ok_or(fields.unreadable("members"))?;
        let is_average = name.starts_with("average");
        let forecaster =
            is_average.then(|| moving_average(&member(fields, number), rounds)).transpose()?;
        members.insert(name.into(), json!({"lag": lag, "forecaster": forecaster}));
    }
    let has_played = rounds > 0;
    let totals = member(fields, 7).numbers("totals")?;
    let last_losses = member(fields, 1).numbers("totals")?;
    let hindsight = json!({
        "size": largest(&totals),
        "rounds": rounds,
        "totals": totals,
        "last_round": has_played.then(|| json!({"Losses": last_losses})),
    });
    let mean_spread = shares.number("size")? / rounds.max(1) as f64;
    let spread = json!({"mean": mean_spread, "count": if mean_spread > 0.0 { 2 } else { 0 }});

    let tracks = identity.tracking.is_some();
    let learned = json!({
        "pilot": {"hindsight": hindsight, "members": members, "gaps": gaps, "spread": spread},
        "watch": new_watch(tracks),
        "guard": (has_played || tracks).then(|| mirror_descent(&guard)).transpose()?,
        "backlog": Backlog::default(),
        "earlier_bound": has_played.then_some(2.0 * gaps),
    });
    Ok(labeled(identity, learned))
}

#[cfg(feature = "matrices")]
fn pca(fields: &Fields<'_>) -> Result<Value, Error> {
    let moments = fields.numbers("moments")?;
    let n = moments.len().isqrt();
    (n > 0 && n * n == moments.len()).ok_or(fields.unreadable("moments"))?;
    let spectrum = bregman::Spectrum::of(&bregman::nalgebra::DMatrix::from_vec(n, n, moments))?;
    let eigenvalues = spectrum.values();
    super::ensure("the vectors' sum", eigenvalues[0] >= -1e-6 * eigenvalues[n - 1])?;
    let mut generators: Vec<Vec<f64>> = Vec::new();
    for (vector, value) in spectrum.vectors().column_iter().zip(eigenvalues) {
        generators.push(vector.iter().map(|entry| entry * value.max(0.0).sqrt()).collect());
    }
    let learned = json!({
        "rounds": fields.count("rounds")?,
        "generators": generators,
        "watch": new_watch(false),
        "guard_gaps": 0.0,
        "earlier_bound": 2.0 * fields.number("gaps")?,
        "backlog": Backlog::default(),
    });
    Ok(labeled(fields.bare_identity()?, learned))
}

fn counts(fields: &Fields<'_>) -> Result<Value, Error> {
    Ok(json!({
        "settled": fields.count("observed")?,
        "open": 0,
        "fresh": 0,
        "late": fields.count("late")?,
        "blurred": 0,
        "clamped": fields.count("clamped")?,
    }))
}

fn estimate_descent(fields: &Fields<'_>) -> Result<Value, Error> {
    let mut learned = totals_and_tuner(fields)?;
    learned["base"] = json!(fields.get("base").map(|_| fields.number("base")).transpose()?);
    Ok(learned)
}

fn recall(fields: &Fields<'_>) -> Result<Value, Error> {
    Ok(json!({"guesses": fields.numbers("guesses")?, "counts": fields.numbers("counts")?}))
}

fn semi_bandit(fields: &Fields<'_>, learner: &str) -> Result<Value, Error> {
    let strategy = match learner {
        "semi-bandit auto" => semi_bandit_auto(fields)?,
        "semi-bandit leader" => recall(fields)?,
        "resampled leader" => totals_and_tuner(fields)?,
        _ => {
            let drift = (fields.count("late")? == 0).then_some(0.0);
            json!({"descent": estimate_descent(fields)?, "drift": drift})
        }
    };
    let learned = json!({"counts": counts(fields)?, "seen": null, "strategy": strategy});
    Ok(labeled(fields.identity()?, learned))
}

/// The new pilot is shown each component's old averages, as if they were losses. The old rounds count at
/// their worst, and the guard starts anew.
fn semi_bandit_auto(fields: &Fields<'_>) -> Result<Value, Error> {
    let counts = member(fields, 1).numbers("counts")?;
    let mut replay = Vec::new();
    for (seen_before, number) in REPLAYED_MEMBERS.into_iter().enumerate() {
        let guesses = member(fields, number).numbers("guesses")?;
        (guesses.len() == counts.len()).ok_or(fields.unreadable("members"))?;
        let components: Vec<usize> =
            (0..counts.len()).filter(|&i| counts[i] > seen_before as f64).collect();
        let losses: Vec<f64> = components.iter().map(|&i| guesses[i]).collect();
        replay.push(json!({"components": components, "losses": losses}));
    }
    let rounds = fields.count("observed")?;
    let pilot = json!({"name": "Kalman filters", "replay": replay, "favorite": (rounds > 0).then_some(0), "decisions": rounds});
    Ok(json!({"pilot": pilot, "earlier_rounds": rounds}))
}
