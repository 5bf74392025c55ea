//! The quick start of the README.

use spawnpool::{Prefab, Reuse};

#[derive(Default)]
struct Bullet {
    x: f32,
    speed: f32,
    trail: Vec<f32>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Each spawn starts clean, and keeps only the memory of the last one's trail.
    let clean = |old: &mut Bullet| Bullet { trail: old.trail.reuse(64), ..Bullet::default() };
    let mut bullets = Prefab::reusing("bullet", clean).prewarm(256).build()?;

    let shot = bullets.spawn(|bullet| bullet.speed = 2.0)?;
    while bullets.contains(shot) {
        // One frame: move every bullet, and release those that leave the screen.
        bullets.retain(|_, bullet| {
            bullet.trail.push(bullet.x);
            bullet.x += bullet.speed;
            bullet.x < 100.0
        });
    }

    // The next spawn reuses the slot and the buffer. The old handle cannot reach it.
    let next = bullets.spawn(|bullet| bullet.speed = 5.0)?;
    assert_eq!((next.index(), bullets[next].x), (shot.index(), 0.0));
    assert!(bullets.get(shot).is_none());
    println!("{}", bullets.report());
    Ok(())
}
