//! What crosses the link, and its bytes: postcard, and then a CRC-32 of it.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use spawnpool::Handle;

use crate::world::Unit;

/// A packet of this size fits in one datagram on any network.
pub const MOST_BYTES: usize = 1200;

/// What a client learns when it connects. It stands for the handshake of your transport.
pub struct Greeting {
    /// Short handles repeat in every run of the server, so only this tells the runs apart.
    pub run: u32,
    /// No handle's index is this high.
    pub slots: usize,
    /// The prefabs' names. A unit's `kind` is a place in this list.
    pub kinds: Vec<String>,
}

/// The tick that an update is as of. A client acks an update by sending this back.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub run: u32,
    pub tick: u64,
}

/// A unit, or `None` if it died or left sight. It replaces all earlier news of the handle's slot.
pub type News = (Handle<Unit>, Option<Unit>);

#[derive(Serialize, Deserialize)]
pub struct Update {
    pub stamp: Stamp,
    pub news: Vec<News>,
}

impl Update {
    /// Takes as much of `news` as fits in a packet.
    pub fn fill(stamp: Stamp, news: impl Iterator<Item = News>) -> Self {
        // The stamp, the list's length and the CRC never take more than this.
        const OVERHEAD: usize = 5 + 10 + 2 + 4;
        let mut buffer = [0; MOST_BYTES - OVERHEAD];
        let mut used = 0;
        let fits = |one: &News| {
            let written = postcard::to_slice(one, &mut buffer[used..]);
            written.map(|bytes| used += bytes.len()).is_ok()
        };
        Self { stamp, news: news.take_while(fits).collect() }
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut packet = postcard::to_stdvec(message).expect("postcard can write every message");
    packet.extend(crc32fast::hash(&packet).to_le_bytes());
    packet
}

/// The message, unless the packet is too long or damaged.
pub fn decode<M: DeserializeOwned>(packet: &[u8]) -> Option<M> {
    let (body, crc) = packet.split_last_chunk()?;
    if packet.len() > MOST_BYTES || crc32fast::hash(body) != u32::from_le_bytes(*crc) {
        return None;
    }
    postcard::from_bytes(body).ok()
}
