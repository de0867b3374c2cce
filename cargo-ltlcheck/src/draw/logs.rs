//! A trace as a log that `monitor` reads: CSV, or a value change dump.

use std::collections::HashMap;
use std::io;

use ltl_core::chart::{Cell, Chart, Row, Subject};
use ltl_core::formula::Decimal;
use ltl_core::spec::Spec;
use vcd::{TimescaleUnit, VarType};

/// CSV has a line for each step, so it takes only this many steps times columns.
const MAX_CELLS: u64 = 50_000_000;
/// What a field has while none of the signals that test it with `equals` is true.
const NO_EVENT: &str = "-";
const NANOSECONDS_A_STEP: u64 = 10;

pub fn csv(spec: &Spec, chart: &Chart) -> io::Result<String> {
    let fields = fields(spec, chart)?;
    if chart.steps.saturating_mul(fields.len() as u64) > MAX_CELLS {
        return Err(io::Error::other(format!("{} steps are too many for CSV", chart.steps)));
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer
        .write_record(fields.iter().map(|it| inert(&it.label)).collect::<io::Result<Vec<_>>>()?)?;
    for steps in chart.columns(0) {
        let record = fields.iter().map(|field| match field.at(steps.start) {
            Cell::Bit(truth) => Ok(if *truth { "1" } else { "0" }),
            Cell::Text(text) => inert(text),
        });
        let record = record.collect::<io::Result<Vec<_>>>()?;
        steps.into_iter().try_for_each(|_| writer.write_record(&record))?;
    }
    text(writer.into_inner().map_err(io::Error::other)?)
}

/// An escape would change the name for `monitor` too, so such a text is refused.
fn inert(text: &str) -> io::Result<&str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    match is_formula && text != NO_EVENT && text.parse::<Decimal>().is_err() {
        true => Err(io::Error::other(format!("a spreadsheet would take `{text}` for a formula"))),
        false => Ok(text),
    }
}

pub fn vcd(spec: &Spec, chart: &Chart) -> io::Result<String> {
    let (fields, mut bytes) = (fields(spec, chart)?, Vec::new());
    let time = |step: u64| step.saturating_mul(NANOSECONDS_A_STEP);
    let word =
        |text: &str| text.replace(|c: char| c.is_whitespace() || c.is_control() || c == '$', "_");
    let real = |text: &str| {
        text.parse::<f64>()
            .ok()
            .filter(|it| it.is_finite() && it.to_string().parse() == text.parse::<Decimal>())
    };
    let mut writer = vcd::Writer::new(&mut bytes);
    writer.timescale(1, TimescaleUnit::NS)?;
    writer.add_module(&word(&spec.name))?;
    let mut changes = Vec::new();
    for field in &fields {
        let kind = match field.at(0) {
            Cell::Bit(_) => VarType::Wire,
            _ if field
                .changes
                .iter()
                .all(|it| matches!(&it.1, Cell::Text(text) if real(text).is_some())) =>
            {
                VarType::Real
            }
            _ => VarType::String,
        };
        let width = if kind == VarType::Real { 64 } else { 1 };
        let code = writer.add_var(kind, width, &word(&field.label), None)?;
        changes.extend(field.changes.iter().map(|(step, cell)| (*step, code, kind, cell)));
    }
    writer.upscope()?;
    writer.enddefinitions()?;
    changes.sort_by_key(|change| change.0);
    for together in changes.chunk_by(|a, b| a.0 == b.0) {
        writer.timestamp(time(together[0].0))?;
        for &(_, code, kind, cell) in together {
            match cell {
                Cell::Bit(truth) => writer.change_scalar(code, *truth)?,
                Cell::Text(text) => match real(text).filter(|_| kind == VarType::Real) {
                    Some(number) => writer.change_real(code, number)?,
                    None => writer.change_string(code, &word(text))?,
                },
            }
        }
    }
    writer.timestamp(time(chart.steps) - 1)?;
    text(bytes)
}

fn text(bytes: Vec<u8>) -> io::Result<String> {
    Ok(String::from_utf8(bytes).map_err(io::Error::other)?.trim_end().to_owned())
}

/// The rows under the names that a log has for them, and one that is true within the loop.
fn fields(spec: &Spec, chart: &Chart) -> io::Result<Vec<Row>> {
    let (mut fields, mut places) = (Vec::<Row>::new(), HashMap::new());
    for row in &chart.rows {
        let field = as_recorded(spec, row);
        let place = *places.entry(field.label.clone()).or_insert(fields.len());
        match fields.get_mut(place) {
            Some(shared) => shared.changes = joined(chart, shared, &field)?,
            None => fields.push(field),
        }
    }
    if let Some((start, any)) = chart.loop_start.zip(chart.rows.first()) {
        let mut changes = vec![(0, Cell::Bit(start == 0))];
        changes.extend((start > 0).then_some((start, Cell::Bit(true))));
        fields.push(Row { label: "(repeats)".to_owned(), changes, ..any.clone() });
    }
    Ok(fields)
}

fn as_recorded(spec: &Spec, row: &Row) -> Row {
    let mut field = row.clone();
    match row.subject {
        Subject::Part { property, .. } => {
            field.label = format!("{}: {}", spec.properties[property].name, row.label)
        }
        Subject::Signal(signal) => {
            let declared =
                spec.declared.iter().find(|it| it.signals.binary_search(&signal).is_ok());
            if let Some(name) = declared.and_then(|it| it.field.as_ref()) {
                field.label =
                    spec.formulas[signal].index.map_or(name.clone(), |at| format!("{name}[{at}]"));
            }
            if let Some(event) = declared.and_then(|it| it.equals.as_deref()) {
                for (_, cell) in &mut field.changes {
                    *cell = Cell::Text(
                        if *cell == Cell::Bit(true) { event } else { NO_EVENT }.to_owned(),
                    );
                }
            }
        }
    }
    field
}

/// The changes of a field that two rows are read from.
fn joined(chart: &Chart, one: &Row, other: &Row) -> io::Result<Vec<(u64, Cell)>> {
    let is_silent = |cell: &Cell| matches!(cell, Cell::Text(text) if text == NO_EVENT);
    let change = |step| match (one.at(step), other.at(step)) {
        (cell, silent) | (silent, cell) if is_silent(silent) || silent == cell => {
            Ok((step, cell.clone()))
        }
        _ => Err(io::Error::other(format!(
            "at step {step}, the field `{}` would need two values",
            one.label
        ))),
    };
    let mut changes =
        chart.columns(0).map(|steps| change(steps.start)).collect::<io::Result<Vec<_>>>()?;
    changes.dedup_by(|a, b| a.1 == b.1);
    Ok(changes)
}
