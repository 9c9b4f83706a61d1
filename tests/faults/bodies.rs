//! What a frame of bodies asks of the driver does not grow with their number.

use ashvox::glam::{DVec3, Quat};
use ashvox::{Block, BlockId, Body, Camera, Frame, Gpu, RegistryBuilder, World};
use test_driver::ledger;

use crate::host::{FRAMES_IN_FLIGHT, Host};
use crate::stage::{SIZE, validated};

#[test]
fn a_crowd_of_many_shapes_takes_the_commands_of_ten_bodies_and_48_bytes_each() {
    test_driver::install();
    let mut builder = RegistryBuilder::new();
    for number in 0..1000u16 {
        let block = Block::cube(builder.add_colour([number as u8, 9, 9, 255]));
        builder.add_block(&number.to_string(), block).unwrap();
    }
    let mut world = World::new(&builder.finish().unwrap());
    world.set_block([0, -1, 0], BlockId(1)).unwrap();
    let gpu = Gpu::new(&validated()).unwrap();
    let frame = Frame::new(&world, Camera::look_at([0.0, 20.0, 60.0], [0.0; 3]));
    let [few, many] = [10, 20_000u16].map(|count| {
        let mut host = Host::new(&gpu, SIZE.into()).unwrap();
        while host.submit(&frame.with_bodies(&[])).map(|_| !host.renderer.statistics().complete).unwrap() {}
        let pipelines = ledger(|ledger| ledger.pipelines);
        let mut step = |angle: f32| {
            let body = |number: u16| {
                let position = DVec3::new((number % 7).into(), (number % 11).into(), (number % 13).into()) + 2.0;
                Body::new(BlockId(1 + number % 1000), position).turned(Quat::from_rotation_y(angle))
            };
            ledger(|ledger| (ledger.commands, ledger.allocations) = (0, 0));
            host.submit(&frame.with_bodies(&Vec::from_iter((0..count).map(body)))).unwrap();
            (ledger(|ledger| (ledger.commands, ledger.allocations)), host.renderer.statistics())
        };
        (0..3 * FRAMES_IN_FLIGHT).for_each(|_| _ = step(0.1));
        let ((commands, allocations), statistics) = step(0.2);
        assert_eq!((statistics.body_bytes, statistics.extracted_body_chunks), (48 * u64::from(count), 0));
        assert_eq!((allocations, ledger(|ledger| ledger.pipelines)), (0, pipelines));
        commands
    });
    assert!(few > 10 && many == few, "{many} commands, and {few} for ten bodies");
    gpu.validation_log().check().unwrap();
}
