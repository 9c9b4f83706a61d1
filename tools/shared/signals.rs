//! Lets a program finish saving before a signal ends it.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

#[derive(Default)]
struct Flags {
    ends_at_once: Arc<AtomicBool>,
    /// The number of a signal that was put off, or zero.
    received: Arc<AtomicUsize>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags { ends_at_once: Arc::new(true.into()), ..Flags::default() };
    [SIGINT, SIGTERM].into_iter().for_each(|signal| flags.watch(signal));
    flags
});

impl Flags {
    fn watch(&self, signal: c_int) {
        flag::register_usize(signal, self.received.clone(), signal as usize)
            .and_then(|_| flag::register_conditional_default(signal, self.ends_at_once.clone()))
            .expect("a program may handle this signal");
    }
}

/// While one exists, SIGINT and SIGTERM wait. Dropping the outermost lets them end the program.
/// Only the main thread makes them.
pub struct Postponed {
    is_outermost: bool,
}

impl Postponed {
    pub fn new() -> Self {
        Self { is_outermost: FLAGS.ends_at_once.swap(false, SeqCst) }
    }
}

/// For work that goes on until it is told to end.
#[allow(dead_code, reason = "only the demo does such work")]
impl Postponed {
    /// Also waits when the terminal closes. Batch work does not ask for this, as it would undo `nohup`.
    pub fn with_hang_up(self) -> Self {
        #[cfg(unix)]
        FLAGS.watch(signal_hook::consts::SIGHUP);
        self
    }

    pub fn is_waiting(&self) -> bool {
        FLAGS.received.load(SeqCst) != 0
    }
}

impl Drop for Postponed {
    fn drop(&mut self) {
        if self.is_outermost {
            FLAGS.ends_at_once.store(true, SeqCst);
            if let signal @ 1.. = FLAGS.received.load(SeqCst) {
                // Dying of the signal, rather than exiting, also stops the shell loop that runs the program.
                let _ = low_level::emulate_default_handler(signal as c_int);
            }
        }
    }
}
