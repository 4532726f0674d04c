//! A bundle laid out like a must-gather, as a folder or an archive.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::stream::Envelope::{Bare, Timestamps};
use crate::stream::{Stream, stream};

const POD_LOGS: [&str; 5] = ["zap-json", "klog", "zap-console", "slog-logrus", "olm"];

#[derive(Clone, Copy)]
pub enum Packing {
    Folder,
    Tar,
    TarGz,
    TarXz,
    TarZst,
    Zip,
}

pub struct Bundle {
    pub pods: u64,
    pub bytes: u64,
    pub seed: u64,
}

impl Bundle {
    /// Returns the size of the content, before any compression.
    pub fn write(&self, packing: Packing, path: &Path) -> Result<u64> {
        match packing {
            Packing::Folder => self.each_file(|name, content| {
                let file = path.join(name);
                fs::create_dir_all(file.parent().context("a file has a folder")?)?;
                Ok(fs::write(file, content)?)
            }),
            Packing::Tar => self.tar(BufWriter::new(File::create(path)?), |mut out| out.flush()),
            Packing::TarGz => {
                self.tar(flate2::write::GzEncoder::new(File::create(path)?, Default::default()), |out| out.finish())
            }
            // The default preset would spend most of the benchmark's time here.
            Packing::TarXz => self.tar(liblzma::write::XzEncoder::new(File::create(path)?, 1), |out| out.finish()),
            Packing::TarZst => self.tar(zstd::Encoder::new(File::create(path)?, 3)?, |out| out.finish()),
            Packing::Zip => {
                let mut zip = zip::ZipWriter::new(File::create(path)?);
                let size = self.each_file(|name, content| {
                    zip.start_file(name, zip::write::SimpleFileOptions::default())?;
                    Ok(zip.write_all(content)?)
                })?;
                zip.finish()?;
                Ok(size)
            }
        }
    }

    fn tar<W: Write, T>(&self, out: W, finish: impl FnOnce(W) -> std::io::Result<T>) -> Result<u64> {
        let mut tar = tar::Builder::new(out);
        let size = self.each_file(|name, content| append(&mut tar, name, content))?;
        finish(tar.into_inner()?)?;
        Ok(size)
    }

    /// A tenth is the CVO's log, which has the loop; a tenth is an audit log; the rest is two files for each pod.
    fn each_file(&self, mut store: impl FnMut(&str, &[u8]) -> Result<()>) -> Result<u64> {
        let mut size = 0;
        let mut add = |name: String, stream: Stream, bytes: u64| {
            let mut content = Vec::new();
            size += stream.write(bytes, &mut content)?;
            store(&format!("must-gather.local.1/image/{name}"), &content)
        };
        let log_of = |pod: &str, container: &str| format!("{pod}/{container}/{container}/logs/current.log");
        let healthy = |script, envelope, seed| Stream { has_loop: false, seed, ..stream(script, envelope) };

        let cvo = "namespaces/openshift-cluster-version/pods/cluster-version-operator-5c8d7f9b4-q2x7z";
        let cvo_log = Stream { seed: self.seed, ..stream("cvo", Timestamps) };
        add(log_of(cvo, "cluster-version-operator"), cvo_log, self.bytes / 10)?;
        add("audit_logs/kube-apiserver/node-audit.log".into(), healthy("audit", Bare, self.seed), self.bytes / 10)?;
        for number in 0..self.pods {
            let (name, seed) = (format!("operator{number}-7d9f8b6c5-x7k2p"), self.seed + number);
            let pod = format!("namespaces/team{}/pods/{name}", number % 60);
            let log = healthy(POD_LOGS[number as usize % POD_LOGS.len()], Timestamps, seed);
            add(format!("{pod}/{name}.yaml"), healthy("pod", Bare, seed), 1)?;
            add(log_of(&pod, "manager"), Stream { objects: Some(20), ..log }, self.bytes * 8 / 10 / self.pods)?;
        }
        Ok(size)
    }
}

pub fn append(tar: &mut tar::Builder<impl Write>, name: &str, content: &[u8]) -> Result<()> {
    let mut header = tar::Header::new_gnu();
    header.set_size(content.len() as u64);
    header.set_mode(0o644);
    Ok(tar.append_data(&mut header, name, content)?)
}
