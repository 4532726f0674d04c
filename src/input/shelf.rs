//! Keeps a bundle's objects unread, for the few that a finding turns out to be about.
//!
//! Of a file in a folder only the path is kept. An archive or a pipe cannot be read again, so their text is kept, less
//! its bulk and within a limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use memchr::memmem;

use super::layout::{self, Address};
use crate::model::limits;
use crate::parse::Format;

/// Packing costs time, so it begins only where a bundle is larger than most.
const UNPACKED_BYTES: usize = limits::SHELF_BYTES / 5 * 3;
/// Parts that explain nothing, each with the key that follows it, or none for all the rest. A pod's spec has its
/// images.
const BULK: &[[&str; 2]] = &[["data:\n", "kind:"], ["spec:\n", "status:"]];
const BULK_BY_KIND: [(&str, &[[&str; 2]]); 4] = [
    (
        "Pod",
        &[["  annotations:\n", "  creationTimestamp:"], ["  managedFields:\n", "  name:"], ["  tolerations:\n", ""]],
    ),
    ("InstallPlan", &[["  plan:\n", ""]]),
    ("APIRequestCount", &[["  currentHour:\n", "  last24h:"]]),
    ("ImageStream", &[["spec:\n", ""]]),
];

/// One object, or a list of one resource's objects in a namespace.
#[derive(Debug)]
pub struct Shelved {
    pub source: String,
    pub address: Address,
    pub format: Format,
    content: Content,
}

#[derive(Debug)]
enum Content {
    File(PathBuf),
    Text(Vec<u8>),
    Packed(Vec<u8>),
}

impl Shelved {
    pub fn file(source: String, path: PathBuf) -> Option<Shelved> {
        Some(Shelved {
            address: layout::address_of(&source)?,
            source,
            format: Format::Yaml,
            content: Content::File(path),
        })
    }

    /// A file in an archive. One that cannot be read explains nothing, and that is all.
    pub fn member(source: String, reader: &mut dyn Read, buffer: &mut Vec<u8>) -> Option<Shelved> {
        let address = layout::address_of(&source)?;
        read_within_limit(reader, buffer).ok()?;
        Some(Shelved { source, ..Shelved::text(address, Format::Yaml, buffer) })
    }

    /// Its source is left to the caller.
    pub fn text(address: Address, format: Format, text: &[u8]) -> Shelved {
        let kept = if format == Format::Yaml { without_bulk(text, &address) } else { text.to_vec() };
        Shelved { source: String::new(), address, format, content: Content::Text(kept) }
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        match &self.content {
            Content::File(path) => {
                let mut text = Vec::new();
                read_within_limit(&mut File::open(path)?, &mut text).map(|()| text)
            }
            Content::Text(text) => Ok(text.clone()),
            Content::Packed(packed) => zstd::decode_all(&packed[..]),
        }
    }

    /// It has its own place in a bundle's layout, so it was taken when the logs were.
    pub fn is_gathered(&self) -> bool {
        layout::address_of(&self.source).is_some()
    }
}

#[derive(Default)]
pub struct Shelf {
    pub objects: Vec<Shelved>,
    /// Some were left out.
    pub is_full: bool,
    bytes: usize,
}

impl Shelf {
    pub fn put(&mut self, mut object: Shelved) {
        if let Content::Text(text) = &object.content {
            self.is_full |= self.bytes > limits::SHELF_BYTES;
            if self.is_full {
                return;
            }
            let packed = (self.bytes > UNPACKED_BYTES).then(|| zstd::bulk::compress(text, 1).ok()).flatten();
            self.bytes += packed.as_ref().unwrap_or(text).len() + object.source.len() + 2 * size_of::<Shelved>();
            // The packer's buffer has room for the worst case.
            object.content = packed.map_or(object.content, |packed| Content::Packed(packed.to_vec()));
        }
        self.objects.push(object);
    }
}

fn read_within_limit(reader: &mut dyn Read, buffer: &mut Vec<u8>) -> io::Result<()> {
    buffer.clear();
    match reader.take(limits::SHELVED_FILE_BYTES as u64).read_to_end(buffer)? {
        limits::SHELVED_FILE_BYTES => Err(io::ErrorKind::FileTooLarge.into()),
        _ => Ok(()),
    }
}

/// Goes by kubectl's indentation and order of keys. Other text stays whole.
fn without_bulk(text: &[u8], address: &Address) -> Vec<u8> {
    let bulk = BULK_BY_KIND.iter().find(|(kind, _)| address.holds(kind)).map_or(BULK, |(_, bulk)| bulk);
    let is_list = address.name.is_empty() || text.starts_with(b"- ");
    let line = |key: &str| [if is_list { "\n  " } else { "\n" }, key].concat();
    let bulk = Vec::from_iter(bulk.iter().map(|[key, next]| (line(key), (!next.is_empty()).then(|| line(next)))));
    let item_ends = is_list.then(|| memmem::find_iter(text, "\n- ")).into_iter().flatten().chain([text.len()]);
    let (mut kept, mut start) = (Vec::new(), 0);
    for end in item_ends {
        let find = |key: &str, from: usize| memmem::find(&text[from..end], key.as_bytes()).map(|at| from + at);
        for (key, next_key) in &bulk {
            let span = |from| Some((from, next_key.as_ref().map_or(Some(end), |next| find(next, from))?));
            if let Some((from, to)) = find(key, start).and_then(span) {
                kept.push(&text[start..from]);
                start = to;
            }
        }
        kept.push(&text[start..end]);
        start = end;
    }
    kept.concat()
}
