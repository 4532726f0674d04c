//! What a user sees in a real terminal, through a tmux server of the test's own.

mod common;

use common::logs::{Storm, log, storm};
use common::{Run, Scratch, eventually};

struct Terminal(Scratch);

impl Terminal {
    /// Runs `script` in a window of 80 columns, and then prints its status.
    fn run(scratch: Scratch, rows: u32, script: &str) -> Terminal {
        scratch.write("script", format!("trap : INT\n{script}\necho \"status $?\"\nread -r"));
        let terminal = Terminal(scratch);
        terminal.tmux(&["new-session", "-d", "-x", "80", "-y", &rows.to_string(), "bash script"]).exits(0);
        terminal
    }

    fn tmux(&self, args: &[&str]) -> Run {
        Run::of(self.0.command("tmux").args(["-u", "-f", "/dev/null", "-S", "socket"]).args(args))
    }

    /// The screen and what has scrolled off it, with colours, once they hold `text`.
    fn showing(&self, text: &str) -> String {
        eventually(|| {
            let screen = self.tmux(&["capture-pane", "-p", "-e", "-S", "-"]).stdout;
            if screen.contains(text) { Ok(screen) } else { Err(screen) }
        })
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
#[ignore = "needs tmux"]
fn no_input_is_a_hint_and_not_a_hang() {
    assert!(Terminal::run(Scratch::new(), 24, "hotloop").showing("status 2").contains("no input"));
}

#[test]
#[ignore = "needs tmux"]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    for (script, is_coloured) in [("hotloop in.log", true), ("NO_COLOR=1 hotloop in.log", false)] {
        let scratch = Scratch::new();
        scratch.write("in.log", log(&[storm("cart")]));
        assert_eq!(Terminal::run(scratch, 24, script).showing("status 1").contains("\x1b["), is_coloured);
    }
}

#[test]
#[ignore = "needs tmux"]
fn following_redraws_one_table_within_the_window_and_ctrl_c_prints_it_all() {
    let scratch = Scratch::new();
    let long_name = "a-name-that-is-long-enough-to-wrap-at-the-edge-of-the-window";
    let slow = |kind| Storm { kind, period: 2, ..storm("cart") };
    scratch.write("first.log", log(&[storm(long_name)])).write("stream", "");
    scratch.write("more.log", log(&["Bolt", "Cog", "Dial", "Fan", "Gear"].map(slow)));
    let terminal = Terminal::run(scratch, 14, "tail -n +1 -f stream | NO_COLOR=1 hotloop --follow");

    terminal.0.shell("cat first.log >> stream").exits(0);
    terminal.showing("a-name-that");
    terminal.0.shell("cat more.log >> stream").exits(0);
    let cut = terminal.showing("shows the rest");
    assert_eq!([cut.matches("COUNT").count(), cut.matches(". Read ").count()], [1, 1], "{cut}");

    terminal.tmux(&["send-keys", "C-c"]).exits(0);
    let screen = terminal.showing("status 1");
    assert_eq!([screen.matches("COUNT").count(), screen.matches(" shop/").count()], [1, 6], "{screen}");
}
