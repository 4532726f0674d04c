//! Splits the output of `kubectl cluster-info dump`, where object lists and container logs share one stream.

use std::io::{self, BufRead, Read};

use memchr::memmem;

use super::{Stream, Visitor};
use crate::model::{Container, Origin, limits};

const START: &str = "==== START logs for container ";
const END: &str = "==== END logs for container ";

/// A dump opens with the nodes, and a pod's `logs.txt` with a start marker.
pub fn is_dump(head: &[u8]) -> bool {
    let openings = [
        START,
        "\n    \"kind\": \"NodeList\"",
        "\"selfLink\": \"/api/v1/nodes\"",
        "\nitems:\n- metadata:",
        "\nitems:\r\n- metadata:",
    ];
    openings.iter().any(|opening| memmem::find(head, opening.as_bytes()).is_some())
}

pub fn split(origin: &Origin, reader: &mut dyn BufRead, visitor: &mut dyn Visitor) -> io::Result<()> {
    let mut section = Section { reader, line: Vec::new(), sent: 0, marker: None };
    let mut container: Option<Container> = None;
    loop {
        let name = match &container {
            Some(container) => format!("{} ({}/{})", origin.name, container.pod, container.name),
            None => origin.name.clone(),
        };
        let origin = Origin { name, named: false, container };
        let mut first_byte = Vec::new();
        if section.by_ref().take(1).read_to_end(&mut first_byte)? > 0 {
            visitor.stream(Stream { origin, head: first_byte, rest: &mut section, pipe: None })?;
        }
        io::copy(&mut section, &mut io::sink())?;
        match section.marker.take() {
            Some(marker) => container = started_container(&marker),
            None => return Ok(()),
        }
    }
}

fn started_container(marker: &str) -> Option<Container> {
    let (name, pod) = marker.strip_prefix(START)?.split_once(" of pod ")?;
    let (namespace, pod) = pod.split_once(' ')?.0.split_once('/')?;
    Some(Container { namespace: Some(namespace.to_owned()), pod: pod.to_owned(), name: name.to_owned() })
}

/// Reads up to the next marker.
struct Section<'a> {
    reader: &'a mut dyn BufRead,
    line: Vec<u8>,
    sent: usize,
    marker: Option<String>,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.sent == self.line.len() && self.marker.is_none() {
            self.line.clear();
            self.sent = 0;
            self.reader.take(limits::RECORD_BYTES as u64).read_until(b'\n', &mut self.line)?;
            // The end marker is glued to a log whose last line has no newline.
            if self.line.trim_ascii_end().ends_with(b" ====")
                && let Some(at) = [START, END].iter().find_map(|marker| memmem::rfind(&self.line, marker.as_bytes()))
            {
                self.marker = Some(String::from_utf8_lossy(&self.line.split_off(at)).into_owned());
            }
        }
        let length = (&self.line[self.sent..]).read(buffer)?;
        self.sent += length;
        Ok(length)
    }
}
