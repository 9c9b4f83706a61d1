//! The library's error type.

use ash::vk;

/// The result of a fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a caller's own loader, chunk source or store may fail with.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument breaks a documented rule. The message says which.
    #[error("{0}")]
    Invalid(String),
    /// A stated limit of the library, the device or the memory budget would be passed. The message names it.
    #[error("{0}")]
    Limit(String),
    /// A chunk source failed or panicked, or a store could not give a chunk back. The chunk counts as air.
    #[error("the chunk at {chunk} could not be loaded: {cause}")]
    Source {
        /// The chunk that was asked for.
        chunk: glam::IVec3,
        /// The source's error, or its panic message.
        cause: BoxError,
    },
    /// A world's [store](crate::ChunkStore) failed or panicked. The world keeps every edit, and can be saved again.
    #[error("the world's store failed: {0}")]
    Store(BoxError),
    /// The library panicked while it extracted a chunk, which is a fault of its own. The chunk is left out until it
    /// changes, and the next frame can be drawn.
    #[error("the chunk at {chunk} could not be extracted: {cause}")]
    Extraction {
        /// The chunk.
        chunk: glam::IVec3,
        /// The panic's message.
        cause: String,
    },
    /// The machine lacks a driver, device, layer, feature or format. The message says what to install or use.
    #[error("{0}")]
    Unsupported(String),
    /// A Vulkan call failed. After a lack of memory, the call can be tried again. After `ERROR_DEVICE_LOST` or
    /// `ERROR_SURFACE_LOST_KHR`, drop the target and its `Gpu` and make new ones; worlds and atlases are unharmed.
    #[error("Vulkan reported {:?}: {}", .0, advice(*.0))]
    Vulkan(vk::Result),
    /// The validation layer reported these errors.
    #[error("Vulkan validation failed:\n{}", .0.join("\n"))]
    Validation(Vec<String>),
}

/// What every refusal by the budget says, and no other message.
const OVER_BUDGET: &str = "does not fit the memory budget";

impl Error {
    /// The refusal of an allocation that freeing other memory could make room for.
    pub(crate) fn over_budget(name: &str, details: std::fmt::Arguments) -> Self {
        Self::Limit(format!("{name} {OVER_BUDGET}: {details}"))
    }

    pub(crate) fn is_over_budget(&self) -> bool {
        matches!(self, Self::Limit(message) if message.contains(OVER_BUDGET))
    }
}

/// Runs `work`, and turns a panic into its message. What `work` was changing must not be used after one.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        text.unwrap_or("no message").into()
    })
}

fn advice(result: vk::Result) -> String {
    let advice = match result {
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => "the device is out of memory; lower the budget or the picture's size",
        vk::Result::ERROR_OUT_OF_HOST_MEMORY => "the machine is out of memory; lower the budget or the render distance",
        vk::Result::ERROR_DEVICE_LOST => "the device was reset or removed; open it again",
        vk::Result::ERROR_SURFACE_LOST_KHR => "the window can no longer be drawn into; open it again",
        vk::Result::ERROR_NATIVE_WINDOW_IN_USE_KHR => "something else draws into the window; drop that first",
        other => return other.to_string(),
    };
    advice.into()
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        Self::Vulkan(result)
    }
}

/// Returns the given kind of [`Error`], with a formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::$kind(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
