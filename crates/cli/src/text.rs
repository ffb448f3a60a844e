//! The report as people read it.

use std::fmt;

use crate::input::{SetAside, printable};
use crate::report::{
    AutoStatus, Detail, Holds, Loading, Remapped, Report, Slot, Standing, Switches,
};

/// Starts another line of a choice, under its first.
const NEXT_LINE: &str = "\n            ";
const SHOWN_LOADINGS: usize = 4;
/// A member of `auto` with a smaller share than this is not listed.
const LEAST_SHOWN_SHARE: f64 = 0.005;

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_input(f)?;
        self.write_table(f)?;
        let best = choice(&self.best_fixed.choice, &self.best_fixed.detail);
        let when = if self.stretches > 1 { " (in the last stretch)" } else { "" };
        writeln!(f, "\nbest fixed: {best}{when}")?;
        if let Some(status) = self.learners.iter().find_map(|learner| learner.auto.as_ref()) {
            writeln!(f, "auto:       {}", members(status))?;
        }
        write!(f, "next:       {}", choice(&self.next, &self.next_detail))
    }
}

impl Report {
    fn write_input(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", counted(self.rounds, "round"))?;
        if self.new_rounds < self.rounds {
            write!(f, " ({} new)", self.new_rounds)?;
        }
        writeln!(f, ", {}", counted(self.components as u64, "component"))?;
        if !self.header {
            writeln!(f, "no header: the columns are taken in order")?;
        }
        write_set_aside(f, &self.set_aside)?;
        if let Some(range) = self.range {
            let source = if self.range_from_file { " (taken from the file)" } else { "" };
            writeln!(f, "{} feedback, range {range}{source}", self.feedback)?;
        } else if self.feedback != "full" {
            writeln!(f, "{} feedback", self.feedback)?;
        }
        if let Some(delay) = self.delay.filter(|&delay| delay > 0) {
            writeln!(f, "each row is learned {} late", counted(delay as u64, "round"))?;
        }
        if let Some(Remapped { new, gone }) = &self.remapped {
            let [new, gone] = [new, gone].map(|names| choice(names, &None));
            writeln!(f, "remapped: added {new}; removed {gone}")?;
        }
        if self.stretches > 1 {
            let count = self.stretches;
            writeln!(
                f,
                "the components changed: best fixed is the best choice of each of {count} stretches"
            )?;
        }
        Ok(())
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let best = &self.best_fixed;
        let largest = self.learners.iter().fold(best.loss.abs(), |most, l| l.loss.abs().max(most));
        let number = |value: f64| six_digits(value, largest);
        let unit = if best.reward.is_some() { "reward" } else { "loss" };
        write!(f, "\n{:16} {unit:>15} {:>15} {:>15}", "", "regret", "bound")?;
        if self.learners.iter().any(|learner| learner.switches.is_some()) {
            write!(f, " {:>10} {:>15}", "switches", "their cost")?;
        }
        writeln!(f)?;
        writeln!(f, "{:16} {:>15}", "best fixed", number(best.reward.unwrap_or(best.loss)))?;
        for learner in &self.learners {
            let total = number(learner.reward.unwrap_or(learner.loss));
            let (regret, bound) = (number(learner.regret), learner.bound.map(number));
            let bound = bound.as_deref().unwrap_or("none");
            let notes = notes(learner, unit);
            let switches = learner.switches.map_or_default(|Switches { count, cost }| {
                format!(" {count:>10} {:>15}", number(cost))
            });
            let row = format!(
                "{:16} {total:>15} {regret:>15} {bound:>15}{switches}  {notes}",
                learner.name
            );
            writeln!(f, "{}", row.trim_end())?;
        }

        if self.learners.iter().any(|learner| learner.seen.is_some()) {
            writeln!(f, "\n{:32} {:>15} {:>15}", "the choices drawn", "regret", "seen bound")?;
        }
        for learner in &self.learners {
            let Some(seen) = &learner.seen else { continue };
            let regret = seen.regret.map_or("unknown".into(), number);
            let mut note = String::new();
            if let Holds::WithProbability(chance) = seen.bound_holds {
                note += &format!("  with probability {chance}");
            }
            if let Some(count) = seen.clamped {
                note += &format!("  after clamping {count} values");
            }
            writeln!(f, "{:32} {regret:>15} {:>15}{note}", learner.name, number(seen.bound))?;
        }
        Ok(())
    }
}

pub fn write_set_aside(f: &mut fmt::Formatter<'_>, columns: &[SetAside]) -> fmt::Result {
    if columns.is_empty() {
        return Ok(());
    }
    let describe =
        |SetAside { column, reason }: &SetAside| format!("{column} ({})", <&str>::from(*reason));
    writeln!(f, "set aside: {}", joined(columns.iter().map(describe), ", "))
}

/// A `value` with as many places as give the `largest` of its column about six digits.
pub fn six_digits(value: f64, largest: f64) -> String {
    match 5.0 - largest.log10().floor() {
        _ if largest == 0.0 => format!("{value:.2}"),
        places @ -8.0..=10.0 => format!("{value:.*}", places.max(0.0) as usize),
        _ => format!("{value:.5e}"),
    }
}

fn notes(learner: &Standing, unit: &str) -> String {
    let holds = learner.bound_holds.and_then(|holds| match holds {
        Holds::Always => None,
        Holds::InExpectation => Some("bound in expectation".into()),
        Holds::WithProbability(chance) => {
            Some(format!("bound on the realized regret, with probability {chance}"))
        }
    });
    let realized = learner.realized.then(|| format!("realized {unit}"));
    let clamped = learner.clamped.map(|n| format!("bound after clamping {}", counted(n, "value")));
    joined([realized, holds, clamped].into_iter().flatten(), "; ")
}

/// The members that matter, the largest share first.
fn members(status: &AutoStatus) -> String {
    let mut shown: Vec<_> =
        status.members.iter().filter(|member| member.share >= LEAST_SHOWN_SHARE).collect();
    shown.sort_by(|a, b| b.share.total_cmp(&a.share));
    let shares = shown.iter().map(|member| format!("{} {:.0}%", member.name, 100.0 * member.share));
    let guard = if status.guard_awake { "" } else { "; the guard sleeps" };
    format!("{}{guard}", joined(shares, ", "))
}

fn choice(names: &[String], detail: &Option<Detail>) -> String {
    match detail {
        None if names.is_empty() => "nothing".into(),
        None => joined(names, ", "),
        // The nodes alone do not say which of two parallel edges to take.
        Some(Detail::Nodes(nodes)) => {
            format!("{} ({})", joined(nodes, " -> "), joined(names, ", "))
        }
        Some(Detail::Slots(slots)) => {
            joined(slots.iter().map(|Slot { slot, item }| format!("{slot}: {item}")), NEXT_LINE)
        }
        Some(Detail::Directions(directions)) => {
            joined(directions.iter().map(|loadings| direction(loadings)), NEXT_LINE)
        }
    }
}

fn direction(loadings: &[Loading]) -> String {
    let term = |Loading { column, weight }: &Loading| format!("{weight:+.3} {column}");
    let rest = (loadings.len() > SHOWN_LOADINGS).then(|| "...".into());
    joined(loadings.iter().take(SHOWN_LOADINGS).map(term).chain(rest), " ")
}

/// Every name from a file is printed through here.
fn joined(parts: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    parts.into_iter().map(|part| printable(part.as_ref())).collect::<Vec<_>>().join(separator)
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
