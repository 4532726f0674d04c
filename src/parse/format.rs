//! The kinds of text that a stream can be.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Log records and one-line JSON, in any mix.
    Lines {
        stern_columns: usize,
    },
    Yaml,
    /// Indented JSON documents.
    Json {
        /// The white space of one level.
        indent: &'static str,
        /// Otherwise what looks like an item is inside an object.
        has_lists: bool,
    },
    Table {
        columns: usize,
    },
    /// The output of `kubectl describe`.
    Description,
    /// Not text that could hold evidence.
    Foreign,
}
