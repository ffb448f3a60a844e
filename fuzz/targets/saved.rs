//! A damaged `Saved` of any learner of the soak. If it loads, it must play on without a panic.
#![no_main]

#[allow(dead_code)]
#[path = "../../xtask/src/soak/recipe.rs"]
mod recipe;
#[allow(dead_code)]
#[path = "../../xtask/src/soak/shape.rs"]
mod shape;

use hedgerow_fuzz::{Edit, damage};
use learners::Error;
use learners::prelude::*;
use rand::RngExt;

use crate::recipe::{Recipe, Subject};
use crate::shape::{Generator, Shape};

libfuzzer_sys::fuzz_target!(|input: (u16, Vec<Edit<'_>>)| {
    let (seed, edits) = input;
    let rng = &mut Generator::seed_from_u64(seed.into());
    let damaged = |saved: Saved| {
        serde_json::from_slice(&damage(&serde_json::to_string(&saved).unwrap(), &edits))
    };
    let Some(shape) = Shape::draw(rng) else {
        let (fresh, mut pca) = (OnlinePca::new(3, 1).unwrap(), OnlinePca::new(3, 1).unwrap());
        pca.update(&[1.0, 2.0, 0.5]).unwrap();
        let Ok(saved) = damaged(pca.save().unwrap()) else { return };
        let Ok(mut pca) = fresh.restore(&saved) else { return };
        for _ in 0..4 {
            _ = (pca.sample(rng), pca.best_loss(), pca.guarantee());
            _ = pca.update(&rng.random::<[f64; 3]>());
        }
        return;
    };
    let structure = shape.build().unwrap();
    if structure.dimension() > 16 {
        return;
    }
    let recipe = Recipe::draw(&structure, 0.0..=1.0, 10, rng).unwrap();
    let mut play = |learner: &mut dyn Subject| {
        let losses = (0..structure.dimension()).map(|_| recipe.sign() * rng.random::<f64>());
        let losses: Vec<_> = losses.collect();
        _ = (learner.marginals(), learner.guarantee().to_string());
        let decision = learner.decide(rng)?;
        assert!(shape.has(decision.components()), "{decision:?} is no concept of {shape:?}");
        Ok::<_, Error>(learner.learn(decision, &losses)?)
    };
    let mut learner = recipe.build().unwrap();
    (0..seed % 4).for_each(|_| play(&mut *learner).unwrap());
    let Ok(saved) = damaged(learner.save().unwrap()) else { return };
    let Ok(mut learner) = recipe.build().unwrap().restore(&saved) else { return };
    (0..4).for_each(|_| _ = play(&mut *learner));
});
