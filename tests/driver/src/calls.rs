//! The calls that can fail, and those that make and destroy objects. Arguments that are only passed on are words.

use ash::vk;

use crate::control::own_ledger as ledger;
use crate::{Function, Handle};

type Word = usize;

fn attempt(call: &'static str, real: impl FnOnce() -> vk::Result) -> vk::Result {
    ledger(|ledger| ledger.failure_of(call)).unwrap_or_else(real)
}

fn create(call: &'static str, kind: &'static str, real: impl FnOnce() -> vk::Result) -> vk::Result {
    let result = attempt(call, real);
    ledger(|ledger| ledger.count(kind, (result == vk::Result::SUCCESS).into()));
    result
}

fn destroy(kind: &'static str, object: Handle) {
    ledger(|ledger| {
        ledger.count(kind, -isize::from(object != 0));
        ledger.destroyed_in_flight += usize::from(kind == "Fence" && ledger.pending.remove(&object));
    });
}

/// A call on a queue. Short of memory it does nothing; with a lost device or surface it still takes effect.
fn on_queue(call: &'static str, real: impl FnOnce() -> vk::Result) -> vk::Result {
    use vk::Result as Outcome;
    match ledger(|ledger| ledger.failure_of(call)) {
        Some(short @ (Outcome::ERROR_OUT_OF_HOST_MEMORY | Outcome::ERROR_OUT_OF_DEVICE_MEMORY)) => short,
        lost => lost.unwrap_or(real()),
    }
}

pub fn wrap(name: &str, next: Function) -> Function {
    macro_rules! fallible {
        ($($call:literal ($($argument:ident),*),)*) => {$(
            if name == $call {
                return hook!(next, |real $(, $argument: Word)*| -> vk::Result {
                    attempt($call, || real($($argument),*))
                });
            }
        )*};
    }
    macro_rules! makers {
        ($($call:expr => $kind:literal ($($argument:ident),*),)*) => {$(
            if name == $call {
                return hook!(next, |real $(, $argument: Word)*| -> vk::Result {
                    create($call, $kind, || real($($argument),*))
                });
            }
        )*};
    }
    macro_rules! destroyers {
        ($($call:expr => $kind:literal,)*) => {$(
            if name == $call {
                return hook!(next, |real, parent: Word, object: Handle, allocator: Word| {
                    destroy($kind, object);
                    real(parent, object, allocator)
                });
            }
        )*};
    }
    macro_rules! commands {
        ($($call:literal ($($argument:ident),*),)*) => {$(
            if name == $call {
                return hook!(next, |real $(, $argument: Word)*| {
                    ledger(|ledger| ledger.commands += 1);
                    real($($argument),*)
                });
            }
        )*};
    }
    macro_rules! pipelines {
        ($call:literal) => {
            hook!(next, |real, a: Word, cache: Handle, count: u32, c: Word, d: Word, out: *mut Handle| -> vk::Result {
                assert_eq!(count, 1, "pipelines are counted by the call");
                ledger(|ledger| {
                    ledger.pipelines += 1;
                    ledger.uncached_pipelines += usize::from(cache == 0);
                });
                // What a failure must leave there.
                out.write(0);
                create($call, "Pipeline", || real(a, cache, count, c, d, out))
            })
        };
    }
    macro_rules! objects {
        ($($kind:literal)*) => {
            makers!($(concat!("vkCreate", $kind) => $kind (a, b, c, d),)*);
            destroyers!($(concat!("vkDestroy", $kind) => $kind,)*);
        };
    }

    objects!(
        "Buffer" "CommandPool" "DescriptorPool" "DescriptorSetLayout" "Fence" "Image" "ImageView"
        "PipelineLayout" "QueryPool" "Sampler" "Semaphore" "ShaderModule" "SwapchainKHR"
    );
    makers! {
        "vkCreateInstance" => "Instance" (a, b, c),
        "vkCreateDevice" => "Device" (a, b, c, d),
        "vkAllocateMemory" => "Memory" (a, b, c, d),
        "vkCreateXlibSurfaceKHR" => "Surface" (a, b, c, d),
        "vkCreateXcbSurfaceKHR" => "Surface" (a, b, c, d),
        "vkCreateWaylandSurfaceKHR" => "Surface" (a, b, c, d),
    }
    destroyers! {
        "vkFreeMemory" => "Memory",
        "vkDestroySurfaceKHR" => "Surface",
        "vkDestroyPipeline" => "Pipeline",
        "vkDestroyPipelineCache" => "PipelineCache",
    }
    fallible! {
        "vkAllocateCommandBuffers" (a, b, c),
        "vkAllocateDescriptorSets" (a, b, c),
        "vkMapMemory" (a, b, c, d, e, f),
        "vkBindBufferMemory" (a, b, c, d),
        "vkBindImageMemory" (a, b, c, d),
        "vkResetCommandPool" (a, b, c),
        "vkResetFences" (a, b, c),
        "vkBeginCommandBuffer" (a, b),
        "vkEndCommandBuffer" (a),
        "vkGetPhysicalDeviceSurfaceSupportKHR" (a, b, c, d),
        "vkGetPhysicalDeviceSurfaceCapabilitiesKHR" (a, b, c),
        "vkGetPhysicalDeviceSurfaceFormatsKHR" (a, b, c, d),
        "vkGetPhysicalDeviceSurfacePresentModesKHR" (a, b, c, d),
        "vkGetSwapchainImagesKHR" (a, b, c, d),
        "vkAcquireNextImageKHR" (a, b, c, d, e, f),
    }
    commands! {
        "vkCmdBindPipeline" (a, b, c),
        "vkCmdCopyBuffer" (a, b, c, d, e),
        "vkCmdDispatch" (a, b, c, d),
        "vkCmdDispatchIndirect" (a, b, c),
        "vkCmdDrawIndexedIndirect" (a, b, c, d, e),
        "vkCmdDrawIndexedIndirectCount" (a, b, c, d, e, f, g),
        "vkCmdPipelineBarrier2" (a, b),
    }
    match name {
        "vkCreateComputePipelines" => pipelines!("vkCreateComputePipelines"),
        "vkCreateGraphicsPipelines" => pipelines!("vkCreateGraphicsPipelines"),
        "vkCreatePipelineCache" => {
            hook!(next, |real, a: Word, info: *const vk::PipelineCacheCreateInfo, b: Word, c: Word| -> vk::Result {
                ledger(|ledger| ledger.initial_cache_bytes = (*info).initial_data_size);
                create("vkCreatePipelineCache", "PipelineCache", || real(a, info, b, c))
            })
        }
        "vkDestroyInstance" => hook!(next, |real, instance: Handle, allocator: Word| {
            destroy("Instance", instance);
            real(instance, allocator)
        }),
        "vkDestroyDevice" => hook!(next, |real, device: Handle, allocator: Word| {
            destroy("Device", device);
            real(device, allocator)
        }),
        "vkQueueSubmit2" => hook!(next, |real, queue: Word, count: u32, submits: Word, fence: Handle| -> vk::Result {
            on_queue("vkQueueSubmit2", || {
                ledger(|ledger| ledger.pending.insert(fence));
                real(queue, count, submits, fence)
            })
        }),
        "vkWaitForFences" => {
            hook!(next, |real, device: Word, count: u32, fences: *const Handle, all: u32, timeout: u64| -> vk::Result {
                on_queue("vkWaitForFences", || {
                    let awaited = std::slice::from_raw_parts(fences, count as usize);
                    ledger(|ledger| ledger.pending.retain(|fence| !awaited.contains(fence)));
                    real(device, count, fences, all, timeout)
                })
            })
        }
        "vkQueueWaitIdle" => hook!(next, |real, queue: Word| -> vk::Result {
            on_queue("vkQueueWaitIdle", || {
                ledger(|ledger| ledger.pending.clear());
                real(queue)
            })
        }),
        "vkQueuePresentKHR" => hook!(next, |real, queue: Word, info: Word| -> vk::Result {
            on_queue("vkQueuePresentKHR", || real(queue, info))
        }),
        _ => next,
    }
}
