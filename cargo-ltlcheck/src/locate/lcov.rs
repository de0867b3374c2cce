//! LCOV files, one a test, as runs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use ltl_core::locate::Run;
use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::source::Source;

/// A source file's number, and a line in it.
type Line = (usize, u32);

/// The source files, and the runs.
pub fn read(
    passing: &[PathBuf],
    failing: &[PathBuf],
) -> Result<(Vec<PathBuf>, Vec<Run<Line>>), Diagnostic> {
    let (mut files, mut numbers, mut runs) = (Vec::new(), FxHashMap::default(), Vec::new());
    for (path, has_failed) in
        passing.iter().map(|it| (it, false)).chain(failing.iter().map(|it| (it, true)))
    {
        let (source, mut file, mut touched) = (Source::read(path)?, None, BTreeSet::new());
        for line in source.text.split(['\n', '\r']).map(str::trim) {
            if let Some(name) = line.strip_prefix("SF:") {
                file = Some(*numbers.entry(name.to_owned()).or_insert_with(|| {
                    files.push(PathBuf::from(name));
                    files.len() - 1
                }));
            } else if let Some(counts) = line.strip_prefix("DA:") {
                let mut counts = counts.split(',').map(str::trim);
                let read = file
                    .zip(counts.next().and_then(|it| it.parse().ok()))
                    .zip(counts.next().and_then(|it| it.parse::<f64>().ok()));
                let (place, hits) = read.ok_or_else(|| {
                    let start = line.as_ptr().addr() - source.text.as_ptr().addr();
                    let error =
                        Diagnostic::bad_input("expected `DA:LINE,COUNT`, after an `SF:` line");
                    error.within(&source).label(start..start + line.len(), "", true)
                })?;
                touched.extend((hits > 0.0).then_some(place));
            }
        }
        if file.is_none() {
            let error = Diagnostic::bad_input(format!(
                "`{}` is not an LCOV file: it has no `SF:` line",
                source.name
            ));
            return Err(
                error.help("to rank a spec's subformulas by logs, name the spec first".to_owned())
            );
        }
        runs.push(Run { has_failed, touched, critical: None });
    }
    Ok((files, runs))
}
