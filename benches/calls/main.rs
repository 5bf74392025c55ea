//! Single calls, each beside what a slotmap's user would write. A word after `--` picks the rows that have it.

mod archetypes;
mod peers;

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::hint::black_box;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use slotmap::{DefaultKey, SlotMap};
use spawnpool::{Handle, MultiPool, Pool, Prefab, Queue, WhenFull};
use support::objects::scatter;
use support::pools::last_of_eight;
use support::rounds::{Job, figure, interleave};
use support::table::{Results, is_chosen};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Body {
    position: [f32; 3],
    velocity: [f32; 3],
    /// A slotmap's user keeps a kind or a countdown here.
    extra: u32,
    id: u32,
}

type Map = SlotMap<DefaultKey, Body>;

fn body(id: usize) -> Body {
    Body { position: [id as f32; 3], id: id as u32, extra: 100, ..Body::default() }
}

fn prefab(name: &str, size: usize) -> Prefab<Body> {
    Prefab::new(name, Body::default).prewarm(size)
}

fn fill_pool(pool: &mut Pool<Body>, size: usize) {
    pool.spawn_batch(0..size, |_, new, id| *new = body(id));
}

fn fill_map(map: &mut Map, size: usize) {
    (0..size).for_each(|id| _ = map.insert(body(id)));
}

fn full_pool(prefab: Prefab<Body>, size: usize) -> Pool<Body> {
    let mut pool = prefab.build().unwrap();
    fill_pool(&mut pool, size);
    pool
}

fn full_map(size: usize) -> Map {
    let mut map = Map::with_capacity(size);
    fill_map(&mut map, size);
    map
}

fn shuffled<X>(items: impl Iterator<Item = X>) -> Vec<X> {
    let mut items = Vec::from_iter(items);
    fastrand::Rng::with_seed(1).shuffle(&mut items);
    items
}

/// A call on some state, and what has to be done before each that is not timed.
struct Call<S, Prepare, Work> {
    state: S,
    prepare: Prepare,
    work: Work,
    objects: usize,
    untimed: Duration,
}

impl<S, Prepare: FnMut(&mut S), Work: FnMut(&mut S)> Job for Call<S, Prepare, Work> {
    fn run(&mut self) -> usize {
        let start = Instant::now();
        (self.prepare)(&mut self.state);
        self.untimed += start.elapsed();
        (self.work)(black_box(&mut self.state));
        self.objects
    }

    fn take_untimed(&mut self) -> Duration {
        std::mem::take(&mut self.untimed)
    }
}

fn prepared<S: 'static>(
    objects: usize,
    state: S,
    prepare: impl FnMut(&mut S) + 'static,
    work: impl FnMut(&mut S) + 'static,
) -> Box<dyn Job> {
    Box::new(Call { state, prepare, work, objects, untimed: Duration::ZERO })
}

fn call<S: 'static>(
    objects: usize,
    mut state: S,
    mut work: impl FnMut(&mut S) + 'static,
) -> Box<dyn Job> {
    Box::new(move || {
        work(black_box(&mut state));
        objects
    })
}

/// Ours, a slotmap user's, and perhaps the floor: the same work with the rest stripped away.
type Jobs = Vec<Box<dyn Job>>;

fn spawn_named(size: usize) -> Jobs {
    let names = Vec::from_iter((0..1024).map(|number| format!("monster {number}")));
    let wanted = shuffled(names.iter().cloned().cycle().take(size));
    let mut pools = MultiPool::new();
    names.iter().for_each(|name| _ = pools.register(prefab(name, size.div_ceil(1024))).unwrap());
    let kinds: HashMap<String, Body> = names.into_iter().zip((0..).map(body)).collect();
    vec![
        prepared(
            size,
            (pools, wanted.clone()),
            |(pools, _)| pools.release_all(),
            |(pools, wanted)| {
                for name in wanted {
                    pools.spawn_named(name, |new| *new.downcast_mut().unwrap() = body(1)).unwrap();
                }
            },
        ),
        prepared(
            size,
            (full_map(size), wanted),
            |(map, _)| map.clear(),
            move |(map, wanted)| {
                wanted.iter().for_each(|name| _ = map.insert(kinds[name]));
            },
        ),
    ]
}

/// Each of `jobs` jobs replaces its part of a tenth of the objects, with a share of `margin` times that.
fn queues(size: usize, jobs: usize, margin: usize) -> Jobs {
    let each = size / 10 / jobs;
    let pool = full_pool(prefab("a", size), size);
    let id = pool.prefab("a").unwrap();
    let queues = Vec::from_iter((0..jobs).map(|_| Queue::new(id, each * margin, each)));
    let (map, floor) = (full_map(size), pool.clone());
    let (mut handles, keys) = (shuffled(pool.handles()), shuffled(map.keys()));
    let on_floor = by_commands(
        floor,
        handles.clone(),
        [jobs, each],
        |pool, handle| _ = pool.release(handle),
        |pool, id| pool.spawn(|new| *new = body(id)).unwrap(),
    );
    vec![
        call(jobs * each, (pool, queues), move |(pool, queues)| {
            pool.open_queues(queues).unwrap();
            for (queue, own) in queues.iter_mut().zip(handles.chunks_mut(each)) {
                for (id, handle) in own.iter_mut().enumerate() {
                    queue.release(*handle).unwrap();
                    *handle = queue.spawn(id).unwrap();
                }
            }
            assert_eq!(pool.apply_queues(queues, |_, new, id| *new = body(id)), Ok(0));
        }),
        by_commands(
            map,
            keys,
            [jobs, each],
            |map, key| _ = map.remove(key),
            |map, id| map.insert(body(id)),
        ),
        on_floor,
    ]
}

/// The same with a `Vec` of commands for each job, which learns a spawn's key only afterward.
fn by_commands<S: 'static, K: Copy + 'static>(
    store: S,
    mut keys: Vec<K>,
    [jobs, each]: [usize; 2],
    release: impl Fn(&mut S, K) + 'static,
    spawn: impl Fn(&mut S, usize) -> K + 'static,
) -> Box<dyn Job> {
    enum Command<K> {
        Spawn(usize),
        Release(K),
    }
    let mut commands = Vec::from_iter((0..jobs).map(|_| Vec::with_capacity(2 * each)));
    call(jobs * each, store, move |store| {
        for (list, own) in commands.iter_mut().zip(keys.chunks(each)) {
            for (id, &key) in own.iter().enumerate() {
                list.extend([Command::Release(key), Command::Spawn(id)]);
            }
        }
        for (list, own) in commands.iter_mut().zip(keys.chunks_mut(each)) {
            for command in list.drain(..) {
                match command {
                    Command::Release(key) => release(store, key),
                    Command::Spawn(id) => own[id] = spawn(store, id),
                }
            }
        }
    })
}

fn prewarm(size: usize) -> Jobs {
    let fill = move |made: &mut Option<Map>| {
        let map = made.insert(Map::with_capacity(size));
        (0..size).for_each(|_| _ = map.insert(Body::default()));
    };
    vec![
        prepared(
            size,
            None,
            |made| *made = None,
            move |made| *made = prefab("a", size).build().ok(),
        ),
        prepared(size, None, |made| *made = None, fill),
    ]
}

fn release_all(size: usize, prefab: Prefab<Body>) -> Jobs {
    vec![
        prepared(
            size,
            prefab.build().unwrap(),
            move |pool| fill_pool(pool, size),
            Pool::release_all,
        ),
        prepared(size, Map::with_capacity(size), move |map| fill_map(map, size), Map::clear),
    ]
}

/// The floor of a multi-pool's call: a pool behind one downcast.
fn erased(size: usize) -> Box<dyn Any> {
    Box::new(prefab("a", size).build().unwrap())
}

fn downcast(pool: &mut Box<dyn Any>) -> &mut Pool<Body> {
    pool.downcast_mut().unwrap()
}

fn multi_get(size: usize) -> Jobs {
    let ((mut pools, _), mut floor, map) =
        (last_of_eight(prefab("a", size)), erased(size), full_map(size));
    fill_pool(pools.pool_mut().unwrap(), size);
    fill_pool(downcast(&mut floor), size);
    let (handles, keys) = (shuffled(downcast(&mut floor).handles()), shuffled(map.keys()));
    // Without `black_box` the look-up of the pool would leave the loop, which no game's code allows.
    fn sum<S: 'static, K: Copy + 'static>(
        store: S,
        keys: Vec<K>,
        id: impl Fn(&mut S, K) -> Option<u32> + 'static,
    ) -> Box<dyn Job> {
        call(keys.len(), store, move |store| {
            black_box(
                keys.iter().filter_map(|&key| id(black_box(store), key)).fold(0, u32::wrapping_add),
            );
        })
    }
    vec![
        sum(pools, handles.clone(), |pools, handle| Some(pools.get(handle)?.id)),
        sum(map, keys, |map, key| Some(map.get(key)?.id)),
        sum(floor, handles, |pool, handle| Some(downcast(pool).get(handle)?.id)),
    ]
}

fn multi_spawn(size: usize) -> Jobs {
    let (pools, id) = last_of_eight(prefab("a", size));
    vec![
        prepared(size, pools, MultiPool::release_all, move |pools| {
            (0..size).for_each(|number| _ = pools.spawn(id, |new| *new = body(number)).unwrap());
        }),
        prepared(size, full_map(size), Map::clear, move |map| fill_map(map, size)),
        prepared(
            size,
            erased(size),
            |pool| downcast(pool).release_all(),
            move |pool| {
                (0..size).for_each(|number| {
                    _ = downcast(pool).spawn(|new| *new = body(number)).unwrap()
                });
            },
        ),
    ]
}

fn multi_release(size: usize) -> Jobs {
    let refill = move |pool: &mut Pool<Body>, handles: &mut Vec<Handle<Body>>| {
        fill_pool(pool, size);
        handles.extend(pool.handles());
    };
    let refill_map = move |(map, keys): &mut (Map, Vec<DefaultKey>)| {
        fill_map(map, size);
        keys.extend(map.keys());
    };
    vec![
        prepared(
            size,
            (last_of_eight(prefab("a", size)).0, Vec::new()),
            move |(pools, handles)| refill(pools.pool_mut().unwrap(), handles),
            |(pools, handles)| handles.drain(..).for_each(|handle| pools.release(handle).unwrap()),
        ),
        prepared(size, (Map::with_capacity(size), Vec::new()), refill_map, |(map, keys)| {
            keys.drain(..).for_each(|key| _ = map.remove(key).unwrap());
        }),
        prepared(
            size,
            (erased(size), Vec::new()),
            move |(pool, handles)| refill(downcast(pool), handles),
            |(pool, handles)| {
                handles.drain(..).for_each(|handle| downcast(pool).release(handle).unwrap())
            },
        ),
    ]
}

fn recycle(size: usize) -> Jobs {
    let pool = full_pool(prefab("a", size).limit(size, WhenFull::RecycleOldest), size);
    let map = full_map(size);
    let floor = full_pool(prefab("a", size), size);
    let (ring, handles) = (VecDeque::from_iter(map.keys()), VecDeque::from_iter(floor.handles()));
    vec![
        call(size, pool, move |pool| {
            (0..size).for_each(|id| _ = pool.spawn(|new| *new = body(id)).unwrap())
        }),
        call(size, (map, ring), move |(map, ring)| {
            for id in 0..size {
                if ring.len() == size {
                    map.remove(ring.pop_front().unwrap());
                }
                ring.push_back(map.insert(body(id)));
            }
        }),
        // The floor is the same ring over a pool with no options.
        call(size, (floor, handles), move |(pool, ring)| {
            for id in 0..size {
                pool.release(ring.pop_front().unwrap()).unwrap();
                ring.push_back(pool.spawn(|new| *new = body(id)).unwrap());
            }
        }),
    ]
}

fn save(size: usize) -> Jobs {
    // The floor writes lists that are ready: generations, live slots, timers and objects.
    let slots = Vec::from_iter(0..size as u32);
    let timers = Vec::from_iter(slots.iter().map(|&slot| (slot, 100_u64)));
    let lists = (vec![1_u32; size], slots, timers, Vec::from_iter((0..size).map(body)));
    vec![
        call(size, full_pool(prefab("a", size).lifetime(100), size), |pool| {
            black_box(postcard::to_stdvec(pool).unwrap());
        }),
        call(size, full_map(size), |map| _ = black_box(postcard::to_stdvec(map).unwrap())),
        call(size, lists, |lists| _ = black_box(postcard::to_stdvec(lists).unwrap())),
    ]
}

fn load(size: usize) -> Jobs {
    let (pool, map) = (full_pool(prefab("a", size).lifetime(100), size), full_map(size));
    let (of_pool, of_map) =
        (postcard::to_stdvec(&pool).unwrap(), postcard::to_stdvec(&map).unwrap());
    vec![
        call(size, pool, move |pool| pool.load(postcard::from_bytes(&of_pool).unwrap()).unwrap()),
        call(size, map, move |map| *map = postcard::from_bytes(&of_map).unwrap()),
    ]
}

fn iter_of(size: usize) -> Jobs {
    let mut pool = prefab("0", 0).build().unwrap();
    (1..16).for_each(|kind| _ = pool.register(prefab(&kind.to_string(), 0)).unwrap());
    let ids = Vec::from_iter(pool.prefabs().map(|(id, _)| id));
    let mut map = Map::new();
    for id in 0..size {
        let new = Body { extra: scatter(id as u32, 16), ..body(id) };
        pool.spawn_from(ids[new.extra as usize], |own| *own = new).unwrap();
        map.insert(new);
    }
    vec![
        call(size, pool, move |pool| {
            for (_, own) in pool.iter_of(ids[5]).unwrap() {
                black_box(own.position);
            }
        }),
        call(size, map, |map| {
            for own in map.values().filter(|own| own.extra == 5) {
                black_box(own.position);
            }
        }),
    ]
}

type Row = (&'static str, fn(usize) -> Jobs);

const ROWS: &[Row] = &[
    ("spawn_named among 1024 prefabs", spawn_named),
    ("queues of four jobs", |size| queues(size, 4, 1)),
    ("queues with ten times the share", |size| queues(size, 4, 10)),
    ("queues of a hundred jobs", |size| queues(size, 100, 1)),
    ("prewarm", prewarm),
    ("release_all with timers", |size| release_all(size, prefab("a", size).lifetime(100))),
    ("release_all with an age order", |size| release_all(size, prefab("a", size).keep_age_order())),
    ("MultiPool get", multi_get),
    ("MultiPool spawn", multi_spawn),
    ("MultiPool release", multi_release),
    ("a spawn that recycles", recycle),
    ("postcard save with timers", save),
    ("postcard load with timers", load),
    ("iter_of one prefab of 16", iter_of),
    ("spawn_at", peers::spawn_at),
    ("insert_at", peers::insert_at),
    ("differences with one object changed", peers::differences),
];

/// The rows that have sizes of their own.
const SIZED_ROWS: &[(Row, [usize; 2])] = &[
    (("MultiPool advance with its spawns", archetypes::advance), [700, 7_000]),
    (
        ("MultiPool checkpoint, rewind and checksum", archetypes::checkpoint_rewind_and_checksum),
        [50, 5_000],
    ),
    (("MultiPool resolve among six types", archetypes::resolve), [1_000, 50_000]),
    (("SideTable follow with 15% changing", peers::follow::<1>), [3_000, 100_000]),
    (("SideTable follow of the tenth in sight", peers::follow::<10>), [3_000, 100_000]),
];

fn main() {
    let mut results = Results::create(env!("CARGO_TARGET_TMPDIR"), "calls", "speed over slotmap's");
    println!(
        "| call | objects | ns an object | slotmap's ns | speed | the floor's |\n|---|--:|--:|--:|--:|--:|"
    );
    let rows = ROWS.iter().map(|&row| (row, [1_000, 50_000])).chain(SIZED_ROWS.iter().copied());
    for ((name, set_up), sizes) in rows.filter(|((name, _), _)| is_chosen(name)) {
        for size in sizes {
            let times = interleave(&mut set_up(size), Duration::from_secs(1), true);
            let ratios = Vec::from_iter(times.iter().map(|own| own.speed_over(&times[1])));
            results.record(
                &format!("{size} {name}"),
                &["ours", "slotmap", "the floor"],
                &times,
                &ratios,
            );
            let figures = [times[0].nanos(), times[1].nanos(), ratios[0]].map(figure).join(" | ");
            println!(
                "| {name} | {size} | {figures} | {} |",
                ratios.get(2).copied().map(figure).unwrap_or_default()
            );
        }
    }
}
