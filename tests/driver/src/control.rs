//! A test's side of the driver. The loader opens the shared library, whose statics are not those of the copy that
//! is linked into the test, so the test opens it too.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use libloading::Library;

use crate::{Ledger, WRAPS};

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
}

/// The ledger of this copy of the code.
pub(crate) fn own_ledger<T>(work: impl FnOnce(&mut Ledger) -> T) -> T {
    LEDGER.with_borrow_mut(work)
}

#[unsafe(no_mangle)]
fn test_driver_ledger(work: &mut dyn FnMut(&mut Ledger)) {
    own_ledger(work);
}

static INSTALLED: LazyLock<Library> = LazyLock::new(|| {
    // Cargo has a folder for each build of a package, `build/PACKAGE/HASH/out`, and tells tests of no other's.
    let test = env::current_exe().unwrap();
    let builds = fs::read_dir(test.ancestors().nth(4).unwrap().join("test-driver")).unwrap();
    let libraries = builds.map(|build| build.unwrap().path().join("out/libtest_driver.so"));
    let library = libraries.max_by_key(|library| library.metadata().and_then(|file| file.modified()).ok()).unwrap();
    let manifest = test.with_extension("icd.json");
    let icd = serde_json::json!({ "library_path": library, "api_version": "1.3.0" });
    // Another process of the same test may be reading it.
    let draft = manifest.with_extension(std::process::id().to_string());
    fs::write(&draft, serde_json::json!({ "file_format_version": "1.0.0", "ICD": icd }).to_string()).unwrap();
    fs::rename(draft, &manifest).unwrap();
    let lavapipe = || {
        let manifests = [format!("lvp_icd.{}.json", env::consts::ARCH), "lvp_icd.json".into()];
        let mut paths = manifests.into_iter().map(|name| PathBuf::from("/usr/share/vulkan/icd.d").join(name));
        paths.find(|path| path.exists()).expect("lavapipe is needed: run scripts/test").into()
    };
    let real = env::var_os(WRAPS).or_else(|| env::var_os("VK_ICD_FILENAMES")).unwrap_or_else(lavapipe);
    // SAFETY: no other thread is in C code that reads the environment, as the callers of `install` promise.
    // The library is this crate.
    unsafe {
        env::set_var(WRAPS, real);
        env::set_var("VK_ICD_FILENAMES", manifest);
        Library::new(library).unwrap()
    }
});

/// Makes this the process's only driver. Each test of the process must call it before it does anything else.
pub fn install() {
    LazyLock::force(&INSTALLED);
}

/// Works on the ledger of this thread's Vulkan calls.
pub fn ledger<T>(work: impl FnOnce(&mut Ledger) -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    // SAFETY: the library was compiled together with this copy, so the two agree on the types.
    let reach = unsafe { INSTALLED.get::<fn(&mut dyn FnMut(&mut Ledger))>(b"test_driver_ledger") }.unwrap();
    reach(&mut |ledger| result = work.take().map(|work| work(ledger)));
    result.unwrap()
}
