//! A lock that makes the validation layer safe to use from several threads.
//!
//! In every command, the layer looks the instance or device up in state that the whole process shares. Creating or
//! destroying either changes that state, and can crash a command on another thread, whichever device that is for.
//! So under validation, ash gets function pointers that take a read-write lock and then call the loader.

mod commands;

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{PoisonError, RwLock};

use ash::vk;

use commands::COMMANDS;

static LOCK: RwLock<()> = RwLock::new(());
/// The loader's `vkGetInstanceProcAddr` and `vkGetDeviceProcAddr`.
static GET_INSTANCE_PROC_ADDR: AtomicPtr<()> = AtomicPtr::new(std::ptr::null_mut());
static GET_DEVICE_PROC_ADDR: AtomicPtr<()> = AtomicPtr::new(std::ptr::null_mut());

type Function = unsafe extern "system" fn();

struct Command {
    /// Ends in a zero byte.
    name: &'static str,
    /// The loader's function, which serves every instance and device.
    real: &'static AtomicPtr<()>,
    /// Has the same signature, and calls `real` under the lock.
    locked: Function,
}

/// The [`Command`] for one of ash's function pointer types.
macro_rules! command {
    ($access:ident $name:ident ($($argument:ident)*)) => {{
        use std::sync::atomic::{AtomicPtr, Ordering};
        type Signature<$($argument,)* R> = unsafe extern "system" fn($($argument),*) -> R;
        static REAL: AtomicPtr<()> = AtomicPtr::new(std::ptr::null_mut());

        #[allow(non_snake_case, reason = "one letter names an argument and its type")]
        unsafe extern "system" fn locked<$($argument,)* R>($($argument: $argument),*) -> R {
            let _held = super::LOCK.$access().unwrap_or_else(std::sync::PoisonError::into_inner);
            let real = REAL.load(Ordering::SeqCst);
            // SAFETY: the loader's function of this signature was stored before this one was handed out.
            unsafe { std::mem::transmute::<*mut (), Signature<$($argument,)* R>>(real)($($argument),*) }
        }

        fn locked_like<$($argument,)* R>(_: Option<Signature<$($argument,)* R>>) -> super::Function {
            // SAFETY: ash casts it back to the signature of the name that it asked for.
            unsafe { std::mem::transmute::<Signature<$($argument,)* R>, super::Function>(locked) }
        }

        let name = &concat!(stringify!($name), "\0")["PFN_".len()..];
        Command { name, real: &REAL, locked: locked_like(None::<vk::$name>) }
    }};
}
use command;

/// An entry whose instances and devices take the lock in each command.
///
/// # Safety
///
/// `loader` is the system's loader, and outlives the entry and all that is made from it.
pub unsafe fn locking(loader: &ash::Entry) -> ash::Entry {
    GET_INSTANCE_PROC_ADDR.store(loader.static_fn().get_instance_proc_addr as *mut (), Ordering::SeqCst);
    // SAFETY: the function answers as the loader's does.
    unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) }
}

/// # Safety
///
/// `name` is a C string.
unsafe fn find(name: *const c_char) -> Option<&'static Command> {
    // SAFETY: the caller's promise.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes_with_nul();
    COMMANDS.iter().find(|command| command.name.as_bytes() == name)
}

unsafe extern "system" fn get_instance_proc_addr(instance: vk::Instance, name: *const c_char) -> Option<Function> {
    let _held = LOCK.read().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: `locking` stored the loader's function, and the arguments are valid for it.
    unsafe {
        let ask = transmute::<*mut (), vk::PFN_vkGetInstanceProcAddr>(GET_INSTANCE_PROC_ADDR.load(Ordering::SeqCst));
        let resolve = |command: &Command| {
            command.real.store(ask(instance, command.name.as_ptr().cast())? as *mut (), Ordering::SeqCst);
            Some(command.locked)
        };
        if CStr::from_ptr(name) != c"vkGetDeviceProcAddr" {
            return find(name).map_or_else(|| ask(instance, name), resolve);
        }
        // A device's own functions need not serve another device, so its commands go through the loader's too.
        COMMANDS.iter().for_each(|command| _ = resolve(command));
        GET_DEVICE_PROC_ADDR.store(ask(instance, name)? as *mut (), Ordering::SeqCst);
        Some(transmute::<vk::PFN_vkGetDeviceProcAddr, Function>(get_device_proc_addr))
    }
}

unsafe extern "system" fn get_device_proc_addr(device: vk::Device, name: *const c_char) -> Option<Function> {
    let _held = LOCK.read().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the loader's function was stored before this one was handed out, and the arguments are valid for it.
    unsafe {
        let ask = transmute::<*mut (), vk::PFN_vkGetDeviceProcAddr>(GET_DEVICE_PROC_ADDR.load(Ordering::SeqCst));
        let real = ask(device, name)?;
        let resolved = find(name).filter(|command| !command.real.load(Ordering::SeqCst).is_null());
        Some(resolved.map_or(real, |command| command.locked))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_of_an_instance_or_a_device_takes_the_lock() {
        let mut unlocked = Vec::new();
        let mut look_up = |name: &CStr| {
            // SAFETY: it is a C string.
            unlocked.extend(unsafe { find(name.as_ptr()) }.is_none().then(|| name.to_owned()));
            std::ptr::null()
        };
        // SAFETY: nothing is called through the tables.
        unsafe {
            ash::Instance::load_with(&mut look_up, vk::Instance::null());
            ash::Device::load_with(&mut look_up, vk::Device::null());
        }
        assert_eq!(unlocked, [c"vkGetDeviceProcAddr".to_owned()]);
    }
}
