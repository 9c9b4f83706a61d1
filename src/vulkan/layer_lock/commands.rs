//! Every command of Vulkan 1.3 that reaches a layer, and those of the extensions that ashvox enables.
//!
//! Each group says how it holds the lock, and has a letter for each argument.

use std::sync::LazyLock;

use ash::vk;

use super::{Command, command};

macro_rules! commands {
    ($($access:ident $arguments:tt: $($name:ident)*;)*) => { vec![$($(command!($access $name $arguments),)*)*] };
}

pub static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| {
    commands! {
        write(A B): PFN_vkDestroyDevice PFN_vkDestroyInstance;
        write(A B C): PFN_vkCreateInstance;
        write(A B C D): PFN_vkCreateDevice;
        read(A): PFN_vkCmdEndRenderPass PFN_vkCmdEndRendering PFN_vkDeviceWaitIdle PFN_vkEndCommandBuffer
            PFN_vkQueueWaitIdle;
        read(A B): PFN_vkBeginCommandBuffer PFN_vkCmdBeginRendering PFN_vkCmdBlitImage2 PFN_vkCmdCopyBuffer2
            PFN_vkCmdCopyBufferToImage2 PFN_vkCmdCopyImage2 PFN_vkCmdCopyImageToBuffer2 PFN_vkCmdEndRenderPass2
            PFN_vkCmdNextSubpass PFN_vkCmdPipelineBarrier2 PFN_vkCmdResolveImage2 PFN_vkCmdSetBlendConstants
            PFN_vkCmdSetCullMode PFN_vkCmdSetDepthBiasEnable PFN_vkCmdSetDepthBoundsTestEnable
            PFN_vkCmdSetDepthCompareOp PFN_vkCmdSetDepthTestEnable PFN_vkCmdSetDepthWriteEnable PFN_vkCmdSetDeviceMask
            PFN_vkCmdSetFrontFace PFN_vkCmdSetLineWidth PFN_vkCmdSetPrimitiveRestartEnable PFN_vkCmdSetPrimitiveTopology
            PFN_vkCmdSetRasterizerDiscardEnable PFN_vkCmdSetStencilTestEnable PFN_vkGetBufferDeviceAddress
            PFN_vkGetBufferOpaqueCaptureAddress PFN_vkGetDeviceMemoryOpaqueCaptureAddress PFN_vkGetEventStatus
            PFN_vkGetFenceStatus PFN_vkGetPhysicalDeviceFeatures PFN_vkGetPhysicalDeviceFeatures2
            PFN_vkGetPhysicalDeviceMemoryProperties PFN_vkGetPhysicalDeviceMemoryProperties2
            PFN_vkGetPhysicalDeviceProperties PFN_vkGetPhysicalDeviceProperties2 PFN_vkQueuePresentKHR
            PFN_vkResetCommandBuffer PFN_vkResetEvent PFN_vkSetEvent PFN_vkSignalSemaphore PFN_vkUnmapMemory;
        read(A B C): PFN_vkAllocateCommandBuffers PFN_vkAllocateDescriptorSets PFN_vkBindBufferMemory2
            PFN_vkBindImageMemory2 PFN_vkCmdBeginRenderPass PFN_vkCmdBeginRenderPass2 PFN_vkCmdBindPipeline
            PFN_vkCmdDispatchIndirect PFN_vkCmdEndQuery PFN_vkCmdExecuteCommands PFN_vkCmdNextSubpass2
            PFN_vkCmdResetEvent PFN_vkCmdResetEvent2 PFN_vkCmdSetDepthBounds PFN_vkCmdSetEvent PFN_vkCmdSetEvent2
            PFN_vkCmdSetScissorWithCount PFN_vkCmdSetStencilCompareMask PFN_vkCmdSetStencilReference
            PFN_vkCmdSetStencilWriteMask PFN_vkCmdSetViewportWithCount PFN_vkDestroyBuffer PFN_vkDestroyBufferView
            PFN_vkDestroyCommandPool PFN_vkDestroyDebugUtilsMessengerEXT PFN_vkDestroyDescriptorPool
            PFN_vkDestroyDescriptorSetLayout PFN_vkDestroyDescriptorUpdateTemplate PFN_vkDestroyEvent PFN_vkDestroyFence
            PFN_vkDestroyFramebuffer PFN_vkDestroyImage PFN_vkDestroyImageView PFN_vkDestroyPipeline
            PFN_vkDestroyPipelineCache PFN_vkDestroyPipelineLayout PFN_vkDestroyPrivateDataSlot PFN_vkDestroyQueryPool
            PFN_vkDestroyRenderPass PFN_vkDestroySampler PFN_vkDestroySamplerYcbcrConversion PFN_vkDestroySemaphore
            PFN_vkDestroyShaderModule PFN_vkDestroySurfaceKHR PFN_vkDestroySwapchainKHR
            PFN_vkEnumerateDeviceLayerProperties PFN_vkEnumeratePhysicalDeviceGroups PFN_vkEnumeratePhysicalDevices
            PFN_vkFlushMappedMemoryRanges PFN_vkFreeMemory PFN_vkGetBufferMemoryRequirements
            PFN_vkGetBufferMemoryRequirements2 PFN_vkGetDescriptorSetLayoutSupport
            PFN_vkGetDeviceBufferMemoryRequirements PFN_vkGetDeviceImageMemoryRequirements
            PFN_vkGetDeviceMemoryCommitment PFN_vkGetDeviceQueue2 PFN_vkGetImageMemoryRequirements
            PFN_vkGetImageMemoryRequirements2 PFN_vkGetPhysicalDeviceExternalBufferProperties
            PFN_vkGetPhysicalDeviceExternalFenceProperties PFN_vkGetPhysicalDeviceExternalSemaphoreProperties
            PFN_vkGetPhysicalDeviceFormatProperties PFN_vkGetPhysicalDeviceFormatProperties2
            PFN_vkGetPhysicalDeviceImageFormatProperties2 PFN_vkGetPhysicalDeviceQueueFamilyProperties
            PFN_vkGetPhysicalDeviceQueueFamilyProperties2 PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR
            PFN_vkGetPhysicalDeviceToolProperties PFN_vkGetRenderAreaGranularity PFN_vkGetSemaphoreCounterValue
            PFN_vkInvalidateMappedMemoryRanges PFN_vkResetCommandPool PFN_vkResetDescriptorPool PFN_vkResetFences
            PFN_vkTrimCommandPool PFN_vkWaitSemaphores;
        read(A B C D): PFN_vkAllocateMemory PFN_vkBindBufferMemory PFN_vkBindImageMemory PFN_vkCmdBeginQuery
            PFN_vkCmdBindIndexBuffer PFN_vkCmdDispatch PFN_vkCmdResetQueryPool PFN_vkCmdSetDepthBias PFN_vkCmdSetScissor
            PFN_vkCmdSetViewport PFN_vkCmdWaitEvents2 PFN_vkCmdWriteTimestamp PFN_vkCmdWriteTimestamp2
            PFN_vkCreateAndroidSurfaceKHR PFN_vkCreateBuffer PFN_vkCreateBufferView PFN_vkCreateCommandPool
            PFN_vkCreateDebugUtilsMessengerEXT PFN_vkCreateDescriptorPool PFN_vkCreateDescriptorSetLayout
            PFN_vkCreateDescriptorUpdateTemplate PFN_vkCreateEvent PFN_vkCreateFence PFN_vkCreateFramebuffer
            PFN_vkCreateImage PFN_vkCreateImageView PFN_vkCreateMetalSurfaceEXT PFN_vkCreatePipelineCache
            PFN_vkCreatePipelineLayout PFN_vkCreatePrivateDataSlot PFN_vkCreateQueryPool PFN_vkCreateRenderPass
            PFN_vkCreateRenderPass2 PFN_vkCreateSampler PFN_vkCreateSamplerYcbcrConversion PFN_vkCreateSemaphore
            PFN_vkCreateShaderModule PFN_vkCreateSwapchainKHR PFN_vkCreateWaylandSurfaceKHR PFN_vkCreateWin32SurfaceKHR
            PFN_vkCreateXcbSurfaceKHR PFN_vkCreateXlibSurfaceKHR PFN_vkEnumerateDeviceExtensionProperties
            PFN_vkFreeCommandBuffers PFN_vkFreeDescriptorSets PFN_vkGetDeviceImageSparseMemoryRequirements
            PFN_vkGetDeviceQueue PFN_vkGetImageSparseMemoryRequirements PFN_vkGetImageSparseMemoryRequirements2
            PFN_vkGetImageSubresourceLayout PFN_vkGetPhysicalDeviceSparseImageFormatProperties2
            PFN_vkGetPhysicalDeviceSurfaceFormatsKHR PFN_vkGetPhysicalDeviceSurfacePresentModesKHR
            PFN_vkGetPhysicalDeviceSurfaceSupportKHR PFN_vkGetPipelineCacheData PFN_vkGetSwapchainImagesKHR
            PFN_vkMergePipelineCaches PFN_vkQueueBindSparse PFN_vkQueueSubmit PFN_vkQueueSubmit2 PFN_vkResetQueryPool
            PFN_vkUpdateDescriptorSetWithTemplate;
        read(A B C D E): PFN_vkCmdBindVertexBuffers PFN_vkCmdClearAttachments PFN_vkCmdCopyBuffer PFN_vkCmdDraw
            PFN_vkCmdDrawIndexedIndirect PFN_vkCmdDrawIndirect PFN_vkCmdFillBuffer PFN_vkCmdUpdateBuffer
            PFN_vkGetDeviceGroupPeerMemoryFeatures PFN_vkGetPrivateData PFN_vkSetPrivateData PFN_vkUpdateDescriptorSets
            PFN_vkWaitForFences;
        read(A B C D E F): PFN_vkAcquireNextImageKHR PFN_vkCmdClearColorImage PFN_vkCmdClearDepthStencilImage
            PFN_vkCmdCopyBufferToImage PFN_vkCmdCopyImageToBuffer PFN_vkCmdDrawIndexed PFN_vkCmdPushConstants
            PFN_vkCmdSetStencilOp PFN_vkCreateComputePipelines PFN_vkCreateGraphicsPipelines PFN_vkMapMemory;
        read(A B C D E F G): PFN_vkCmdBindVertexBuffers2 PFN_vkCmdCopyImage PFN_vkCmdDispatchBase
            PFN_vkCmdDrawIndexedIndirectCount PFN_vkCmdDrawIndirectCount PFN_vkCmdResolveImage
            PFN_vkGetPhysicalDeviceImageFormatProperties;
        read(A B C D E F G H): PFN_vkCmdBindDescriptorSets PFN_vkCmdBlitImage PFN_vkCmdCopyQueryPoolResults
            PFN_vkGetPhysicalDeviceSparseImageFormatProperties PFN_vkGetQueryPoolResults;
        read(A B C D E F G H I J): PFN_vkCmdPipelineBarrier;
        read(A B C D E F G H I J K): PFN_vkCmdWaitEvents;
    }
});
