//! Hands out the files in a tar or a zip, one after another.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Seek};

use crate::model::limits;

/// Takes a file's path, and its content or the reason why that cannot be read.
pub type Visit<'a> = dyn FnMut(&str, io::Result<&mut dyn Read>) + 'a;

const TAR_BLOCK: u64 = 512;

pub fn is_tar(head: &[u8]) -> bool {
    head.get(257..262) == Some(b"ustar")
}

pub fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04")
}

pub fn tar(reader: &mut dyn BufRead, visit: &mut Visit<'_>) -> io::Result<()> {
    let (position, end_of_members) = (Cell::new(0), Cell::new(0));
    let mut archive = tar::Archive::new(Metered { reader, position: &position, end_of_members: &end_of_members });
    // Reading on past the end marker finds any archive that was appended, and makes a decompressor verify its checksum.
    archive.set_ignore_zeros(true);
    for member in archive.entries()? {
        let mut member = member?;
        let kind = member.header().entry_type();
        let stored = if kind.is_gnu_sparse() { member.header().entry_size()? } else { member.size() };
        end_of_members.set(position.get().saturating_add(stored.div_ceil(TAR_BLOCK).saturating_mul(TAR_BLOCK)));
        if kind.is_file() || kind.is_gnu_sparse() {
            let path = String::from_utf8_lossy(&member.path_bytes()).into_owned();
            visit(&path, Ok(&mut member));
        }
    }
    if position.get() <= end_of_members.get() {
        return Err(io::Error::other("the archive is truncated: its end marker is missing"));
    }
    Ok(())
}

/// Counts a tar's bytes, and bounds its headers, which the tar crate would read into memory at any size.
struct Metered<'a> {
    reader: &'a mut dyn BufRead,
    position: &'a Cell<u64>,
    end_of_members: &'a Cell<u64>,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position.get().saturating_sub(self.end_of_members.get()) > limits::RECORD_BYTES as u64 {
            return Err(io::Error::other(limits::record_too_large("a tar header")));
        }
        let length = self.reader.read(buffer)?;
        self.position.update(|position| position + length as u64);
        Ok(length)
    }
}

pub fn zip(file: impl Read + Seek, visit: &mut Visit<'_>) -> io::Result<()> {
    let mut file = BufReader::new(file);
    let mut archive = match zip::ZipArchive::new(&mut file) {
        // A truncated zip can end with the index of a zip that it holds.
        Ok(archive) if archive.offset() == 0 => archive,
        _ => {
            file.rewind()?;
            while let Ok(Some(mut member)) = zip::read::read_zipfile_from_stream(&mut file) {
                let path = member.name()?.into_owned();
                visit(&path, Ok(&mut member));
            }
            return Err(io::Error::other("the zip is truncated or corrupt: its index is missing"));
        }
    };
    for index in 0..archive.len() {
        let path = archive.name_for_index(index).transpose()?.unwrap_or_default().into_owned();
        match archive.by_index(index) {
            Ok(mut member) if member.is_file() => visit(&path, Ok(&mut member)),
            Ok(_) => {}
            Err(error) => visit(&path, Err(error.into())),
        }
    }
    Ok(())
}
