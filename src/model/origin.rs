//! Where a stream of records came from.

/// The container that wrote a log, as far as a path or an envelope tells.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Container {
    pub namespace: Option<String>,
    pub pod: String,
    pub name: String,
}

#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The path, through any archives.
    pub name: String,
    /// The user named it, so it must not be passed over in silence.
    pub named: bool,
    pub container: Option<Container>,
}
