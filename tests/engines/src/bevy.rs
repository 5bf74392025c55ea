//! The recipe for `bevy_ecs`.

use bevy_ecs::prelude::*;
use spawnpool::{Handle, Pool};

#[derive(Resource)]
struct Bullets(Pool<f32>);

#[derive(Component, Default)]
struct Gun {
    shot: Handle<f32>,
}

fn fire(mut guns: Query<&mut Gun>, mut bullets: ResMut<Bullets>) {
    for mut gun in &mut guns {
        if !bullets.0.contains(gun.shot) {
            gun.shot = bullets.0.spawn(|distance| *distance = 0.0).unwrap_or_default();
        }
    }
}

fn fly(mut bullets: ResMut<Bullets>) {
    bullets.0.values_mut().for_each(|distance| *distance += 2.0);
    bullets.0.advance(1, |_, _| {});
}

#[test]
fn a_pool_is_a_resource_and_a_handle_is_a_component() {
    let bullet = spawnpool::Prefab::new("bullet", || 0.0).prewarm(2).lifetime(3);
    let (mut world, mut frame) = (World::new(), Schedule::default());
    world.insert_resource(Bullets(bullet.build().unwrap()));
    let guns = [(); 2].map(|()| world.spawn(Gun::default()).id());
    frame.add_systems((fire, fly).chain());

    let mut shots_after = |frames| {
        (0..frames).for_each(|_| frame.run(&mut world));
        guns.map(|gun| world.get::<Gun>(gun).unwrap().shot)
    };
    let (first, second) = (shots_after(1), shots_after(4));
    let Bullets(bullets) = world.resource();
    assert_eq!(first.map(|shot| bullets.get(shot)), [None; 2]);
    assert_eq!(second.map(|shot| bullets.get(shot)), [Some(&4.0); 2]);
    assert_eq!(bullets.stats().built, 2);
}

#[test]
fn the_manual_shows_this_code() {
    let (_, rest) = include_str!("../../../docs/recipes.md").split_once("```rust,ignore").unwrap();
    let (recipe, _) = rest.split_once("```").unwrap();
    assert!(include_str!("bevy.rs").contains(recipe));
}
