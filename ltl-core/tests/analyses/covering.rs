use fastrand::Rng;
use ltl_core::covering::{Error, Model, Region, Row, cover, cover_again, verify};
use ltl_core::suite::Selection;

/// The values that `rows` have together in any `strength` columns, by brute force.
fn combinations(rows: &[Row], strength: usize) -> Vec<Vec<(usize, usize)>> {
    let sets = (0_usize..1 << rows[0].len()).filter(|set| set.count_ones() as usize == strength);
    let of = |set: usize, row: &Row| {
        row.iter().copied().enumerate().filter(|it| set >> it.0 & 1 == 1).collect()
    };
    let mut all: Vec<_> = sets.flat_map(|set| rows.iter().map(move |row| of(set, row))).collect();
    all.sort();
    all.dedup();
    all
}

#[test]
fn nine_classes_in_four_slots_take_the_fewest_rows_possible() {
    let model = Model::new([9; 4]);
    for (strength, rows) in [(1, 9), (2, 81), (3, 729), (4, 6561)] {
        assert_eq!(cover(&model, strength, 0).unwrap().rows.len(), rows);
    }
    let first = cover(&model, 2, 0).unwrap();
    let second = cover_again(&model, 2, 0, &first).unwrap();
    assert_eq!(second.rows.len(), 81);
    assert!(second.rows.iter().all(|row| !first.rows.contains(row)));
}

#[test]
fn constrained_arrays_cover_all_that_the_allowed_rows_do() {
    let mut rng = Rng::with_seed(2);
    for seed in 0..24 {
        let sizes: Vec<usize> = (0..6).map(|_| rng.usize(2..4)).collect();
        let mut model = Model::new(sizes.clone());
        for _ in 0..rng.usize(..4) {
            let factors = rng.choose_multiple(0..6, 2).into_iter();
            model
                .excluded
                .push(Region(factors.map(|it| (it, vec![rng.usize(..sizes[it])])).collect()));
        }
        let strength = 1 + seed as usize % 6;
        let wanted = combinations(&model.rows().unwrap(), strength);
        let first = cover(&model, strength, seed).unwrap();
        assert_eq!(combinations(&first.rows, strength), wanted);
        assert_eq!(
            combinations(&cover_again(&model, strength, seed, &first).unwrap().rows, strength),
            wanted
        );
    }
}

#[test]
fn a_combination_that_two_exclusions_rule_out_between_them_is_reported() {
    let mut model = Model::new([2; 3]);
    model.excluded =
        vec![Region(vec![(0, vec![0]), (1, vec![0])]), Region(vec![(1, vec![1]), (2, vec![0])])];
    let array = cover(&model, 2, 7).unwrap();
    assert_eq!(array.coverage.ruled_out, [[(0, 0), (1, 0)], [(0, 0), (2, 0)], [(1, 1), (2, 0)]]);
    assert_eq!(array, cover(&model, 2, 7).unwrap());
}

#[test]
fn verification_refuses_a_missing_or_excluded_row() {
    let mut model = Model::new([3; 4]);
    let rows = cover(&model, 2, 0).unwrap().rows;
    assert!(matches!(verify(&model, 2, &rows[1..]), Err(Error::Uncovered(_))));
    model.excluded.push(Region(vec![(0, vec![rows[0][0]])]));
    assert_eq!(verify(&model, 2, &rows), Err(Error::BadRow(rows[0].clone())));
    assert_eq!(cover(&model, 7, 0), Err(Error::Strength));
    assert_eq!(cover(&Model::new([100; 100]), 3, 0), Err(Error::TooLarge));
}

#[test]
fn the_catalogue_has_47784_formulas() {
    assert_eq!(Selection::default().space().model.rows().unwrap().len(), 47_784);
}
