//! Places points in time so that they keep their gaps: Bellman and Ford's longest paths.

use crate::solver::certificate::{Gap, START};
use crate::solver::meter::{Meter, Stop};

/// The earliest step of each of `count` points, or gaps that contradict each other. `gaps` put no
/// point before the start.
pub(super) fn earliest(
    count: usize,
    gaps: &[Gap],
    meter: &mut Meter<'_>,
) -> Result<Result<Vec<u64>, Vec<Gap>>, Stop> {
    let mut times = vec![None; count];
    times[START as usize] = Some(0);
    // The gap that last moved each point.
    let mut causes: Vec<Option<Gap>> = vec![None; count];
    loop {
        meter.spend(count + gaps.len() / 2)?;
        let mut moved = None;
        for &gap in gaps {
            let least = times[gap.from as usize].map(|time: i64| time + gap.steps);
            if least > times[gap.to as usize] {
                (times[gap.to as usize], causes[gap.to as usize], moved) =
                    (least, Some(gap), Some(gap));
            }
        }
        if moved.is_none() {
            return Ok(Ok(times.into_iter().map(|time| time.unwrap_or(0) as u64).collect()));
        }
        let back = |from| std::iter::successors(from, |gap: &Gap| causes[gap.from as usize]);
        if let Some(inside) = back(moved).nth(count) {
            let rest = back(Some(inside)).skip(1).take_while(|gap| gap.to != inside.to);
            let mut cycle: Vec<_> = [inside].into_iter().chain(rest).collect();
            cycle.reverse();
            return Ok(Err(cycle));
        }
    }
}
