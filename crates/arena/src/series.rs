//! A combiner with its history, from which follows how it compares with fixed mixtures.

use std::collections::{BTreeMap, HashMap, VecDeque};

use learners::combine::{Combiner, best_mixture};
use learners::polytopes::fingerprint;
use learners::{Error, Guarantee, LoadError, Save, State};
use serde::{Deserialize, Serialize};

/// One series of forecasts and outcomes, replayed through a [`Combiner`]. It keeps every row.
pub struct Series {
    combiner: Combiner,
    delay: usize,
    history: History,
    /// The rows that an earlier run left without an outcome, by the fingerprint of their forecasts.
    unfinished: HashMap<u64, VecDeque<usize>>,
}

#[derive(Default, Serialize, Deserialize)]
struct History {
    /// The n-th is the combiner's round n.
    rows: Vec<Row>,
    /// The rows whose outcomes are known, but are still held back.
    held_back: BTreeMap<usize, f64>,
}

#[derive(Serialize, Deserialize)]
struct Row {
    /// As they were used, with the average of the others for a missing one.
    forecasts: Vec<f64>,
    prediction: f64,
    outcome: Option<f64>,
    /// That of the forecasts as they were given, if the outcome did not come with them.
    fingerprint: Option<u64>,
}

/// The loss of each round that has an outcome.
#[derive(Clone, Debug)]
pub struct Scores {
    /// That of the combiner.
    pub combination: Vec<f64>,
    /// That of equal weights.
    pub average: Vec<f64>,
    /// That of the best single forecaster.
    pub forecaster: Vec<f64>,
    /// Which one that is.
    pub best_forecaster: usize,
    /// That of the best fixed mixture.
    pub mixture: Vec<f64>,
    /// That mixture's weights.
    pub best_weights: Vec<f64>,
    /// The limit on the combiner's total less that mixture's.
    pub guarantee: Guarantee,
}

impl Series {
    /// The `combiner` must be new. It learns each outcome only after `delay` more predictions.
    pub fn new(combiner: Combiner, delay: usize) -> Self {
        Self { combiner, delay, history: History::default(), unfinished: HashMap::new() }
    }

    /// The combiner.
    pub fn combiner(&self) -> &Combiner {
        &self.combiner
    }

    /// Adds a forecaster, who was missing so far.
    pub fn add_forecaster(&mut self) -> Result<(), Error> {
        self.combiner.add_forecaster()?;
        for row in &mut self.history.rows {
            row.forecasts.push(mean(&row.forecasts));
        }
        Ok(())
    }

    /// Plays a row, in which NaN stands for what is missing, and returns its prediction. There is none if
    /// all `forecasts` are missing.
    ///
    /// After a restore, a row with the forecasts of one that had no outcome is that row again. It keeps
    /// the prediction that was made then.
    pub fn play(&mut self, forecasts: &[f64], outcome: f64) -> Result<Option<f64>, Error> {
        self.combiner.check_outcome(outcome)?;
        let index = match self.take_unfinished(forecasts) {
            Some(index) => index,
            None => match self.predict(forecasts, outcome.is_nan()) {
                Err(Error::NoForecast) => return Ok(None),
                predicted => predicted?,
            },
        };
        let History { rows, held_back } = &mut self.history;
        if !outcome.is_nan() {
            rows[index].outcome = Some(outcome);
            held_back.insert(index, outcome);
        }
        while let Some(oldest) = held_back.first_entry()
            && rows.len() - oldest.key() > self.delay
        {
            let (round, outcome) = oldest.remove_entry();
            self.combiner.update_round(round as u64, outcome)?;
        }
        Ok(Some(rows[index].prediction))
    }

    fn take_unfinished(&mut self, forecasts: &[f64]) -> Option<usize> {
        if self.unfinished.is_empty() {
            return None;
        }
        self.unfinished.get_mut(&fingerprint_of(forecasts))?.pop_front()
    }

    fn predict(&mut self, forecasts: &[f64], is_unfinished: bool) -> Result<usize, Error> {
        let prediction = self.combiner.predict(forecasts)?;
        self.history.rows.push(Row {
            forecasts: self.combiner.last_forecasts().unwrap_or_default(),
            prediction,
            outcome: None,
            fingerprint: is_unfinished.then(|| fingerprint_of(forecasts)),
        });
        Ok(self.history.rows.len() - 1)
    }

    /// How the rows with an outcome went. None if there are none.
    pub fn scores(&self) -> Result<Option<Scores>, Error> {
        let rows: Vec<&Row> =
            self.history.rows.iter().filter(|row| row.outcome.is_some()).collect();
        if rows.is_empty() {
            return Ok(None);
        }
        let outcomes: Vec<f64> = rows.iter().filter_map(|row| row.outcome).collect();
        let forecasts: Vec<f64> =
            rows.iter().flat_map(|row| row.forecasts.iter().copied()).collect();
        let loss = self.combiner.loss();
        let best = best_mixture(&forecasts, &outcomes, loss)?;
        let losses = |prediction: &dyn Fn(usize) -> f64| -> Vec<f64> {
            outcomes
                .iter()
                .enumerate()
                .map(|(t, &outcome)| loss.value(prediction(t), outcome))
                .collect()
        };

        // The predictions are made, so the outcomes that are held back can change nothing but the bound.
        let mut informed = self.combiner.clone();
        for (&round, &outcome) in &self.history.held_back {
            informed.update_round(round as u64, outcome)?;
        }
        Ok(Some(Scores {
            combination: losses(&|t| rows[t].prediction),
            average: losses(&|t| mean(&rows[t].forecasts)),
            forecaster: losses(&|t| rows[t].forecasts[best.leader]),
            best_forecaster: best.leader,
            mixture: losses(&|t| best.predictions[t]),
            best_weights: best.weights,
            guarantee: informed.guarantee(),
        }))
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// It has 52 bits, which any JSON tool keeps, and does not change when a forecaster is added.
fn fingerprint_of(forecasts: &[f64]) -> u64 {
    let present = forecasts.iter().zip(0..).filter(|(forecast, _)| !forecast.is_nan());
    fingerprint("forecasts", present.flat_map(|(forecast, i)| [i, forecast.to_bits()])) >> 12
}

#[derive(Serialize, Deserialize)]
struct Played<H> {
    combiner: State,
    history: H,
}

impl Save for Series {
    fn state(&self) -> Result<State, Error> {
        State::of(&Played { combiner: self.combiner.state()?, history: &self.history })
    }

    fn load(&mut self, state: &State) -> Result<(), Error> {
        let Played::<History> { combiner, history } = state.read()?;
        self.combiner.load(&combiner)?;
        let is_sound = history.rows.len() as u64 == self.combiner.rounds()
            && history.rows.iter().all(|row| row.forecasts.len() == self.combiner.forecasters())
            && history.held_back.keys().all(|&index| index < history.rows.len());
        is_sound.ok_or(LoadError::Damaged("the rows cannot be right".into()))?;
        self.unfinished.clear();
        for (index, row) in history.rows.iter().enumerate() {
            if let (None, Some(fingerprint)) = (row.outcome, row.fingerprint) {
                self.unfinished.entry(fingerprint).or_default().push_back(index);
            }
        }
        self.history = history;
        Ok(())
    }
}
