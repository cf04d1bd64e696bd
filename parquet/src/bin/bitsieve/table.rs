//! Rows as aligned text. The columns are as wide as the first rows need, so that the rest can be printed as they come.

use crate::Result;
use arrow_array::RecordBatch;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::Schema;
use std::borrow::Cow;
use unicode_width::UnicodeWidthStr;

/// The rows that are held until the widths are chosen.
const MEASURED_ROWS: usize = 1000;
/// A longer value is printed whole, but doesn't widen its column.
const MOST_WIDTH: usize = 80;
const GAP: &str = "  ";

pub struct Table {
    /// The names at first, and then rows.
    unprinted: Vec<Vec<String>>,
    is_right_aligned: Vec<bool>,
    widths: Option<Vec<usize>>,
}

impl Table {
    pub fn new(schema: &Schema) -> Self {
        let is_right_aligned = schema.fields().iter().map(|field| field.data_type().is_numeric()).collect();
        Self { is_right_aligned, ..Self::with_names(schema.fields().iter().map(|field| field.name().as_str())) }
    }

    pub fn with_names<'n>(names: impl IntoIterator<Item = &'n str>) -> Self {
        let names: Vec<_> = names.into_iter().map(|name| escaped(name).into_owned()).collect();
        Self { is_right_aligned: vec![false; names.len()], unprinted: vec![names], widths: None }
    }

    pub fn add_row(&mut self, cells: impl IntoIterator<Item = String>) {
        let escape = |cell: String| if cell.contains(is_control) { escaped(&cell).into_owned() } else { cell };
        self.unprinted.push(cells.into_iter().map(escape).collect());
    }

    /// Adds rows, and gives the lines that are ready to print.
    pub fn add(&mut self, batch: &RecordBatch) -> Result<String> {
        let options = FormatOptions::new().with_null("NULL");
        let formatters = batch.columns().iter().map(|column| ArrayFormatter::try_new(column, &options));
        let formatters = formatters.collect::<Result<Vec<_>, _>>()?;
        let mut lines = String::new();
        for row in 0..batch.num_rows() {
            self.add_row(formatters.iter().map(|column| column.value(row).to_string()));
            if self.widths.is_some() || self.unprinted.len() > MEASURED_ROWS {
                lines += &self.flush();
            }
        }
        Ok(lines)
    }

    /// The lines that have not been printed.
    pub fn flush(&mut self) -> String {
        let widths = self.widths.get_or_insert_with(|| {
            let widest = |column: usize| self.unprinted.iter().map(|row| width(&row[column]).min(MOST_WIDTH)).max();
            let widths: Vec<_> = (0..self.is_right_aligned.len()).filter_map(widest).collect();
            self.unprinted.insert(1, widths.iter().map(|width| "-".repeat(*width)).collect());
            widths
        });
        let mut lines = String::new();
        for row in self.unprinted.drain(..) {
            for (column, cell) in row.iter().enumerate() {
                let padding = " ".repeat(widths[column].saturating_sub(width(cell)));
                let is_last = column + 1 == row.len();
                lines.extend(match (self.is_right_aligned[column], is_last) {
                    (true, _) => [padding.as_str(), cell, if is_last { "" } else { GAP }],
                    (false, false) => [cell.as_str(), &padding, GAP],
                    (false, true) => [cell.as_str(), "", ""],
                });
            }
            lines.push('\n');
        }
        lines
    }
}

pub fn width(text: &str) -> usize {
    text.width()
}

/// What would move a terminal's cursor, change its state or reverse its text.
fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn escaped(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    text.chars().map(|it| if is_control(it) { it.escape_default().to_string() } else { it.into() }).collect()
}
