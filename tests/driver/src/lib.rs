//! A Vulkan driver that passes each call on to a real one. It lies below the loader and the validation layer, so the
//! renderer needs no hook, and the layer takes what it reports for the device's word.
//!
//! It counts objects, fails calls as a test [plans](Ledger::plan), and can pose as an [`Integrated`] GPU. With
//! `TEST_DRIVER_MINIMAL` set, it also offers the least that Vulkan allows.
//! With `TEST_DRIVER_NO_DRAWS` it runs only compute passes and copies.
//! `TEST_DRIVER_WRAPS` names the real driver's manifest.

#![cfg(target_os = "linux")]

/// A function that stands in for `$next`, which its body calls as `$real`.
macro_rules! hook {
    ($next:expr, |$real:ident $(, $argument:ident: $kind:ty)*| $(-> $result:ty)? $body:block) => {{
        use std::sync::atomic::{AtomicPtr, Ordering};
        type Signature = unsafe extern "system" fn($($kind),*) $(-> $result)?;
        static NEXT: AtomicPtr<()> = AtomicPtr::new(std::ptr::null_mut());
        unsafe extern "system" fn stand_in($($argument: $kind),*) $(-> $result)? {
            // SAFETY: the pointer was stored before this function was handed out. The body uses the arguments only
            // as Vulkan lets the real function use them.
            unsafe {
                let $real = std::mem::transmute::<*mut (), Signature>(NEXT.load(Ordering::SeqCst));
                $body
            }
        }
        NEXT.store($next as *mut (), Ordering::SeqCst);
        // SAFETY: the loader casts it back to the signature of the name that it asked for.
        unsafe { std::mem::transmute::<Signature, $crate::Function>(stand_in) }
    }};
}

mod calls;
mod control;
mod integrated;
mod ledger;
mod minimal;

pub use control::{install, ledger};
pub use integrated::Integrated;
pub use ledger::Ledger;

use std::ffi::{CStr, c_char};
use std::path::PathBuf;
use std::sync::LazyLock;

use ash::vk;
use libloading::Library;

const WRAPS: &str = "TEST_DRIVER_WRAPS";

type Function = unsafe extern "system" fn();
/// Any Vulkan handle.
type Handle = u64;

static REAL: LazyLock<Library> = LazyLock::new(|| {
    let path = PathBuf::from(std::env::var_os(WRAPS).expect("no driver to wrap is named"));
    let manifest: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    let library = manifest["ICD"]["library_path"].as_str().unwrap();
    let library = if library.contains('/') { path.parent().unwrap().join(library) } else { library.into() };
    // SAFETY: it is a Vulkan driver, which the loader would load in the same way.
    unsafe { Library::new(library) }.unwrap()
});

/// # Safety
///
/// `name` is a C string, and `real` is the function of that name.
unsafe fn wrap(name: *const c_char, real: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
    static IS_MINIMAL: LazyLock<bool> = LazyLock::new(|| std::env::var_os("TEST_DRIVER_MINIMAL").is_some());
    static DROPS_DRAWS: LazyLock<bool> = LazyLock::new(|| std::env::var_os("TEST_DRIVER_NO_DRAWS").is_some());
    // SAFETY: the caller's promise.
    let (name, real) = (unsafe { CStr::from_ptr(name) }.to_str().ok()?, real?);
    Some(match name {
        "vkGetDeviceProcAddr" => hook!(real, |real, device: Handle, name: *const c_char| -> vk::PFN_vkVoidFunction {
            wrap(name, real(device, name))
        }),
        "vkCmdDraw" | "vkCmdDrawIndexed" | "vkCmdDrawIndexedIndirect" | "vkCmdDrawIndexedIndirectCount"
            if *DROPS_DRAWS =>
        {
            draw_nothing
        }
        _ => calls::wrap(name, integrated::wrap(name, if *IS_MINIMAL { minimal::wrap(name, real) } else { real })),
    })
}

/// On Linux the caller removes the arguments, so this can stand in for any command.
extern "system" fn draw_nothing() {}

#[unsafe(no_mangle)]
unsafe extern "system" fn vk_icdGetInstanceProcAddr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: every driver has this function, and the loader passes a C string.
    unsafe { wrap(name, REAL.get::<vk::PFN_vkGetInstanceProcAddr>(b"vk_icdGetInstanceProcAddr").ok()?(instance, name)) }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn vk_icdNegotiateLoaderICDInterfaceVersion(version: &mut u32) -> vk::Result {
    type Negotiate = unsafe extern "system" fn(&mut u32) -> vk::Result;
    // Later versions let the loader ask for this very function by name.
    *version = (*version).min(5);
    // SAFETY: the loader's interface gives the function this signature.
    unsafe { REAL.get::<Negotiate>(b"vk_icdNegotiateLoaderICDInterfaceVersion").unwrap()(version) }
}
