//! A handle as a slotmap key.

use slotmap::{Key, KeyData};

use super::{Handle, RawHandle};
use crate::support::by_key::ordered_by;

const NULL: u32 = u32::MAX;

/// slotmap keeps index 0 for itself, so its indices are ours plus one. Null stays null, and the one
/// index that this leaves over, which no container issues, takes the 0.
#[inline]
const fn to_key_index(index: u32) -> u32 {
    if index == NULL { NULL } else { (index + 1) % NULL }
}

#[inline]
const fn from_key_index(index: u32) -> u32 {
    match index {
        NULL => NULL,
        0 => NULL - 1,
        _ => index - 1,
    }
}

// slotmap does not promise the layout of its bits. Its versions are odd, so the one bit that it
// ignores shows where the version starts: there must be 32 bits of index below it.
const _: () = {
    const ZERO: KeyData = KeyData::from_ffi(0);
    let mut bit = 0;
    while bit < u64::BITS {
        let is_ignored = matches!(KeyData::from_ffi(1 << bit), ZERO);
        assert!(is_ignored == (bit == 32), "this slotmap has another layout for `KeyData`");
        bit += 1;
    }
};

impl<T> From<KeyData> for Handle<T> {
    #[inline]
    fn from(key: KeyData) -> Self {
        let bits = key.as_ffi();
        RawHandle::new(from_key_index(bits as u32) as usize, (bits >> 32) as u32).typed()
    }
}

// SAFETY: `Key` asks that a key behave exactly as its `KeyData`. The conversions are one to one and
// keep null, and order and hash go through them. `handles_behave_as_their_key_data` tests this.
#[allow(unsafe_code)]
unsafe impl<T> Key for Handle<T> {
    #[inline]
    fn data(&self) -> KeyData {
        let index = to_key_index(self.index() as u32);
        KeyData::from_ffi((u64::from(self.generation()) << 32) + u64::from(index))
    }
}

ordered_by!(Handle, Self::data);
