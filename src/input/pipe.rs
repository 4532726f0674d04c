//! Tells whether a live pipe has more to read, so that a quiet stream does not hold back what it has sent.

use std::fs::File;
use std::io;
use std::time::Duration;

pub struct Pipe<'a>(&'a File);

#[cfg(unix)]
impl<'a> Pipe<'a> {
    pub fn new(file: &'a File) -> Pipe<'a> {
        // A larger buffer halves the switches between writer and reader. It is only a wish, so failure is fine.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
        Pipe(file)
    }

    pub fn is_ready_within(&self, wait: Duration) -> bool {
        use rustix::event::{PollFd, PollFlags, poll};
        poll(&mut [PollFd::new(self.0, PollFlags::IN)], wait.try_into().ok().as_ref()) != Ok(0)
    }
}

#[cfg(unix)]
pub fn stdin() -> io::Result<File> {
    use std::os::fd::AsFd;
    io::stdin().as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
impl<'a> Pipe<'a> {
    pub fn new(file: &'a File) -> Pipe<'a> {
        Pipe(file)
    }

    /// Windows cannot poll an anonymous pipe, so every short read is handed on.
    pub fn is_ready_within(&self, _: Duration) -> bool {
        false
    }
}

#[cfg(windows)]
pub fn stdin() -> io::Result<File> {
    use std::os::windows::io::AsHandle;
    io::stdin().as_handle().try_clone_to_owned().map(File::from)
}
