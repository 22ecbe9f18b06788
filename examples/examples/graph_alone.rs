//! `sepset-graph` by itself: what a DAG with a hidden cause looks like from its observed variables.

use sepset_graph::AncestralGraph;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let dag = AncestralGraph::new("drug -> pressure <- genes -> stroke <- smoking".parse()?)?;
    let mag = dag.to_mag(&[dag.vertex("genes")?], &[])?;
    for (heading, edges) in [("MAG", mag.named_edges()), ("PAG", mag.to_pag().named_edges())] {
        println!("{heading}");
        edges.iter().for_each(|edge| println!("  {edge}"));
    }
    Ok(())
}
