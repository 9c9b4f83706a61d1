//! The pipeline cache, and the bytes that carry it from one run to the next.
//!
//! A driver may crash on data that it did not write. So the bytes start with a hash of the rest and of the device,
//! and reach the driver only if that matches.

use std::hash::{DefaultHasher, Hash, Hasher};

use ash::vk;

use crate::error::Result;

pub struct PipelineCache {
    pub raw: vk::PipelineCache,
    device: ash::Device,
    /// Has been given what the driver's data depends on.
    identity: DefaultHasher,
}

impl PipelineCache {
    /// # Safety
    ///
    /// The properties are the device's, and it outlives the cache.
    pub unsafe fn new(device: &ash::Device, properties: &vk::PhysicalDeviceProperties, saved: &[u8]) -> Result<Self> {
        let mut identity = DefaultHasher::new();
        let vk::PhysicalDeviceProperties { vendor_id, device_id, driver_version, pipeline_cache_uuid, .. } = properties;
        // With ashvox's version in it, the pipelines of earlier releases do not pile up.
        (vendor_id, device_id, driver_version, pipeline_cache_uuid, env!("CARGO_PKG_VERSION")).hash(&mut identity);
        let intact = saved.split_first_chunk().filter(|(hash, data)| **hash == checksum(&identity, data));
        // SAFETY: the data is empty, or is what this driver gave out for this device.
        let create = |data| unsafe {
            device.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(data), None)
        };
        let raw = intact.and_then(|(_, data)| create(data).ok()).map_or_else(|| create(&[]), Ok)?;
        Ok(Self { raw, device: device.clone(), identity })
    }

    pub fn save(&self) -> Result<Vec<u8>> {
        // SAFETY: the cache is the device's, and the driver synchronises access to it.
        let data = unsafe { self.device.get_pipeline_cache_data(self.raw)? };
        Ok([&checksum(&self.identity, &data), &data[..]].concat())
    }
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        // SAFETY: the device is live, and pipelines do not need the cache that they came from.
        unsafe { self.device.destroy_pipeline_cache(self.raw, None) };
    }
}

fn checksum(identity: &DefaultHasher, data: &[u8]) -> [u8; 8] {
    let mut hasher = identity.clone();
    data.hash(&mut hasher);
    hasher.finish().to_le_bytes()
}
