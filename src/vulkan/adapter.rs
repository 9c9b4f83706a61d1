//! Describes the physical devices, and chooses one.

use ash::prelude::VkResult;
use ash::{ext, vk};

use super::features;
use super::instance::{Instance, lists};
use super::loader::INSTALL_A_DRIVER;
use super::memory_types::MemoryTypes;
use crate::error::{Error, Result};
use crate::sizing::Limits;

/// The storage buffers that the culling passes bind.
const STORAGE_BUFFERS: u32 = 9;

/// A physical device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The driver's name for it.
    pub name: String,
    /// Discrete, integrated, virtual or software.
    pub kind: vk::PhysicalDeviceType,
    /// What sizes its buffers.
    pub limits: Limits,
    /// What it lacks that the renderer needs, if anything.
    pub lacks: Option<&'static str>,
}

#[derive(Clone)]
pub struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: MemoryTypes,
    pub has_draw_count: bool,
}

impl Adapter {
    pub fn describe(instance: &Instance, raw: vk::PhysicalDevice) -> Self {
        // SAFETY: the device is one of the instance's.
        let properties = unsafe { instance.raw.get_physical_device_properties(raw) };
        let (mut v11, mut v13) =
            (vk::PhysicalDeviceVulkan11Properties::default(), vk::PhysicalDeviceVulkan13Properties::default());
        let mut offered12 = vk::PhysicalDeviceVulkan12Features::default();
        let lacks = if properties.api_version >= vk::API_VERSION_1_3 {
            let mut offered13 = vk::PhysicalDeviceVulkan13Features::default();
            let mut offered =
                vk::PhysicalDeviceFeatures2::default().push_next(&mut offered12).push_next(&mut offered13);
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v13);
            // SAFETY: a Vulkan 1.3 device knows these structures.
            unsafe {
                instance.raw.get_physical_device_properties2(raw, &mut chain);
                instance.raw.get_physical_device_features2(raw, &mut offered);
            }
            let too_few = properties.limits.max_per_stage_descriptor_storage_buffers < STORAGE_BUFFERS;
            features::missing(offered.features, offered13).or(too_few.then_some("9 storage buffers a stage"))
        } else {
            Some("Vulkan 1.3")
        };
        let memory = memory_types(instance, raw, &properties);
        let info = DeviceInfo {
            name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
            kind: properties.device_type,
            limits: Limits {
                max_memory_allocation_size: v11.max_memory_allocation_size,
                max_buffer_size: v13.max_buffer_size,
                max_storage_buffer_range: properties.limits.max_storage_buffer_range.into(),
                heap_size: memory.usable_bytes(),
            },
            lacks,
        };
        Self { raw, info, limits: properties.limits, memory, has_draw_count: offered12.draw_indirect_count == vk::TRUE }
    }

    pub fn all(instance: &Instance) -> Result<Vec<Self>> {
        // SAFETY: the instance is live.
        let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
            // What the loader says when no driver has a device.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            devices => devices?,
        };
        Ok(devices.into_iter().map(|raw| Self::describe(instance, raw)).collect())
    }

    /// The best device that `wanted` allows, with a queue family that draws, computes and, if asked, presents.
    pub fn choose(
        instance: &Instance,
        wanted: Option<&str>,
        presents: impl Fn(vk::PhysicalDevice, u32) -> VkResult<bool>,
    ) -> Result<(Self, u32)> {
        let mut adapters = Self::all(instance)?;
        let mut families = Vec::new();
        for adapter in &mut adapters {
            // SAFETY: the device is one of the instance's.
            let all = unsafe { instance.raw.get_physical_device_queue_family_properties(adapter.raw) };
            let mut family = None;
            for (index, offered) in (0..).zip(all) {
                let draws = offered.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE);
                if family.is_none() && draws && presents(adapter.raw, index)? {
                    family = Some(index);
                }
            }
            adapter.info.lacks = adapter.info.lacks.or(family.is_none().then_some("a queue that can draw there"));
            families.push(family.unwrap_or(0));
        }
        let infos: Vec<_> = adapters.iter().map(|adapter| adapter.info.clone()).collect();
        let index = pick(&infos, wanted)?;
        Ok((adapters.swap_remove(index), families[index]))
    }
}

fn memory_types(
    instance: &Instance,
    raw: vk::PhysicalDevice,
    properties: &vk::PhysicalDeviceProperties,
) -> MemoryTypes {
    let mut budgets = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
    // SAFETY: the device is one of the instance's. A query needs its extension to be offered, not enabled.
    let memory = unsafe {
        let offered = instance.raw.enumerate_device_extension_properties(raw).unwrap_or_default();
        // A software driver reports the whole machine's use, which would make pictures depend on other programs.
        let is_hardware = properties.device_type != vk::PhysicalDeviceType::CPU;
        if is_hardware && properties.api_version >= vk::API_VERSION_1_1 && lists(&offered, ext::memory_budget::NAME) {
            let mut chain = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budgets);
            instance.raw.get_physical_device_memory_properties2(raw, &mut chain);
            chain.memory_properties
        } else {
            instance.raw.get_physical_device_memory_properties(raw)
        }
    };
    MemoryTypes::new(properties.device_type, &memory, &budgets)
}

fn pick(devices: &[DeviceInfo], wanted: Option<&str>) -> Result<usize> {
    use vk::PhysicalDeviceType as Kind;
    const PREFERENCE: [Kind; 3] = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU];
    let number = wanted.and_then(|wanted| wanted.parse::<usize>().ok()).filter(|&number| number < devices.len());
    let allowed = |index: usize| match (number, wanted) {
        (Some(number), _) => index == number,
        (None, wanted) => devices[index].name.to_lowercase().contains(&wanted.unwrap_or("").to_lowercase()),
    };
    let rank = |&index: &usize| PREFERENCE.iter().position(|&kind| kind == devices[index].kind).unwrap_or(usize::MAX);
    let usable = (0..devices.len()).filter(|&index| allowed(index) && devices[index].lacks.is_none());
    usable.min_by_key(rank).ok_or_else(|| {
        let describe = |(index, device): (usize, &DeviceInfo)| {
            let lacks = device.lacks.map(|lacks| format!(" (lacks {lacks})"));
            format!("{index}: {}{}", device.name, lacks.unwrap_or_default())
        };
        let found = devices.iter().enumerate().map(describe).collect::<Vec<_>>().join(", ");
        Error::Unsupported(match wanted {
            _ if devices.is_empty() => format!("there is no Vulkan device: {INSTALL_A_DRIVER}"),
            Some(wanted) => format!("no usable Vulkan device matches {wanted:?}; there are {found}"),
            None => format!("no Vulkan device will do ({found}): {INSTALL_A_DRIVER}"),
        })
    })
}

#[cfg(test)]
mod tests {
    use vk::PhysicalDeviceType as Kind;

    use super::*;

    #[test]
    fn a_usable_discrete_device_wins_unless_another_is_named() {
        let device = |name: &str, kind, lacks| DeviceInfo { name: name.into(), kind, limits: Limits::NONE, lacks };
        let devices = [
            device("llvmpipe", Kind::CPU, None),
            device("Old card", Kind::DISCRETE_GPU, Some("Vulkan 1.3")),
            device("Built-in 630", Kind::INTEGRATED_GPU, None),
            device("New card", Kind::DISCRETE_GPU, None),
        ];
        assert_eq!(pick(&devices, None).unwrap(), 3);
        assert_eq!(pick(&devices[..3], None).unwrap(), 2);
        assert_eq!(pick(&devices, Some("LLVM")).unwrap(), 0);
        assert_eq!(pick(&devices, Some("0")).unwrap(), 0);
        assert_eq!(pick(&devices, Some("630")).unwrap(), 2);
        assert!(pick(&devices, Some("old")).unwrap_err().to_string().contains("1: Old card (lacks Vulkan 1.3)"));
        assert!(pick(&[], None).unwrap_err().to_string().contains("mesa-vulkan-drivers"));
    }
}
