//! A ring of command buffers, one for each frame in flight.

use std::time::Duration;

use ash::prelude::VkResult;
use ash::vk;

use crate::error::Result;
use crate::vulkan::Gpu;
use crate::vulkan::owned::Owned;

/// How many times a call may run out of memory, a millisecond apart.
const TRIES: u32 = 1000;

/// Repeats a wait, or a call that one depends on, until it succeeds or the device is lost.
///
/// After any other failure the work may still run. If that lasts, the `Gpu` is abandoned and reported as lost.
pub fn retry_or_abandon(gpu: &Gpu, call: impl Fn() -> VkResult<()>) -> VkResult<()> {
    for _ in 0..TRIES {
        gpu.check_not_abandoned()?;
        match call() {
            over @ (Ok(()) | Err(vk::Result::ERROR_DEVICE_LOST)) => return over,
            Err(_) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
    log::error!("the driver cannot even wait for the device, so its memory stays allocated until the program ends");
    gpu.abandon();
    gpu.check_not_abandoned()
}

/// Returns when nothing that was submitted or presented is in use, or the `Gpu` is abandoned.
pub fn drain(gpu: &Gpu) {
    if let Ok((queue, _)) = gpu.queue() {
        // SAFETY: the queue is locked.
        let _ = retry_or_abandon(gpu, || unsafe { gpu.device().queue_wait_idle(*queue) });
    }
}

struct Submission {
    pool: Owned<vk::CommandPool>,
    commands: vk::CommandBuffer,
    fence: Owned<vk::Fence>,
    pending: bool,
}

impl Submission {
    fn wait(&mut self, gpu: &Gpu) -> Result<()> {
        gpu.check_not_abandoned()?;
        if self.pending {
            // SAFETY: the fence was submitted.
            retry_or_abandon(gpu, || unsafe { gpu.device().wait_for_fences(&[*self.fence], true, u64::MAX) })?;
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
    /// How many have been submitted.
    pub submitted: u64,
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
        Ok(Self {
            submissions: (0..length).map(submission).collect::<Result<_>>()?,
            next: 0,
            submitted: 0,
            gpu: gpu.clone(),
        })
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
        // SAFETY: the buffer is recording, the fence is not pending, and the queue is locked.
        let submitted = unsafe {
            self.gpu.device().end_command_buffer(submission.commands)?;
            self.gpu.device().reset_fences(&[*submission.fence])?;
            self.gpu.device().queue_submit2(*self.gpu.queue()?.0, &[info], *submission.fence)
        };
        // A submission that loses the device may have begun, though its fence need never signal.
        submitted.inspect_err(|_| drain(&self.gpu))?;
        submission.pending = true;
        self.submitted += 1;
        self.next = (self.next + 1) % self.submissions.len();
        Ok(())
    }

    /// Waits for the first `count` submissions.
    pub fn wait_for(&mut self, count: u64) -> Result<()> {
        let length = self.submissions.len() as u64;
        let mut unfinished = self.submitted.saturating_sub(length)..count;
        unfinished.try_for_each(|number| self.submissions[(number % length) as usize].wait(&self.gpu))
    }

    /// Even if it fails, what the commands use can be dropped afterwards.
    pub fn wait_for_all(&mut self) -> Result<()> {
        let waited = self.submissions.iter_mut().try_for_each(|submission| submission.wait(&self.gpu));
        waited.inspect_err(|_| drain(&self.gpu))
    }
}

impl Drop for CommandRing {
    fn drop(&mut self) {
        let _ = self.wait_for_all();
    }
}
