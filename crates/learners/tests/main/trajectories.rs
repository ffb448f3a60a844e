use learners::bregman::Separable;
use learners::polytopes::Project;
use serde_json::{Value, from_value};

use crate::*;

fn follow(mut learner: impl FullInformation, case: &Value) {
    let rows = |value: &Value| from_value::<Vec<Vec<f64>>>(value.clone()).unwrap();
    let mut expected = rows(&case["expected"]["weights"]);
    expected.push(from_value(case["expected"]["final_w"].clone()).unwrap());
    assert_close(&learner.marginals().unwrap(), &expected[0], 1e-9);
    for (losses, want) in rows(&case["losses"]).iter().zip(&expected[1..]) {
        learner.update(losses).unwrap();
        assert_close(&learner.marginals().unwrap(), want, 1e-9);
    }
}

fn descend<R: Separable>(r: R, polytope: impl Decompose + Project<R>, case: &Value) {
    let form = if case["variant"] == "lazy" { Form::Lazy } else { Form::Active };
    let prior = vec![r.weight(0.0); polytope.dimension()];
    let options = fixed(case["eta"].as_f64().unwrap()).form(form).prior(prior);
    follow(MirrorDescent::new(r, polytope, options).unwrap(), case);
}

fn check(polytope: impl Decompose + Project<Entropy> + Project<Euclidean>, case: &Value) {
    match case["regulariser"].as_str().unwrap() {
        "entropy" => descend(Entropy, polytope, case),
        _ => descend(Euclidean, polytope, case),
    }
}

fn expand(polytope: &impl learners::decompose::ToTrellis, case: &Value) {
    follow(ExpandedHedge::new(polytope, fixed(case["eta"].as_f64().unwrap())).unwrap(), case);
}

fn all_concepts(polytope: &(impl Polytope + Membership)) -> Explicit {
    let d = polytope.dimension();
    let vertices = (0..1 << d).map(|bits| Vec::from_iter((0..d).map(|i| f64::from(bits >> i & 1))));
    let concepts = vertices.filter(|vertex| polytope.contains(vertex, 1e-9));
    Explicit::new(d, concepts.map(|vertex| (0..d).filter(|&i| vertex[i] > 0.0).collect()).collect())
        .unwrap()
}

#[test]
fn learners_follow_the_certified_runs() {
    let mut checked = 0;
    for line in include_str!("../reference/trajectories.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let number = |key: &str| case["structure"][key].as_u64().unwrap() as usize;
        let edges =
            || from_value::<Vec<(usize, usize)>>(case["structure"]["edges"].clone()).unwrap();
        let paths = || Paths::from_edges(&edges(), number("source"), number("sink")).unwrap();
        let trees = || SpanningTrees::from_edges(number("nodes"), &edges()).unwrap();
        match (case["algorithm"] == "mirror_descent", case["structure"]["kind"].as_str().unwrap()) {
            (true, "simplex") => check(Simplex::new(number("d")).unwrap(), &case),
            (true, "mset") => check(MSet::exactly(number("d"), number("m")).unwrap(), &case),
            (true, "flow") => check(paths().with_tolerance(1e-12).unwrap(), &case),
            (true, "assignment") => {
                let assignments = Assignments::new(number("k"), number("n")).unwrap();
                check(assignments.with_tolerance(1e-12).unwrap(), &case);
            }
            (true, _) => check(trees(), &case),
            (false, "mset") => expand(&MSet::exactly(number("d"), number("m")).unwrap(), &case),
            (false, "flow") => expand(&paths(), &case),
            (false, _) => expand(&all_concepts(&trees()), &case),
        }
        checked += 1;
    }
    assert_eq!(checked, 47);
}
