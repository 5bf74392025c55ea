//! The three kinds of object. Everything about one follows from its `Birth`.

/// The lifetimes of the lifetime frame's three prefabs.
pub const GAME_LIVES: [u32; 3] = [44, 74, 104];

#[derive(Clone, Copy)]
pub struct Birth {
    pub id: u32,
    pub frames: u32,
    /// Which of three, in a pool that has them.
    pub prefab: usize,
}

impl Birth {
    /// It lives from 30 to 119 frames.
    #[inline]
    pub fn of(id: u32) -> Self {
        Self { id, frames: 30 + scatter(id, 90), prefab: id as usize % 3 }
    }

    #[inline]
    pub fn in_game(id: u32) -> Self {
        Self { id, frames: GAME_LIVES[id as usize % 3], ..Self::of(id) }
    }
}

/// The state that every object has: 32 bytes.
#[derive(Clone, Copy, Default)]
pub struct Plain {
    pub position: [f32; 3],
    pub velocity: [f32; 3],
    pub frames_left: u32,
    pub id: u32,
}

impl Plain {
    #[inline]
    pub fn advance(&mut self) {
        for (position, velocity) in self.position.iter_mut().zip(self.velocity) {
            *position += velocity;
        }
    }

    /// A position tells an object's id and its age.
    pub fn digest_of(position: [f32; 3]) -> u64 {
        position.into_iter().map(|axis| u64::from(axis.to_bits())).sum()
    }

    /// Moves, and says whether there are frames left.
    #[inline]
    pub fn play_frame(&mut self) -> bool {
        self.advance();
        self.frames_left -= 1;
        self.frames_left > 0
    }
}

/// A number below `range` that looks random, and is the same for the same `id`.
#[inline]
pub fn scatter(id: u32, range: u32) -> u32 {
    let mixed = (id ^ (id >> 7)).wrapping_mul(0x9e37_79b1);
    ((u64::from(mixed) * u64::from(range)) >> 32) as u32
}

/// `Default` is the cheapest value, and owns no memory.
pub trait Object: Default + Send + Sync + 'static {
    const NAME: &str;
    const OWNS_BUFFERS: bool = false;

    /// A new object, for stores that keep none.
    fn fresh(birth: Birth) -> Self;

    /// Makes a used object equal to `fresh(birth)`.
    fn refill(&mut self, birth: Birth);

    fn body(&self) -> &Plain;

    fn body_mut(&mut self) -> &mut Plain;

    /// What a pool is prewarmed with.
    fn spare() -> Self {
        Self::fresh(Birth::of(0))
    }
}

impl Object for Plain {
    const NAME: &str = "plain";

    #[inline]
    fn fresh(birth: Birth) -> Self {
        let Birth { id, frames, .. } = birth;
        let x = id as f32;
        Self { position: [x, 0.0, 0.0], velocity: [1.0, 0.5, x], frames_left: frames, id }
    }

    #[inline]
    fn refill(&mut self, birth: Birth) {
        *self = Self::fresh(birth);
    }

    #[inline]
    fn body(&self) -> &Plain {
        self
    }

    #[inline]
    fn body_mut(&mut self) -> &mut Plain {
        self
    }
}

/// 256 bytes, all of them written at each spawn.
#[derive(Default)]
pub struct Large {
    body: Plain,
    #[expect(dead_code, reason = "it is there to be written")]
    padding: [u64; 28],
}

impl Object for Large {
    const NAME: &str = "large";

    #[inline]
    fn fresh(birth: Birth) -> Self {
        Self { body: Plain::fresh(birth), padding: [0; 28] }
    }

    #[inline]
    fn refill(&mut self, birth: Birth) {
        *self = Self::fresh(birth);
    }

    #[inline]
    fn body(&self) -> &Plain {
        &self.body
    }

    #[inline]
    fn body_mut(&mut self) -> &mut Plain {
        &mut self.body
    }
}

/// Owns a 16-point path and a 13-byte name.
#[derive(Default)]
pub struct Owning {
    body: Plain,
    path: Vec<[f32; 2]>,
    name: String,
}

const NAME: &str = "goblin archer";

#[inline]
fn path(id: u32) -> [[f32; 2]; 16] {
    std::array::from_fn(|point| [id as f32, point as f32])
}

impl Object for Owning {
    const NAME: &str = "owning";
    const OWNS_BUFFERS: bool = true;

    #[inline]
    fn fresh(birth: Birth) -> Self {
        Self { body: Plain::fresh(birth), path: path(birth.id).to_vec(), name: NAME.to_owned() }
    }

    #[inline]
    fn refill(&mut self, birth: Birth) {
        self.body.refill(birth);
        self.path.clear();
        self.path.extend_from_slice(&path(birth.id));
        self.name.clear();
        self.name.push_str(NAME);
    }

    #[inline]
    fn body(&self) -> &Plain {
        &self.body
    }

    #[inline]
    fn body_mut(&mut self) -> &mut Plain {
        &mut self.body
    }
}

const _: () = assert!(size_of::<Plain>() == 32 && size_of::<Large>() == 256);
