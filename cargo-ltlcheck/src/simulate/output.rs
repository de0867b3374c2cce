//! Simulated traces, in the format that was asked for.

use clap::ValueEnum;
use ltl_core::chart::{Coverage, Row, Subject, printable};
use ltl_core::formula::SignalId;
use ltl_core::simulation::{Tree, Verdict, tree};
use ltl_core::spec::Spec;
use ltl_core::syntax::print_trace;
use ltl_core::trace::Trace;
use serde_json::{Value, json};

use super::Args;
use crate::console::Console;
use crate::diagnostic::Diagnostic;
use crate::load::Loaded;
use crate::{draw, files, source};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Waveforms for a terminal
    Text,
    /// One line, as `[allowed]` and `monitor` take it
    Trace,
    /// A picture
    Svg,
    /// A value change dump, at 10 ns a step
    Vcd,
    /// A line for each step
    Csv,
}

/// A trace, laid out.
pub struct Shown {
    caption: String,
    trace: Trace,
    pub tree: Tree,
}

impl Shown {
    pub fn new(
        loaded: &Loaded,
        caption: String,
        trace: Trace,
        signals: &[SignalId],
        properties: &[usize],
    ) -> Result<Self, Diagnostic> {
        let tree = tree(&loaded.spec, &trace, signals, properties, |_, span| loaded.text(span));
        let tree =
            tree.map_err(|error| Diagnostic::bad_input(format!("cannot draw the trace: {error}")))?;
        Ok(Self { caption, trace, tree })
    }

    pub fn text(&self, spec: &Spec, with_coverage: bool) -> String {
        let verdict = |it: &Verdict| {
            let outcome = self
                .tree
                .reason(it)
                .map_or("holds".to_owned(), |reason| format!("fails: {reason}"));
            printable(&format!("`{}` {outcome}", spec.properties[it.property].name)).into_owned()
        };
        let mut lines = Vec::from_iter(
            (!self.caption.is_empty()).then(|| printable(&self.caption).into_owned()),
        );
        lines.push(self.tree.chart.to_string());
        if !self.tree.verdicts.is_empty() {
            lines.push("█ and ═ mark the steps that decide a verdict".to_owned());
        }
        lines.extend(self.tree.verdicts.iter().map(verdict));
        lines.extend(with_coverage.then(|| format!("\n{}", self.tree.chart.coverage_table())));
        lines.join("\n")
    }

    fn line(&self, spec: &Spec) -> String {
        print_trace(&spec.formulas, &self.trace, &draw::signals(&spec.formulas))
    }

    fn json(&self, spec: &Spec) -> Value {
        let chart = &self.tree.chart;
        let counts =
            |it: Coverage| json!({"true": it.high, "false": it.low, "changes": it.changes});
        let row = |row: &Row| {
            let (stem, cycle) = chart.coverage(row);
            let property = match row.subject {
                Subject::Part { property, .. } => Some(&spec.properties[property].name),
                Subject::Signal(_) => None,
            };
            let decisive = Vec::from_iter(row.marks.iter().map(|mark| [mark.start, mark.end - 1]));
            json!({
                "label": row.label, "property": property, "depth": row.depth, "decisive": decisive,
                "stem": counts(stem), "loop": cycle.map(counts),
            })
        };
        let verdict = |it: &Verdict| {
            let failure = it
                .failure
                .map(|(row, step)| json!({"subformula": chart.rows[row].label, "step": step}));
            json!({"property": spec.properties[it.property].name, "holds": failure.is_none(), "failure": failure})
        };
        json!({
            "reason": "trace", "spec": spec.name, "caption": self.caption, "trace": self.line(spec),
            "steps": chart.steps, "loop": chart.loop_start,
            "verdicts": Value::from_iter(self.tree.verdicts.iter().map(verdict)),
            "rows": Value::from_iter(chart.rows.iter().map(row)),
        })
    }
}

pub fn emit(
    args: &Args,
    spec: &Spec,
    all: &[Shown],
    console: &mut Console,
) -> Result<(), Diagnostic> {
    let extension = args.output.as_ref().and_then(|path| path.extension()?.to_str());
    let format = args.format.or_else(|| Format::from_str(extension?, true).ok());
    if let (None, Some(unknown)) = (format, extension.filter(|&it| it != "txt")) {
        let help = "use `.txt`, `.trace`, `.svg`, `.vcd` or `.csv`, or give `--format`";
        return Err(Diagnostic::bad_input(format!("there is no format for `.{unknown}` files"))
            .help(help.to_owned()));
    }
    if format.is_none() && args.output.is_none() {
        for (at, shown) in all.iter().enumerate() {
            let gap = if at > 0 { "\n" } else { "" };
            console.result(
                || format!("{gap}{}", shown.text(spec, args.coverage)),
                || shown.json(spec),
            );
        }
        return Ok(());
    }
    let each = |text: &dyn Fn(&Shown) -> String, gap| {
        Ok(all.iter().map(text).collect::<Vec<_>>().join(gap))
    };
    let text = match (format.unwrap_or(Format::Text), all) {
        (Format::Text, _) => each(&|it| it.text(spec, args.coverage), "\n\n"),
        (Format::Trace, _) => each(&|it| it.line(spec), "\n"),
        (Format::Svg, _) => {
            let charts = Vec::from_iter(all.iter().map(|it| (it.caption.clone(), &it.tree.chart)));
            Ok(draw::svg(&charts, args.coverage))
        }
        _ if args.representative => Err(std::io::Error::other("a log holds one trace")),
        (Format::Vcd, [one]) => draw::vcd(spec, &one.tree.chart),
        (_, all) => draw::csv(spec, &all[0].tree.chart),
    };
    let text = text.map_err(|cause| {
        Diagnostic::bad_input(format!("cannot write that format: {cause}"))
            .help("`--format trace` can hold any trace".to_owned())
    })?;
    match &args.output {
        Some(path) => {
            files::write(path, &(text + "\n"))?;
            let file = source::display(path);
            console.summary("Wrote", &file, || json!({"reason": "wrote", "file": file}));
        }
        None => console.print(&text),
    }
    Ok(())
}
