//! Every named learner on random structures and losses.

use arena::learners::prelude::*;
use arena::learners::{Error, Kind};
use arena::{Ability, Feedback, Hindsight, Name, Run, Settings, Structure};
use proptest::prelude::{Strategy, prop_oneof, proptest};
use strategies::{Cycles, config, losses};

/// A structure as plain data, so that a failing case can be printed.
#[derive(Clone, Debug)]
enum Shape {
    Subsets(strategies::Subsets),
    AtMost(strategies::Subsets),
    Routes(strategies::Routes),
    Trees(strategies::Graph),
    Pairs(strategies::Pairs),
}

impl Shape {
    fn build(&self) -> Result<Structure, Error> {
        Ok(match self {
            Self::Subsets(sets) => MSet::exactly(sets.d, sets.m)?.into(),
            Self::AtMost(sets) => MSet::at_most(sets.d, sets.m)?.into(),
            Self::Routes(graph) => Paths::from_edges(&graph.edges, 0, graph.target)?.into(),
            Self::Trees(graph) => SpanningTrees::from_edges(graph.nodes, &graph.edges)?.into(),
            Self::Pairs(all) => Assignments::from_pairs(all.slots, all.items, &all.pairs)?.into(),
        })
    }
}

fn games() -> impl Strategy<Value = (Shape, Vec<Vec<f64>>)> {
    fn of<S: std::fmt::Debug>(
        cases: impl Strategy<Value = strategies::Case<S>>,
        shape: fn(S) -> Shape,
    ) -> impl Strategy<Value = (Shape, Vec<Vec<f64>>)> {
        cases.prop_map(move |case| (shape(case.structure), case.vectors))
    }
    let rounds = || losses(1..=30);
    prop_oneof![
        of(strategies::subsets(1..=8, rounds()), Shape::Subsets),
        of(strategies::subsets(1..=8, rounds()), Shape::AtMost),
        of(strategies::routes(7, Cycles::Never, rounds()), Shape::Routes),
        of(strategies::routes(7, Cycles::Allowed, rounds()), Shape::Routes),
        of(strategies::connected(6, 6, rounds()), Shape::Trees),
        of(strategies::assignments(4, rounds()), Shape::Pairs),
    ]
}

fn start(name: Name, structure: &Structure, feedback: Feedback, offset: f64) -> Run {
    let options = Options::default().range(offset..=offset + 1.0);
    let settings = Settings { feedback, options, horizon: Some(30), ..Settings::default() };
    Run::new(name.build(structure, &settings).unwrap(), 0)
}

#[test]
fn every_sure_bound_holds_in_every_round() {
    proptest!(config(200), |((shape, rounds) in games())| {
        let structure = shape.build().unwrap();
        for feedback in [Feedback::Full, Feedback::Semi] {
            for name in Name::ALL.into_iter().filter(|name| name.suits(&structure, feedback)) {
                let mut run = start(name, &structure, feedback, 0.0);
                let mut hindsight = Hindsight::new(structure.clone());
                for losses in &rounds {
                    run.play(losses).unwrap();
                    hindsight.record(losses).unwrap();
                    let best = hindsight.best().unwrap();
                    if let Guarantee::Proved(bound) = run.guarantee()
                        && bound.kind == Kind::EverySequence
                    {
                        assert!(run.regret(&best) <= bound.regret + 1e-7, "{name}");
                    }
                    if feedback == Feedback::Semi {
                        let seen_bound = run.seen_guarantee().bound().unwrap();
                        assert!(run.drawn_regret(&best).unwrap() <= seen_bound + 1e-9, "{name}");
                    }
                }
            }
        }
    });
}

#[test]
fn auto_knows_its_regret() {
    proptest!(config(300), |((shape, rounds) in games())| {
        let structure = shape.build().unwrap();
        let mut run = start(Name::Auto, &structure, Feedback::Full, 0.0);
        let mut hindsight = Hindsight::new(structure);
        for losses in &rounds {
            run.play_watched(losses, |_, _| {}).unwrap();
            hindsight.record(losses).unwrap();
            let told = run.player().status().unwrap().regret.unwrap();
            assert!((told - run.regret(&hindsight.best().unwrap())).abs() < 1e-9);
        }
    });
}

#[test]
fn a_common_offset_changes_no_regret() {
    proptest!(config(100), |((shape, rounds) in games())| {
        let structure = shape.build().unwrap();
        let has_one_size = matches!(structure.size(), Size::Exactly(_));
        if !(has_one_size && structure.has(Ability::NegativeCosts)) {
            return Ok(());
        }
        let name = Name::ComponentHedge;
        let [plain, shifted] = [0.0, 1e12].map(|offset| {
            let mut run = start(name, &structure, Feedback::Full, offset);
            let mut hindsight = Hindsight::new(structure.clone());
            for losses in &rounds {
                // Sixteenths survive the offset exactly.
                let exact = |loss: &f64| offset + (16.0 * loss).floor() / 16.0;
                let losses: Vec<f64> = losses.iter().map(exact).collect();
                run.play(&losses).unwrap();
                hindsight.record(&losses).unwrap();
            }
            run.regret(&hindsight.best().unwrap())
        });
        assert!((plain - shifted).abs() < 1e-7, "{plain} and {shifted}");
    });
}
