//! The device, its queue and its memory allocator.

use std::fmt;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use ash::prelude::VkResult;
use ash::{khr, vk};

use super::adapter::{Adapter, DeviceInfo};
use super::heap::Heap;
use super::instance::{Instance, ValidationLog, lists};
use super::loader;
use super::owned::Owned;
use super::pipeline_cache::PipelineCache;
use crate::error::{Error, Result};
use crate::sizing::Limits;

/// How to choose and set up a device. Fill it with `..Default::default()`, since it may gain fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GpuOptions {
    /// A device's number in [`Gpu::devices`], or part of its name. Without it a discrete device is preferred.
    pub device: Option<String>,
    /// Runs the Khronos validation layer with its synchronization checks. Targets then fail on its errors.
    pub validate: bool,
    /// The most device memory to allocate, in bytes. Without it, [`Limits::default_budget`].
    pub budget: Option<u64>,
    /// Limits to keep to on top of the device's own, such as [`Limits::GUARANTEED`].
    pub limits: Limits,
    /// Whether to use the feature `drawIndirectCount`, which spares the device empty draws. Without it, a device that
    /// ashvox opens uses the feature if it has it, and a borrowed one does not.
    pub draw_count: Option<bool>,
    /// What [`Gpu::pipeline_cache`] gave in an earlier run, which spares the driver compiling the same pipelines
    /// again. Bytes that are damaged, or from another device, driver or version of ashvox, are ignored. They hold
    /// code for the device, so keep them where only the user can write.
    pub pipeline_cache: Vec<u8>,
}

impl Default for GpuOptions {
    fn default() -> Self {
        Self {
            device: None,
            validate: false,
            budget: None,
            limits: Limits::NONE,
            draw_count: None,
            pipeline_cache: Vec::new(),
        }
    }
}

struct Device {
    raw: ash::Device,
    /// The queue and its family. A host's device has none here, and is not destroyed.
    queue: Option<(Mutex<vk::Queue>, u32)>,
}

impl Drop for Device {
    fn drop(&mut self) {
        if self.queue.is_some() {
            // SAFETY: each object of the device holds the `Gpu`, so none is left, nor any work that uses one.
            unsafe { self.raw.destroy_device(None) };
        }
    }
}

/// The fields are dropped in this order.
struct Shared {
    heap: Mutex<Heap>,
    pipeline_cache: PipelineCache,
    device: Device,
    instance: Instance,
    adapter: Adapter,
    budget: AtomicU64,
    abandoned: AtomicBool,
    samplers: Mutex<[Weak<Owned<vk::Sampler>>; 2]>,
}

/// A Vulkan 1.3 device. Clones share it, and it lives as long as anything that was made from it.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

impl Gpu {
    /// Opens a device for drawing without a window.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] says what to install, or lists the devices and what each lacks.
    pub fn new(options: &GpuOptions) -> Result<Self> {
        let instance = Instance::new(loader::load()?, &[], options.validate)?;
        let (adapter, family) = Adapter::choose(&instance, options.device.as_deref(), |_, _| Ok(true))?;
        Self::open(instance, adapter, family, false, options)
    }

    /// Every Vulkan device of the machine, usable or not.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if Vulkan is not installed.
    pub fn devices() -> Result<Vec<DeviceInfo>> {
        Ok(Adapter::all(&Instance::new(loader::load()?, &[], false)?)?
            .into_iter()
            .map(|adapter| adapter.info)
            .collect())
    }

    /// Borrows a host engine's device, for a [`Renderer`](super::Renderer). The options that choose a device and
    /// validate do not count.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] names what the device lacks.
    ///
    /// # Safety
    ///
    /// The handles must belong together, and outlive the `Gpu` and everything made from it. The instance must have
    /// asked for Vulkan 1.3 or later, and the device must have been created with [`Self::require_features`], and
    /// with `drawIndirectCount` if [`GpuOptions::draw_count`] asks for it.
    pub unsafe fn from_raw(
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        device: &ash::Device,
        options: &GpuOptions,
    ) -> Result<Self> {
        let instance = Instance::borrowed(entry.clone(), instance.clone());
        let mut adapter = Adapter::describe(&instance, physical_device);
        adapter.has_draw_count &= options.draw_count == Some(true);
        if let Some(lacks) = adapter.info.lacks {
            return Err(Error::Unsupported(format!("{} lacks {lacks}", adapter.info.name)));
        }
        Self::assemble(instance, Device { raw: device.clone(), queue: None }, adapter, options)
    }

    pub(super) fn open(
        instance: Instance,
        mut adapter: Adapter,
        family: u32,
        presents: bool,
        options: &GpuOptions,
    ) -> Result<Self> {
        // SAFETY: the physical device is the instance's.
        let offered = unsafe { instance.raw.enumerate_device_extension_properties(adapter.raw)? };
        let wanted = [
            (khr::swapchain::NAME, presents),
            (khr::portability_subset::NAME, lists(&offered, khr::portability_subset::NAME)),
        ];
        let extensions: Vec<_> =
            wanted.into_iter().filter(|&(_, wanted)| wanted).map(|(name, _)| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let (mut features, mut v13) = Default::default();
        Self::require_features(&mut features, &mut v13);
        adapter.has_draw_count &= options.draw_count != Some(false);
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default().draw_indirect_count(adapter.has_draw_count);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut v12)
            .push_next(&mut v13);
        // SAFETY: the adapter was checked for these features and this queue family.
        let device = unsafe {
            let raw = instance.raw.create_device(adapter.raw, &info, None)?;
            Device { queue: Some((Mutex::new(raw.get_device_queue(family, 0)), family)), raw }
        };
        Self::assemble(instance, device, adapter, options)
    }

    /// If it fails, the arguments are dropped last to first, and so the device before its instance.
    fn assemble(instance: Instance, device: Device, mut adapter: Adapter, options: &GpuOptions) -> Result<Self> {
        adapter.info.limits = adapter.info.limits.min(options.limits);
        let heap = Mutex::new(Heap::new(&instance.raw, &adapter, &device.raw));
        // SAFETY: the handles belong together, and `Shared` drops the cache before the device.
        let pipeline_cache = unsafe {
            let properties = instance.raw.get_physical_device_properties(adapter.raw);
            PipelineCache::new(&device.raw, &properties, &options.pipeline_cache)?
        };
        let (budget, abandoned, samplers) = Default::default();
        let gpu =
            Self(Arc::new(Shared { heap, pipeline_cache, device, instance, adapter, budget, abandoned, samplers }));
        gpu.set_budget(options.budget);
        Ok(gpu)
    }

    /// The device's name, kind and limits, the latter lowered by [`GpuOptions::limits`].
    pub fn info(&self) -> &DeviceInfo {
        &self.0.adapter.info
    }

    /// The most device memory that may be allocated, in bytes.
    pub fn budget(&self) -> u64 {
        self.0.budget.load(Ordering::Relaxed)
    }

    /// Changes the budget, which [`Limits::heap_size`] caps; `None` is the default. Renderers adapt over their next frames.
    pub fn set_budget(&self, bytes: Option<u64>) {
        let limits = self.info().limits;
        self.0
            .budget
            .store(bytes.map_or(limits.default_budget(), |bytes| bytes.min(limits.heap_size)), Ordering::Relaxed);
    }

    /// All the memory that is allocated through this `Gpu`, in bytes.
    pub fn allocated_bytes(&self) -> u64 {
        self.heap().bytes()
    }

    /// The pipelines that have been compiled so far, to be saved for [`GpuOptions::pipeline_cache`].
    ///
    /// # Errors
    ///
    /// If the driver runs out of memory.
    pub fn pipeline_cache(&self) -> Result<Vec<u8>> {
        self.0.pipeline_cache.save()
    }

    /// The validation layer's errors. It stays empty without [`GpuOptions::validate`].
    pub fn validation_log(&self) -> &ValidationLog {
        &self.0.instance.log
    }

    /// The Vulkan device, for objects of your own. Destroy them before the last clone of the `Gpu` is dropped.
    pub fn device(&self) -> &ash::Device {
        &self.0.device.raw
    }

    /// The Vulkan instance and physical device.
    pub fn instance(&self) -> (&ash::Instance, vk::PhysicalDevice) {
        (&self.0.instance.raw, self.0.adapter.raw)
    }

    /// The queue and its family.
    ///
    /// The queue is locked for as long as the first value lives: drop it before this thread uses a target.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] for a device from [`Self::from_raw`], whose queues are its engine's.
    pub fn queue(&self) -> Result<(impl Deref<Target = vk::Queue>, u32)> {
        let borrowed = || Error::Invalid("a borrowed device has no queue: draw with a Renderer instead".into());
        let (queue, family) = self.0.device.queue.as_ref().ok_or_else(borrowed)?;
        Ok((queue.lock().unwrap_or_else(PoisonError::into_inner), *family))
    }

    #[cfg(feature = "window")]
    pub(super) fn entry(&self) -> &ash::Entry {
        &self.0.instance.entry
    }

    pub(super) fn raw_pipeline_cache(&self) -> vk::PipelineCache {
        self.0.pipeline_cache.raw
    }

    pub(super) fn device_limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.0.adapter.limits
    }

    /// Whether `drawIndirectCount` is enabled.
    pub(super) fn has_draw_count(&self) -> bool {
        self.0.adapter.has_draw_count
    }

    #[cfg_attr(not(feature = "window"), allow(dead_code))]
    pub(super) fn is_software(&self) -> bool {
        self.info().kind == vk::PhysicalDeviceType::CPU
    }

    /// Gives up on a device whose work may still run. From now on nothing of it is freed, and targets fail.
    pub(super) fn abandon(&self) {
        self.0.abandoned.store(true, Ordering::SeqCst);
        std::mem::forget(self.clone());
    }

    pub(super) fn is_abandoned(&self) -> bool {
        self.0.abandoned.load(Ordering::SeqCst)
    }

    /// Reports an abandoned device as lost, since the caller's remedy is the same.
    pub(super) fn check_not_abandoned(&self) -> VkResult<()> {
        if self.is_abandoned() { Err(vk::Result::ERROR_DEVICE_LOST) } else { Ok(()) }
    }

    pub(super) fn shared_samplers(&self) -> MutexGuard<'_, [Weak<Owned<vk::Sampler>>; 2]> {
        self.0.samplers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn heap(&self) -> MutexGuard<'_, Heap> {
        self.0.heap.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Gpu").field(&self.info().name).finish()
    }
}
