//! The quick start of the README.

use spawnpool::Prefab;

struct Bullet {
    x: f32,
    trail: Vec<f32>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Build the objects, and their buffers, before play.
    let mut bullets = Prefab::new("bullet", || Bullet { x: 0.0, trail: Vec::with_capacity(64) })
        .prewarm(256)
        .on_spawn(|bullet| bullet.trail.clear())
        .build()?;

    let shot = bullets.spawn(|bullet| bullet.x = 0.0)?;
    while bullets.contains(shot) {
        // One frame: move every bullet, and release those that leave the screen.
        bullets.retain(|_, bullet| {
            bullet.trail.push(bullet.x);
            bullet.x += 2.0;
            bullet.x < 100.0
        });
    }

    // The next spawn reuses the object, buffer and all. The old handle cannot reach it.
    let next = bullets.spawn(|bullet| bullet.x = 5.0)?;
    assert_eq!(next.index(), shot.index());
    assert!(bullets.get(shot).is_none());
    println!("{}", bullets.report());
    Ok(())
}
