//! The Vulkan instance, with the validation layer if it is asked for.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::{ext, khr, vk};

use super::layer_lock;
use super::loader::INSTALL_A_DRIVER;
use crate::error::{Error, Result, ensure};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const MAX_KEPT_ERRORS: usize = 16;

/// The errors that the validation layer has reported. It outlives its [`Gpu`](super::Gpu), so it can show leaks.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// Takes the errors since the last check.
    ///
    /// # Errors
    ///
    /// [`Error::Validation`] with the first 16, if there were any.
    pub fn check(&self) -> Result<()> {
        let errors = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if errors.is_empty() { Ok(()) } else { Err(Error::Validation(errors)) }
    }
}

pub struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub log: ValidationLog,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    owned: bool,
    /// Keeps the loader's library open, which an `entry` that locks does not.
    _loader: ash::Entry,
}

impl Instance {
    pub fn new(loader: ash::Entry, surface_extensions: &[&CStr], validate: bool) -> Result<Self> {
        let entry = if validate {
            // SAFETY: the instance keeps the loader.
            unsafe { layer_lock::locking(&loader) }
        } else {
            loader.clone()
        };
        for name in surface_extensions {
            let offered = has_extension(&entry, None, name);
            ensure!(offered, Unsupported, "no driver has {name:?}, which this window needs: {INSTALL_A_DRIVER}");
        }
        let mut extensions: Vec<_> = surface_extensions.iter().map(|name| name.as_ptr()).collect();
        let mut flags = vk::InstanceCreateFlags::empty();
        if has_extension(&entry, None, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let application = vk::ApplicationInfo::default().engine_name(c"ashvox").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().flags(flags).application_info(&application);

        let layers = [VALIDATION_LAYER.as_ptr()];
        let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(switch_on);
        let mut layer_settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let mut older_settings = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        if validate {
            let offers = |name| has_extension(&entry, Some(VALIDATION_LAYER), name);
            ensure!(
                offers(ext::debug_utils::NAME),
                Unsupported,
                "the Khronos validation layer is missing: install the Vulkan SDK \
                 (on Debian or Ubuntu: sudo apt install vulkan-validationlayers)"
            );
            extensions.push(ext::debug_utils::NAME.as_ptr());
            let chained = if offers(ext::layer_settings::NAME) {
                // SAFETY: the call has no preconditions.
                let loader = unsafe { entry.try_enumerate_instance_version()? };
                // An older loader rejects the extension's name, but passes its structure on.
                if loader >= Some(vk::make_api_version(0, 1, 3, 272)) {
                    extensions.push(ext::layer_settings::NAME.as_ptr());
                }
                info.push_next(&mut layer_settings)
            } else {
                extensions.push(ext::validation_features::NAME.as_ptr());
                info.push_next(&mut older_settings)
            };
            info = chained.enabled_layer_names(&layers);
        }
        // SAFETY: all that `info` points to lives until the call returns.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
        let raw = raw.map_err(|error| match error {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => error.into(),
            _ => Error::Unsupported(format!("Vulkan did not start ({error:?}): {INSTALL_A_DRIVER}")),
        })?;
        let mut instance =
            Self { entry, raw, log: ValidationLog::default(), messenger: None, owned: true, _loader: loader };
        if validate {
            instance.listen()?;
        }
        Ok(instance)
    }

    /// A host's instance, which is not destroyed.
    pub fn borrowed(entry: ash::Entry, raw: ash::Instance) -> Self {
        Self { _loader: entry.clone(), entry, raw, log: ValidationLog::default(), messenger: None, owned: false }
    }

    fn listen(&mut self) -> Result<()> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::ERROR)
            .message_type(Kind::GENERAL | Kind::VALIDATION)
            .pfn_user_callback(Some(on_error))
            .user_data(Arc::as_ptr(&self.log.0).cast_mut().cast());
        let utils = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the extension is enabled, and `self.log` outlives the messenger.
        self.messenger = Some(unsafe { utils.create_debug_utils_messenger(&info, None)? });
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: whatever was made from the instance holds the `Gpu` that owns it, and so is gone.
        unsafe {
            if let Some(messenger) = self.messenger {
                ext::debug_utils::Instance::new(&self.entry, &self.raw).destroy_debug_utils_messenger(messenger, None);
            }
            if self.owned {
                self.raw.destroy_instance(None);
            }
        }
    }
}

pub fn has_extension(entry: &ash::Entry, layer: Option<&CStr>, name: &CStr) -> bool {
    // SAFETY: the call has no preconditions; a missing layer is an error that it returns.
    lists(&unsafe { entry.enumerate_instance_extension_properties(layer) }.unwrap_or_default(), name)
}

pub fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn switch_on(name: &'static CStr) -> vk::LayerSettingEXT<'static> {
    let setting = vk::LayerSettingEXT::default().layer_name(VALIDATION_LAYER).setting_name(name);
    // ash's `values` would count bytes instead of values.
    let p_values = std::ptr::from_ref::<vk::Bool32>(&vk::TRUE).cast();
    vk::LayerSettingEXT { value_count: 1, p_values, ..setting.ty(vk::LayerSettingTypeEXT::BOOL32) }
}

unsafe extern "system" fn on_error(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `listen` gave it.
    let (name, message, log) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    let mut errors = log.lock().unwrap_or_else(PoisonError::into_inner);
    // The loader's complaints about drivers that it skips are no fault of the program's.
    if errors.len() < MAX_KEPT_ERRORS && name != Some(c"Loader Message") {
        let [name, message] = [name, message].map(|text| text.unwrap_or_default().to_string_lossy());
        errors.push(format!("{name}: {message}"));
    }
    vk::FALSE
}
