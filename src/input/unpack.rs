//! Peels compression and archives off a file, going by content, until plain streams remain.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::MAIN_SEPARATOR;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cluster::{Feed, Manifest};
use super::gzip::Gzip;
use super::pipe::{self, Pipe};
use super::walk::is_stdin;
use super::{Entry, Shelved, archive, dump, layout};
use crate::model::{Origin, limits};

/// Enough for a tar header, whose magic is the furthest in.
const MAGIC_BYTES: usize = 512;
const COMPRESSED_BUFFER: usize = 64 << 10;
/// As a power of two: the most that `zstd --long` can ask for.
const LONGEST_ZSTD_WINDOW: u32 = if usize::BITS == 64 { 31 } else { 30 };

pub struct Stream<'a> {
    pub origin: Origin,
    /// The bytes that were read to recognise the stream. `rest` follows them.
    pub(super) head: Vec<u8>,
    pub(super) rest: &'a mut dyn Read,
    pub(super) pipe: Option<&'a Pipe<'a>>,
}

impl Stream<'_> {
    pub fn is_pipe(&self) -> bool {
        self.pipe.is_some()
    }
}

pub trait Visitor {
    /// Takes a plain stream. An error that it returns is passed to [`Visitor::damaged`].
    fn stream(&mut self, stream: Stream<'_>) -> io::Result<()>;
    fn damaged(&mut self, origin: Origin, error: io::Error);
    /// True for a file that holds no evidence and is to be read all the same.
    fn wants(&self, path: &str) -> bool;
    /// The file holds no evidence. An object in it may yet explain a loop.
    fn skipped(&mut self, object: Option<Shelved>);
    fn captured(&mut self, origin: Origin, manifest: Manifest);
}

pub fn read(entry: Entry, visitor: &mut dyn Visitor) {
    let is_stdin = is_stdin(&entry.path);
    let name = if is_stdin { "stdin".into() } else { entry.path.to_string_lossy() };
    let name = name.replace(MAIN_SEPARATOR, "/");
    if entry.error.is_none() && !entry.named && layout::holds_no_evidence(&name) && !visitor.wants(&name) {
        return visitor.skipped(Shelved::file(name, entry.path));
    }
    let origin = origin(name, entry.named);
    let result = match entry.error {
        Some(error) => Err(error),
        None => if is_stdin { pipe::stdin() } else { File::open(&entry.path) }
            .and_then(|file| read_file(&origin, &file, visitor)),
    };
    if let Err(error) = result {
        visitor.damaged(origin, error);
    }
}

/// Reads a file of a capture while it is being written, as it would be read from the saved archive.
pub fn read_feed(Feed { name, pipe: file }: Feed, visitor: &mut dyn Visitor) {
    let (origin, pipe) = (origin(name, false), Pipe::new(&file));
    let mut unpacker = Unpacker { visitor, depth: 0, buffer: Vec::new() };
    let head = read_head(&mut &file, true);
    if let Err(error) = head.and_then(|head| unpacker.peel(&origin, head, &mut &file, Some(&pipe))) {
        visitor.damaged(origin, error);
    }
}

/// Text as Windows editors and PowerShell save it, as UTF-8 without a byte-order mark.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).bom_override(true).build(bytes)
}

fn origin(name: String, named: bool) -> Origin {
    Origin { container: layout::container_of(&name), name, named }
}

fn read_file(origin: &Origin, mut file: &File, visitor: &mut dyn Visitor) -> io::Result<()> {
    let pipe = (origin.named && !file.metadata()?.is_file()).then(|| Pipe::new(file));
    let mut unpacker = Unpacker { visitor, depth: 0, buffer: Vec::new() };
    let head = read_head(&mut file, pipe.is_some())?;
    if pipe.is_none() && archive::is_zip(&head) {
        return archive::zip(file, &mut |path, content| unpacker.member(origin, path, content));
    }
    unpacker.peel(origin, head, &mut file, pipe.as_ref())
}

fn read_head(reader: &mut dyn Read, is_live: bool) -> io::Result<Vec<u8>> {
    let mut head = vec![0; MAGIC_BYTES];
    let mut length = 0;
    // A live pipe may send one short line and then nothing for minutes.
    while length < MAGIC_BYTES && !(is_live && head[..length].ends_with(b"\n")) {
        match reader.read(&mut head[length..])? {
            0 => break,
            read => length += read,
        }
    }
    head.truncate(length);
    Ok(head)
}

struct Unpacker<'a> {
    visitor: &'a mut dyn Visitor,
    depth: usize,
    /// For each object that goes on the shelf.
    buffer: Vec<u8>,
}

impl Unpacker<'_> {
    fn open(&mut self, origin: &Origin, reader: &mut dyn Read) -> io::Result<()> {
        if self.depth == limits::NESTING {
            return Err(io::Error::other(format!("archives nest deeper than the limit of {}", limits::NESTING)));
        }
        let head = read_head(reader, false)?;
        self.depth += 1;
        let result = self.peel(origin, head, reader, None);
        self.depth -= 1;
        result
    }

    fn peel(&mut self, origin: &Origin, head: Vec<u8>, rest: &mut dyn Read, pipe: Option<&Pipe<'_>>) -> io::Result<()> {
        let whole = |head: Vec<u8>, rest| BufReader::with_capacity(COMPRESSED_BUFFER, Cursor::new(head).chain(rest));
        match head[..] {
            [0x1f, 0x8b, ..] => self.open(origin, &mut Gzip::new(whole(head, rest))),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => {
                self.open(origin, &mut liblzma::bufread::XzDecoder::new_multi_decoder(whole(head, rest)))
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                let mut decoder = zstd::Decoder::with_buffer(whole(head, rest))?;
                decoder.window_log_max(LONGEST_ZSTD_WINDOW)?;
                self.open(origin, &mut decoder)
            }
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..]
            | [b'7', b'z', 0xbc, 0xaf, ..]
            | [b'R', b'a', b'r', b'!', 0x1a, ..] => {
                Err(io::Error::other("bzip2, 7z and rar are not supported; unpack it first"))
            }
            _ if archive::is_zip(&head) => {
                // A zip's index is at its end. The copy is still packed, has no name and vanishes on exit.
                let mut copy = tempfile::tempfile().map_err(|error| {
                    let folder = std::env::temp_dir();
                    io::Error::other(format!(
                        "a zip on a pipe or in an archive needs the temporary folder {}, which cannot be used ({}); set TMPDIR to another",
                        folder.display(),
                        error.kind()
                    ))
                })?;
                io::copy(&mut whole(head, rest), &mut copy)?;
                archive::zip(&copy, &mut |path, content| self.member(origin, path, content))
            }
            _ if archive::is_tar(&head) => {
                archive::tar(&mut whole(head, rest), &mut |path, content| self.member(origin, path, content))
            }
            // A decoder would hold back what a live pipe has sent.
            [0xef, 0xbb, 0xbf, ..] => self.peel(origin, head[3..].to_vec(), rest, pipe),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => self.open(origin, &mut decoded(whole(head, rest))),
            _ if Manifest::opens(&head) => {
                Manifest::read(whole(head, rest)).map(|manifest| self.visitor.captured(origin.clone(), manifest))
            }
            _ if dump::is_dump(&head) => dump::split(origin, &mut whole(head, rest), self.visitor),
            _ => self.visitor.stream(Stream { origin: origin.clone(), head, rest, pipe }),
        }
    }

    fn member(&mut self, archive: &Origin, path: &str, content: io::Result<&mut dyn Read>) {
        // Some Windows programs write their own separator into a zip.
        let path = path.replace('\\', "/");
        let origin = origin(format!("{}/{}", archive.name, path.trim_start_matches("./")), false);
        if layout::holds_no_evidence(&origin.name) && !self.visitor.wants(&origin.name) {
            let object = content.ok().and_then(|reader| Shelved::member(origin.name, reader, &mut self.buffer));
            self.visitor.skipped(object);
        } else if let Err(error) = content.and_then(|reader| self.open(&origin, reader)) {
            self.visitor.damaged(origin, error);
        }
    }
}
