//! A 64-bit hash of whatever can be serialized, the same on every platform.
//!
//! A value becomes a stream of 64-bit words. Each is mixed into one of two lanes in turn, so that the
//! processor works on two multiplications at once. It guards against accidents, not against cheats.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use core::any::type_name;
use core::fmt::{self, Display, Write};

use serde::ser::{self, Serialize, SerializeSeq, Serializer};

/// What a word stands for. Each kind has its own multiplier, so `1`, `true` and `'\u{1}'` differ at no cost.
#[derive(Clone, Copy)]
#[repr(u64)]
pub(super) enum Kind {
    Unsigned = 0x9e37_79b9_7f4a_7c15,
    Signed = 0xbb67_ae85_84ca_a73b,
    Float = 0xa54f_f53a_5f1d_36f1,
    Bool = 0x9b05_688c_2b3e_6c1f,
    Text = 0xcbbb_9d5d_c105_9ed9,
    /// Which variant of an enum or of an `Option` follows.
    Variant = 0x9159_015a_3070_dd17,
    /// A list, a map or a text begins.
    Start = 0x8eb4_4a87_6858_1511,
    /// It ends, and the word is its length.
    End = 0xdb0c_2e0d_64f9_8fa7,
    /// A unit, or a field that is left out.
    Nothing = 0xae5f_9156_e7b6_d99b,
}

/// The two halves of a product, folded together. Each bit of a factor reaches most bits of it.
#[inline]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

pub(super) struct Hasher {
    /// The lane that takes the next word.
    next: u64,
    last: u64,
}

impl Hasher {
    #[inline]
    pub(super) fn new() -> Self {
        Self { next: 0x243f_6a88_85a3_08d3, last: 0x1319_8a2e_0370_7344 }
    }

    #[inline]
    pub(super) fn add(&mut self, kind: Kind, word: u64) -> &mut Self {
        *self = Self { next: self.last, last: fold(self.next ^ word, kind as u64) };
        self
    }

    /// Notes that a tuple of `len` items begins. An addition will do, since its type fixes the length.
    #[inline]
    fn start_tuple(&mut self, len: usize) -> &mut Self {
        self.next = self.next.wrapping_add((len as u64).wrapping_mul(Kind::Start as u64));
        self
    }

    /// Results are mixed well enough to be added up, which is how order is left out.
    #[inline]
    pub(super) fn finish(&self) -> u64 {
        fold(self.next ^ 0xa409_3822_299f_31d0, self.last ^ 0x082e_fa98_ec4e_6c89)
    }

    #[inline]
    pub(super) fn finish_with<V: Serialize + ?Sized>(mut self, value: &V) -> Result<u64, Failure> {
        value.serialize(&mut self).map(|()| self.finish())
    }
}

/// What a `Serialize` said when it failed. It is one pointer, so a result stays in a register.
#[derive(Debug)]
#[expect(clippy::box_collection, reason = "a `Box<str>` is two words")]
pub(super) struct Failure(Box<String>);

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl core::error::Error for Failure {}

impl ser::Error for Failure {
    fn custom<M: Display>(message: M) -> Self {
        Self(Box::new(message.to_string()))
    }
}

/// Packs bytes eight to a word, in whatever pieces they come.
struct Text<'a> {
    hasher: &'a mut Hasher,
    unfinished: u64,
    len: u64,
}

impl<'a> Text<'a> {
    #[inline]
    fn start(hasher: &'a mut Hasher) -> Self {
        Self { hasher: hasher.add(Kind::Start, 0), unfinished: 0, len: 0 }
    }

    #[inline]
    fn push(&mut self, mut bytes: &[u8]) -> &mut Self {
        while let [byte, rest @ ..] = bytes {
            if let (0, Some((word, rest))) = (self.len % 8, bytes.split_first_chunk()) {
                self.unfinished = u64::from_le_bytes(*word);
                self.len += 8;
                bytes = rest;
            } else {
                self.unfinished |= u64::from(*byte) << (self.len % 8 * 8);
                self.len += 1;
                bytes = rest;
            }
            if self.len % 8 == 0 {
                self.hasher.add(Kind::Text, core::mem::take(&mut self.unfinished));
            }
        }
        self
    }

    #[inline]
    fn end(&mut self) {
        self.hasher.add(Kind::Text, self.unfinished).add(Kind::End, self.len);
    }
}

impl Write for Text<'_> {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        self.push(piece.as_bytes());
        Ok(())
    }
}

/// Methods that each add the words of one plain value.
macro_rules! add_words {
    ($($method:ident($($name:tt: $type:ty),*) = $kind:ident($($word:expr),+);)+) => {$(
        #[inline]
        fn $method(self, $($name: $type),*) -> Result<(), Failure> {
            $(self.add(Kind::$kind, $word as u64);)+
            Ok(())
        }
    )+};
}

/// Methods that each begin a tuple or a struct, by one call.
macro_rules! start_fields {
    ($($method:ident($($name:tt: $type:ty),*) => $start:ident($($argument:expr),*);)+) => {$(
        #[inline]
        fn $method(self, $($name: $type),*) -> Result<Self, Failure> {
            Ok(self.$start($($argument),*))
        }
    )+};
}

/// Whether the type of this name is some crate's `HashSet`, and not a slice or a list of them.
// The name is a constant, and a loop this plain is worked out by the compiler.
#[inline(always)]
fn is_hash_set(type_name: &str) -> bool {
    let name = type_name.as_bytes();
    let path_end = name.iter().position(|byte| matches!(byte, b'<' | b'['));
    name[..path_end.unwrap_or(name.len())].ends_with(b"::HashSet")
}

type Name = &'static str;

impl<'a> Serializer for &'a mut Hasher {
    type Ok = ();
    type Error = Failure;
    type SerializeSeq = List<'a>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Map<'a>;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    add_words! {
        serialize_bool(value: bool) = Bool(value);
        serialize_char(value: char) = Text(value);
        serialize_i8(value: i8) = Signed(value);
        serialize_i16(value: i16) = Signed(value);
        serialize_i32(value: i32) = Signed(value);
        serialize_i64(value: i64) = Signed(value);
        serialize_i128(value: i128) = Signed(value, value >> 64);
        serialize_u8(value: u8) = Unsigned(value);
        serialize_u16(value: u16) = Unsigned(value);
        serialize_u32(value: u32) = Unsigned(value);
        serialize_u64(value: u64) = Unsigned(value);
        serialize_u128(value: u128) = Unsigned(value, value >> 64);
        // The bits of a NaN differ between platforms, so one NaN stands for all.
        serialize_f32(value: f32) = Float(if value.is_nan() { u32::MAX } else { value.to_bits() });
        serialize_f64(value: f64) = Float(if value.is_nan() { u64::MAX } else { value.to_bits() });
        serialize_none() = Variant(0);
        serialize_unit() = Nothing(0);
        serialize_unit_struct(_: Name) = Nothing(0);
        serialize_unit_variant(_: Name, variant: u32, _: Name) = Variant(variant);
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<(), Failure> {
        self.serialize_bytes(text.as_bytes())
    }

    #[inline]
    fn serialize_bytes(self, bytes: &[u8]) -> Result<(), Failure> {
        Text::start(self).push(bytes).end();
        Ok(())
    }

    /// The default would allocate a string.
    fn collect_str<V: Display + ?Sized>(self, value: &V) -> Result<(), Failure> {
        let mut text = Text::start(self);
        write!(text, "{value}").map(|()| text.end()).map_err(ser::Error::custom)
    }

    #[inline]
    fn serialize_some<V: Serialize + ?Sized>(self, value: &V) -> Result<(), Failure> {
        value.serialize(self.add(Kind::Variant, 1))
    }

    #[inline]
    fn serialize_newtype_struct<V: Serialize + ?Sized>(
        self,
        _: Name,
        value: &V,
    ) -> Result<(), Failure> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<V: Serialize + ?Sized>(
        self,
        _: Name,
        variant: u32,
        _: Name,
        value: &V,
    ) -> Result<(), Failure> {
        value.serialize(self.add(Kind::Variant, variant.into()))
    }

    /// The length is counted, since equal lists need not give equal hints.
    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<List<'a>, Failure> {
        Ok(List { hasher: self.add(Kind::Start, 0), len: 0 })
    }

    /// serde hands over a set as it does a list, but whole, so the name of its type tells them apart.
    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<(), Failure> {
        if is_hash_set(type_name::<I>()) {
            return self.collect_map(items.into_iter().map(|item| (item, ())));
        }
        let mut list = self.serialize_seq(None)?;
        items.into_iter().try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Map<'a>, Failure> {
        Ok(Map { hasher: self, entry: Hasher::new(), sum: 0 })
    }

    start_fields! {
        serialize_tuple(len: usize) => start_tuple(len);
        serialize_tuple_struct(_: Name, len: usize) => start_tuple(len);
        serialize_tuple_variant(_: Name, variant: u32, _: Name, _: usize) => add(Kind::Variant, variant.into());
        serialize_struct(_: Name, _: usize) => start_tuple(0);
        serialize_struct_variant(_: Name, variant: u32, _: Name, _: usize) => add(Kind::Variant, variant.into());
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The fields of tuples and structs simply follow one another.
macro_rules! add_fields {
    ($($compound:ident: $method:ident($($name:ty)?);)+) => {$(
        impl ser::$compound for &mut Hasher {
            type Ok = ();
            type Error = Failure;

            #[inline]
            fn $method<V: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &V) -> Result<(), Failure> {
                value.serialize(&mut **self)
            }

            $(#[inline]
            fn skip_field(&mut self, _: $name) -> Result<(), Failure> {
                self.serialize_unit()
            })?

            #[inline]
            fn end(self) -> Result<(), Failure> {
                Ok(())
            }
        }
    )+};
}

add_fields! {
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeStruct: serialize_field(Name);
    SerializeStructVariant: serialize_field(Name);
}

pub(super) struct List<'a> {
    hasher: &'a mut Hasher,
    len: u64,
}

impl SerializeSeq for List<'_> {
    type Ok = ();
    type Error = Failure;

    #[inline]
    fn serialize_element<V: Serialize + ?Sized>(&mut self, value: &V) -> Result<(), Failure> {
        self.len += 1;
        value.serialize(&mut *self.hasher)
    }

    #[inline]
    fn end(self) -> Result<(), Failure> {
        self.hasher.add(Kind::End, self.len);
        Ok(())
    }
}

/// Hashes each entry apart and adds up the results, so that their order does not count.
pub(super) struct Map<'a> {
    hasher: &'a mut Hasher,
    entry: Hasher,
    sum: u64,
}

impl ser::SerializeMap for Map<'_> {
    type Ok = ();
    type Error = Failure;

    fn serialize_key<V: Serialize + ?Sized>(&mut self, key: &V) -> Result<(), Failure> {
        key.serialize(&mut self.entry)
    }

    fn serialize_value<V: Serialize + ?Sized>(&mut self, value: &V) -> Result<(), Failure> {
        let entry = core::mem::replace(&mut self.entry, Hasher::new());
        self.sum = self.sum.wrapping_add(entry.finish_with(value)?);
        Ok(())
    }

    fn end(self) -> Result<(), Failure> {
        self.hasher.add(Kind::Start, 1).add(Kind::End, self.sum);
        Ok(())
    }
}
