use polytopes::bregman::{Entropy, Euclidean, Tsallis, VonNeumann};
use polytopes::nalgebra::DMatrix;
use polytopes::{
    Assignments, CappedDensities, MSet, Paths, Polytope, Project, Simplex, SpanningTrees,
};
use serde_json::{Value, from_value};

use crate::project;

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn check<P>(file: &str, cases: usize, build: impl Fn(&Value) -> P)
where
    P: Project<Euclidean> + Project<Entropy> + Project<Tsallis>,
{
    let path = format!("{}/tests/reference/{file}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    assert_eq!(text.lines().count(), cases);
    for line in text.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let set = build(&case["structure"]);
        let [theta, expected] =
            ["theta", "expected"].map(|key| from_value::<Vec<f64>>(case[key].clone()).unwrap());
        let (_, w) = match case["regulariser"].as_str().unwrap() {
            "euclidean" => project(&set, &Euclidean, &theta),
            "entropy" => project(&set, &Entropy, &theta),
            _ => project(&set, &Tsallis, &theta),
        };
        let close = w.iter().zip(&expected).all(|(w, want)| (w - want).abs() <= 1e-9);
        assert!(close, "{}: {w:?} is not {expected:?}", case["name"]);
    }
}

#[test]
fn simplex() {
    check("simplex", 76, |s| Simplex::new(number(&s["d"])).unwrap());
}

#[test]
fn m_sets() {
    check("mset_exact", 126, |s| MSet::exactly(number(&s["d"]), number(&s["m"])).unwrap());
    check("mset_at_most", 144, |s| MSet::at_most(number(&s["d"]), number(&s["m"])).unwrap());
}

#[test]
fn flows() {
    check("flow", 255, |s| {
        let edges: Vec<(usize, usize)> = from_value(s["edges"].clone()).unwrap();
        let paths = Paths::from_edges(&edges, number(&s["source"]), number(&s["sink"])).unwrap();
        assert_eq!(paths.is_hull(), s["acyclic"]);
        let usable = paths.network().links().count();
        assert_eq!(usable + s["fixed_zero"].as_array().unwrap().len(), edges.len());
        paths.with_tolerance(1e-12).unwrap()
    });
}

#[test]
fn assignments() {
    check("assignment", 123, |s| {
        Assignments::new(number(&s["k"]), number(&s["n"])).unwrap().with_tolerance(1e-12).unwrap()
    });
}

#[test]
fn spanning_trees() {
    check("spanning_tree", 150, |s| {
        let edges: Vec<(usize, usize)> = from_value(s["edges"].clone()).unwrap();
        SpanningTrees::from_edges(number(&s["nodes"]), &edges).unwrap()
    });
}

#[test]
fn density_matrices() {
    let cases: Vec<&str> = include_str!("../reference/density.jsonl").lines().collect();
    assert_eq!(cases.len(), 66);
    for line in cases {
        let case: Value = serde_json::from_str(line).unwrap();
        let set =
            CappedDensities::new(number(&case["structure"]["n"]), number(&case["structure"]["m"]))
                .unwrap();
        let matrix = |key: &str| {
            let rows: Vec<Vec<f64>> = from_value(case[key].clone()).unwrap();
            DMatrix::from_row_slice(rows.len(), rows.len(), &rows.concat())
        };
        let mut theta = matrix("theta");
        let w = set.project(&mut theta).unwrap();
        assert!((&w - matrix("expected")).amax() <= 1e-9, "{}", case["name"]);
        assert!((&w - VonNeumann.conjugate_map(&theta).unwrap()).amax() <= 1e-9);
        assert!(set.contains(&w, 1e-9));
    }
}
