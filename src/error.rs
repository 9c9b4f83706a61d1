//! The library's error type.

/// The result of a fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a caller's own loader or chunk source may fail with.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument breaks a documented rule.
    #[error("{0}")]
    Invalid(String),
    /// A stated limit of the library, the device or the memory budget would be passed.
    #[error("{0}")]
    Limit(String),
    /// A chunk source failed or panicked. The chunk counts as air.
    #[error("the chunk at {chunk} could not be loaded: {cause}")]
    Source {
        /// The chunk that was asked for.
        chunk: glam::IVec3,
        /// The source's error, or its panic message.
        cause: BoxError,
    },
    /// The machine lacks a driver, device, layer or feature. The message says what to install.
    #[error("{0}")]
    Unsupported(String),
    /// A Vulkan call failed. After `ERROR_DEVICE_LOST`, make a new `Gpu` and target.
    #[error("Vulkan reported {0:?}: {0}")]
    Vulkan(ash::vk::Result),
    /// The validation layer reported these errors.
    #[error("Vulkan validation failed:\n{}", .0.join("\n"))]
    Validation(Vec<String>),
}

impl From<ash::vk::Result> for Error {
    fn from(result: ash::vk::Result) -> Self {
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
