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
    /// The rows that an earlier run left without an outcome, by their keys.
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
    /// None if the outcome came with the forecasts, or they were revised.
    marks: Option<Marks>,
}

/// The fingerprints by which a row without an outcome is known again.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Marks {
    date: Option<u64>,
    forecasts: u64,
}

impl Marks {
    /// They have 52 bits, which any JSON tool keeps, and do not change when a forecaster is added.
    fn of(date: Option<&str>, forecasts: &[f64]) -> Self {
        let present = forecasts.iter().zip(0..).filter(|(forecast, _)| !forecast.is_nan());
        Self {
            date: date.map(|date| fingerprint(date, []) >> 12),
            forecasts: fingerprint(
                "forecasts",
                present.flat_map(|(forecast, i)| [i, forecast.to_bits()]),
            ) >> 12,
        }
    }

    fn key(self) -> u64 {
        self.date.unwrap_or(self.forecasts)
    }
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
    /// After a restore, a row that had no outcome is known again by its `date`, or without one by its forecasts.
    /// It keeps the prediction that was made for it, unless its forecasts are revised before its outcome comes.
    pub fn play(
        &mut self,
        date: Option<&str>,
        forecasts: &[f64],
        outcome: f64,
    ) -> Result<Option<f64>, Error> {
        self.combiner.check_outcome(outcome)?;
        let marks =
            (outcome.is_nan() || !self.unfinished.is_empty()).then(|| Marks::of(date, forecasts));
        let earlier = marks.and_then(|marks| self.unfinished.get_mut(&marks.key())?.pop_front());
        let forecasts_of = |marks: Option<Marks>| marks.map(|marks| marks.forecasts);
        let index = match earlier {
            Some(index)
                if !outcome.is_nan()
                    || forecasts_of(self.history.rows[index].marks) == forecasts_of(marks) =>
            {
                index
            }
            _ => match self.predict(forecasts, marks.filter(|_| outcome.is_nan())) {
                Err(Error::NoForecast) => return Ok(None),
                predicted => predicted?,
            },
        };
        if let Some(revised) = earlier.filter(|&earlier| earlier != index) {
            self.history.rows[revised].marks = None;
            self.combiner.update_round(revised as u64, f64::NAN)?;
        }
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

    fn predict(&mut self, forecasts: &[f64], marks: Option<Marks>) -> Result<usize, Error> {
        let prediction = self.combiner.predict(forecasts)?;
        self.history.rows.push(Row {
            forecasts: self.combiner.last_forecasts().unwrap_or_default(),
            prediction,
            outcome: None,
            marks,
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
        // Forecasts may well repeat, so without a date only the rows after the last outcome can come again.
        let finished =
            history.rows.iter().rposition(|row| row.outcome.is_some()).map_or(0, |last| last + 1);
        for (index, row) in history.rows.iter().enumerate() {
            if let (None, Some(marks)) = (row.outcome, row.marks)
                && (marks.date.is_some() || index >= finished)
            {
                self.unfinished.entry(marks.key()).or_default().push_back(index);
            }
        }
        self.history = history;
        Ok(())
    }
}
