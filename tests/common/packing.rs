//! Archives and compression, made in memory.

use std::io::{Cursor, Write};

pub type Files = Vec<(String, Vec<u8>)>;

pub fn file(path: &str, content: impl AsRef<[u8]>) -> (String, Vec<u8>) {
    (path.to_owned(), content.as_ref().to_vec())
}

pub fn tar(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, path, &content[..]).expect("a tar in memory");
    }
    archive.into_inner().expect("a tar in memory")
}

pub fn zip(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        archive.start_file(path, zip::write::SimpleFileOptions::default()).expect("a zip in memory");
        archive.write_all(content).expect("a zip in memory");
    }
    archive.finish().expect("a zip in memory").into_inner()
}

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content.as_ref()).and_then(|()| encoder.finish()).expect("gzip in memory")
}

pub fn xz(content: impl AsRef<[u8]>) -> Vec<u8> {
    liblzma::encode_all(content.as_ref(), 0).expect("xz in memory")
}

pub fn zstd(content: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(content.as_ref(), 1).expect("zstd in memory")
}

impl super::Scratch {
    pub fn write_all(&self, folder: &str, files: &[(String, Vec<u8>)]) -> &Self {
        files.iter().fold(self, |scratch, (path, content)| scratch.write(&format!("{folder}/{path}"), content))
    }
}
