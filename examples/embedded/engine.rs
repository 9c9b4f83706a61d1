//! The engine's own instance, device, queue and command buffer. It runs under the validation layer.

use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};

use ashvox::ash::{self, ext, vk};
use ashvox::{BoxError, Gpu};

pub static VALIDATION_ERRORS: AtomicUsize = AtomicUsize::new(0);

pub struct Engine {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: ash::Device,
    pub commands: vk::CommandBuffer,
    messenger: vk::DebugUtilsMessengerEXT,
    queue: vk::Queue,
    pool: vk::CommandPool,
}

impl Engine {
    pub fn new() -> Result<Self, BoxError> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let extensions = [ext::debug_utils::NAME.as_ptr(), ext::validation_features::NAME.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions)
            .push_next(&mut checks);
        let listening = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(report));

        // An engine's own features would be set here too.
        let (mut core, mut v13) = Default::default();
        Gpu::require_features(&mut core, &mut v13);

        // SAFETY: plain object creation, with infos that point only to locals.
        unsafe {
            let entry = ash::Entry::load()?;
            let instance = entry.create_instance(&info, None)?;
            let messenger =
                ext::debug_utils::Instance::new(&entry, &instance).create_debug_utils_messenger(&listening, None)?;
            let physical_device = *instance.enumerate_physical_devices()?.first().ok_or("there is no device")?;
            let families = instance.get_physical_device_queue_family_properties(physical_device);
            let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let family = families.iter().position(|family| family.queue_flags.contains(needed));
            let family = family.ok_or("the device cannot draw")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&core);
            let device = instance.create_device(physical_device, &info.push_next(&mut v13), None)?;

            let pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let (commands, queue) = (device.allocate_command_buffers(&info)?[0], device.get_device_queue(family, 0));
            Ok(Self { entry, instance, physical_device, device, commands, messenger, queue, pool })
        }
    }

    /// Records a frame, submits it and waits for it.
    pub fn run(&self, record: impl FnOnce() -> ashvox::Result<()>) -> ashvox::Result<()> {
        let buffers = [self.commands];
        // SAFETY: the last frame has finished, and only this thread uses the queue.
        unsafe {
            self.device.reset_command_pool(self.pool, Default::default())?;
            self.device.begin_command_buffer(self.commands, &Default::default())?;
            record()?;
            self.device.end_command_buffer(self.commands)?;
            let submits = [vk::SubmitInfo::default().command_buffers(&buffers)];
            self.device.queue_submit(self.queue, &submits, vk::Fence::null())?;
            Ok(self.device.queue_wait_idle(self.queue)?)
        }
    }

    pub fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory, BoxError> {
        // SAFETY: the memory type is one that the device has and the requirements allow.
        unsafe {
            let memory = self.instance.get_physical_device_memory_properties(self.physical_device);
            let mut kinds = (0..).zip(memory.memory_types_as_slice());
            let kind =
                kinds.find(|(at, kind)| needs.memory_type_bits >> at & 1 == 1 && kind.property_flags.contains(flags));
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            Ok(self.device.allocate_memory(&info.memory_type_index(kind.ok_or("no memory suits")?.0), None)?)
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // SAFETY: no frame is running, and all that was made from the device has been dropped.
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            ext::debug_utils::Instance::new(&self.entry, &self.instance)
                .destroy_debug_utils_messenger(self.messenger, None);
            self.instance.destroy_instance(None);
        }
    }
}

unsafe extern "system" fn report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    VALIDATION_ERRORS.fetch_add(1, Ordering::Relaxed);
    // SAFETY: the layer passes valid data.
    eprintln!("{}", unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy());
    vk::FALSE
}
