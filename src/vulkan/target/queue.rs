//! A ring of command buffers, one for each frame in flight.

use ash::vk;

use crate::error::Result;
use crate::vulkan::Gpu;
use crate::vulkan::owned::Owned;

struct Submission {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    pending: bool,
}

impl Submission {
    fn wait(&mut self, gpu: &Gpu) -> Result<()> {
        if self.pending {
            // SAFETY: the fence was submitted, and is reset only once it has signalled.
            unsafe {
                gpu.device().wait_for_fences(&[*self.fence], true, u64::MAX)?;
                gpu.device().reset_fences(&[*self.fence])?;
            }
            self.pending = false;
        }
        Ok(())
    }
}

/// Dropping it waits for the device, so it must be dropped before what its commands use.
pub struct CommandRing {
    submissions: Vec<Submission>,
    /// The one that is submitted next.
    pub next: usize,
    gpu: Gpu,
}

impl CommandRing {
    pub fn new(gpu: &Gpu, length: usize) -> Result<Self> {
        let (device, family) = (gpu.device(), gpu.queue()?.1);
        // SAFETY: the family is that of the device's queue, and the pool is new.
        let submission = |_| unsafe {
            let info = vk::CommandPoolCreateInfo::default()
                .queue_family_index(family)
                .flags(vk::CommandPoolCreateFlags::TRANSIENT);
            let pool = gpu.own(device.create_command_pool(&info, None))?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            Ok(Submission {
                pool,
                commands,
                fence: gpu.own(device.create_fence(&Default::default(), None))?,
                pending: false,
            })
        };
        Ok(Self { submissions: (0..length).map(submission).collect::<Result<_>>()?, next: 0, gpu: gpu.clone() })
    }

    /// Waits for the oldest submission, and begins its command buffer anew.
    pub fn begin(&mut self) -> Result<vk::CommandBuffer> {
        let submission = &mut self.submissions[self.next];
        submission.wait(&self.gpu)?;
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the pool's one buffer is not pending.
        unsafe {
            self.gpu.device().reset_command_pool(*submission.pool, Default::default())?;
            self.gpu.device().begin_command_buffer(submission.commands, &info)?;
        }
        Ok(submission.commands)
    }

    /// Submits what was begun. Colour output waits for the first semaphore, and the end signals the second.
    pub fn submit(&mut self, semaphores: Option<[vk::Semaphore; 2]>) -> Result<()> {
        use vk::PipelineStageFlags2 as Stage;
        let info = |semaphore, stage| vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage);
        let wait = semaphores.map(|[wait, _]| info(wait, Stage::COLOR_ATTACHMENT_OUTPUT));
        let signal = semaphores.map(|[_, signal]| info(signal, Stage::ALL_COMMANDS));
        let submission = &mut self.submissions[self.next];
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(submission.commands)];
        let info = vk::SubmitInfo2::default()
            .command_buffer_infos(&buffers)
            .wait_semaphore_infos(wait.as_slice())
            .signal_semaphore_infos(signal.as_slice());
        // SAFETY: the buffer is recording, the fence is unsignalled, and the queue is locked.
        unsafe {
            self.gpu.device().end_command_buffer(submission.commands)?;
            self.gpu.device().queue_submit2(*self.gpu.queue()?.0, &[info], *submission.fence)?;
        }
        submission.pending = true;
        self.next = (self.next + 1) % self.submissions.len();
        Ok(())
    }

    pub fn wait_for_all(&mut self) -> Result<()> {
        self.submissions.iter_mut().try_for_each(|submission| submission.wait(&self.gpu))
    }
}

impl Drop for CommandRing {
    fn drop(&mut self) {
        // A wait fails when the device is lost, and then nothing is in use either.
        let _ = self.wait_for_all();
    }
}
