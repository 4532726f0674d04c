//! Finds and undoes the breaking of long lines, as terminals do at one column and mail does between words.

mod column;
mod joint;
mod rows;
mod torn;

pub use self::joint::Wrap;
use super::format::Format;

pub fn find(text: &str, format: Format) -> Option<Wrap> {
    if let Format::Table { columns } = format {
        return rows::find(text, columns).or_else(|| column::find(text, format).map(Wrap::At));
    }
    let records = matches!(format, Format::Lines { .. }).then(|| torn::narrow_records(text)).flatten();
    let by_column = || column::find(text, format).or_else(|| column::find(records?, format)).map(Wrap::At);
    records.and_then(|records| torn::find(records, format)).or_else(by_column)
}
