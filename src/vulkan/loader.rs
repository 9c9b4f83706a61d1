//! Finds and opens the system's Vulkan loader.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

pub const INSTALL_A_DRIVER: &str = "install your GPU's Vulkan driver, or a software one \
    (on Debian or Ubuntu: sudo apt install libvulkan1 mesa-vulkan-drivers; on macOS: the Vulkan SDK, with MoltenVK)";

pub fn load() -> Result<ash::Entry> {
    let elsewhere = other_places(env::consts::OS, env::var_os("VULKAN_SDK").as_deref().map(Path::new));
    // SAFETY: loading it runs no code but its own initialisers.
    unsafe { ash::Entry::load().or_else(|error| load_first_of(&elsewhere).ok_or(error)) }
        .map_err(|error| Error::Unsupported(format!("Vulkan is not installed ({error}): {INSTALL_A_DRIVER}")))
}

/// Where the loader may be, though the system does not look there. On macOS these are the SDK's own folder, the one
/// that the SDK and Homebrew for Intel install into, and that of Homebrew for Apple silicon.
fn other_places(system: &str, sdk: Option<&Path>) -> Vec<PathBuf> {
    // A relative path would load code from the current folder.
    let sdk = sdk.filter(|sdk| sdk.has_root());
    let prefixes = sdk.into_iter().chain(["/usr/local", "/opt/homebrew"].map(Path::new));
    prefixes.filter(|_| system == "macos").map(|prefix| prefix.join("lib/libvulkan.1.dylib")).collect()
}

/// # Safety
///
/// Each path that exists is a Vulkan loader.
unsafe fn load_first_of(paths: &[PathBuf]) -> Option<ash::Entry> {
    // SAFETY: the caller's promise.
    paths.iter().find_map(|path| unsafe { ash::Entry::load_from(path) }.ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macos_also_looks_in_the_sdk_and_in_homebrew() {
        let [sdk, installed, homebrew] = ["/sdk/macOS", "/usr/local", "/opt/homebrew"]
            .map(|prefix| PathBuf::from(format!("{prefix}/lib/libvulkan.1.dylib")));
        assert_eq!(other_places("macos", Some(Path::new("/sdk/macOS"))), [&*sdk, &installed, &homebrew]);
        assert_eq!(other_places("macos", Some(Path::new(""))), [installed, homebrew]);
        assert!(other_places("linux", Some(Path::new("/sdk"))).is_empty());
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_place_without_a_loader_is_passed_over() {
        let paths = ["/no/such/libvulkan.so.1", "libvulkan.so.1"].map(PathBuf::from);
        // SAFETY: the one that exists is the system's loader.
        unsafe { assert!(load_first_of(&paths[..1]).is_none() && load_first_of(&paths).is_some()) };
    }
}
