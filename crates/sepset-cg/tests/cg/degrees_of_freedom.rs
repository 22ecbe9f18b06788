//! Degrees of freedom on sparse tables, against ranks of the design by brute force.

use sepset_core::{Blocks, CellPattern, Family, Moments, Needs, Table};
use sepset_graph::Graph;

use crate::brute_force::{all_cells, facial_set, of_graph, rank};
use crate::cases::{self, any_graph, family, fit, generator, graph, moments, typed};

/// The rank of g on a facial set, and that of h on the occupied cells.
fn ranks(table: &Table, graph: &Graph, face: &[Vec<u32>]) -> (f64, f64) {
    let statistics = of_graph(table.schema(), graph, false);
    let occupied: Vec<Vec<u32>> = table.cells().iter().map(<[u32]>::to_vec).collect();
    let of = |columns: Vec<usize>, cells| {
        rank(statistics.iter().filter(|statistic| statistic.columns == columns), cells)
    };
    (
        of(Vec::new(), face),
        (0..table.values().columns()).map(|column| of(vec![column], &occupied)).sum(),
    )
}

/// Checks a fit and its edge tests, and says whether the face is smaller than the zero margins make it.
fn check(table: &Table, moments: &Moments, graph: &Graph, cells: &[Vec<u32>], seed: u64) -> bool {
    let Ok(fit) = fit(moments, graph, false) else { return false };
    let face = facial_set(table, graph, cells);
    let (counts, means) = ranks(table, graph, &face);
    assert_eq!(fit.df.counts, face.len() as f64 - counts, "seed {seed}");
    assert_eq!(
        fit.df.means,
        (table.cells().len() * table.values().columns()) as f64 - means,
        "seed {seed}"
    );
    for (edge, test) in
        graph.edges().zip(family(false).test_edges(moments, graph, Needs::TEST).unwrap())
    {
        let mut smaller = graph.clone();
        smaller.remove_edge(edge.from, edge.to);
        let face = facial_set(table, &smaller, cells);
        let (with, without) = (ranks(table, graph, &face), ranks(table, &smaller, &face));
        assert_eq!(
            test.unwrap().df,
            Blocks::new(with.0 - without.0, with.1 - without.1, 0.0),
            "seed {seed}, {edge:?}"
        );
    }
    let discrete = graph.induced(table.schema().discrete()).unwrap();
    let cliques = sepset_graph::undirected::maximal_cliques(&discrete, 100).unwrap();
    let seen = |cell: &[u32], clique: &[usize]| {
        table.cells().iter().any(|other| clique.iter().all(|&at| other[at] == cell[at]))
    };
    cells.iter().filter(|cell| cliques.iter().all(|clique| seen(cell, clique))).count() > face.len()
}

#[test]
fn they_are_ranks_on_the_facial_set() {
    let mut hidden_faces = 0;
    // The last seed has two cells off the face that an accelerated sweep leaves small but steady.
    for seed in (0..400).chain([1010]) {
        let generator = &mut generator(seed);
        let levels = [&[2, 2, 2, 2][..], &[2, 3, 2, 3], &[2, 2, 3, 2, 2]][seed as usize % 3];
        let table = cases::table(generator, levels, seed as usize % 2, 6 + seed as usize % 13, 0.3);
        let mut graph = any_graph(generator, &table, 0.6);
        if seed % 5 < 3 {
            graph = graph.with_edges(
                graph
                    .edges()
                    .filter(|edge| edge.to > 3)
                    .chain(self::graph(&table, "a -- b -- c -- d -- a").edges()),
            );
        }
        hidden_faces +=
            usize::from(check(&table, &moments(&table), &graph, &all_cells(table.schema()), seed));
    }
    assert!(hidden_faces >= 10, "{hidden_faces}");
}

#[test]
fn they_are_ranks_with_excluded_cells_too() {
    for seed in 0..40 {
        let generator = &mut generator(seed);
        let all = cases::table(generator, &[3, 2, 2, 2], 1, 30 + 10 * seed as usize, 0.1);
        let pattern = CellPattern([(0, 2), (1, 1), (2, 0)][..2 + seed as usize % 2].to_vec());
        let table = all.select_rows(
            &(0..all.rows())
                .filter(|&row| !pattern.matches(all.schema(), all.levels(row)))
                .collect::<Vec<_>>(),
        );
        let (mut moments, mut cells) = (moments(&table), all_cells(table.schema()));
        cells.retain(|cell| !pattern.matches(table.schema(), cell));
        moments.excluded.push(pattern);
        check(&table, &moments, &any_graph(generator, &table, 0.55), &cells, seed);
    }
}

#[test]
fn an_edge_with_no_estimable_parameter_is_not_testable() {
    // Within each level of c, only one level of a occurs.
    let table = typed(&[("a", "000111"), ("b", "010110"), ("c", "000111")], &[]);
    let tests = family(false)
        .test_edges(&moments(&table), &graph(&table, "a -- b -- c -- a"), Needs::TEST)
        .unwrap();
    let test = tests[0].unwrap().test();
    assert_eq!((test.df, test.p_value()), (0.0, None));
}
